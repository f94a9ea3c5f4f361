//! A leg that is being walked: where to go, and in what rhythm.

use std::collections::VecDeque;

use glam::Vec2;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::Sample;
use crate::keys::LAST_DRIFT_METRES;
use crate::path::{Path, angle_between};
use crate::recording::{LONGEST_STRIDE, STANDING_METRES};

const NEAREST_AIM_STRIDES: f32 = 3.0;
/// It aims along a straight stretch for up to so many marks. One that bends by less than this is straight.
const FARTHEST_AIM: usize = 40;
pub(crate) const LEAST_BEND: f32 = 0.004;
/// Marks are at most this far apart, so that a detour can leave and rejoin anywhere.
const WIDEST_GAP_METRES: f32 = 0.3;
const LEAST_TURN: f32 = 0.02;

/// What to do in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// How far to move. The avatar faces that way.
    pub offset: Vec2,
    /// A heading to turn to while standing.
    pub turn: Option<f32>,
    /// How far the head is raised.
    pub pitch: f32,
    /// How far the upper body is turned from the heading.
    pub yaw: f32,
    /// Whether a jump begins.
    pub jumps: bool,
}

/// A point to pass, and how the person was moving when they passed its original.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub position: Vec2,
    /// Metres a tick. With none, the mark is one tick of standing.
    pub stride: f32,
    pub manner: Step,
    /// One of the eight directions that the keys gave just then, or zero if that is not known.
    pub keyed_way: Vec2,
}

impl Mark {
    pub fn is_pause(&self) -> bool {
        self.stride == 0.0
    }

    /// One for each sample after the first.
    pub fn trace(samples: &[Sample]) -> impl Iterator<Item = Self> {
        samples.windows(2).map(|pair| {
            let Sample { position, heading, pitch, yaw, jumps } = pair[1];
            let stride = Some(pair[0].position.distance(position)).filter(|it| *it >= STANDING_METRES);
            let turn = (stride.is_none() && (heading - pair[0].heading).abs() > LEAST_TURN).then_some(heading);
            Self {
                position,
                stride: stride.map_or(0.0, |it| it.min(LONGEST_STRIDE)),
                manner: Step { offset: Vec2::ZERO, turn, pitch, yaw, jumps },
                keyed_way: stride.map_or(Vec2::ZERO, |_| position - pair[0].position),
            }
        })
    }
}

/// A route with its pace, pauses and glances. Its strides are the person's own, however it has been stretched.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Walk {
    pub(crate) marks: VecDeque<Mark>,
    /// Where the stretch to the first mark begins.
    pub(crate) passed: Vec2,
    pub(crate) is_keyed: bool,
}

impl Walk {
    /// Adds marks where stretching has left gaps.
    pub(crate) fn new(start: Vec2, marks: impl IntoIterator<Item = Mark>) -> Self {
        let mut walk = Self { passed: start, ..Self::default() };
        let mut last = start;
        for mark in marks {
            if mark.is_pause() {
                walk.marks.push_back(Mark { position: last, ..mark });
                continue;
            }
            let parts = (last.distance(mark.position) / WIDEST_GAP_METRES).ceil().max(1.0);
            let manner = Step { jumps: false, ..mark.manner };
            let between = (1..parts as usize).map(|part| last.lerp(mark.position, part as f32 / parts));
            walk.marks.extend(between.map(|position| Mark { position, manner, ..mark }).chain([mark]));
            last = mark.position;
        }
        walk
    }

    /// The next tick, for an avatar that is really at `from`. None when the walk is over.
    ///
    /// As a person's do, strides keep their length and a corner is turned in one tick. So it can end half a stride off.
    pub fn step(&mut self, from: Vec2) -> Option<Step> {
        let mut jumps = self.pass_while(|mark| from.distance(mark.position) < mark.stride / 2.0);
        let first = *self.marks.front()?;
        if first.is_pause() {
            return self.marks.pop_front().map(|mark| Step { jumps: jumps || mark.manner.jumps, ..mark.manner });
        }
        let ahead =
            Vec::from_iter(self.marks.iter().take(FARTHEST_AIM).take_while(|it| !it.is_pause()).map(|it| it.position));
        let way = |index: usize| ahead[index] - index.checked_sub(1).map_or(self.passed, |before| ahead[before]);
        let is_straight = |index: &usize| angle_between(way(*index), way(0)) <= LEAST_BEND;
        let mut straight = 1 + (1..ahead.len()).take_while(is_straight).count();
        // Aiming at a point that is very near would turn a small error into a twitch.
        let short_by = (NEAREST_AIM_STRIDES * first.stride - from.distance(ahead[straight - 1])).max(0.0);
        let direction = (ahead[straight - 1] + way(0).normalize_or_zero() * short_by - from).normalize_or_zero();
        // A key cannot make up for half a stride's drift.
        let held = way(0)
            .try_normalize()
            .filter(|key| self.is_keyed && key.perp_dot(ahead[straight - 1] - from).abs() < 1.2 * LAST_DRIFT_METRES);
        let direction = held.unwrap_or(direction);
        jumps |= self.pass_while(|mark| {
            let is_passed = straight > 0 && (mark.position - from).dot(direction) < first.stride + mark.stride / 2.0;
            straight -= usize::from(is_passed);
            is_passed
        });
        Some(Step { offset: direction * first.stride, jumps, ..first.manner })
    }

    /// Returns whether any of the marks that were passed began a jump.
    fn pass_while(&mut self, mut is_passed: impl FnMut(&Mark) -> bool) -> bool {
        let mut jumps = false;
        while let Some(mark) = self.marks.pop_front_if(|mark| !mark.is_pause() && is_passed(mark)) {
            self.passed = mark.position;
            jumps = jumps || mark.manner.jumps;
        }
        jumps
    }

    /// Whether no step is left.
    pub fn is_over(&self) -> bool {
        self.marks.is_empty()
    }

    /// Cuts any standing at the start down to so many ticks.
    #[doc(hidden)]
    pub fn set_off_within(&mut self, ticks: usize) {
        let standing = self.marks.iter().take_while(|mark| mark.is_pause()).count();
        self.marks.drain(..standing.saturating_sub(ticks));
    }

    /// Makes each pause up to a tenth longer or shorter.
    pub(crate) fn vary_pauses(&mut self, random: &mut impl Rng) {
        let marks = Vec::from(std::mem::take(&mut self.marks));
        for run in marks.chunk_by(|a, b| a.is_pause() == b.is_pause()) {
            let spare = if run[0].is_pause() { run.len() / 10 } else { 0 };
            let kept = &run[..run.len() - spare];
            let last = run[run.len() - 1];
            let held = Mark { manner: Step { jumps: false, ..last.manner }, ..last };
            self.marks
                .extend(kept.iter().copied().chain(std::iter::repeat_n(held, random.random_range(0..=2 * spare))));
        }
    }

    #[doc(hidden)]
    pub fn without_pauses(mut self) -> Self {
        self.marks.retain(|mark| !mark.is_pause());
        self
    }

    /// Ends by turning toward a point, before any last pause.
    #[doc(hidden)]
    pub fn end_facing(&mut self, point: Vec2) {
        let Some(last) = self.marks.iter().rposition(|mark| !mark.is_pause()) else { return };
        let Mark { position, manner, keyed_way, .. } = self.marks[last];
        let turn = Some((point - position).x.atan2((point - position).y));
        for mark in self.marks.iter_mut().skip(last) {
            mark.manner.turn = None;
        }
        self.marks
            .insert(last + 1, Mark { position, stride: 0.0, manner: Step { turn, jumps: false, ..manner }, keyed_way });
    }

    /// About how long the rest will take.
    #[doc(hidden)]
    pub fn ticks_left(&self) -> usize {
        let pairs = self.marks.iter().zip(self.marks.iter().skip(1));
        let ticks =
            |(a, b): (&Mark, &Mark)| if b.is_pause() { 1.0 } else { a.position.distance(b.position) / b.stride };
        pairs.map(ticks).sum::<f32>().ceil() as usize
    }

    /// Whether no more than so many metres are left.
    #[doc(hidden)]
    pub fn ends_within(&self, metres: f32) -> bool {
        let mut left = metres;
        self.marks.iter().zip(self.marks.iter().skip(1)).all(|(a, b)| {
            left -= a.position.distance(b.position);
            left >= 0.0
        })
    }

    /// Where the avatar would be at each coming tick. It stays at the end.
    #[doc(hidden)]
    pub fn forecast(&self, mut from: Vec2, ticks: usize) -> Vec<Vec2> {
        // A squeezed walk passes several marks in a tick.
        let mut ahead = Self { marks: self.marks.iter().take(4 * ticks).copied().collect(), ..*self };
        let mut next = || {
            from += ahead.step(from).unwrap_or_default().offset;
            from
        };
        (0..ticks).map(|_| next()).collect()
    }

    /// At most so many points that keep the shape of the rest, for drawing it.
    pub fn outline(&self, from: Vec2, most: usize) -> Vec<Vec2> {
        Path::new([from].into_iter().chain(self.marks.iter().map(|mark| mark.position))).outline(most)
    }
}
