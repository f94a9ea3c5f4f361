//! The dog show, which runs on what the world reports.

use courtyard_institution::RecordKind;

use crate::fixture::*;

fn in_the_ring(handlers: &[&str]) -> Fixture {
    let mut it = Fixture::with(SHOW, handlers);
    for handler in handlers {
        it.society.observe(handler, "dog", "Rex");
        it.walk(handler, &["toRing", "Ring"]);
        it.say(handler, "Compete");
    }
    it
}

/// Runs a show in which each handler's dog does the first so many tricks, and returns what each won.
fn winnings<const N: usize>(dogs: [(&str, usize); N]) -> [i64; N] {
    let mut it = in_the_ring(&dogs.map(|(handler, _)| handler));
    for (call, trick) in ["sit", "down", "spin", "shake", "bow"].into_iter().enumerate() {
        it.wait_for(&format!("Call({trick})"));
        for (handler, known) in dogs {
            it.society.report("Performed", handler, &[if call < known { trick } else { "bark" }]);
            // Only the first trick counts.
            it.society.report("Performed", handler, &[trick]);
        }
    }
    it.wait_for("Award");
    it.wait(11);
    assert_eq!((&*it.board(dogs[0].0).state, it.society.take_faults()), ("open", vec![]));
    it.assert_replays();
    dogs.map(|(handler, _)| it.society.credit(handler) - CREDIT)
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
    it.society.report("Performed", "bob", &["sit"]);
    assert_eq!(it.heard(), [""; 0]);
}

#[test]
fn only_the_world_reports_and_only_during_a_call() {
    let mut it = in_the_ring(&["ann"]);
    it.news();
    it.society.report("Performed", "ann", &["sit"]);
    assert_eq!(it.wait_for("Call"), ["Call(sit)"]);
    it.assert_refused("ann", "Performed(ann, sit)", "no message called");
    it.society.report("Performed", "ann", &[]);
    it.society.report("Performed", "nobody", &["sit"]);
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
