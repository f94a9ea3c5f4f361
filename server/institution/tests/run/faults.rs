//! A rule that fails touches only itself, and is reported once.

use courtyard_institution::{Order, RecordKind};

use crate::fixture::*;
use crate::groups::seated;

/// The club, with a change that divides by `stake`, and a stake of zero.
fn broken(from: &str, to: &str) -> Fixture {
    let mut it = seated(&edited(CLUB, from, to), &[["cat", "dan"]]);
    ["ann", "bob"].iter().for_each(|person| it.enter(person));
    it.set("stake", "0");
    it
}

#[track_caller]
fn assert_one_fault(it: &mut Fixture, part: &str) {
    let faults = it.society.take_faults();
    assert_eq!(faults.len(), 1, "{faults:?}");
    assert_has(&faults[0], part);
    assert_eq!(it.society.take_faults(), [""; 0]);
    it.say("bob", "Gift(ann, 1)");
    it.assert_replays();
}

#[test]
fn a_failing_guard_refuses_its_message_until_it_is_mended() {
    let mut it = broken("count > 0 && count < 9", "count / stake >= 0");
    (0..2).for_each(|_| _ = it.assert_refused("ann", "Buy(1)", "a rule failed"));
    let line = CLUB.lines().position(|line| line.contains("Buy(count)")).unwrap() + 1;
    assert_one_fault(&mut it, &format!("Club, line {line}: `count / stake >= 0`: it divides by zero"));
    it.set("stake", "1");
    it.say("ann", "Buy(1)");
}

#[test]
fn a_failing_guard_does_not_hide_its_button_and_so_go_unreported() {
    let mut it = broken(r#"guard = "count > 0 && count < 9""#, r#"suggest.count = "1", guard = "1 / stake >= 0""#);
    assert!(it.sayable("ann").contains(&"Buy".into()));
    it.assert_refused("ann", "Buy", "a rule failed");
    assert_one_fault(&mut it, "divides by zero");
}

#[test]
fn a_failing_effect_undoes_those_before_it() {
    let mut it = broken("3 * count", "count / stake");
    it.assert_refused("ann", "Buy(1)", "a rule failed");
    assert_one_fault(&mut it, "divides by zero");
}

#[test]
fn a_failing_door_stays_shut() {
    let mut it = broken(r#"scene = "Gallery","#, r#"scene = "Gallery", guard = "1 / stake >= 0","#);
    it.walk("ann", &["toGallery"]);
    it.assert_shut("ann", "Gallery", "a rule failed");
    assert_one_fault(&mut it, "divides by zero");
}

#[test]
fn a_failing_sanction_closes_the_obligation_with_no_effect() {
    let mut it = broken("fine(debtor, 2)", "fine(debtor, 2 / stake)");
    (0..2).for_each(|_| it.say("bob", "Lend(ann, bob, 5)"));
    it.wait(60);
    assert_eq!((it.society.credit("ann"), it.society.obligations("ann")), (CREDIT + 10, vec![]));
    assert_has(&it.last(RecordKind::Sanction).text, "could not be carried out");
    assert_one_fault(&mut it, "divides by zero");
}

const REVIEW: &str = r#"{ from = "playing", message = "Review(words)", sender = "player" }"#;

#[test]
fn a_failing_timeout_starts_its_scene_again() {
    let timeout = r#"{ from = "playing", to = "waiting", after = 5, effects = ["pay(house, turn, 1 / stake)"] }"#;
    let mut it = broken(REVIEW, timeout);
    it.say("cat", "Deal");
    it.wait(5);
    it.walk("cat", &["toHall"]);
    assert_one_fault(&mut it, "divides by zero");
}

#[test]
fn a_timeout_that_always_fails_does_not_flood_the_log() {
    let mut it = broken(REVIEW, r#"{ from = "waiting", to = "playing", after = "9 / stake" }"#);
    it.wait(60);
    assert_eq!(it.all(RecordKind::Restart).len(), 2);
    assert_one_fault(&mut it, "divides by zero");
}

#[test]
fn a_scene_whose_staff_fail_is_not_left_hanging() {
    let mut it = Fixture::new(&edited(MARKET, r#"say = "Quote(price)""#, r#"say = "Quote(price / step)""#));
    it.go_to_trade("ann");
    it.set("step", "0");
    it.wait_for("Offer(sardine");
    assert_has(&it.last(RecordKind::Restart).text, "its staff cannot go on");
    assert_eq!(it.society.take_faults().len(), 1);
    it.assert_replays();
}

#[test]
fn no_time_is_too_late() {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.society.drop_out("bob");
    it.order(Order::Pause { scene: "Trade".into() });
    it.society.advance(u64::MAX);
    it.order(Order::Open { scene: "Trade".into() });
    it.society.drop_out("ann");
    [u64::MAX, 0].into_iter().for_each(|now| it.society.advance(now));
    assert_eq!([it.place("ann"), it.place("bob")], ["Trade", "garden"]);
}
