//! The host's orders. Appointments are with the staff.

use courtyard_institution::{Order, RecordKind};

use crate::auction::after_a_sale;
use crate::fixture::*;

fn set(setting: &str, value: &str) -> Order {
    Order::Set { setting: setting.into(), value: value.into() }
}

#[test]
fn a_pause_stops_the_clock_and_messages_and_loses_no_bid() {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.wait_for("Quote");
    it.say("ann", "Bid");
    it.wait(1);
    it.order(Order::Pause { scene: " trade".into() });
    assert_eq!(it.last(RecordKind::Host).addressees, ["ann", "bob", "host"]);
    it.assert_disobeyed(Order::Pause { scene: "Trade".into() }, "paused already");
    it.assert_refused("bob", "Bid(60)", "paused");
    it.wait(100);
    assert_eq!((it.heard().pop().unwrap(), it.board("ann").is_paused), ("Bid(60)".into(), true));
    it.order(Order::Open { scene: "SimpleInstitution.Trade".into() });
    assert_eq!(it.board("ann").timer, Some((it.now - 1000, it.now + 1000)));
    it.wait_for("Sold(ann, cod, 60)");
}

#[test]
fn a_scene_may_start_paused() {
    let mut it = Fixture::with(&edited(CLUB, "[scenes.Hall]", "[scenes.Hall]\npaused = true"), &["ann"]);
    it.assert_refused("ann", "Buy(1)", "paused");
    it.order(Order::Open { scene: "Hall".into() });
    it.say("ann", "Buy(1)");
}

#[test]
fn a_reset_goes_back_to_the_first_lot_and_keeps_people_and_debts() {
    let mut it = after_a_sale();
    it.wait_for("Quote");
    it.order(Order::Reset { scene: "Trade".into() });
    assert_eq!((it.board("ann").lines, it.society.obligations("ann").len()), (vec![], 1));
    assert_eq!(it.wait_for("Offer"), ["Offer(cod, 60)"]);
}

#[test]
fn credit_is_set_for_all_who_are_named_or_for_none() {
    let mut it = Fixture::with(MARKET, &["ann", "bob"]);
    let credit = |people: [&str; 2], amount| Order::Credit { people: people.map(String::from).into(), amount };
    it.assert_disobeyed(credit(["ann", "bbo"], 5), "did you mean bob?");
    it.assert_disobeyed(credit(["ann", "bob"], -1), "from 0");
    it.order(credit(["ANN", "bob"], 5));
    it.society.join("ann", CREDIT);
    assert_eq!([it.society.credit("ann"), it.society.credit("bob")], [5, 5]);
}

#[test]
fn a_setting_takes_only_values_of_its_type() {
    let mut it = Fixture::seeded(read(&[MARKET, SHOW]), 1);
    it.assert_disobeyed(set("seconds", "3"), "DogShow.seconds or SimpleInstitution.seconds");
    it.assert_disobeyed(set("stpe", "3"), "did you mean step?");
    for (setting, value) in [
        ("step", "many"),
        ("step", "1.5"),
        ("step", "1\nrepeat = false"),
        ("step", ""),
        ("lots", "3"),
        ("lots", "[{ fish = 'eel', start = 2, reserve = 1 }]"),
        ("tricks", "['sit'"),
    ] {
        it.assert_disobeyed(set(setting, value), "cannot be that");
    }
}

#[test]
fn a_single_value_needs_no_quotes() {
    let mut it = Fixture::new(CLUB);
    for (typed, value) in
        [("be kind", r#""be kind""#), ("1984", r#""1984""#), ("true", r#""true""#), ("'so'", r#""so""#)]
    {
        it.set("motto", typed);
        assert_eq!(it.society.settings("Club")[1].value, value);
    }
}

#[test]
fn every_setting_is_shown_as_it_can_be_set() {
    let mut it = Fixture::new(MARKET);
    let settings = it.society.settings("SimpleInstitution");
    for setting in &settings {
        it.set(&setting.name, &setting.value);
    }
    assert_eq!(it.society.settings("SimpleInstitution"), settings);
    assert_eq!(settings.last().unwrap().rows[1], ["sardine", "30", "10"]);
}

#[test]
fn only_staff_roles_are_given_and_taken_back() {
    let mut it = Fixture::with(MARKET, &["ann"]);
    it.assert_disobeyed(Order::Appoint { person: "ann".into(), role: "buyer".into() }, "no staff role called");
    it.assert_disobeyed(Order::Appoint { person: "zed".into(), role: "auctioneer".into() }, "no person called");
    it.assert_disobeyed(Order::Dismiss { person: "ann".into() }, "has no staff role");
}
