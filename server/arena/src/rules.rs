//! The interface that each game implements: its constants, and its rules.

use courtyard_protocol::Surface;
use glam::Vec2;

use crate::actions::ActionSpace;
use crate::field::{Body, Control, Field};
use crate::script::BotProfile;
use crate::{Random, UseError};

/// The constants of one game.
pub(crate) struct GameSpec {
    /// The game's name, as people type it and as takes are stored.
    pub name: &'static str,
    /// A short description of the rules, for players.
    pub text: &'static str,
    /// The kind of ground that clients draw.
    pub surface: Surface,
    /// The arena's radius in metres.
    pub radius: f32,
    pub sides: &'static [SideSpec],
    /// Whether all sides play alike, so that a take for one serves the others.
    pub is_symmetric: bool,
    /// The number of characters who cross the arena without playing.
    pub passers_by: usize,
    pub round_seconds: u32,
    /// How far a player can see, in metres.
    pub view_distance: f32,
    /// The kind of abstract action, such as steering or placing a box, in which this game's takes are recorded.
    pub action_space: ActionSpace,
    /// The number of actions in a segment: an excerpt of a take that an agent simulates, and may then follow. It is how
    /// far the agent looks ahead.
    pub segment_length: usize,
    /// How far the mean fitness of an agent's current plan may fall below what was predicted before the agent replans.
    pub tolerance: f32,
}

/// The constants of one side of a game.
pub(crate) struct SideSpec {
    pub name: &'static str,
    /// The name that is shown for non-player characters on this side, such as `Fox`.
    pub house_name: &'static str,
    /// Minimum number of players on this side. The arena adds non-player characters to reach it.
    pub min_players: usize,
    pub top_speed: f32,
    /// The score that completes the game, if it has one.
    pub par: Option<i32>,
}

impl GameSpec {
    pub fn top_speed(&self, side: Option<u8>) -> f32 {
        self.sides[usize::from(side.unwrap_or(0))].top_speed
    }
}

/// The rules of one game. The same code runs the real game and an agent's simulations of it.
///
/// A parameter called `observed` is the field as one player observes it, with that player's body first.
pub(crate) trait GameRules: Sync {
    fn spec(&self) -> &'static GameSpec;

    /// Places the game's objects, such as rocks, flags or boxes, for a new round. Rocks are kept clear of the players.
    fn lay_out(&self, _: &mut Field, _: &mut Random) {}

    /// Chooses the next point that a character must reach, such as a buoy or a berry, when it has none. Returns `None`
    /// if the game sets it no such goal.
    fn next_goal(&self, _: &Field, _: &Body, _: &mut Random) -> Option<Vec2> {
        None
    }

    /// Sets a body's velocity and facing from the velocity that its player asks for.
    fn drive(&self, body: &mut Body, wish: Vec2, _seconds: f32) {
        body.velocity = wish;
        body.facing = wish.normalize_or(body.facing);
    }

    /// Carries out a press of the use key by the body at an index.
    fn use_hands(&self, _: &mut Field, _body: usize) -> Result<(), UseError> {
        Err(UseError::NothingToUse)
    }

    /// Updates scores, penalties and pieces after the bodies have moved.
    fn referee(&self, field: &mut Field, seconds: f32);

    /// Returns the point that the observing player is heading for, such as their goal or quarry. Their movement is
    /// recorded and replayed relative to the direction of this point.
    fn focus(&self, observed: &Field) -> Option<Vec2> {
        observed.me().goal
    }

    /// Returns the features from which an agent learns to predict another body's velocity. With `None`, it assumes that
    /// the body keeps its velocity.
    fn features(&self, _sight: &Field, _other: &Body) -> Option<[Vec2; 4]> {
        None
    }

    /// Scores a situation for the observing player. Higher is better, and one unit is worth about a metre of progress.
    fn fitness(&self, observed: &Field) -> f32;

    /// Returns the controls with which a scripted bot plays this game, given what it observes and its style.
    fn script(&self, observed: &Field, profile: &BotProfile) -> Control;
}
