//! What each stimulus does to a mind.

use std::sync::Arc;

use super::Brain;
use crate::gesture::Gesture;
use crate::hearing::Bang;
use crate::journal::MarkKind;
use crate::ledger::Consequence;
use crate::percept::{Observation, Percept};
use crate::tuple::{COWER, NUZZLE};
use crate::{Circumstance, Feeling, Stimulus};

/// The most plain treats that one delicacy can be worth.
const RICHEST_TREAT: u32 = 5;
const PET_WORTH: f32 = 0.7;
/// How long a trainer must leave the creature alone for it to have had a rest, in which extinguished tricks recover.
const REST_SECONDS: f64 = 240.0;

impl Brain {
    pub(super) fn respond(&mut self, stimulus: Stimulus, is_speech_coming: bool) {
        if !matches!(stimulus, Stimulus::Noise | Stimulus::Bang { .. }) {
            self.engage();
        }
        match stimulus {
            Stimulus::Click { at } => self.hear_click(at),
            Stimulus::Treat { at } => self.take_treat(at, 1, is_speech_coming),
            Stimulus::Delicacy { at, worth } => self.take_treat(at, worth.clamp(1, RICHEST_TREAT), is_speech_coming),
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
            Stimulus::Throw { at } => {
                self.opportunities.set(Circumstance::Ball, true);
                self.respond_to_signal(Observation::Throw, at);
            }
            Stimulus::Call => {
                self.habituation.prick(1.0, self.now);
                self.stimulus_control.invite();
                self.knowledge.renew_interest();
            }
            Stimulus::Bang { sound, at } => self.hear_bang(Bang::new(&sound), at),
            Stimulus::Noise => self.habituation.hear_bang(self.now),
        }
    }

    /// Starts or prolongs a lesson. The first thing that a trainer does after a rest, or after the creature has slept,
    /// also brings spontaneous recovery.
    pub(super) fn engage(&mut self) {
        self.motives.engage();
        if self.last_engaged.replace(self.now).is_none_or(|last| self.now - last >= REST_SECONDS) {
            for tuple in &mut self.knowledge.tuples.0 {
                tuple.record.rewards.recover();
            }
        }
    }

    /// Hears a sound that is too short to be a word. It can be a marker, but never the cue for a trick.
    fn hear_bang(&mut self, bang: Bang, at: f64) {
        let reading = self.knowledge.percepts.read(Observation::Bang(Arc::new(bang)));
        if !self.respond_as_marker(&reading, at) {
            let bang = self.activation(reading.observation, at);
            self.knowledge.percepts.perceive(&bang, &reading.matches);
            self.notice_candidate_markers(&reading.matches);
            self.habituation.hear_bang(self.now);
        }
    }
}
