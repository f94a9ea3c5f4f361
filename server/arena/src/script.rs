//! Scripted demonstrators. They see what an agent would, and have a person's controls.

use std::f32::consts::TAU;

use courtyard_protocol::TICK_SECONDS;
use courtyard_protocol::walk::{AVATAR_RADIUS, distance_to_stretch};
use glam::Vec2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::actions::Action;
use crate::field::{Control, Field, anywhere};
use crate::rules::Rules;

/// A script changes its controls only so often, as a person does.
const REACTION_TICKS: u32 = 3;
const WEAVE_RADIANS: f32 = 0.55;
const CURVE_RADIANS: f32 = 0.45;
const WEAVE_SECONDS: f32 = 1.8;
/// How long a wanderer heads for one point, at most.
const WANDER_TICKS: u32 = 40;

/// Two ways to play a game at the same speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// Straight where it can. It takes one side in a chase and for the flag, and builds row by row.
    Plain,
    /// Weaving. It takes the other side, and builds upward as soon as it can.
    Fancy,
}

/// What sets one demonstrator apart from another.
#[derive(Serialize, Deserialize)]
pub(crate) struct BotProfile {
    pub style: Style,
    /// An index into the pyramid's blueprints.
    pub blueprint: usize,
    seconds: f32,
}

impl BotProfile {
    /// A velocity along a way, weaving if that is the style.
    pub fn weaving(&self, way: Vec2, speed: f32) -> Vec2 {
        let weave = f32::from(self.style == Style::Fancy) * (TAU * self.seconds / WEAVE_SECONDS).sin();
        self.turned(way, weave * WEAVE_RADIANS, speed)
    }

    /// Likewise, in a curve from one side or the other.
    pub fn curving(&self, way: Vec2, speed: f32) -> Vec2 {
        self.turned(way, if self.style == Style::Fancy { -CURVE_RADIANS } else { CURVE_RADIANS }, speed)
    }

    /// With an unsteady hand, and straighter near the end.
    fn turned(&self, way: Vec2, turn: f32, speed: f32) -> Vec2 {
        let turn = (turn + 0.08 * self.wander()) * (way.length() / 3.0).min(1.0);
        Vec2::from_angle(turn).rotate(way.normalize_or_zero()) * speed
    }

    /// From -1 to 1, slowly.
    pub fn wander(&self) -> f32 {
        0.6 * (0.37 * self.seconds).sin() + 0.4 * (1.13 * self.seconds).sin()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Script {
    Demonstrator {
        profile: BotProfile,
        ticks: u32,
        control: Control,
    },
    /// Straight to its goal at this speed, whatever is in the way.
    Straight(f32),
    Random {
        action: Option<Action>,
        ticks: u16,
    },
    /// At full speed toward one random point after another, heeding nothing.
    Wanderer {
        toward: Vec2,
        ticks: u32,
    },
}

impl Script {
    pub fn demonstrator(style: Style, blueprint: usize, random: &mut Random) -> Self {
        let profile = BotProfile { style, blueprint, seconds: random.random_range(0.0..100.0) };
        Self::Demonstrator { profile, ticks: 0, control: Control::default() }
    }

    pub fn control(&mut self, rules: &dyn Rules, sight: &Field, random: &mut Random) -> Control {
        match self {
            Self::Demonstrator { profile, ticks, control } => {
                profile.seconds += TICK_SECONDS;
                *ticks += 1;
                if *ticks % REACTION_TICKS == 1
                    || !sight.pieces.iter().all(|it| it.slot.is_none() && it.holder.is_none())
                {
                    *control = rules.script(sight, profile);
                }
                Control { uses: std::mem::take(&mut control.uses), ..*control }
            }
            Self::Straight(speed) => {
                ((sight.me().goal.unwrap_or_default() - sight.me().position).normalize_or_zero() * *speed).into()
            }
            Self::Random { action, ticks } => {
                *ticks += 1;
                action.and_then(|action| action.control(rules, sight, *ticks)).unwrap_or_else(|| {
                    *ticks = 0;
                    let new = Action::random(rules.about(), sight.me().side.unwrap_or(0), random);
                    action.insert(new).control(rules, sight, 0).unwrap_or_default()
                })
            }
            Self::Wanderer { toward, ticks } => {
                let about = rules.about();
                let me = sight.me();
                if *ticks % WANDER_TICKS == 0 || toward.distance(me.position) < 1.0 {
                    *toward = anywhere(about.radius - 1.0, random);
                }
                *ticks += 1;
                ((*toward - me.position).normalize_or_zero() * about.top_speed(me.side)).into()
            }
        }
    }
}

/// How a script keeps clear of things.
pub(crate) struct Dodge {
    /// How far ahead it looks.
    pub seconds: f32,
    /// The room that it leaves round rocks, and between its centre and other bodies'.
    pub berth: f32,
    pub from_bodies: f32,
    /// Whether it is carried on for a moment whatever it asks for.
    pub has_way: bool,
}

impl Dodge {
    /// The velocity nearest to a wish that leaves that room.
    pub fn round(&self, sight: &Field, wish: Vec2) -> Vec2 {
        let me = sight.me();
        let from = me.position + me.velocity * if self.has_way { 0.25 } else { 0.0 };
        let seconds =
            me.goal.map_or(self.seconds, |goal| (goal.distance(from) / wish.length()).clamp(0.5, self.seconds));
        let cost = |velocity: Vec2| {
            let rocks = sight.pieces.iter().filter(|it| it.is_solid()).map(|rock| {
                let gap = distance_to_stretch(rock.position, from + velocity * 0.1, from + velocity * seconds);
                (rock.radius + AVATAR_RADIUS + self.berth - gap).max(0.0)
            });
            let bodies = sight.others().iter().filter(|it| it.held < seconds && !it.is_out).map(|other| {
                let closing = velocity - other.velocity;
                (self.from_bodies - distance_to_stretch(other.position, from + closing * 0.1, from + closing * seconds))
                    .max(0.0)
            });
            let swerve = if self.has_way { 0.3 * velocity.distance(me.velocity) } else { 0.0 };
            velocity.distance(wish) + swerve + 12.0 * rocks.chain(bodies).sum::<f32>()
        };
        let turned = (0..32).map(|step| Vec2::from_angle(step as f32 * TAU / 32.0).rotate(wish));
        turned.flat_map(|way| [way, way * 0.5]).min_by_key(|way| cost(*way).to_bits()).unwrap_or(wish)
    }
}
