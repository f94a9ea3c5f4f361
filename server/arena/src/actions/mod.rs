//! The abstract actions in which takes are kept, and the controls that carry each out.

pub(crate) mod placing;

use courtyard_imitation::behaviour;
use courtyard_protocol::{TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::field::{Control, Field, anywhere};
use crate::games::{flag, pyramid};
use crate::rules::{About, Rules};

/// A run is recorded in stretches of so long, and given up after three times that.
pub(crate) const RUN_TICKS: u16 = 3 * TICKS_PER_SECOND as u16;
const PLACING_TICKS: u16 = 30 * TICKS_PER_SECOND as u16;
/// A runner heads for a point of its line that is this far ahead.
const LEAD_METRES: f32 = 2.5;
/// The points of a segment's course that are compared in clustering.
const SKETCH_POINTS: usize = 4;

/// The kind of actions that a game uses. The first two last for so many ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vocabulary {
    Helm { ticks: u16 },
    Strides { ticks: u16 },
    Runs,
    Placings,
}

/// Takes are stored with these names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    /// A velocity to ask for, with X along the bow.
    Helm(Vec2),
    /// Likewise, with X toward the goal or the quarry.
    Stride(Vec2),
    /// Along a line of the field, as the red team has it.
    Run { from: Vec2, to: Vec2, pace: f32 },
    /// After the nearest intruder.
    Chase { pace: f32 },
    /// Goes to a point, as the red team has it, and waits there.
    Hold { at: Vec2 },
    /// Fetches a box of a colour, and stacks it.
    Place { slot: u8, colour: u8, pace: f32 },
}

impl Vocabulary {
    /// How long each action lasts, where all last as long.
    pub fn beat(self) -> Option<u16> {
        match self {
            Self::Helm { ticks } | Self::Strides { ticks } => Some(ticks),
            Self::Runs | Self::Placings => None,
        }
    }

    /// The direction that is X to a helm or a stride.
    pub fn frame(self, rules: &dyn Rules, sight: &Field) -> Vec2 {
        let focus = matches!(self, Self::Strides { .. }).then(|| rules.focus(sight)).flatten();
        focus.and_then(|focus| (focus - sight.me().position).try_normalize()).unwrap_or(sight.me().facing)
    }
}

impl Action {
    /// What it asks for after so many ticks. None once it is over.
    pub fn control(self, rules: &dyn Rules, sight: &Field, ticks: u16) -> Option<Control> {
        let vocabulary = rules.about().vocabulary;
        let me = sight.me();
        match self {
            Self::Helm(wish) | Self::Stride(wish) => {
                (ticks < vocabulary.beat()?).then(|| vocabulary.frame(rules, sight).rotate(wish).into())
            }
            Self::Run { from, to, pace } => {
                let [from, to] = [from, to].map(|point| flag::facing_the_enemy(me.side).rotate(point));
                let (way, length) = (to - from).normalize_and_length();
                let ahead = from + way * ((me.position - from).dot(way) + LEAD_METRES).clamp(0.0, length);
                let is_over = me.position.distance(to) < 0.6 || ticks >= 3 * RUN_TICKS;
                (!is_over).then(|| ((ahead - me.position).normalize_or(way) * pace).into())
            }
            Self::Chase { pace } => {
                flag::intruder(sight).filter(|_| ticks < RUN_TICKS).map(|it| (flag::intercepting(me, it) * pace).into())
            }
            Self::Hold { at } => {
                let way = flag::facing_the_enemy(me.side).rotate(at) - me.position;
                let speed = if way.length() < 0.8 { 0.0 } else { rules.about().top_speed(me.side) / 2.0 };
                (ticks < RUN_TICKS).then(|| (way.normalize_or_zero() * speed).into())
            }
            Self::Place { slot, colour, pace } => {
                placing::control(sight, slot, colour, pace).filter(|_| ticks < PLACING_TICKS)
            }
        }
    }

    /// Any that a player could take, evenly.
    pub fn random(about: &About, side: u8, random: &mut Random) -> Self {
        let top_speed = about.top_speed(Some(side));
        let wish = anywhere(top_speed, random);
        let pace = anywhere(top_speed, random).length();
        match about.vocabulary {
            Vocabulary::Helm { .. } => Self::Helm(wish),
            Vocabulary::Strides { .. } => Self::Stride(wish),
            Vocabulary::Runs if random.random_bool(0.2) => Self::Chase { pace },
            Vocabulary::Runs if random.random_bool(0.1) => Self::Hold { at: anywhere(about.radius - 1.0, random) },
            Vocabulary::Runs => {
                let [from, to] = [(); 2].map(|()| anywhere(about.radius - 1.0, random));
                Self::Run { from, to, pace }
            }
            Vocabulary::Placings => {
                let slot = random.random_range(0..pyramid::SLOTS.len() as u8);
                Self::Place { slot, colour: random.random_range(0..pyramid::COLOURS), pace }
            }
        }
    }

    pub fn is_still(self) -> bool {
        matches!(self, Self::Helm(Vec2::ZERO) | Self::Stride(Vec2::ZERO) | Self::Hold { .. })
    }

    /// The slot and the colour of the box that it stacks.
    pub fn placing(self) -> Option<(u8, u8)> {
        if let Self::Place { slot, colour, .. } = self { Some((slot, colour)) } else { None }
    }

    /// Whether a game can carry it out. One from a store may be damaged.
    pub fn suits(self, about: &About) -> bool {
        let is_sound = |numbers: &[f32]| numbers.iter().all(|it| it.abs() < 100.0);
        match (self, about.vocabulary) {
            (Self::Helm(wish), Vocabulary::Helm { .. }) | (Self::Stride(wish), Vocabulary::Strides { .. }) => {
                is_sound(&wish.to_array())
            }
            (Self::Run { from, to, pace }, Vocabulary::Runs) => is_sound(&[from.x, from.y, to.x, to.y, pace]),
            (Self::Hold { at }, Vocabulary::Runs) => is_sound(&at.to_array()),
            (Self::Chase { pace }, Vocabulary::Runs) => is_sound(&[pace]),
            (Self::Place { slot, colour, pace }, Vocabulary::Placings) => {
                usize::from(slot) < pyramid::SLOTS.len() && colour < pyramid::COLOURS && is_sound(&[pace])
            }
            _ => false,
        }
    }
}

impl behaviour::Action for Action {
    /// Roughly where the segment leads, since many different turns of the helm come to the same.
    fn sketch(segment: &[Self]) -> Vec<f32> {
        let mut place = Vec2::ZERO;
        let mut bow = Vec2::X;
        let course = Vec::from_iter(segment.iter().zip(1..).map(|(action, rank)| match *action {
            Self::Helm(wish) => {
                bow = bow.rotate(Vec2::from_angle(13.0 * TICK_SECONDS * wish.to_angle().clamp(-0.6, 0.6)));
                place += bow * wish.length();
                place
            }
            Self::Stride(wish) => {
                place += wish;
                place
            }
            // The first of several long actions matters most.
            Self::Run { to, .. } | Self::Hold { at: to } => to / rank as f32,
            Self::Chase { .. } => Vec2::Y * 20.0 / rank as f32,
            Self::Place { slot, colour, .. } => Vec2::new(slot.into(), colour.into()) / rank as f32,
        }));
        let points = course.iter().rev().step_by(course.len().div_ceil(SKETCH_POINTS));
        points.flat_map(Vec2::to_array).collect()
    }
}
