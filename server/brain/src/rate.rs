//! Estimates how often an action is rewarded or scolded, from its last few outcomes.

use serde::{Deserialize, Serialize};

/// How many trials a rate looks back over.
const TRIALS: usize = 5;
/// The longest that a finished trial counts as. A longer drought is capped at this, so that relearning is quick.
const LONGEST_TRIAL: u32 = 10;
/// The trial length within which a second outcome shows that a drought is really over. The drought then counts as this
/// long.
const QUICK_TRIAL: u32 = 2;
/// The most and the fewest misses in a row that a creature bears before its confidence starts to fall.
const MAX_PATIENCE: u32 = 14;
const MIN_PATIENCE: u32 = 4;
/// The share of its confidence that a creature keeps at each further miss.
const CONFIDENCE_DECAY: f32 = 0.85;
/// The cap on the count of misses since the last outcome. By then the rate is as good as zero.
const MAX_MISSES: u32 = 1000;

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
    /// Makes a rate from the lengths of past trials, oldest first, and the number of performances since the last of
    /// them.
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

    /// Confidence in the estimate, which falls from 1 toward 0 as a run of misses grows too long to be bad luck. It
    /// falls sooner after only a few outcomes, or one that ended a drought, since those may themselves have been luck.
    pub(crate) fn confidence(&self, outcomes_ever: u32) -> f32 {
        let patience = if self.trials.last() == Some(&LONGEST_TRIAL) {
            MIN_PATIENCE
        } else {
            outcomes_ever.saturating_mul(2).clamp(MIN_PATIENCE, MAX_PATIENCE)
        };
        CONFIDENCE_DECAY.powi(self.since_last.saturating_sub(patience) as i32)
    }

    pub(crate) fn is_valid(&self) -> bool {
        *self == Self::new(&self.trials, self.since_last)
    }

    /// Counts one performance. Counting starts with the first outcome.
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
