//! The split of the OFESI algorithm. A trick's performances are sorted into *segments* by what came before them, and
//! the segments are divided into the two groups that best predict reward.

use std::cell::OnceCell;
use std::iter::Sum;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

/// The chance that a step of the local search for the best split makes the greedy move, and not a random one.
const GREEDY_CHANCE: f64 = 0.95;
/// The number of steps without improvement after which the local search for the best split restarts.
const STALE_STEPS: usize = 6;
/// The number of random splits from which the local search for the best split is run.
const STARTS: usize = 16;

/// Counts of rewarded and unrewarded performances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SequenceCounts {
    pub rewarded: u32,
    pub unrewarded: u32,
}

impl SequenceCounts {
    pub fn total(self) -> u32 {
        self.rewarded + self.unrewarded
    }

    pub fn rate(self) -> f32 {
        self.rewarded as f32 / self.total().max(1) as f32
    }

    pub fn without(self, part: Self) -> Self {
        Self { rewarded: self.rewarded - part.rewarded, unrewarded: self.unrewarded - part.unrewarded }
    }

    /// The total entropy of these performances' outcomes, in bits.
    fn entropy(self) -> f32 {
        let bits =
            |count: u32| if count == 0 { 0.0 } else { count as f32 * (self.total() as f32 / count as f32).log2() };
        bits(self.rewarded) + bits(self.unrewarded)
    }

    /// The information gain of splitting off `part`, in bits for each performance.
    fn gain_from(self, part: Self) -> f32 {
        (self.entropy() - part.entropy() - self.without(part).entropy()) / self.total().max(1) as f32
    }
}

impl Sum for SequenceCounts {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            rewarded: a.rewarded + b.rewarded,
            unrewarded: a.unrewarded + b.unrewarded,
        })
    }
}

/// A division of a trick's performances into two groups, to predict reward. Performances that had the same thing before
/// them form a segment, and stay together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    /// A bit for each segment (the performances that had the same thing before them), set if it is in the group with
    /// the higher rate of reward.
    richer: u32,
    /// The split's information gain, in bits for each performance.
    pub gain: f32,
    pub groups: [SequenceCounts; 2],
}

impl Split {
    fn new(segments: &[SequenceCounts], members: u32) -> Self {
        let all: SequenceCounts = segments.iter().copied().sum();
        let inside = tally_of(segments, members);
        let outside = all.without(inside);
        let gain = all.gain_from(inside);
        let richer = if inside.rate() >= outside.rate() { members } else { !members };
        Self { richer, gain, groups: [inside, outside] }
    }

    pub fn is_richer(&self, segment: usize) -> bool {
        self.richer >> segment & 1 == 1
    }
}

fn tally_of(segments: &[SequenceCounts], members: u32) -> SequenceCounts {
    (0..).zip(segments).filter(|(bit, _)| members >> bit & 1 == 1).map(|(_, it)| *it).sum()
}

/// Divides the segments into the two groups that give the greatest information gain about reward, by stochastic local
/// search. A segment counts the performances that had the same thing before them. There must be from 1 to 32.
pub(super) fn split(segments: &[SequenceCounts], random: &mut ChaCha8Rng) -> Split {
    // Gains are cached by tally: a gain depends only on a group's tally, and there are far fewer tallies than steps.
    let all: SequenceCounts = segments.iter().copied().sum();
    let key = |tally: SequenceCounts| (tally.rewarded * (all.unrewarded + 1) + tally.unrewarded) as usize;
    let gains = vec![OnceCell::new(); key(all) + 1];
    let gain_of = |group: SequenceCounts| *gains[key(group)].get_or_init(|| all.gain_from(group));

    let mut best_gain = gain_of(SequenceCounts::default());
    let mut best_members = 0;
    for _ in 0..STARTS {
        let mut members: u32 = random.random();
        let mut last_moved = None;
        let mut peak = f32::MIN;
        let mut stale = 0;
        while stale < STALE_STEPS {
            let inside = tally_of(segments, members);
            let gain = gain_of(inside);
            if gain > peak {
                peak = gain;
                stale = 0;
            } else {
                stale += 1;
            }
            if gain > best_gain {
                best_gain = gain;
                best_members = members;
            }

            let after_moving = |segment: usize| match members >> segment & 1 {
                1 => (gain_of(inside.without(segments[segment])), segment),
                _ => (gain_of([inside, segments[segment]].into_iter().sum()), segment),
            };
            // The segment just moved must stay, or the search would only undo each step downhill.
            let free = (0..segments.len()).filter(|&segment| Some(segment) != last_moved);
            let greedy = free.map(after_moving).max_by(|a, b| a.0.total_cmp(&b.0));
            let moved = match greedy {
                Some((_, segment)) if random.random_bool(GREEDY_CHANCE) => segment,
                _ => random.random_range(0..segments.len()),
            };
            members ^= 1 << moved;
            last_moved = Some(moved);
        }
    }
    Split::new(segments, best_members)
}

/// Fisher's exact test, one-sided: the chance that `part` has this many of the rewards, or more, by luck.
pub(crate) fn fisher_p_value(part: SequenceCounts, all: SequenceCounts) -> f64 {
    let choose = |n: u32, k: u32| (0..k).map(|i| f64::from(n.saturating_sub(i)) / f64::from(i + 1)).product::<f64>();
    let ways = |rewarded: u32| choose(all.rewarded, rewarded) * choose(all.unrewarded, part.total() - rewarded);
    (part.rewarded..=part.total()).map(ways).sum::<f64>() / choose(all.total(), part.total())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn tally(rewarded: u32, unrewarded: u32) -> SequenceCounts {
        SequenceCounts { rewarded, unrewarded }
    }

    #[test]
    fn the_search_finds_what_an_exhaustive_one_does() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for case in 0..2000 {
            let segments: Vec<SequenceCounts> =
                (0..=case % 9).map(|_| tally(random.random_range(0..6), random.random_range(0..6))).collect();
            let gains = (0..1 << segments.len()).map(|members| Split::new(&segments, members).gain);
            let found = split(&segments, &mut random).gain;
            let best = gains.fold(0.0, f32::max);
            assert!((found - best).abs() < 1e-5, "{found}, not {best}, for {segments:?}");
        }
    }

    #[test]
    fn gains_are_in_bits() {
        let split = split(&[tally(0, 3), tally(6, 1), tally(1, 3)], &mut ChaCha8Rng::seed_from_u64(1));
        assert!((split.gain - 0.408).abs() < 1e-3, "{split:?}");
        assert_eq!([0, 1, 2].map(|segment| split.is_richer(segment)), [false, true, false]);
    }

    #[test]
    fn luck_is_as_in_the_tea_tasting() {
        assert!((fisher_p_value(tally(4, 0), tally(4, 4)) - 1.0 / 70.0).abs() < 1e-12);
        assert!((fisher_p_value(tally(3, 1), tally(4, 4)) - 17.0 / 70.0).abs() < 1e-12);
    }
}
