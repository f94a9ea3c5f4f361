//! OFESI's split: the grouping of what came before a trick that best predicts its rewards.

use std::cell::OnceCell;
use std::iter::Sum;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

/// The chance that a step of the search is the best one, and not a random one.
const GREEDY: f64 = 0.95;
/// The search starts afresh after this many steps with no gain, and ends after so many starts.
const STALE_STEPS: usize = 6;
const STARTS: usize = 16;

/// Performances, by whether they were rewarded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub paid: u32,
    pub unpaid: u32,
}

impl Tally {
    pub fn total(self) -> u32 {
        self.paid + self.unpaid
    }

    pub fn rate(self) -> f32 {
        self.paid as f32 / self.total().max(1) as f32
    }

    pub fn without(self, part: Self) -> Self {
        Self { paid: self.paid - part.paid, unpaid: self.unpaid - part.unpaid }
    }

    /// The bits needed to foretell the outcome of all these performances.
    fn information(self) -> f32 {
        let bits =
            |count: u32| if count == 0 { 0.0 } else { count as f32 * (self.total() as f32 / count as f32).log2() };
        bits(self.paid) + bits(self.unpaid)
    }

    /// The bits that are saved for each, by knowing which are in this part.
    fn gain_from(self, part: Self) -> f32 {
        (self.information() - part.information() - self.without(part).information()) / self.total().max(1) as f32
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self { paid: a.paid + b.paid, unpaid: a.unpaid + b.unpaid })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    /// A bit for each segment, set if it is in the group that is rewarded more.
    richer: u32,
    /// In bits for each performance.
    pub gain: f32,
    pub groups: [Tally; 2],
}

impl Split {
    fn new(segments: &[Tally], members: u32) -> Self {
        let (all, inside): (Tally, _) = (segments.iter().copied().sum(), tally_of(segments, members));
        let outside = all.without(inside);
        let gain = all.gain_from(inside);
        let richer = if inside.rate() >= outside.rate() { members } else { !members };
        Self { richer, gain, groups: [inside, outside] }
    }

    pub fn is_richer(&self, segment: usize) -> bool {
        self.richer >> segment & 1 == 1
    }
}

fn tally_of(segments: &[Tally], members: u32) -> Tally {
    (0..).zip(segments).filter(|(bit, _)| members >> bit & 1 == 1).map(|(_, it)| *it).sum()
}

/// By stochastic local search. There must be from 1 to 32 segments.
pub(super) fn split(segments: &[Tally], random: &mut ChaCha8Rng) -> Split {
    // A gain depends only on a group's tally, and there are far fewer of those than steps.
    let all: Tally = segments.iter().copied().sum();
    let key = |tally: Tally| (tally.paid * (all.unpaid + 1) + tally.unpaid) as usize;
    let gains = vec![OnceCell::new(); key(all) + 1];
    let gain_of = |group: Tally| *gains[key(group)].get_or_init(|| all.gain_from(group));

    let mut best = (gain_of(Tally::default()), 0);
    for _ in 0..STARTS {
        let (mut members, mut last_moved): (u32, _) = (random.random(), None);
        let mut peak = f32::MIN;
        let mut stale = 0;
        while stale < STALE_STEPS {
            let inside = tally_of(segments, members);
            let gain = gain_of(inside);
            (peak, stale) = if gain > peak { (gain, 0) } else { (peak, stale + 1) };
            best = if gain > best.0 { (gain, members) } else { best };

            let after_moving = |segment: usize| match members >> segment & 1 {
                1 => (gain_of(inside.without(segments[segment])), segment),
                _ => (gain_of([inside, segments[segment]].into_iter().sum()), segment),
            };
            // The segment just moved must stay, or the search would only undo each step downhill.
            let free = (0..segments.len()).filter(|&segment| Some(segment) != last_moved);
            let greedy = free.map(after_moving).max_by(|a, b| a.0.total_cmp(&b.0));
            let greedy = greedy.filter(|_| random.random_bool(GREEDY));
            let moved = greedy.map_or_else(|| random.random_range(0..segments.len()), |(_, segment)| segment);
            members ^= 1 << moved;
            last_moved = Some(moved);
        }
    }
    Split::new(segments, best.1)
}

/// Fisher's exact test, one-sided: the chance that `part` has this many of the rewards, or more, by luck.
pub(super) fn chance_of_luck(part: Tally, all: Tally) -> f64 {
    let choose = |n: u32, k: u32| (0..k).map(|i| f64::from(n.saturating_sub(i)) / f64::from(i + 1)).product::<f64>();
    let ways = |paid: u32| choose(all.paid, paid) * choose(all.unpaid, part.total() - paid);
    (part.paid..=part.total()).map(ways).sum::<f64>() / choose(all.total(), part.total())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn tally(paid: u32, unpaid: u32) -> Tally {
        Tally { paid, unpaid }
    }

    #[test]
    fn the_search_finds_what_an_exhaustive_one_does() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for case in 0..2000 {
            let segments: Vec<Tally> =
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
        assert!((chance_of_luck(tally(4, 0), tally(4, 4)) - 1.0 / 70.0).abs() < 1e-12);
        assert!((chance_of_luck(tally(3, 1), tally(4, 4)) - 17.0 / 70.0).abs() < 1e-12);
    }
}
