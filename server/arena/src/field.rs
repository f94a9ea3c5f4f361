//! The physical state of one game: its characters (bodies) and objects (pieces). Positions are relative to the arena's
//! centre.

use std::f32::consts::TAU;

use courtyard_protocol::walk::AVATAR_RADIUS;
use courtyard_protocol::{Id, PieceKind};
use glam::Vec2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::rules::GameRules;

/// The characters and objects of a game, either in full or as one player observes them. In an observed field, that
/// player is the first body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Field {
    pub bodies: Vec<Body>,
    pub pieces: Vec<Piece>,
}

/// The position, motion and score of a player or a passer-by.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Body {
    pub id: Id,
    /// The index of the player's side, or `None` for a passer-by.
    pub side: Option<u8>,
    pub position: Vec2,
    pub velocity: Vec2,
    pub facing: Vec2,
    /// The point that the body must reach next, such as a buoy or a berry.
    pub goal: Option<Vec2>,
    pub score: i32,
    /// The number of penalty points, which have already been subtracted from the score.
    pub faults: i32,
    /// The time left until the character can move again, as after catching prey or handling a box.
    pub frozen_seconds: f32,
    /// The time left until the character can be given another penalty point.
    pub immune_seconds: f32,
    /// Whether a CaptureTheFlag player is out of play until they reach their own base, as after being tagged.
    pub is_out: bool,
}

/// An object in the field, such as a rock, a flag or a box.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub kind: PieceKind,
    pub position: Vec2,
    pub height: f32,
    pub radius: f32,
    pub colour: u8,
    pub holder: Option<Id>,
    /// The pyramid's slot that a box is in, or is moving into.
    pub slot: Option<u8>,
}

/// A player's input for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Control {
    /// The velocity that the player asks for, in metres a second.
    pub wish: Vec2,
    /// Whether the use key is pressed.
    pub uses: bool,
}

impl From<Vec2> for Control {
    fn from(wish: Vec2) -> Self {
        Self { wish, uses: false }
    }
}

impl Piece {
    pub fn is_solid(&self) -> bool {
        matches!(self.kind, PieceKind::Rock | PieceKind::Box) && self.holder.is_none() && self.height == 0.0
    }
}

impl Body {
    /// If the body is within `metres` of its goal, gives it a point and clears the goal.
    pub fn score_goal(&mut self, metres: f32) {
        if self.goal.take_if(|goal| goal.distance_squared(self.position) < metres * metres).is_some() {
            self.score += 1;
        }
    }

    /// Subtracts a penalty point unless the body is immune, and then makes it immune for a time.
    pub fn fault(&mut self, immune_seconds: f32) {
        if self.immune_seconds <= 0.0 {
            self.score -= 1;
            self.faults += 1;
            self.immune_seconds = immune_seconds;
        }
    }
}

impl Field {
    /// Returns the observer's own body, in an observed field.
    pub fn me(&self) -> &Body {
        &self.bodies[0]
    }

    /// Returns every body but the observer's, in an observed field.
    pub fn others(&self) -> &[Body] {
        &self.bodies[1..]
    }

    pub fn held_by(&self, id: Id) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.holder == Some(id))
    }

    /// Moves one body for a short time, sliding along solid pieces and the arena's rim.
    pub fn move_body(&mut self, rules: &dyn GameRules, index: usize, wish: Vec2, seconds: f32) {
        let spec = rules.spec();
        let body = &mut self.bodies[index];
        body.frozen_seconds = (body.frozen_seconds - seconds).max(0.0);
        body.immune_seconds = (body.immune_seconds - seconds).max(0.0);
        let wish =
            if body.frozen_seconds > 0.0 { Vec2::ZERO } else { wish.clamp_length_max(spec.top_speed(body.side)) };
        rules.drive(body, wish, seconds);
        let from = body.position;
        body.position += body.velocity * seconds;
        for piece in self.pieces.iter().filter(|piece| piece.is_solid()) {
            let offset = body.position - piece.position;
            let reach = piece.radius + AVATAR_RADIUS;
            if offset.length_squared() < reach * reach {
                body.position = piece.position + offset.normalize_or(Vec2::Y) * reach;
            }
        }
        // Whoever joins at the gate is drawn in at a walk.
        body.position = body.position.clamp_length_max((spec.radius - 0.5).max(from.length() - 2.0 * seconds));
    }

    /// Pushes overlapping characters apart, moving each by at most `metres` for each overlap. Passers-by are not moved.
    pub fn resolve_overlaps(&mut self, metres: f32) {
        let before = self.bodies.clone();
        for body in self.bodies.iter_mut().filter(|body| body.side.is_some()) {
            for other in before.iter().filter(|other| other.id != body.id) {
                let offset = body.position - other.position;
                let overlap = (1.7 * AVATAR_RADIUS - offset.length()).clamp(0.0, metres);
                body.position += offset.normalize_or(Vec2::from_angle(body.id as f32)) * overlap;
            }
        }
    }

    /// Adds up to `count` rocks at random within a radius, leaving room to pass between them.
    pub fn scatter_rocks(&mut self, count: usize, radii: [f32; 2], within: f32, random: &mut Random) {
        for _ in 0..count {
            let radius = random.random_range(radii[0]..radii[1]);
            let spot = (0..30).map(|_| random_point(within, random)).find(|spot| self.room_at(*spot) > radius + 1.5);
            if let Some(position) = spot {
                self.pieces.push(Piece { position, radius, ..Piece::default() });
            }
        }
    }

    /// Returns a random unobstructed point that is within `within` of the arena's centre, and at least `metres` from
    /// `point`. If none that it tries is so far away, it returns the farthest.
    pub fn spot_away_from(&self, point: Vec2, metres: f32, within: f32, random: &mut Random) -> Vec2 {
        let spots = (0..40).map(|_| random_point(within, random)).filter(|spot| self.room_at(*spot) > 1.0);
        spots.min_by_key(|spot| (metres - spot.distance(point)).max(0.0).to_bits()).unwrap_or(-point)
    }

    /// Returns the distance from a point to the nearest character, rock or box on the ground.
    pub fn room_at(&self, point: Vec2) -> f32 {
        let bodies = self.bodies.iter().map(|body| body.position.distance(point));
        bodies.fold(self.clearance(point), f32::min)
    }

    /// Returns the distance from a point to the edge of the nearest rock or box on the ground.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let solid = self.pieces.iter().filter(|piece| piece.is_solid());
        solid.map(|piece| piece.position.distance(point) - piece.radius).fold(f32::INFINITY, f32::min)
    }
}

/// Returns a point that is drawn uniformly from a disc round the origin.
pub(crate) fn random_point(radius: f32, random: &mut Random) -> Vec2 {
    Vec2::from_angle(random.random_range(0.0..TAU)) * radius * random.random::<f32>().sqrt()
}

/// Rounds a position or a velocity to hundredths, which keeps a stored take short.
pub(crate) fn rounded(value: Vec2) -> Vec2 {
    (value * 100.0).round() / 100.0
}
