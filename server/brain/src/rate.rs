use serde::{Deserialize, Serialize};

/// How many trials a rate looks back over.
const TRIALS: usize = 5;
/// A drought counts for no more than this once it has ended, so that relearning is quick.
const LONGEST_TRIAL: u32 = 10;
/// An outcome this soon after the one that ended a drought shows that the drought is over.
const QUICK_TRIAL: u32 = 2;
/// The misses that a creature bears before it starts to lose faith, and the share that each further one leaves.
const MOST_PATIENCE: u32 = 14;
const LEAST_PATIENCE: u32 = 4;
const FAITH_KEPT: f32 = 0.85;
/// Keeps the count finite. By then the rate is as good as nothing.
const LONGEST_DROUGHT: u32 = 1000;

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
    /// From the lengths of past trials, oldest first, and the performances since the last of them.
    pub fn new(trials: &[u32], since_last: u32) -> Self {
        let recent = &trials[trials.len().saturating_sub(TRIALS)..];
        Self {
            trials: recent.iter().map(|&length| length.clamp(1, LONGEST_TRIAL)).collect(),
            since_last: since_last.min(LONGEST_DROUGHT),
        }
    }

    pub fn trials(&self) -> &[u32] {
        &self.trials
    }

    pub fn since_last(&self) -> u32 {
        self.since_last
    }

    /// The chance of the outcome next time. One imagined failure keeps a short record modest.
    pub(crate) fn estimate(&self) -> f32 {
        self.trials.len() as f32 / (self.trials.iter().sum::<u32>() + self.since_last + 1) as f32
    }

    /// From 1 down to 0, as a run of misses grows too long to be bad luck. A few outcomes, or one
    /// that ends a drought, may themselves have been luck.
    pub(crate) fn faith(&self, outcomes_ever: u32) -> f32 {
        let patience = if self.trials.last() == Some(&LONGEST_TRIAL) {
            LEAST_PATIENCE
        } else {
            outcomes_ever.saturating_mul(2).clamp(LEAST_PATIENCE, MOST_PATIENCE)
        };
        FAITH_KEPT.powi(self.since_last.saturating_sub(patience) as i32)
    }

    pub(crate) fn is_sound(&self) -> bool {
        *self == Self::new(&self.trials, self.since_last)
    }

    /// Counts one performance. Counting starts with the first outcome.
    pub(crate) fn count(&mut self, had_outcome: bool) {
        if had_outcome {
            if let Some(drought @ &mut LONGEST_TRIAL) = self.trials.last_mut().filter(|_| self.since_last < QUICK_TRIAL)
            {
                *drought = QUICK_TRIAL;
            }
            self.trials.push(self.since_last + 1);
            *self = Self::new(&self.trials, 0);
        } else if !self.trials.is_empty() {
            self.since_last = (self.since_last + 1).min(LONGEST_DROUGHT);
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
