//! A rule that fails touches only itself, and is reported once.

use courtyard_institution::{Order, Passage, RecordKind};

use crate::fixture::*;
use crate::groups::seated;

/// The club, with a change that divides by `stake`, and a stake of zero.
fn broken(from: &str, to: &str) -> Fixture {
    let mut it = seated(&edited(CLUB, from, to), &[["cat", "dan"]]);
    for person in &["ann", "bob"] {
        it.enter(person);
    }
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
    for _ in 0..2 {
        it.assert_refused("ann", "Buy(1)", "a rule failed");
    }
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
    for _ in 0..2 {
        it.say("bob", "Lend(ann, bob, 5)");
    }
    it.wait(60);
    assert_eq!((it.society.credit("ann"), it.society.obligations("ann")), (CREDIT + 10, vec![]));
    assert_has(&it.last(RecordKind::Sanction).text, "could not be carried out");
    assert_one_fault(&mut it, "divides by zero");
}

const REVIEW: &str = r#"{ from = "playing", message = "Review(words)", sender = "player" }"#;

#[test]
fn a_failing_timeout_pauses_its_scene_as_it_stood_until_it_is_mended() {
    let timeout = r#"{ from = "playing", to = "waiting", after = 5, effects = ["pay(house, turn, 1 / stake)"] }"#;
    let mut it = broken(REVIEW, timeout);
    it.say("cat", "Deal");
    let table = it.society.visit("cat").unwrap().scene().unwrap();
    let standing = |it: &Fixture| it.society.board(&table, None).map(|board| (board.state, board.is_paused)).unwrap();
    for _ in 0..2 {
        it.wait(60);
        assert_eq!(standing(&it), ("playing".into(), true));
        assert!(!it.last(RecordKind::Host).text.contains("stake"), "only the host is told the cause");
        assert_one_fault(&mut it, "divides by zero");
        it.order(Order::Open { scene: table.scene.clone() });
    }
    it.set("stake", "1");
    it.wait(1);
    assert_eq!((standing(&it), it.all(RecordKind::Restart).len()), (("waiting".into(), false), 0));
}

#[test]
fn a_paused_scene_keeps_the_seats_of_those_who_drop_out_until_it_has_been_open_for_their_grace() {
    let timeout = r#"{ from = "playing", to = "waiting", after = 5, effects = ["pay(house, turn, stake - 5)"] }"#;
    let mut it = broken(REVIEW, timeout);
    it.say("cat", "Deal");
    it.wait(10);
    assert_one_fault(&mut it, "it is -5, and an amount must be");
    let table = it.society.visit("cat").unwrap().scene().unwrap();
    it.society.drop_out("cat");
    it.society.drop_out("dan");
    it.wait(600);
    it.order(Order::Open { scene: table.scene.clone() });
    it.wait(1);
    assert_eq!(it.society.board(&table, None).unwrap().state, "playing");
    it.wait(60);
    assert!(it.society.visit("cat").is_none());
    it.assert_replays();
}

#[test]
fn a_scene_whose_staff_fail_is_paused_too() {
    let mut it = Fixture::new(&edited(MARKET, r#"say = "Quote(price)""#, r#"say = "Quote(price / step)""#));
    it.go_to_trade("ann");
    it.set("step", "0");
    it.wait(120);
    assert_has(&it.last(RecordKind::Host).text, "Trade is paused");
    assert_has(it.society.take_faults().last().unwrap(), "the staff of Trade cannot go on");
    it.assert_replays();
}

#[test]
fn a_refusal_tells_nothing_of_anybody_else() {
    for (effect, reason) in [
        ("pay(partner, sender, 5000)", "a payment or an obligation that it needs cannot be made"),
        ("pay(house, sender, sent[partner])", "a rule failed, and the host has been told"),
        ("pay(sender, partner, 5000)", "ann does not have 5000 credit"),
    ] {
        let mut it = Fixture::new(&format!(
            r#"name = "Pairs"
            roles.player = {{}}
            messages = {{ Pair.particle = "inform", Take.particle = "request" }}
            [scenes.Hall]
            roles.player = {{}}
            variables = {{ partner.type = "person", sent.type = "map of int" }}
            arcs = [
                {{ message = "Pair()", sender = "player", receiver = "sender", effects = "partner = sender" }},
                {{ message = "Take()", sender = "player", effects = "{effect}" }},
            ]"#
        ));
        for person in &["ann", "bob"] {
            it.enter(person);
        }
        it.say("bob", "Pair");
        let draft = it.society.read("ann", "Take").unwrap();
        assert_eq!(it.society.say("ann", draft).unwrap_err().reason, reason);
    }
}

#[test]
fn no_time_is_too_late() {
    let mut it = Fixture::market(&["ann", "bob"]);
    it.society.drop_out("bob");
    it.order(Order::Pause { scene: "Trade".into() });
    it.society.advance(u64::MAX);
    it.order(Order::Open { scene: "Trade".into() });
    it.society.drop_out("ann");
    for now in [u64::MAX, 0] {
        it.society.advance(now);
    }
    assert_eq!([it.place("ann"), it.place("bob")], ["Trade", "Trade"], "time has ended, so no grace period does");
}

const SECRETS: &str = r#"
name = "Secrets"
roles = { guest = {} }
messages = { Bind = { particle = "inform" } }
[scenes.Hall]
roles = { guest = {} }
[scenes.Vault]
roles = { guest = {} }
variables = { code = 4711 }
arcs = [{ message = "Bind", sender = "guest" }]
[transitions.way]
from = ["Hall", { scene = "Vault", guard = { if = "code == 0", else = "the code is {code}" } }]
to = ["Hall", "Vault"]
[norms.bond]
text = "Bind somebody"
created_by = "Bind"
debtor = "'bob'"
discharged_by = "Bind"
"#;

#[test]
fn a_door_tells_of_its_rooms_variables_only_to_those_inside() {
    let mut it = Fixture::with(SECRETS, &["ann", "bob"]);
    it.walk("ann", &["way", "Vault"]);
    it.society.join("outsider", 0);
    let door = |person| it.society.door(person, "Secrets", Some("Vault"), Some("way"));
    assert_eq!(door("ann"), Passage::Shut("the code is 4711".into()));
    assert_eq!([door("bob"), door("outsider")], [Passage::Open, Passage::Open]);
}

#[test]
fn a_refusal_does_not_name_a_debtor_who_can_owe_no_more() {
    let mut it = Fixture::with(SECRETS, &["ann", "bob"]);
    it.walk("ann", &["way", "Vault"]);
    for _ in 0..64 {
        it.say("ann", "Bind");
    }
    assert!(!it.assert_refused("ann", "Bind", "cannot be made").reason.contains("bob"));
}
