//! Gathering transitions, instances, and the states in which a role may come and go.

use courtyard_institution::RecordKind;

use crate::fixture::*;

/// Each pair has sat down at a table.
pub fn seated(file: &str, pairs: &[[&str; 2]]) -> Fixture {
    let mut it = Fixture::with(file, &pairs.concat());
    for pair in pairs {
        for person in pair {
            it.walk(person, &["toRooms"]);
        }
        for person in pair {
            it.walk(person, &["Table"]);
        }
    }
    it
}

#[test]
fn a_transition_holds_people_until_a_group_is_complete_and_the_earliest_form_it() {
    let mut it = Fixture::with(CLUB, &["ann", "bob", "zoe"]);
    it.walk("zoe", &["toRooms"]);
    assert!(it.assert_shut("zoe", "Table", "1 of 2 member").may_pass);
    it.walk("bob", &["toRooms"]);
    it.walk("ann", &["toRooms"]);
    it.assert_shut("ann", "Table", "1 of 2 member");
    it.walk("zoe", &["Table"]);
    it.walk("bob", &["Table"]);
}

#[test]
fn a_group_breaks_up_when_one_turns_back_or_drops_out() {
    let mut it = Fixture::with(CLUB, &["ann", "bob"]);
    it.walk("ann", &["toRooms"]);
    it.walk("bob", &["toRooms", "Hall"]);
    it.assert_shut("ann", "Table", "not complete");
    it.walk("bob", &["toRooms"]);
    it.society.drop_out("bob");
    it.assert_shut("ann", "Table", "not complete");
    it.society.join("bob", 0);
    it.walk("ann", &["Table"]);
}

#[test]
fn somebody_whose_group_has_come_and_gone_waits_for_another() {
    let mut it = Fixture::with(CLUB, &["ann", "bob"]);
    it.walk("ann", &["toRooms"]);
    it.walk("bob", &["toRooms", "Table", "toHall"]);
    it.assert_shut("ann", "Table", "not complete");
}

#[test]
fn groups_that_go_in_together_are_not_mixed() {
    let people = ["ann", "bob", "cat", "dan", "eve", "fay"];
    let mut it = Fixture::with(CLUB, &people);
    for person in &people {
        it.walk(person, &["toRooms"]);
    }
    for person in &["ann", "cat"] {
        it.walk(person, &["Table"]);
    }
    it.assert_shut("eve", "Table", "full");
    for person in &["dan", "bob"] {
        it.walk(person, &["Table"]);
    }
    assert_eq!([it.company("ann"), it.company("cat")], [["ann", "bob"], ["cat", "dan"]]);
}

#[test]
fn instances_run_apart() {
    let mut it = seated(CLUB, &[["ann", "bob"], ["cat", "dan"]]);
    it.say("cat", "Deal()");
    assert_eq!(it.last(RecordKind::Message).addressees, ["cat", "dan"]);
    assert_eq!([it.board("ann").state, it.board("cat").state], ["waiting", "playing"]);
}

#[test]
fn a_scene_waits_for_its_minimum() {
    let mut it = Fixture::with(CLUB, &["ann", "bob"]);
    it.walk("bob", &["toRooms"]);
    it.walk("ann", &["toRooms", "Table"]);
    assert!(it.assert_refused("ann", "Deal()", "needs 2 in the role player, and has 1").may_pass);
    assert!(it.board("ann").held.is_some());
    it.walk("bob", &["Table"]);
    it.say("ann", "Deal()");
}

#[test]
fn a_role_enters_and_leaves_only_in_its_states() {
    let file = edited(&edited(CLUB, "min = 2, max = 2", "min = 2, max = 4"), "instances = 2", "");
    let mut it = seated(&file, &[["ann", "bob"]]);
    it.say("ann", "Deal()");
    for person in ["cat", "dan"] {
        it.enter(person);
        it.walk(person, &["toRooms"]);
    }
    it.assert_shut("cat", "Table", "may enter in: waiting");
    it.assert_shut("ann", "toHall", "may leave in: waiting");
    let turn = ["ann", "bob"].into_iter().find(|person| it.sayable(person).contains(&"Play".into())).unwrap();
    it.say(turn, "Play()");
    it.walk("cat", &["Table"]);
    it.walk("ann", &["toHall"]);
}

#[test]
fn turning_back_does_not_give_the_role_that_a_group_would_get() {
    let loop_back = r#"to = [{ scene = "Table", become = { member = "player" } }, { scene = "Hall", become = { member = "player" } }]"#;
    let file = edited(CLUB, r#"to = [{ scene = "Table", become = { member = "player" } }]"#, loop_back);
    let mut it = Fixture::with(&file, &["ann"]);
    it.walk("ann", &["toRooms", "Hall"]);
    assert_eq!(it.role("ann"), "member");
}
