//! Estimates how often an action is rewarded or scolded, from its last few outcomes.

use serde::{Deserialize, Serialize};

/// How many of the latest trials a rate is estimated from. A trial is a run of performances that ends with the counted
/// outcome, such as a reward.
const TRIALS: usize = 5;
/// The most performances that are counted for one outcome, such as a reward. A longer run without the outcome is
/// recorded as this long once it ends, so that relearning is quick.
const LONGEST_TRIAL: u32 = 10;
/// If a very long run without the outcome (such as a reward) ends, and a second outcome comes within this many
/// performances, the long run is recorded as only this long. The second outcome shows that it is really over.
const QUICK_TRIAL: u32 = 2;
/// The most unrewarded performances in a row that a well-practised creature bears before its confidence in a trick
/// starts to fall.
const MAX_PATIENCE: u32 = 14;
/// The number of unrewarded performances in a row that any creature bears before its confidence in a trick starts to
/// fall.
const MIN_PATIENCE: u32 = 4;
/// The factor by which a creature's confidence in a trick falls at each unrewarded performance, once its patience has
/// run out.
const CONFIDENCE_DECAY: f32 = 0.85;
/// The cap on the count of performances since the last one that had the outcome, such as a reward. By then the rate is
/// as good as zero.
const MAX_MISSES: u32 = 1000;

/// The exponent with which the length of a trial that a creature is used to makes it bear a longer drought.
const HARDINESS_POWER: f32 = 0.6;
/// The range of droughts from which an action recovers after a rest. A shorter one has not extinguished it. A longer one
/// comes only of being taught something else in its place.
const RECOVERABLE: std::ops::Range<f32> = 14.0..50.0;

/// How often an action has lately had some outcome. A trial is the run of performances up to and
/// including one that had it, so the estimate follows a changing world within a few outcomes.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    trials: Vec<u32>,
    since_last: u32,
}

impl Rate {
    /// Makes a rate from the number of performances that it took to get each past outcome, oldest first, and the number
    /// of performances since the last outcome.
    pub fn new(trials: &[u32], since_last: u32) -> Self {
        let recent = &trials[trials.len().saturating_sub(TRIALS)..];
        Self {
            trials: recent.iter().map(|&length| length.clamp(1, LONGEST_TRIAL)).collect(),
            since_last: since_last.min(MAX_MISSES),
        }
    }

    pub fn trials(&self) -> &[u32] {
        &self.trials
    }

    pub fn since_last(&self) -> u32 {
        self.since_last
    }

    /// The chance of the outcome next time. One extra miss is assumed, which keeps the estimate from a short record
    /// modest.
    pub(crate) fn estimate(&self) -> f32 {
        self.trials.len() as f32 / (self.trials.iter().sum::<u32>() + self.since_last + 1) as f32
    }

    /// The present run of performances without the outcome, judged against what the creature is used to. It is the
    /// length of the run that would be as discouraging if every performance had had the outcome before.
    fn drought(&self) -> f32 {
        let usual_trial = self.trials.iter().sum::<u32>().max(1) as f32 / self.trials.len().max(1) as f32;
        self.since_last as f32 / usual_trial.powf(HARDINESS_POWER)
    }

    /// How much the outcome is still hoped for, from 0 to 1. It depends on the present drought, and not on how thin the
    /// schedule has been.
    pub(crate) fn hope(&self) -> f32 {
        let outcomes = self.trials.len() as f32;
        outcomes / (outcomes + self.drought() + 1.0)
    }

    /// Spontaneous recovery: halves a drought that has extinguished the action.
    pub(crate) fn recover(&mut self) {
        if RECOVERABLE.contains(&self.drought()) {
            self.since_last /= 2;
        }
    }

    /// Confidence in the estimated rate, which falls from 1 toward 0 as a run of performances without the outcome grows
    /// too long to be bad luck. It falls sooner after only a few outcomes, or one that ended a very long such run,
    /// since those may themselves have been luck.
    pub(crate) fn confidence(&self, outcomes_ever: u32) -> f32 {
        let may_be_luck = self.trials.last() == Some(&LONGEST_TRIAL) || outcomes_ever <= TRIALS as u32;
        let patience = if self.trials.last() == Some(&LONGEST_TRIAL) {
            MIN_PATIENCE
        } else {
            outcomes_ever.saturating_mul(2).clamp(MIN_PATIENCE, MAX_PATIENCE)
        };
        let drought = if may_be_luck { self.since_last as f32 } else { self.drought() };
        CONFIDENCE_DECAY.powf((drought - patience as f32).max(0.0))
    }

    pub(crate) fn is_valid(&self) -> bool {
        *self == Self::new(&self.trials, self.since_last)
    }

    /// Counts one performance, which either had the outcome (such as a reward) or did not. Performances before the
    /// first outcome are ignored.
    pub(crate) fn count(&mut self, had_outcome: bool) {
        if had_outcome {
            if self.since_last < QUICK_TRIAL
                && let Some(drought) = self.trials.last_mut()
                && *drought == LONGEST_TRIAL
            {
                *drought = QUICK_TRIAL;
            }
            self.trials.push(self.since_last + 1);
            *self = Self::new(&self.trials, 0);
        } else if !self.trials.is_empty() {
            self.since_last = (self.since_last + 1).min(MAX_MISSES);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(outcomes: &str) -> Rate {
        let mut rate = Rate::default();
        for outcome in outcomes.chars() {
            rate.count(outcome == '+');
        }
        rate
    }

    #[test]
    fn trials_are_runs_that_end_in_the_outcome() {
        assert_eq!(after("---+--++-"), Rate::new(&[1, 3, 1], 1));
        assert_eq!(after("---+--++-").estimate(), 3.0 / 7.0);
        assert_eq!(after("----").estimate(), 0.0);
    }

    #[test]
    fn only_the_last_few_trials_count() {
        assert_eq!(after("+------+-----+++++++"), after("+++++"));
    }
}
