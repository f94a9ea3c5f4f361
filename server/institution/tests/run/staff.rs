//! Staff roles, and the scripts that hold them when no person does.

use courtyard_institution::{Order, RecordKind};

use crate::fixture::*;

fn with_amy_in_charge() -> Fixture {
    let mut it = Fixture::market(&["ann"]);
    it.wait_for("Quote(60)");
    it.appoint("amy", "auctioneer");
    it.go_to_trade("amy");
    it.news();
    it.wait(100);
    assert_eq!((it.heard(), it.company("ann")), (vec![], vec!["amy".into(), "ann".into()]));
    it
}

#[test]
fn nobody_speaks_as_staff_without_the_host() {
    let mut it = Fixture::market(&["Auctioneer"]);
    it.assert_refused("Auctioneer", "Offer(cod, 60)", "only the role auctioneer");
    it.society.join("Auctioneer\u{2060}", CREDIT);
    assert_eq!(it.society.people().count(), 1);
}

#[test]
fn the_script_carries_on_when_the_holder_leaves() {
    let mut it = with_amy_in_charge();
    it.walk("amy", &["toTrade"]);
    assert_eq!(it.wait_for("Quote"), ["Quote(55)"]);
    assert!(it.last(RecordKind::Message).is_scripted);
}

#[test]
fn the_script_stands_in_while_the_holder_has_dropped_out() {
    let mut it = with_amy_in_charge();
    it.society.drop_out("amy");
    assert_eq!(it.wait_for("Quote"), ["Quote(55)"]);
    it.society.join("amy", 0);
    it.wait(10);
    it.say("amy", "Quote");
    assert_eq!(it.heard(), ["Quote(50)"]);
}

#[test]
fn a_staff_seat_holds_one_person() {
    let mut it = with_amy_in_charge();
    it.appoint("abe", "auctioneer");
    it.go_to_meeting("abe");
    it.walk("abe", &["toTrade"]);
    it.assert_shut("abe", "Trade", "full");
}

#[test]
fn a_buyer_becomes_auctioneer_only_on_the_next_visit() {
    let mut it = Fixture::market(&["ann"]);
    it.appoint("ann", "auctioneer");
    assert_has(&it.last(RecordKind::Host).text, "when they next come in");
    assert_eq!(it.role("ann"), "buyer");
    it.walk(
        "ann",
        &["toTrade", "Meeting", "toMeeting", "Registration", "rootToRegistration", "root", "garden", "root"],
    );
    assert_eq!(it.role("ann"), "auctioneer");
}

#[test]
fn dismissal_leaves_a_guest_or_where_no_guest_may_be_ends_the_visit() {
    let mut it = with_amy_in_charge();
    it.appoint("abe", "auctioneer");
    it.go_to_meeting("abe");
    for person in &["abe", "amy"] {
        it.order(Order::Dismiss { person: (*person).into() });
    }
    assert_eq!((it.role("abe"), it.place("amy")), ("guest", "garden"));
    it.wait_for("Quote(55)");
    it.walk("abe", &["toTrade"]);
    it.assert_shut("abe", "Trade", "incompatible");
}

#[test]
fn dismissal_strands_nobody_behind_a_door_for_staff() {
    let office = r#"
        [scenes.Office]
        roles.steward = {}
        [scenes.Safe]
        roles.steward = {}
        [transitions.toOffice]
        between = ["Hall", "Office"]
        [transitions.toSafe]
        between = ["Office", "Safe"]
    "#;
    let mut it = Fixture::new(&[CLUB, office].concat());
    it.appoint("amy", "steward");
    it.walk("amy", &["Hall", "toOffice", "Office", "toSafe"]);
    it.order(Order::Dismiss { person: "amy".into() });
    assert_eq!(it.place("amy"), "garden");
}
