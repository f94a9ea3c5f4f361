//! Scripted players. They observe what an agent would, and use the same controls as a person.

use std::f32::consts::TAU;

use courtyard_protocol::TICK_SECONDS;
use courtyard_protocol::walk::{AVATAR_RADIUS, distance_to_stretch};
use glam::Vec2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::actions::Action;
use crate::field::{Control, Field, random_point};
use crate::rules::GameRules;

/// Time between changes of a scripted player's controls, which imitates a person's reaction time.
const REACTION_TICKS: u32 = 3;
const WEAVE_RADIANS: f32 = 0.55;
const CURVE_RADIANS: f32 = 0.45;
const WEAVE_SECONDS: f32 = 1.8;
/// Maximum time for which an aimlessly wandering script heads for one random point before it picks another.
const WANDER_TICKS: u32 = 40;

/// A scripted demonstrator's style of play. Both styles have the same speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// Goes straight where it can, and builds row by row. In PredatorPrey and CaptureTheFlag, it always approaches from
    /// one side.
    Plain,
    /// Weaves as it goes, and builds upward as soon as it can. In PredatorPrey and CaptureTheFlag, it approaches from
    /// the opposite side to `Plain`.
    Fancy,
}

/// The parameters that set one scripted demonstrator apart from another.
#[derive(Serialize, Deserialize)]
pub(crate) struct BotProfile {
    pub style: Style,
    /// Which pyramid the scripted player builds, as an index into `pyramid::BLUEPRINTS`.
    pub blueprint: usize,
    /// The time in seconds that sets the phase of the scripted player's weaving and steering noise. It starts at a
    /// random value.
    seconds: f32,
}

impl BotProfile {
    /// Returns a velocity toward a target at the offset `way`. In the `Fancy` style, it swings from side to side over
    /// time.
    pub fn weaving(&self, way: Vec2, speed: f32) -> Vec2 {
        let amplitude = if self.style == Style::Fancy { 1.0 } else { 0.0 };
        let weave = amplitude * (TAU * self.seconds / WEAVE_SECONDS).sin();
        self.turned(way, weave * WEAVE_RADIANS, speed)
    }

    /// Returns a velocity toward a target at the offset `way`, angled so that the path curves in from one side. The two
    /// styles use opposite sides.
    pub fn curving(&self, way: Vec2, speed: f32) -> Vec2 {
        self.turned(way, if self.style == Style::Fancy { -CURVE_RADIANS } else { CURVE_RADIANS }, speed)
    }

    /// Returns a velocity along `way`, turned by an angle plus some noise. The turn shrinks near the target.
    fn turned(&self, way: Vec2, turn: f32, speed: f32) -> Vec2 {
        let turn = (turn + 0.08 * self.wander()) * (way.length() / 3.0).min(1.0);
        Vec2::from_angle(turn).rotate(way.normalize_or_zero()) * speed
    }

    /// Returns slowly varying noise, from -1 to 1.
    pub fn wander(&self) -> f32 {
        0.6 * (0.37 * self.seconds).sin() + 0.4 * (1.13 * self.seconds).sin()
    }
}

/// A hard-coded way of playing a game, with the state that it keeps between ticks.
#[derive(Serialize, Deserialize)]
pub(crate) enum Script {
    /// Plays the game competently, by the game's own script.
    Demonstrator { profile: BotProfile, ticks: u32, control: Control },
    /// Goes straight to its goal at this speed, whatever is in the way.
    Straight(f32),
    /// Takes one random action after another.
    Random { action: Option<Action>, ticks: u16 },
    /// Goes at full speed toward one random point after another, ignoring the game.
    Wanderer { toward: Vec2, ticks: u32 },
}

impl Script {
    pub fn demonstrator(style: Style, blueprint: usize, random: &mut Random) -> Self {
        let profile = BotProfile { style, blueprint, seconds: random.random_range(0.0..100.0) };
        Self::Demonstrator { profile, ticks: 0, control: Control::default() }
    }

    pub fn control(&mut self, rules: &dyn GameRules, observed: &Field, random: &mut Random) -> Control {
        match self {
            Self::Demonstrator { profile, ticks, control } => {
                profile.seconds += TICK_SECONDS;
                *ticks += 1;
                if *ticks % REACTION_TICKS == 1
                    || !observed.pieces.iter().all(|it| it.slot.is_none() && it.holder.is_none())
                {
                    *control = rules.script(observed, profile);
                }
                Control { uses: std::mem::take(&mut control.uses), ..*control }
            }
            Self::Straight(speed) => {
                ((observed.me().goal.unwrap_or_default() - observed.me().position).normalize_or_zero() * *speed).into()
            }
            Self::Random { action, ticks } => {
                *ticks += 1;
                action.and_then(|action| action.control(rules, observed, *ticks)).unwrap_or_else(|| {
                    *ticks = 0;
                    let new = Action::random(rules.spec(), observed.me().side.unwrap_or(0), random);
                    action.insert(new).control(rules, observed, 0).unwrap_or_default()
                })
            }
            Self::Wanderer { toward, ticks } => {
                let spec = rules.spec();
                let me = observed.me();
                if *ticks % WANDER_TICKS == 0 || toward.distance(me.position) < 1.0 {
                    *toward = random_point(spec.radius - 1.0, random);
                }
                *ticks += 1;
                ((*toward - me.position).normalize_or_zero() * spec.top_speed(me.side)).into()
            }
        }
    }
}

/// The parameters with which a scripted player steers round nearby rocks and characters.
pub(crate) struct Avoidance {
    /// How far ahead to look for collisions.
    pub seconds: f32,
    /// The gap to leave round rocks.
    pub rock_margin: f32,
    /// The distance to keep between this body's centre and others'.
    pub body_margin: f32,
    /// Whether the body keeps moving for a moment, whatever its controls.
    pub has_momentum: bool,
}

impl Avoidance {
    /// Returns a velocity close to `wish` that best keeps the observing player clear of rocks and other characters, by
    /// this avoidance's margins.
    pub fn steer(&self, observed: &Field, wish: Vec2) -> Vec2 {
        let me = observed.me();
        let from = me.position + me.velocity * if self.has_momentum { 0.25 } else { 0.0 };
        let seconds =
            me.goal.map_or(self.seconds, |goal| (goal.distance(from) / wish.length()).clamp(0.5, self.seconds));
        let cost = |velocity: Vec2| {
            let rocks = observed.pieces.iter().filter(|it| it.is_solid()).map(|rock| {
                let gap = distance_to_stretch(rock.position, from + velocity * 0.1, from + velocity * seconds);
                (rock.radius + AVATAR_RADIUS + self.rock_margin - gap).max(0.0)
            });
            let bodies = observed.others().iter().filter(|it| it.frozen_seconds < seconds && !it.is_out).map(|other| {
                let closing = velocity - other.velocity;
                (self.body_margin - distance_to_stretch(other.position, from + closing * 0.1, from + closing * seconds))
                    .max(0.0)
            });
            let swerve = if self.has_momentum { 0.3 * velocity.distance(me.velocity) } else { 0.0 };
            velocity.distance(wish) + swerve + 12.0 * rocks.chain(bodies).sum::<f32>()
        };
        let turned = (0..32).map(|step| Vec2::from_angle(step as f32 * TAU / 32.0).rotate(wish));
        turned.flat_map(|way| [way, way * 0.5]).min_by_key(|way| cost(*way).to_bits()).unwrap_or(wish)
    }
}
