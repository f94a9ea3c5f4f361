//! Backward chaining, after Gorniak and Blumberg (2005): noticing that a trick pays only after another.

mod ofesi;

use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::Trick;
use ofesi::Tally;

pub(crate) const HISTORY: usize = 20;
/// The paper's G_min and R_min.
const LEAST_GAIN: f32 = 0.1;
const LEAST_INSTANCES: u32 = 5;
/// How unlikely a pair's rewards must be by luck. Pairs that nobody asked for are far more numerous, and
/// so give luck more chances.
const LUCK: f64 = 0.005;
const LUCK_UNASKED: f64 = 0.0005;

/// What lay between two tricks. It is never a link, but a trainer may treat the cases differently.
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
    /// Adds a performance. Returns the trick that came before it, if that now explains the rewards.
    pub fn add(&mut self, instance: Instance, random: &mut ChaCha8Rng) -> Option<Trick> {
        if self.0.len() >= HISTORY {
            self.0.remove(0);
        }
        self.0.push(instance);
        let (before, gap) = instance.after.filter(|_| instance.rewarded)?;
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

/// A lesson may have begun at any cued and rewarded pair, and what came before it would drown it.
fn explains_a_lesson(before: Trick, instances: &[Instance], random: &mut ChaCha8Rng) -> bool {
    let starts = (1..instances.len()).filter(|&start| instances[start].is_taught_after(before));
    [0].into_iter().chain(starts).any(|start| explains(before, &instances[start..], random))
}

fn explains(before: Trick, instances: &[Instance], random: &mut ChaCha8Rng) -> bool {
    let mut segments: Vec<Option<(Trick, Gap)>> = Vec::new();
    let mut tallies: Vec<Tally> = Vec::new();
    for instance in instances {
        let index = segments.iter().position(|after| *after == instance.after).unwrap_or_else(|| {
            segments.push(instance.after);
            tallies.push(Tally::default());
            tallies.len() - 1
        });
        tallies[index].paid += u32::from(instance.rewarded);
        tallies[index].unpaid += u32::from(!instance.rewarded);
    }
    let all: Tally = tallies.iter().copied().sum();
    if all.total() < 2 * LEAST_INSTANCES || all.unpaid == 0 {
        return false;
    }

    let split = ofesi::split(&tallies, random);
    let richer_after = |trick: Option<Trick>| -> Tally {
        let is_member = |&index: &usize| split.is_richer(index) && segments[index].map(|(it, _)| it) == trick;
        (0..segments.len()).filter(is_member).map(|index| tallies[index]).sum()
    };
    let pair = richer_after(Some(before));
    let taught = instances.iter().filter(|instance| instance.is_taught_after(before)).count() as u32;
    let luck = if 2 * taught > pair.paid { LUCK } else { LUCK_UNASKED };
    split.gain >= LEAST_GAIN
        && split.groups.iter().all(|group| group.total() >= LEAST_INSTANCES)
        && pair.paid >= LEAST_INSTANCES
        && segments.iter().all(|after| richer_after(after.map(|(it, _)| it)).paid <= pair.paid)
        && ofesi::chance_of_luck(pair, all) < luck
}
