//! Conditions, pairs of words, learned targets, schedules and stimulus control.

use serde_json::json;

use super::*;
use crate::memory::Condition;
use crate::{Circumstance, Target};

impl Pup {
    /// Gives a typed cue for a sit, and rewards an answer if `pays`. Returns whether the pup obeyed.
    fn cue_sit(&mut self, pays: bool) -> bool {
        let is_obeyed = self.give(typed("sit")).as_deref() == Some("sit") && self.brain.activity().cued_at.is_some();
        if is_obeyed && pays {
            self.reward()
        } else {
            self.wait(4.0)
        }
        is_obeyed
    }

    fn obeyed_of(&mut self, cues: usize, pays: bool) -> usize {
        (0..cues).filter(|_| self.cue_sit(pays)).count()
    }

    fn conditions(&self) -> Vec<Condition> {
        let tuples = self.brain.memory().tuples.into_iter();
        tuples.filter(|tuple| tuple.cue.is_some()).flat_map(|tuple| tuple.conditions).collect()
    }

    fn knowing_sit(seed: u64) -> Self {
        let mut pup = Self::charged(seed);
        pup.teach("sit", "sit");
        pup
    }
}

#[test]
fn a_cue_comes_to_depend_on_two_circumstances_at_once_and_is_freed_when_the_rule_changes() {
    let mut pup = Pup::knowing_sit(1);
    let set = |pup: &mut Pup, trial: usize| {
        pup.circumstances.set(Circumstance::OnMat, trial % 4 < 2);
        pup.circumstances.set(Circumstance::TrainerWalking, trial % 2 == 1);
    };
    for trial in 0..160 {
        set(&mut pup, trial);
        pup.cue_sit(trial % 4 == 0);
    }
    let conditions = pup.conditions();
    assert_eq!(conditions.len(), 2, "{conditions:?}");
    assert!(conditions.contains(&Condition::Present(Circumstance::OnMat)));
    assert!(conditions.contains(&Condition::Absent(Circumstance::TrainerWalking)));
    let tuples = pup.brain.inspect().tuples;
    assert!(tuples.iter().any(|tuple| tuple.conditions.contains(&"it is on the mat".into())));

    set(&mut pup, 0);
    assert_eq!(pup.obeyed_of(10, true), 10);
    set(&mut pup, 3);
    assert!(pup.obeyed_of(30, false) <= 8);
    pup.obeyed_of(60, true);
    assert_eq!(pup.conditions(), []);
}

#[test]
fn two_words_can_mean_what_neither_does_alone() {
    let pairs = [("red", "one", "sit"), ("red", "two", "spin"), ("blue", "one", "spin"), ("blue", "two", "sit")];
    let mut pup = Pup::charged(2);
    for (first, second, trick) in pairs.repeat(2) {
        for round in 0..8 {
            pup.give(|_| Stimulus::Call);
            pup.await_offer(trick);
            if round >= 3 {
                pup.give(typed(first));
                pup.give(typed(second));
            }
            pup.reward();
        }
    }
    for (first, second, trick) in pairs {
        assert_eq!(pup.give(typed(first)), None);
        assert_eq!(pup.give(typed(second)).as_deref(), Some(trick), "{first} {second}");
        pup.reward();
    }
}

#[test]
fn a_thin_schedule_holds_and_an_extinguished_cue_recovers_after_a_rest() {
    let mut constant = Pup::knowing_sit(3);
    let mut thinned = Pup::knowing_sit(3);
    assert_eq!(constant.obeyed_of(10, true), 10);
    assert!((0..100).all(|trial| thinned.cue_sit(trial % 10 == 9)));
    assert!(thinned.obeyed_of(300, false) > 2 * constant.obeyed_of(300, false));
    assert!(constant.obeyed_of(10, false) <= 1);
    constant.wait(300.0);
    assert!(constant.obeyed_of(10, false) >= 6);
}

#[test]
fn a_dog_that_is_paid_only_on_cue_waits_until_it_is_invited_or_a_minute_has_passed() {
    let mut pup = Pup::knowing_sit(4);
    let offers_within = |pup: &mut Pup, seconds: usize| (0..20 * seconds).filter_map(|_| pup.tick(None)).count();
    pup.obeyed_of(50, true);
    assert_eq!(offers_within(&mut pup, 60), 0);
    assert!(offers_within(&mut pup, 30) >= 3);
    pup.cue_sit(true);
    pup.give(|_| Stimulus::Call);
    assert!(offers_within(&mut pup, 10) >= 2);
}

#[test]
fn a_trick_that_an_older_memory_aimed_at_the_ball_keeps_its_cue_and_its_aim() {
    let mut saved = json!(Pup::knowing_sit(5).brain.memory());
    saved["tricks"][0]["shaping"]["aim"] = json!(0.9);
    saved["tricks"][1]["shaping"]["aim"] = json!(0.15);
    let upgraded = Brain::new(TRICKS, 0).recalling(serde_json::from_value(saved).unwrap()).unwrap();
    let brain = Brain::new(TRICKS, 0).recalling(upgraded.memory()).unwrap();
    assert_eq!(Vec::from_iter(brain.trick_names().skip(TRICKS.len())), ["sit at ball"]);
    let mut pup = Pup { brain, ..Pup::new(0) };
    assert!(pup.cue_sit(false));
    pup.give(typed("sit"));
    assert_eq!(pup.brain.activity().target, Target::Ball);
}
