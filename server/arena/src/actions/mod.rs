//! The abstract actions in which takes are recorded, and their conversion back into controls.

pub(crate) mod placing;

use courtyard_imitation::behaviour;
use courtyard_protocol::{TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::field::{Control, Field, random_point};
use crate::games::{flag, pyramid};
use crate::rules::{GameRules, GameSpec};

/// Maximum duration of one recorded run, chase or wait in CaptureTheFlag. An agent that replays a run gives up after
/// three times as long.
pub(crate) const RUN_TICKS: u16 = 3 * TICKS_PER_SECOND as u16;
/// The time after which an agent gives up placing a box.
const PLACING_TICKS: u16 = 30 * TICKS_PER_SECOND as u16;
/// How far ahead of itself an agent aims, along the line of a recorded run that it is replaying.
const LEAD_METRES: f32 = 2.5;
/// Maximum number of points that summarise the path of a sequence of actions, for clustering similar sequences.
const SKETCH_POINTS: usize = 4;

/// The kind of [`Action`] that a game uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ActionSpace {
    /// Steering relative to the body's facing. Each action lasts for `ticks`.
    Helm { ticks: u16 },
    /// Moving relative to the direction of the player's goal or quarry. Each action lasts for `ticks`.
    Strides { ticks: u16 },
    /// Running, chasing and guarding, for several seconds at a time.
    Runs,
    /// Fetching and stacking boxes.
    Placings,
}

/// One abstract action of a player. Takes are stored with the names of these variants and fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    /// Asks for a velocity, with X along the body's facing.
    Helm(Vec2),
    /// Asks for a velocity, with X toward the goal or the quarry.
    Stride(Vec2),
    /// Runs along a line at `pace` metres a second. The points are given as if the player were red, and are turned half
    /// a circle for blue.
    Run { from: Vec2, to: Vec2, pace: f32 },
    /// Chases the nearest opponent who is in the player's own half, at `pace` metres a second.
    Chase { pace: f32 },
    /// Goes to a point and stands guard there. The point is given as if the player were red, and is turned half a
    /// circle for blue.
    Hold { at: Vec2 },
    /// Fetches a box of a colour, walking at `pace` metres a second, and stacks it in a slot of the pyramid.
    Place { slot: u8, colour: u8, pace: f32 },
}

impl ActionSpace {
    /// Returns how many ticks each action of this kind lasts, or `None` if their durations vary.
    pub fn fixed_ticks(self) -> Option<u16> {
        match self {
            Self::Helm { ticks } | Self::Strides { ticks } => Some(ticks),
            Self::Runs | Self::Placings => None,
        }
    }

    /// Returns the direction that an action's velocity is relative to: toward the player's goal or quarry for a stride,
    /// and otherwise the way that the player faces.
    pub fn frame(self, rules: &dyn GameRules, observed: &Field) -> Vec2 {
        let focus = if matches!(self, Self::Strides { .. }) { rules.focus(observed) } else { None };
        focus.and_then(|focus| (focus - observed.me().position).try_normalize()).unwrap_or(observed.me().facing)
    }
}

impl Action {
    /// Returns the controls that carry the action out, `ticks` after it began. Returns `None` once it is over.
    pub fn control(self, rules: &dyn GameRules, observed: &Field, ticks: u16) -> Option<Control> {
        let action_space = rules.spec().action_space;
        let me = observed.me();
        match self {
            Self::Helm(wish) | Self::Stride(wish) => {
                (ticks < action_space.fixed_ticks()?).then(|| action_space.frame(rules, observed).rotate(wish).into())
            }
            Self::Run { from, to, pace } => {
                let [from, to] = [from, to].map(|point| flag::team_rotation(me.side).rotate(point));
                let (way, length) = (to - from).normalize_and_length();
                let ahead = from + way * ((me.position - from).dot(way) + LEAD_METRES).clamp(0.0, length);
                let is_over = me.position.distance(to) < 0.6 || ticks >= 3 * RUN_TICKS;
                (!is_over).then(|| ((ahead - me.position).normalize_or(way) * pace).into())
            }
            Self::Chase { pace } => {
                let intruder = flag::intruder(observed)?;
                (ticks < RUN_TICKS).then(|| (flag::intercepting(me, intruder) * pace).into())
            }
            Self::Hold { at } => {
                let way = flag::team_rotation(me.side).rotate(at) - me.position;
                let speed = if way.length() < 0.8 { 0.0 } else { rules.spec().top_speed(me.side) / 2.0 };
                (ticks < RUN_TICKS).then(|| (way.normalize_or_zero() * speed).into())
            }
            Self::Place { slot, colour, pace } => {
                if ticks < PLACING_TICKS {
                    placing::control(observed, slot, colour, pace)
                } else {
                    None
                }
            }
        }
    }

    /// Draws a random action from those that a player on a side could take.
    pub fn random(spec: &GameSpec, side: u8, random: &mut Random) -> Self {
        let top_speed = spec.top_speed(Some(side));
        let wish = random_point(top_speed, random);
        let pace = random_point(top_speed, random).length();
        match spec.action_space {
            ActionSpace::Helm { .. } => Self::Helm(wish),
            ActionSpace::Strides { .. } => Self::Stride(wish),
            ActionSpace::Runs if random.random_bool(0.2) => Self::Chase { pace },
            ActionSpace::Runs if random.random_bool(0.1) => Self::Hold { at: random_point(spec.radius - 1.0, random) },
            ActionSpace::Runs => {
                let from = random_point(spec.radius - 1.0, random);
                let to = random_point(spec.radius - 1.0, random);
                Self::Run { from, to, pace }
            }
            ActionSpace::Placings => {
                let slot = random.random_range(0..pyramid::SLOTS.len() as u8);
                Self::Place { slot, colour: random.random_range(0..pyramid::COLOURS), pace }
            }
        }
    }

    pub fn is_still(self) -> bool {
        matches!(self, Self::Helm(Vec2::ZERO) | Self::Stride(Vec2::ZERO) | Self::Hold { .. })
    }

    /// Returns the slot and the colour of the box, if the action stacks one.
    pub fn placing(self) -> Option<(u8, u8)> {
        if let Self::Place { slot, colour, .. } = self { Some((slot, colour)) } else { None }
    }

    /// Returns whether the action is of the kind that a game uses, with all its numbers in range. An action that was
    /// read from storage may be damaged.
    pub fn is_valid_for(self, spec: &GameSpec) -> bool {
        let is_in_range = |numbers: &[f32]| numbers.iter().all(|it| it.abs() < 100.0);
        match (self, spec.action_space) {
            (Self::Helm(wish), ActionSpace::Helm { .. }) | (Self::Stride(wish), ActionSpace::Strides { .. }) => {
                is_in_range(&wish.to_array())
            }
            (Self::Run { from, to, pace }, ActionSpace::Runs) => is_in_range(&[from.x, from.y, to.x, to.y, pace]),
            (Self::Hold { at }, ActionSpace::Runs) => is_in_range(&at.to_array()),
            (Self::Chase { pace }, ActionSpace::Runs) => is_in_range(&[pace]),
            (Self::Place { slot, colour, pace }, ActionSpace::Placings) => {
                usize::from(slot) < pyramid::SLOTS.len() && colour < pyramid::COLOURS && is_in_range(&[pace])
            }
            _ => false,
        }
    }
}

impl behaviour::Action for Action {
    /// Returns the features by which a sequence of actions is clustered: a few points along the path that it would
    /// roughly trace. Paths are compared because many different actions lead to the same place.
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
