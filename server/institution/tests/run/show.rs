//! The dog show, which runs on what the world reports.

use std::collections::BTreeSet;

use courtyard_institution::RecordKind;

use crate::fixture::*;

/// The show as version 0.1.0 shipped it.
const RELEASED_SHOW: &str = include_str!("dog-show-0.1.0.toml");
/// The tricks that the judge calls by default, in alphabetical order.
const TRICKS: [&str; 5] = ["bow", "down", "shake", "sit", "spin"];

fn in_the_ring(handlers: &[&str]) -> Fixture {
    with_entries(Fixture::new(SHOW), handlers)
}

fn with_entries(mut it: Fixture, handlers: &[&str]) -> Fixture {
    for handler in handlers {
        it.enter(handler);
        it.society.observe(handler, "dog", "Rex");
        it.walk(handler, &["toRing", "Ring"]);
        it.say(handler, "Compete");
    }
    it
}

/// Waits for the judge's next call, and returns the trick.
fn next_call(it: &mut Fixture) -> String {
    let call = it.wait_for("Call").pop().unwrap();
    call.strip_prefix("Call(").unwrap().trim_end_matches(')').into()
}

fn next_calls(it: &mut Fixture, count: usize) -> Vec<String> {
    (0..count).map(|_| next_call(it)).collect()
}

fn sorted(tricks: &[String]) -> Vec<&str> {
    let mut tricks = Vec::from_iter(tricks.iter().map(String::as_str));
    tricks.sort_unstable();
    tricks
}

/// Runs a show up to its last call. Each handler's dog answers the first so many calls rightly.
fn after_the_calls<const N: usize>(dogs: [(&str, usize); N]) -> Fixture {
    let mut it = in_the_ring(&dogs.map(|(handler, _)| handler));
    for call in 0..5 {
        let trick = next_call(&mut it);
        assert_eq!(it.board(dogs[0].0).headline, format!("{trick}!"));
        for (handler, known) in dogs {
            it.society.report("Answered", handler, &[if call < known { &trick } else { "bark" }]);
            // Only the first answer counts.
            it.society.report("Answered", handler, &[&trick]);
        }
    }
    it
}

/// Waits for the end of the show, and returns the judge's verdict and what each of these people has won.
fn outcome<const N: usize>(it: &mut Fixture, people: [&str; N]) -> (String, [i64; N]) {
    let award = it.wait_for("Award").pop().unwrap();
    assert_eq!(it.society.take_faults(), [""; 0]);
    it.assert_replays();
    (award, people.map(|person| it.society.credit(person) - CREDIT))
}

fn winnings<const N: usize>(dogs: [(&str, usize); N]) -> [i64; N] {
    let mut it = after_the_calls(dogs);
    let (_, won) = outcome(&mut it, dogs.map(|(handler, _)| handler));
    assert_eq!(it.board(dogs[0].0).state, "finished");
    it.wait(11);
    assert_eq!(it.board(dogs[0].0).state, "open");
    won
}

#[test]
fn the_best_handler_wins_a_share_of_the_prize() {
    assert_eq!(winnings([("ann", 5), ("bob", 4)]), [100, 0]);
    assert_eq!(winnings([("ann", 3), ("bob", 1), ("cat", 3)]), [30, 0, 30]);
    assert_eq!(winnings([("ann", 0)]), [0]);
}

#[test]
fn somebody_with_no_dog_can_only_watch() {
    let mut it = in_the_ring(&["ann"]);
    it.enter("bob");
    it.walk("bob", &["toRing", "Ring"]);
    it.assert_refused("bob", "Compete", "only the role handler");
    it.wait_for("Call");
    assert_eq!(it.last(RecordKind::Message).addressees, ["ann", "bob"]);
    it.society.report("Answered", "bob", &["sit"]);
    assert_eq!(it.heard(), [""; 0]);
}

#[test]
fn only_the_world_reports_and_only_during_a_call() {
    let mut it = in_the_ring(&["ann"]);
    it.news();
    it.society.report("Answered", "ann", &["sit"]);
    assert_eq!(it.wait_for("Call").len(), 1);
    it.assert_refused("ann", "Answered(ann, sit)", "no message called");
    it.society.report("Answered", "ann", &[]);
    it.society.report("Answered", "nobody", &["sit"]);
    it.society.report("Compete", "ann", &[]);
    assert_eq!(it.news(), []);
}

#[test]
fn a_fact_is_logged_only_when_it_is_news_that_a_rule_reads() {
    let mut it = Fixture::with(SHOW, &["ann"]);
    for (fact, value) in [("dog", ""), ("dog", "Rex"), ("dog", "Rex"), ("posture", "sitting")] {
        it.society.observe("ann", fact, value);
    }
    assert_eq!(it.all(RecordKind::Fact).len(), 1);
}

#[test]
fn a_show_whose_handlers_have_all_left_starts_again() {
    let mut it = in_the_ring(&["ann"]);
    it.enter("bob");
    it.walk("bob", &["toRing", "Ring"]);
    it.wait_for("Call");
    it.walk("ann", &["toRing"]);
    assert_eq!((&*it.board("bob").state, it.board("bob").lines), ("open", vec![]));
}

#[test]
fn a_trick_that_answers_no_cue_neither_wins_nor_loses() {
    let mut it = in_the_ring(&["ann", "bob"]);
    for _ in 0..5 {
        let trick = next_call(&mut it);
        it.society.report("Performed", "ann", &["bark"]);
        it.society.report("Answered", "ann", &[&trick]);
        it.society.report("Performed", "bob", &[&trick]);
    }
    assert_eq!(outcome(&mut it, ["ann", "bob"]), ("Award(Best in show: ann)".into(), [100, 0]));
}

#[test]
fn each_show_calls_every_trick_once_in_an_order_that_the_seed_decides() {
    let orders = |seed| {
        let mut it = with_entries(Fixture::seeded(read(&[SHOW]), seed), &["ann"]);
        let mut orders = Vec::new();
        for _ in 0..8 {
            let order = next_calls(&mut it, 5);
            assert_eq!(sorted(&order), TRICKS);
            orders.push(order);
            it.wait_for("Award");
            it.wait(11);
            it.say("ann", "Compete");
        }
        it.assert_replays();
        orders
    };
    assert!(BTreeSet::from_iter(orders(1)).len() >= 7);
    assert_eq!(orders(1), orders(1));
    assert_ne!(orders(1), orders(2));
}

#[test]
fn a_long_show_uses_up_the_hosts_list_before_it_repeats_a_call() {
    let mut it = in_the_ring(&["ann"]);
    it.set("tricks", r#"["come", "heel", "go_to", "touch", "fetch", "come"]"#);
    it.set("calls", "18");
    let calls = next_calls(&mut it, 18);
    for round in calls.chunks(6) {
        assert_eq!(sorted(round), ["come", "come", "fetch", "go_to", "heel", "touch"]);
    }
    assert_ne!(calls[..6], calls[6..12]);
}

#[test]
fn with_no_tricks_listed_the_judge_calls_sit() {
    let mut it = in_the_ring(&["ann"]);
    it.set("tricks", "[]");
    assert_eq!(next_calls(&mut it, 5), ["sit"; 5]);
    assert_eq!(outcome(&mut it, ["ann"]), ("Award(No dog did a trick that was called)".into(), [0]));
}

#[test]
fn a_restart_keeps_the_order_of_the_calls() {
    let expected = next_calls(&mut in_the_ring(&["ann"]), 5);
    let mut it = in_the_ring(&["ann"]);
    let mut calls = next_calls(&mut it, 2);
    it.restart(&[SHOW]).unwrap();
    it.society.join("ann", CREDIT);
    calls.extend(next_calls(&mut it, 3));
    assert_eq!(calls, expected);
    it.assert_replays();
}

#[test]
fn the_prize_goes_to_the_best_handler_who_is_still_there() {
    let ways_to_leave: [fn(&mut Fixture); 4] = [
        |it| it.walk("ann", &["toRing"]),
        |it| it.walk("ann", &["toRing", "Lobby", "garden"]),
        |it| it.society.drop_out("ann"),
        // Her agent keeps her avatar in the ring, and her dog sleeps.
        |it| it.society.observe("ann", "dog", ""),
    ];
    for leave in ways_to_leave {
        for (known, verdict, prize) in
            [(3, "Award(Best in show: bob)", 60), (0, "Award(Everybody who scored has left)", 0)]
        {
            let mut it = after_the_calls([("ann", 5), ("bob", known)]);
            leave(&mut it);
            assert_eq!(outcome(&mut it, ["ann", "bob"]), (verdict.into(), [0, prize]));
        }
    }
}

#[test]
fn a_show_ends_with_no_winner_if_only_a_spectator_is_connected() {
    let mut it = after_the_calls([("ann", 5)]);
    it.enter("bob");
    it.walk("bob", &["toRing", "Ring"]);
    it.society.drop_out("ann");
    assert_eq!(outcome(&mut it, ["ann", "bob"]), ("Award(Everybody who scored has left)".into(), [0, 0]));
}

#[test]
fn a_handler_who_is_back_for_the_award_can_win() {
    let mut it = after_the_calls([("ann", 5), ("bob", 3)]);
    it.society.drop_out("ann");
    it.wait(5);
    it.society.join("ann", CREDIT);
    assert_eq!(outcome(&mut it, ["ann", "bob"]).1, [100, 0]);
}

#[test]
fn a_person_who_judges_is_offered_the_drawn_calls_and_the_right_verdict() {
    let mut it = in_the_ring(&["ann", "bob"]);
    it.appoint("jo", "judge");
    it.enter("jo");
    it.walk("jo", &["toRing", "Ring"]);
    let mut calls = Vec::new();
    for _ in 0..5 {
        it.wait(11);
        it.say("jo", "Call()");
        let trick = next_call(&mut it);
        for handler in ["ann", "bob"] {
            it.society.report("Answered", handler, &[&trick]);
        }
        calls.push(trick);
    }
    assert_eq!(sorted(&calls), TRICKS);
    it.wait(11);
    it.society.drop_out("ann");
    it.say("jo", "Award()");
    assert_eq!(outcome(&mut it, ["ann", "bob"]), ("Award(Best in show: bob)".into(), [0, 100]));
}

#[test]
fn a_show_that_began_under_the_released_rules_goes_on_with_its_scores() {
    for calls_before in 0..=5 {
        let mut it = with_entries(Fixture::new(RELEASED_SHOW), &["ann"]);
        it.set("tricks", r#"["beg", "jump", "bark", "bow", "sit"]"#);
        let mut calls = Vec::new();
        for call in 0..=5 {
            if call == calls_before {
                it.restart(&[SHOW]).unwrap();
                it.society.join("ann", CREDIT);
            }
            if call < 5 {
                let trick = next_call(&mut it);
                it.society.report("Performed", "ann", &[&trick]);
                it.society.report("Answered", "ann", &[&trick]);
                calls.push(trick);
            }
        }
        assert_eq!(sorted(&calls), ["bark", "beg", "bow", "jump", "sit"]);
        assert_eq!(outcome(&mut it, ["ann"]).1, [100]);
    }
}

#[test]
fn a_files_own_message_hides_a_report_of_that_name() {
    let quiz = r#"name = "Quiz"
        roles.pupil = {}
        messages.Answered = { particle = "inform", fields = { who = "person", answer = "text" } }
        scenes.Hall.roles.pupil = {}
        scenes.Hall.arcs = [{ message = "Answered(_, _)", sender = "pupil" }]"#;
    let mut it = Fixture::with(quiz, &["ann"]);
    it.say("ann", "Answered(ann, Paris)");
    it.society.report("Answered", "ann", &["sit"]);
    assert_eq!(it.heard(), ["Answered(ann, Paris)"]);
    it.assert_replays();
}
