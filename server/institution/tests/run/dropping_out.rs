//! Somebody who drops out keeps their seat for a while, and never stalls a scene.

use courtyard_institution::RecordKind;

use crate::fixture::*;
use crate::groups::seated;

#[test]
fn a_seat_is_kept_for_the_grace_period_and_then_freed() {
    let mut it = Fixture::with(CLUB, &["ann", "bob", "cat"]);
    for critic in ["ann", "bob"] {
        it.walk(critic, &["toGallery", "Gallery"]);
        it.society.drop_out(critic);
    }
    it.walk("cat", &["toGallery"]);
    it.wait(19);
    it.assert_shut("cat", "Gallery", "full");
    it.assert_shut("ann", "toHall", "not here");
    it.society.join("bob", 0);
    it.wait(1);
    assert_eq!([it.place("ann"), it.place("bob")], ["garden", "Gallery"]);
    it.walk("cat", &["Gallery"]);
}

#[test]
fn the_auction_goes_on_when_the_winner_drops_out_and_the_fish_is_still_paid_for() {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.wait_for("Quote");
    it.say("ann", "Bid");
    it.society.drop_out("ann");
    it.wait_for("Offer(salmon");
    it.wait(60);
    assert_eq!((it.place("ann"), it.goods("ann")), ("garden", vec![("cod", 1)]));
    assert_eq!(it.all(RecordKind::Restart), []);
}

#[test]
fn a_scene_that_falls_below_its_minimum_starts_again_and_lets_the_rest_go() {
    let mut it = seated(CLUB, &[["ann", "bob"]]);
    it.say("ann", "Deal");
    it.society.drop_out("bob");
    it.wait(20);
    assert_has(&it.last(RecordKind::Restart).text, "needs 2");
    it.walk("ann", &["toHall"]);
}

/// Ann and Bob are in a hall whose state `busy` ends by this arc, and Bob's grace has run out.
fn without_bob(ending: &str) -> Fixture {
    let file = format!(
        r#"
        name = "Debate"
        grace = 1
        roles.member = {{}}
        [messages]
        Begin = {{ particle = "declare" }}
        Next = {{ particle = "declare" }}
        Vote = {{ particle = "declare" }}
        End = {{ particle = "declare" }}
        Cough = {{ particle = "inform" }}
        [scenes.Hall]
        states = ["idle", "opening", "busy"]
        roles.member = {{}}
        variables = {{ speaker = {{ type = "person" }}, voters = {{ type = "list of person" }}, coughs = 0 }}
        arcs = [
            {{ from = "idle", to = "opening", message = "Begin()", sender = "member", effects = ["speaker = sender", "voters = people('member')"] }},
            {{ from = "opening", to = "busy", message = "Next()", sender = "member" }},
            {{ from = "busy", message = "Vote()", sender = "member", guard = "sender in voters", effects = ["voters = without(voters, sender)"] }},
            {{ from = "busy", to = "idle", message = "End()", sender = "member", guard = "{ending}" }},
            {{ message = "Cough()", sender = "member", effects = ["coughs += 1"] }},
        ]"#
    );
    let mut it = Fixture::with(&file, &["ann", "bob"]);
    it.say("bob", "Begin");
    it.society.drop_out("bob");
    it.wait(100);
    it.say("ann", "Next");
    it
}

fn cough_for(it: &mut Fixture, seconds: u64) -> String {
    for _ in 0..seconds {
        it.say("ann", "Cough");
        it.wait(1);
    }
    it.board("ann").state
}

#[test]
fn a_state_that_waits_for_a_speaker_who_has_gone_is_given_up_whatever_else_is_said() {
    let mut it = without_bob("sender == speaker");
    assert_eq!([cough_for(&mut it, 29), cough_for(&mut it, 1)], ["busy", "idle"]);
    it.assert_replays();
}

#[test]
fn a_vote_waits_for_those_who_are_there_and_not_for_one_who_has_gone() {
    let mut it = without_bob("size(voters) == 0");
    assert_eq!(cough_for(&mut it, 100), "busy");
    it.say("ann", "Vote");
    assert_eq!([cough_for(&mut it, 29), cough_for(&mut it, 1)], ["busy", "idle"]);
}

#[test]
fn a_state_that_others_can_end_is_left_to_them() {
    let mut it = without_bob("size(voters) < 2");
    it.say("ann", "Vote");
    assert_eq!(cough_for(&mut it, 100), "busy");
}
