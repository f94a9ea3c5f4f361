//! Learning curves, computed from a dog's record. Each point's X is the dog's minutes awake.

use std::collections::BTreeMap;

use courtyard_protocol::{Record, Trial, TrialOutcome, TrialPrompt};

/// The length of the moving window for the curve of how often a trick is offered: the number of latest tricks that the
/// dog did unasked.
pub(super) const OFFERS: usize = 20;
/// The length of the moving window for the curve of how often a trick is rewarded: the number of its latest
/// performances.
pub(super) const PERFORMANCES: usize = 10;
const MAX_TRIALS: usize = 10_000;
const MAX_TRICKS: usize = 64;
const MAX_POINTS: usize = 240;

pub(super) type Curve = Vec<[f64; 2]>;

pub struct Curves {
    /// The curves of each trick, in order of name.
    pub(super) tricks: Vec<TrickCurves>,
    pub(super) rewards: Curve,
}

pub(super) struct TrickCurves {
    pub name: String,
    pub rewards: usize,
    /// The curve, over time, of this trick's share of the latest tricks that the dog did unasked, in percent.
    pub offered: Curve,
    /// The curve, over time, of the share of this trick's latest performances that were rewarded, in percent.
    pub rewarded: Curve,
}

impl From<&Record> for Curves {
    fn from(record: &Record) -> Self {
        let trials = &record.trials[record.trials.len().saturating_sub(MAX_TRIALS)..];
        let offers: Vec<&Trial> = trials.iter().filter(|trial| trial.prompt() == Some(TrialPrompt::Unasked)).collect();
        let mut by_trick: BTreeMap<&str, Vec<&Trial>> = BTreeMap::new();
        for trial in trials {
            by_trick.entry(&trial.trick).or_default().push(trial);
        }
        let is_rewarded = |trial: &Trial| trial.outcome() == Some(TrialOutcome::Rewarded);
        let tricks = by_trick.into_iter().take(MAX_TRICKS).map(|(name, own)| TrickCurves {
            name: name.into(),
            rewards: own.iter().filter(|trial| is_rewarded(trial)).count(),
            offered: moving_share(&offers, OFFERS, |trial| trial.trick == name),
            rewarded: moving_share(&own, PERFORMANCES, is_rewarded),
        });
        let rewards = thinned(trials.len()).map(|index| [minutes(&trials[index]), trials[index].rewards as f64]);
        Self { tricks: tricks.collect(), rewards: rewards.collect() }
    }
}

fn moving_share(trials: &[&Trial], span: usize, counts: impl Fn(&Trial) -> bool) -> Curve {
    let point = |last: usize| {
        let latest = &trials[(last + 1).saturating_sub(span)..=last];
        let count = latest.iter().filter(|trial| counts(trial)).count();
        [minutes(trials[last]), 100.0 * count as f64 / latest.len() as f64]
    };
    thinned(trials.len()).map(point).collect()
}

/// Returns evenly spaced indices into a list, ending with its last, to limit the points in a plot.
fn thinned(count: usize) -> impl Iterator<Item = usize> {
    let step = count.div_ceil(MAX_POINTS).max(1);
    (count.saturating_sub(1) % step..count).step_by(step)
}

/// Returns how many minutes the dog had been awake when it performed a recorded trick, clamped to what a plot can draw.
fn minutes(trial: &Trial) -> f64 {
    (trial.age / 60.0).clamp(0.0, 1e9)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offers_leave_out_what_was_cued_and_a_long_record_is_thinned() {
        let trial = |number: u64| {
            let (trick, prompt) = [("sit", "unasked"), ("sit", "cued"), ("bow", "unasked")][number as usize % 3];
            let outcome = if prompt == "cued" && number > 1500 { "rewarded" } else { "unrewarded" }.into();
            Trial {
                number,
                age: 60.0 * number as f64,
                trick: trick.into(),
                prompt: prompt.into(),
                outcome,
                rewards: number,
            }
        };
        let curves = Curves::from(&Record { dog: 1, trials: (1..=3001).map(trial).collect() });
        let [bow, sit] = &curves.tricks[..] else { panic!("there are two tricks") };
        assert_eq!(sit.offered.last(), Some(&[3000.0, 50.0]));
        assert_eq!((sit.rewarded[0][1], sit.rewarded.last()), (0.0, Some(&[3001.0, 50.0])));
        assert_eq!((bow.rewards, sit.rewards), (0, 501));
        assert!(curves.rewards.len() <= MAX_POINTS && curves.rewards.last() == Some(&[3001.0; 2]));
    }
}
