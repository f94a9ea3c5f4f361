//! The bodies and pieces of one game. Points are from the arena's centre.

use std::f32::consts::TAU;

use courtyard_protocol::walk::AVATAR_RADIUS;
use courtyard_protocol::{Id, PieceKind};
use glam::Vec2;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::rules::Rules;

/// As the referee has it, or as one player sees it. That player is then the first body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Field {
    pub bodies: Vec<Body>,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Body {
    pub id: Id,
    /// None for a passer-by, who is not playing.
    pub side: Option<u8>,
    pub position: Vec2,
    pub velocity: Vec2,
    pub facing: Vec2,
    pub goal: Option<Vec2>,
    pub score: i32,
    /// The points that were lost, which the score has had taken off.
    pub faults: i32,
    /// Seconds for which it cannot move, and for which it can lose no more.
    pub held: f32,
    pub spared: f32,
    /// Tagged, until it gets home.
    pub is_out: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub kind: PieceKind,
    pub position: Vec2,
    pub height: f32,
    pub radius: f32,
    pub colour: u8,
    pub holder: Option<Id>,
    /// The slot that it is in, or on its way into.
    pub slot: Option<u8>,
}

/// What a player's hands ask for in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Control {
    /// In metres a second.
    pub wish: Vec2,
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
    /// Gives a point for being this near to its goal, which is then used up.
    pub fn score_goal(&mut self, metres: f32) {
        if self.goal.take_if(|goal| goal.distance_squared(self.position) < metres * metres).is_some() {
            self.score += 1;
        }
    }

    /// Takes a point off, unless one was taken just now.
    pub fn fault(&mut self, spared: f32) {
        if self.spared <= 0.0 {
            self.score -= 1;
            self.faults += 1;
            self.spared = spared;
        }
    }
}

impl Field {
    pub fn me(&self) -> &Body {
        &self.bodies[0]
    }

    pub fn others(&self) -> &[Body] {
        &self.bodies[1..]
    }

    pub fn held_by(&self, id: Id) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.holder == Some(id))
    }

    /// Moves one body for a short time, along whatever it meets.
    pub fn move_body(&mut self, rules: &dyn Rules, index: usize, wish: Vec2, seconds: f32) {
        let about = rules.about();
        let body = &mut self.bodies[index];
        body.held = (body.held - seconds).max(0.0);
        body.spared = (body.spared - seconds).max(0.0);
        let wish = if body.held > 0.0 { Vec2::ZERO } else { wish.clamp_length_max(about.top_speed(body.side)) };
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
        body.position = body.position.clamp_length_max((about.radius - 0.5).max(from.length() - 2.0 * seconds));
    }

    /// Bodies that overlap ease apart. A passer-by does not give way.
    pub fn part_bodies(&mut self, metres: f32) {
        let before = self.bodies.clone();
        for body in self.bodies.iter_mut().filter(|body| body.side.is_some()) {
            for other in before.iter().filter(|other| other.id != body.id) {
                let offset = body.position - other.position;
                let overlap = (1.7 * AVATAR_RADIUS - offset.length()).clamp(0.0, metres);
                body.position += offset.normalize_or(Vec2::from_angle(body.id as f32)) * overlap;
            }
        }
    }

    /// Adds rocks within a radius, with room to pass between them. There may be fewer than were asked for.
    pub fn strew_rocks(&mut self, count: usize, radii: [f32; 2], within: f32, random: &mut Random) {
        for _ in 0..count {
            let radius = random.random_range(radii[0]..radii[1]);
            let spot = (0..30).map(|_| anywhere(within, random)).find(|spot| self.room_at(*spot) > radius + 1.5);
            self.pieces.extend(spot.map(|position| Piece { position, radius, ..Piece::default() }));
        }
    }

    /// A clear point within a radius that is far from another, or failing that the farthest that was tried.
    pub fn spot_away_from(&self, point: Vec2, metres: f32, within: f32, random: &mut Random) -> Vec2 {
        let spots = (0..40).map(|_| anywhere(within, random)).filter(|spot| self.room_at(*spot) > 1.0);
        spots.min_by_key(|spot| (metres - spot.distance(point)).max(0.0).to_bits()).unwrap_or(-point)
    }

    /// The distance to the nearest body or solid piece.
    pub fn room_at(&self, point: Vec2) -> f32 {
        let bodies = self.bodies.iter().map(|body| body.position.distance(point));
        bodies.fold(self.clearance(point), f32::min)
    }

    /// The distance to the nearest solid piece.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let solid = self.pieces.iter().filter(|piece| piece.is_solid());
        solid.map(|piece| piece.position.distance(point) - piece.radius).fold(f32::INFINITY, f32::min)
    }
}

/// Evenly over a disc.
pub(crate) fn anywhere(radius: f32, random: &mut Random) -> Vec2 {
    Vec2::from_angle(random.random_range(0.0..TAU)) * radius * random.random::<f32>().sqrt()
}

/// To a centimetre, or a centimetre a second, which keeps a stored take short.
pub(crate) fn rounded(value: Vec2) -> Vec2 {
    (value * 100.0).round() / 100.0
}
