//! Backward chaining, after Gorniak and Blumberg (2005): noticing that a trick pays only after another.

mod ofesi;

use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::Trick;
pub(crate) use ofesi::{SequenceCounts, fisher_p_value};

/// The number of recent performances of each trick in which chains are looked for.
pub(crate) const HISTORY: usize = 20;
/// The least information gain about a trick's rewards, in bits, that splitting its performances by the preceding trick
/// must give for a chain to be learned. It is G_min in Gorniak and Blumberg (2005).
const MIN_GAIN: f32 = 0.1;
/// The fewest performances that each group must have, when a trick's performances are split in two by the preceding
/// trick to find a chain. It is R_min in Gorniak and Blumberg (2005).
const MIN_INSTANCES: u32 = 5;
/// The p-value below which a cued trick's rewards after one particular other trick are not put down to luck, so that
/// the two may become a chain.
const MAX_P_VALUE: f64 = 0.005;
/// The p-value below which two tricks in a row may become a chain, when the second was mostly done without a cue. It is
/// stricter than for cued pairs, since uncued ones are far more numerous, and so give luck more chances.
const MAX_P_VALUE_UNASKED: f64 = 0.0005;

/// What came between two consecutive tricks: nothing, a pause or a reward. The search for chains tells these cases
/// apart, since a trainer may treat them differently, but a gap never becomes a step of a chain.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    Nothing,
    Pause,
    Reward,
}

/// One past performance of a trick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Instance {
    /// The trick that was performed before this one, and whether a pause or a reward came between them.
    pub after: Option<(Trick, Gap)>,
    pub cued: bool,
    pub rewarded: bool,
}

impl Instance {
    fn is_taught_after(&self, before: Trick) -> bool {
        self.cued && self.rewarded && self.after.is_some_and(|(trick, _)| trick == before)
    }
}

/// A trick's latest performances, oldest first.
#[derive(Default)]
pub(crate) struct History(pub Vec<Instance>);

impl History {
    /// Adds a performance. Returns the trick that came before it, if following that trick now explains the rewards.
    pub fn add(&mut self, instance: Instance, random: &mut ChaCha8Rng) -> Option<Trick> {
        if self.0.len() >= HISTORY {
            self.0.remove(0);
        }
        self.0.push(instance);
        if !instance.rewarded {
            return None;
        }
        let (before, gap) = instance.after?;
        let alike: Vec<Instance> = self.0.iter().filter(|other| other.cued == instance.cued).copied().collect();
        if explains_a_lesson(before, &alike, random) {
            return Some(before);
        }

        // Unasked performances also count against a cued pair, unless the cue could be what pays. It could if it has
        // paid after other tricks, or between paid ones. A gap would stand in for the cue, and so is left out.
        let first_pair = self.0.iter().position(|it| it.is_taught_after(before))?;
        let is_elsewhere = |it: &&Instance| it.cued && it.rewarded && !it.is_taught_after(before);
        let gapless = |it: &Instance| Instance { after: it.after.map(|(trick, _)| (trick, Gap::Nothing)), ..*it };
        let is_fair = gap != Gap::Reward && self.0[first_pair..].iter().filter(is_elsewhere).count() <= 1;
        let all: Vec<Instance> = self.0.iter().map(gapless).collect();
        (is_fair && instance.cued && explains_a_lesson(before, &all, random)).then_some(before)
    }
}

/// Whether following the trick `before` predicts which of these performances were rewarded. It tests them all, and also
/// those from each cued and rewarded performance after `before` onward, since a lesson may have begun at any of these,
/// and older history would drown it out.
fn explains_a_lesson(before: Trick, instances: &[Instance], random: &mut ChaCha8Rng) -> bool {
    let starts = (1..instances.len()).filter(|&start| instances[start].is_taught_after(before));
    [0].into_iter().chain(starts).any(|start| explains(before, &instances[start..], random))
}

/// Whether following the trick `before` predicts which of these performances were rewarded, by information gain and
/// Fisher's exact test.
fn explains(before: Trick, instances: &[Instance], random: &mut ChaCha8Rng) -> bool {
    let mut segments: Vec<Option<(Trick, Gap)>> = Vec::new();
    let mut tallies: Vec<SequenceCounts> = Vec::new();
    for instance in instances {
        let index = segments.iter().position(|after| *after == instance.after).unwrap_or_else(|| {
            segments.push(instance.after);
            tallies.push(SequenceCounts::default());
            tallies.len() - 1
        });
        if instance.rewarded {
            tallies[index].rewarded += 1;
        } else {
            tallies[index].unrewarded += 1;
        }
    }
    let all: SequenceCounts = tallies.iter().copied().sum();
    if all.total() < 2 * MIN_INSTANCES || all.unrewarded == 0 {
        return false;
    }

    let split = ofesi::split(&tallies, random);
    let richer_after = |trick: Option<Trick>| -> SequenceCounts {
        let is_member = |&index: &usize| split.is_richer(index) && segments[index].map(|(it, _)| it) == trick;
        (0..segments.len()).filter(is_member).map(|index| tallies[index]).sum()
    };
    let pair = richer_after(Some(before));
    let taught = instances.iter().filter(|instance| instance.is_taught_after(before)).count() as u32;
    let max_p_value = if 2 * taught > pair.rewarded { MAX_P_VALUE } else { MAX_P_VALUE_UNASKED };
    split.gain >= MIN_GAIN
        && split.groups.iter().all(|group| group.total() >= MIN_INSTANCES)
        && pair.rewarded >= MIN_INSTANCES
        && segments.iter().all(|after| richer_after(after.map(|(it, _)| it)).rewarded <= pair.rewarded)
        && ofesi::fisher_p_value(pair, all) < max_p_value
}
