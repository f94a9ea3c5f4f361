//! All that one game has to say for itself.

use glam::Vec2;

use crate::Random;
use crate::actions::Vocabulary;
use crate::field::{Body, Control, Field};
use crate::script::BotProfile;

pub(crate) struct About {
    pub name: &'static str,
    pub text: &'static str,
    pub surface: &'static str,
    pub radius: f32,
    pub sides: &'static [Side],
    /// Whether a take for one side serves the others.
    pub has_like_sides: bool,
    pub passers_by: usize,
    pub round_seconds: u32,
    /// How far a player sees.
    pub sight: f32,
    pub vocabulary: Vocabulary,
    /// The actions in a segment.
    pub segment: usize,
    /// The fall in mean fitness at which a running segment is dropped.
    pub tolerance: f32,
}

pub(crate) struct Side {
    pub name: &'static str,
    /// What the house's player on it is called.
    pub house: &'static str,
    /// The house makes it up to so many players.
    pub fewest: usize,
    pub top_speed: f32,
    /// The score that completes the game.
    pub par: Option<i32>,
}

impl About {
    pub fn top_speed(&self, side: Option<u8>) -> f32 {
        self.sides[usize::from(side.unwrap_or(0))].top_speed
    }
}

/// A `sight` is the field as one player sees it. The same rules run the game, and an agent's forecasts of it.
pub(crate) trait Rules: Sync {
    fn about(&self) -> &'static About;

    /// Puts out a round's pieces, round the bodies where they stand.
    fn lay_out(&self, _: &mut Field, _: &mut Random) {}

    /// For a body that has no goal.
    fn next_goal(&self, _: &Field, _: &Body, _: &mut Random) -> Option<Vec2> {
        None
    }

    /// Turns a wish into the body's velocity and facing.
    fn drive(&self, body: &mut Body, wish: Vec2, _seconds: f32) {
        body.velocity = wish;
        body.facing = wish.normalize_or(body.facing);
    }

    /// What the use key does, or why it does nothing.
    fn handle(&self, _: &mut Field, _body: usize) -> Result<(), &'static str> {
        Err("there is nothing to pick up by hand in this game")
    }

    /// Gives and takes points, after the bodies have moved.
    fn referee(&self, field: &mut Field, seconds: f32);

    /// The point from whose direction strides are measured.
    fn focus(&self, sight: &Field) -> Option<Vec2> {
        sight.me().goal
    }

    /// What another body's velocity may be learned from. With none, it is known to keep straight on.
    fn cues(&self, _sight: &Field, _other: &Body) -> Option<[Vec2; 4]> {
        None
    }

    /// The given fitness, in metres or their worth.
    fn fitness(&self, sight: &Field) -> f32;

    /// How a scripted demonstrator plays.
    fn script(&self, sight: &Field, profile: &BotProfile) -> Control;
}
