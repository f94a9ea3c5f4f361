//! Stimulus control: a creature that is paid only for cued tricks learns to wait for the next cue.

use std::ops::Range;

/// The share of the way to 1 that a creature's reliance on cues moves when a cued trick is rewarded.
const CUED_RATE: f32 = 0.045;
/// The share of the way to 1 that the reliance moves instead, if the cue came straight after an offered trick.
const AFTER_OFFER_RATE: f32 = 0.022;
/// The share of its reliance on cues that a creature loses when a trick with no cue is rewarded.
const UNCUED_RATE: f32 = 0.25;
/// The range of reliance on cues across which the wait after a cue grows from nothing to its longest. It takes from 18
/// to 35 cued rewards in a row.
const WAITING_RELIANCE: Range<f32> = 0.55..0.8;
/// The longest that a creature waits after a cue before it offers tricks unasked.
const LONGEST_WAIT_SECONDS: f64 = 70.0;

#[derive(Default)]
pub(crate) struct StimulusControl {
    /// How wholly the creature's recent rewards have been for cued tricks, from 0 to 1.
    pub reliance: f32,
    /// When the last cue was heard, unless offers have been invited or rewarded since.
    last_cue: Option<f64>,
}

impl StimulusControl {
    pub fn new(reliance: f32) -> Self {
        Self { reliance, last_cue: None }
    }

    pub fn hear_cue(&mut self, now: f64) {
        self.last_cue = Some(now);
    }

    /// Lets the creature offer tricks until the next cue.
    pub fn invite(&mut self) {
        self.last_cue = None;
    }

    /// Learns from the reward for a cued trick. It counts for less if the cue came straight after an offer, since that
    /// offer may have earned it, as when a chain is taught.
    pub fn count_cued_reward(&mut self, follows_offer: bool) {
        let rate = if follows_offer { AFTER_OFFER_RATE } else { CUED_RATE };
        self.reliance += rate * (1.0 - self.reliance);
    }

    pub fn count_uncued_reward(&mut self) {
        self.reliance *= 1.0 - UNCUED_RATE;
        self.invite();
    }

    /// Whether the creature is waiting for a cue, and so offers nothing.
    pub fn is_waiting(&self, now: f64) -> bool {
        let share = (self.reliance - WAITING_RELIANCE.start) / (WAITING_RELIANCE.end - WAITING_RELIANCE.start);
        self.last_cue.is_some_and(|heard| now < heard + LONGEST_WAIT_SECONDS * f64::from(share.clamp(0.0, 1.0)))
    }
}
