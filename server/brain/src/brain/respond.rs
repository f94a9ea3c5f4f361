//! What each stimulus does to a mind.

use std::sync::Arc;

use super::Brain;
use crate::clicker::PROMISE_SECONDS;
use crate::gesture::Gesture;
use crate::journal::{Entry, MarkKind};
use crate::ledger::Consequence;
use crate::percept::{Observation, Percept};
use crate::tuple::{COWER, EAT, LOOK_FOR_FOOD, NUZZLE};
use crate::{Action, Feeling, Stimulus};

const TREAT_WORTH: f32 = 1.0;
/// The most plain treats that one delicacy can be worth.
const RICHEST_TREAT: u32 = 5;
const PET_WORTH: f32 = 0.7;
/// The creature is surprised when a trick is rewarded, if its chance of a reward (less that of a scolding) was below
/// this.
const SURPRISE_BELOW: f32 = 0.2;
/// The share of the way to full happiness that one plain treat moves the creature's mood.
const TREAT_JOY: f32 = 0.1;

impl Brain {
    pub(super) fn respond(&mut self, stimulus: Stimulus) {
        if !matches!(stimulus, Stimulus::Noise) {
            self.motives.engage();
        }
        match stimulus {
            Stimulus::Click { at } => {
                self.record_mark(MarkKind::Click, Percept::Click, at);
                let worth = self.clicker.click(self.now);
                self.habituation.prick(if worth.is_some() { 1.0 } else { 0.4 }, self.now);
                if let Some(worth) = worth {
                    self.show(Feeling::Expectant);
                    self.mark(Consequence::Good(worth), at);
                    self.seek_food();
                }
            }
            Stimulus::Treat { at } => self.take_treat(at, 1),
            Stimulus::Delicacy { at, worth } => self.take_treat(at, worth.clamp(1, RICHEST_TREAT)),
            Stimulus::Pet { at } => {
                self.record_mark(MarkKind::Pet, Percept::Touch, at);
                self.show(Feeling::Pleased);
                self.mark(Consequence::Good(PET_WORTH), at);
                self.start(NUZZLE, None);
            }
            Stimulus::Scold { at } => {
                self.record_mark(MarkKind::Scold, Percept::Scolding, at);
                self.show(Feeling::Sorry);
                self.mark(Consequence::Bad, at);
                self.start(COWER, None);
            }
            Stimulus::Word { sound, second_guess, pitch, at } => self.listen(sound, second_guess, pitch, at),
            Stimulus::TypedWord { word, at } => self.respond_to_signal(Observation::Typed(word), at),
            Stimulus::Gesture { hand, at } => {
                if let Some(gesture) = Gesture::new(&hand) {
                    self.respond_to_signal(Observation::Gesture(Arc::new(gesture)), at);
                }
            }
            Stimulus::Throw { at } => self.respond_to_signal(Observation::Throw, at),
            Stimulus::Call => self.habituation.prick(1.0, self.now),
            Stimulus::Noise => self.habituation.hear_bang(self.now),
        }
    }

    /// Activates the percept of a click, a pet or a scolding, and adds it to the timeline.
    fn record_mark(&mut self, kind: MarkKind, percept: Percept, at: f64) {
        self.notice(percept, at);
        self.journal.note(Entry::Mark(kind, None), at, Some(at));
    }

    /// Attaches a reward or a scolding to the performance that the trainer was watching at the time `at`.
    fn mark(&mut self, consequence: Consequence, at: f64) {
        self.drop_deferred();
        let is_following = self.plan.what == Action::Follow;
        let Some(performance) = self.ledger.mark(consequence, at) else { return };
        if is_following && performance.ended.is_none() {
            performance.taken = self.motor_memory.taken_by(at);
            performance.trick = performance.taken.as_ref().and_then(|taken| self.knowledge.repertoire.recognise(taken));
        }
        let cue = performance.prompt.as_ref().map(|prompt| prompt.cue);
        let tuple = performance.trick.and_then(|trick| self.knowledge.tuples.get(trick, cue));
        if consequence != Consequence::Bad {
            self.habituation.reward();
            if tuple.is_some_and(|tuple| tuple.reliability() < SURPRISE_BELOW) {
                self.show(Feeling::Surprised);
            }
        }
    }

    fn take_treat(&mut self, at: f64, worth: u32) {
        self.journal.note(Entry::Mark(MarkKind::Treat, None), at, Some(at));
        self.motives.eat();
        self.motives.kernel.feel(TREAT_JOY * worth as f32, 0.0);
        if !self.clicker.treat() {
            self.mark(Consequence::Good(TREAT_WORTH), at);
        }
        // The click may have been credited already, before the treat showed how much it was worth.
        if worth > 1 && self.ledger.add_extra_treats(worth - 1, at - PROMISE_SECONDS) {
            self.knowledge.reward_again(worth - 1);
        }
        self.seek_food();
    }

    fn seek_food(&mut self) {
        let plan = if self.sees(EAT.when) { EAT } else { LOOK_FOR_FOOD };
        if plan != EAT || self.plan != EAT {
            self.start(plan, None);
        }
    }
}
