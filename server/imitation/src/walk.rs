//! A leg that is being walked: where to go, and in what rhythm.

use std::collections::VecDeque;

use glam::Vec2;

use crate::Sample;
use crate::path::Path;
use crate::recording::STANDING_METRES;

/// Rounding must not make a point that is one stride away seem nearer.
const SLACK_METRES: f32 = 0.0005;
/// Marks are at most this far apart, so that a detour can leave and rejoin anywhere.
const WIDEST_GAP_METRES: f32 = 0.3;
const LEAST_TURN: f32 = 0.02;

/// What to do in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// How far to move. The avatar faces that way.
    pub offset: Vec2,
    /// A heading to turn to while standing.
    pub turn: Option<f32>,
    pub pitch: f32,
    pub yaw: f32,
    pub jumps: bool,
}

/// A point to pass, and how the person was moving when they passed its original.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub position: Vec2,
    /// Metres a tick. With none, the mark is one tick of standing.
    pub stride: f32,
    pub manner: Step,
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
                stride: stride.unwrap_or(0.0),
                manner: Step { offset: Vec2::ZERO, turn, pitch, yaw, jumps },
            }
        })
    }
}

/// A route with its pace, pauses and glances. Its strides are the person's own, however it has been stretched.
#[derive(Clone, Debug, Default)]
pub struct Walk {
    pub(crate) marks: VecDeque<Mark>,
}

impl Walk {
    /// Adds marks where stretching has left gaps.
    pub(crate) fn new(start: Vec2, marks: impl IntoIterator<Item = Mark>) -> Self {
        let (mut walk, mut last) = (Self::default(), start);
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
    pub fn step(&mut self, from: Vec2) -> Option<Step> {
        let first = *self.marks.front()?;
        if first.is_pause() {
            return self.marks.pop_front().map(|mark| mark.manner);
        }
        let (mut target, mut jumps) = (first.position, false);
        while let Some(mark) = self.marks.front().copied().filter(|mark| !mark.is_pause()) {
            target = mark.position;
            let distance = from.distance(target);
            if distance <= first.stride + SLACK_METRES {
                jumps |= mark.manner.jumps;
                self.marks.pop_front();
            }
            if distance >= first.stride - SLACK_METRES {
                break;
            }
        }
        Some(Step { offset: (target - from).clamp_length_max(first.stride), jumps, ..first.manner })
    }

    pub fn is_over(&self) -> bool {
        self.marks.is_empty()
    }

    /// Cuts any standing at the start down to so many ticks.
    pub fn set_off_within(&mut self, ticks: usize) {
        let standing = self.marks.iter().take_while(|mark| mark.is_pause()).count();
        self.marks.drain(..standing.saturating_sub(ticks));
    }

    /// Ends by turning toward a point, before any last pause.
    pub fn end_facing(&mut self, point: Vec2) {
        let Some(last) = self.marks.iter().rposition(|mark| !mark.is_pause()) else { return };
        let Mark { position, manner, .. } = self.marks[last];
        let turn = Some((point - position).x.atan2((point - position).y));
        self.marks.iter_mut().skip(last).for_each(|mark| mark.manner.turn = None);
        self.marks.insert(last + 1, Mark { position, stride: 0.0, manner: Step { turn, jumps: false, ..manner } });
    }

    /// About how long the rest will take.
    pub fn ticks_left(&self) -> usize {
        let pairs = self.marks.iter().zip(self.marks.iter().skip(1));
        let ticks =
            |(a, b): (&Mark, &Mark)| if b.is_pause() { 1.0 } else { a.position.distance(b.position) / b.stride };
        pairs.map(ticks).sum::<f32>().ceil() as usize
    }

    /// Whether no more than so many metres are left.
    pub fn ends_within(&self, metres: f32) -> bool {
        let mut left = metres;
        self.marks.iter().zip(self.marks.iter().skip(1)).all(|(a, b)| {
            left -= a.position.distance(b.position);
            left >= 0.0
        })
    }

    /// Where the avatar would be at each coming tick. It stays at the end.
    pub fn forecast(&self, mut from: Vec2, ticks: usize) -> Vec<Vec2> {
        // A squeezed walk passes several marks in a tick.
        let mut ahead = Self { marks: self.marks.iter().take(4 * ticks).copied().collect() };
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
