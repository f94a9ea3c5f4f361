//! Starting again from saved books, with the same rules or edited ones.

use courtyard_institution::internal::Checkpoint;
use courtyard_institution::{Order, RecordKind, Society};

use crate::auction::after_a_sale;
use crate::fixture::*;
use crate::groups::seated;

#[track_caller]
fn assert_conflict(it: &mut Fixture, files: &[&str], part: &str) {
    assert_has(&it.restart(files).unwrap_err().to_string(), part);
}

#[test]
fn an_auction_waits_for_its_buyers_after_a_restart_and_sells_once() {
    let mut it = Fixture::market(&["ann"]);
    it.wait_for("Quote(55)");
    it.say("ann", "Bid");
    it.restart(&[MARKET]).unwrap();
    it.wait(30);
    it.society.join("ann", CREDIT);
    assert_eq!(it.wait_for("Sold"), ["Bid(55)", "Sold(ann, cod, 55)"]);
    it.restart(&[MARKET]).unwrap();
    it.society.join("ann", CREDIT);
    assert_eq!(it.wait_for("Offer"), ["Offer(sardine, 30)"]);
    it.say("ann", "Pay(55)");
    it.assert_replays();
}

#[test]
fn a_harmless_edit_carries_on_in_the_middle_of_a_lot() {
    let mut it = Fixture::market(&["ann"]);
    it.wait_for("Quote(55)");
    let file =
        edited(&edited(MARKET, "start = 5, about", "start = 7, about"), "rivals = false", "rivals = false\nnew = 1");
    it.restart(&[&file, SHOW]).unwrap();
    it.society.join("ann", CREDIT);
    assert_eq!(it.wait_for("Quote"), ["Quote(48)"]);
    it.assert_replays();
}

#[test]
fn a_setting_from_the_host_lasts_until_the_file_changes_that_setting() {
    let mut it = Fixture::new(CLUB);
    it.set("stake", "9");
    for (from, to, stake) in [("grace = 20", "grace = 5", "9"), ("stake = 7", "stake = 8", "8")] {
        it.restart(&[&edited(CLUB, from, to)]).unwrap();
        assert_eq!(it.society.settings("Club")[0].value, stake);
    }
}

#[test]
fn a_pause_outlasts_an_edit() {
    let mut it = Fixture::with(CLUB, &["ann"]);
    it.order(Order::Pause { scene: "Hall".into() });
    it.restart(&[&edited(CLUB, "grace = 20", "")]).unwrap();
    assert!(it.board("ann").is_paused);
}

#[test]
fn an_open_obligation_needs_its_norm() {
    let mut it = after_a_sale();
    let renamed = edited(MARKET, "payment", "bill");
    let retyped = edited(MARKET, "fish", "catch");
    for files in [&[&*renamed][..], &[&retyped], &[SHOW]] {
        assert_conflict(&mut it, files, "ann has an open obligation under the norm payment");
    }
    it.say("ann", "Pay");
    it.restart(&[&renamed]).unwrap();
}

#[test]
fn an_obligation_loses_its_deadline_when_its_norm_does() {
    let mut it = after_a_sale();
    it.restart(&[MARKET.split_once("deadline = 30").unwrap().0]).unwrap();
    it.wait(40);
    assert_eq!(it.society.obligations("ann").len(), 1);
}

#[test]
fn a_good_that_no_file_has_is_kept_until_one_does() {
    let mut it = after_a_sale();
    let file = edited(MARKET, "cod", "eel");
    assert_conflict(&mut it, &[&file], "fish cod");
    it.say("ann", "Pay");
    it.restart(&[&file]).unwrap();
    assert_eq!((it.goods("ann"), it.society.treat("cod")), (vec![("cod", 1)], None));
    it.restart(&[MARKET]).unwrap();
    assert_eq!((it.goods("ann"), it.society.treat("cod")), (vec![("cod", 1)], Some(3)));
}

#[test]
fn no_deadline_falls_within_the_grace_period_after_a_restart() {
    let mut it = after_a_sale();
    it.restart(&[MARKET]).unwrap();
    assert_eq!(it.society.obligations("ann")[0].due, Some(it.now + 60_000));
}

#[test]
fn a_scene_that_is_under_way_needs_its_state_its_instance_and_its_types() {
    let mut it = seated(CLUB, &[["ann", "bob"], ["cat", "dan"]]);
    let retyped = edited(&edited(CLUB, "sender == turn", "turn == 0"), "draw(people('player'))", "0");
    let edits = [
        (edited(CLUB, "playing", "busy"), "that state is gone"),
        (edited(CLUB, "Table", "Desk"), "the scene is gone"),
        (edited(CLUB, "instances = 2", ""), "instance 2 is gone"),
        (edited(&retyped, r#"{ type = "person" }"#, "0"), "turn has another type"),
    ];
    for (file, _) in &edits {
        Society::open(read(&[file]), it.society.books(), 1, it.now).unwrap();
    }
    it.say("cat", "Deal");
    for (file, conflict) in &edits {
        assert_conflict(&mut it, &[file], conflict);
    }
}

#[test]
fn two_institutions_cannot_share_a_name() {
    assert_conflict(&mut Fixture::new(CLUB), &[CLUB, CLUB], "two institutions are called Club");
}

#[test]
fn those_who_came_first_keep_the_seats_that_are_left() {
    let mut it = Fixture::with(CLUB, &["zoe", "ann", "bob"]);
    it.restart(&[&edited(CLUB, "max = 9", "max = 2")]).unwrap();
    assert_eq!(["zoe", "ann", "bob"].map(|person| it.place(person)), ["Hall", "Hall", "garden"]);
    it.assert_replays();
}

#[test]
fn somebody_whose_place_or_role_is_gone_is_put_outside_and_keeps_their_credit() {
    for (from, to) in [("Gallery", "Balcony"), ("critic", "judge"), (r#"name = "Club""#, r#"name = "Den""#)] {
        let mut it = Fixture::with(CLUB, &["ann", "bob"]);
        it.walk("ann", &["toGallery", "Gallery"]);
        it.walk("bob", &["toGallery", "Gallery", "toHall"]);
        it.restart(&[&edited(CLUB, from, to)]).unwrap();
        assert_eq!((it.all(RecordKind::Expulsion).len(), it.society.credit("ann")), (2, CREDIT), "{from}");
        it.assert_replays();
    }
}

#[test]
fn an_appointment_ends_with_its_role() {
    let mut it = Fixture::with(CLUB, &["amy"]);
    it.appoint("amy", "steward");
    it.restart(&[&edited(CLUB, "steward", "porter")]).unwrap();
    assert_eq!((it.society.appointments("amy").count(), it.place("amy")), (0, "garden"));
}

#[test]
fn a_log_that_is_damaged_is_not_replayed() {
    let mut it = after_a_sale();
    let mut steps: Vec<_> = it.log().iter().filter_map(|it| Some((it.at, it.step.clone()?))).collect();
    steps.remove(2);
    assert_has(&Checkpoint::default().replay(steps, &senses()).unwrap_err(), "record 3 cannot be replayed");
    assert!(Checkpoint::default().replay([(0, "{".into())], &senses()).is_err());
}
