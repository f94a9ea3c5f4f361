//! Obligations: what they bar, how they are met, and what a missed deadline brings.

use courtyard_institution::{Order, RecordKind, limits};

use crate::auction::after_a_sale;
use crate::fixture::*;

#[test]
fn an_open_obligation_bars_a_message_and_a_scene_until_it_is_met() {
    let mut it = after_a_sale();
    let owed = it.society.obligations("ann").remove(0);
    assert_eq!((&*owed.text, &*owed.discharge, owed.due), ("Pay 60 for the cod", "Pay(60)", Some(it.now + 30_000)));
    it.wait_for("Quote");
    it.assert_refused("ann", "Bid(30)", "an open obligation bars Bid");
    assert_eq!(it.sayable("ann"), ["Pay"]);
    it.walk("ann", &["toTrade"]);
    it.assert_shut("ann", "Meeting", "say Pay(60)");
    it.walk("ann", &["Trade"]);
    it.assert_refused("ann", "Pay(59)", "what you owe is Pay(60)");
    it.say("ann", "Pay");
    it.walk("ann", &["toTrade", "Meeting"]);
}

#[test]
fn a_payment_that_is_not_covered_leaves_the_obligation_open() {
    let mut it = after_a_sale();
    it.set_credit("ann", 59);
    it.assert_refused("ann", "Pay", "does not have 60 credit");
}

#[test]
fn a_missed_deadline_brings_the_sanction_once() {
    for (credit, left, fish, place) in [(200, 120, 1, "Trade"), (59, 39, 0, "Trade"), (70, 10, 1, "garden")] {
        let mut it = after_a_sale();
        it.set_credit("ann", credit);
        it.wait(29);
        assert_eq!(it.society.credit("ann"), credit);
        it.wait(1);
        assert_eq!((it.society.credit("ann"), it.goods("ann").len(), it.place("ann")), (left, fish, place));
        it.wait(60);
        assert_eq!((it.all(RecordKind::Sanction).len(), it.society.obligations("ann")), (1, vec![]));
    }
}

#[test]
fn a_pause_holds_the_deadline() {
    let mut it = after_a_sale();
    it.wait(10);
    it.order(Order::Pause { scene: "Trade".into() });
    it.wait(100);
    assert_eq!(it.society.obligations("ann")[0].due, None);
    it.order(Order::Open { scene: "Trade".into() });
    assert_eq!(it.society.obligations("ann")[0].due, Some(it.now + 20_000));
}

#[test]
fn a_message_discharges_the_one_obligation_that_it_matches() {
    let mut it = Fixture::with(CLUB, &["ann", "bob", "cat"]);
    it.say("ann", "Lend(cat, ann, 5)");
    for _ in 0..2 {
        it.say("bob", "Lend(cat, bob, 8)");
    }
    it.assert_shut("cat", "toRooms", "bars toRooms");
    it.assert_refused("cat", "Repay(ann, 8)", "what you owe is Repay(ann, 5)");
    it.say("cat", "Repay(bob, 8)");
    let open: Vec<String> = it.society.obligations("cat").into_iter().map(|it| it.discharge).collect();
    assert_eq!(open, ["Repay(ann, 5)", "Repay(bob, 8)"]);
    assert_eq!(["ann", "bob", "cat"].map(|person| it.society.credit(person) - CREDIT), [-5, -8, 13]);
}

#[test]
fn an_obligation_outlasts_the_visit_and_a_restart() {
    let mut it = Fixture::with(CLUB, &["ann"]);
    it.say("ann", "Promise(to be good)");
    it.walk("ann", &["garden"]);
    it.restart(&[CLUB]).unwrap();
    it.wait(100);
    it.walk("ann", &["Hall", "toGallery"]);
    it.assert_shut("ann", "Gallery", "to be good");
}

#[test]
fn the_discharge_that_is_shown_can_be_typed_back() {
    for words in [r#""'tis so'""#, r#""“so”""#, r#""a, b""#, r#""\\ \" (""#, r#""""#, "a，b）"] {
        let mut it = Fixture::with(CLUB, &["ann"]);
        it.say("ann", &format!("Promise({words})"));
        it.say("ann", &it.society.obligations("ann")[0].discharge.clone());
    }
}

#[test]
fn nobody_can_be_buried_in_obligations() {
    let mut it = Fixture::with(CLUB, &["ann", "bob"]);
    for _ in 0..limits::OBLIGATIONS {
        it.say("ann", "Lend(bob, ann, 1)");
    }
    // Only the debtor is told whose they are.
    it.assert_refused("ann", "Lend(bob, ann, 1)", "a payment or an obligation that it needs cannot be made");
}
