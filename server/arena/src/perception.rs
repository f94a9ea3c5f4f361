//! Perception: the part of the field that one player can see, or has seen a moment ago.

use courtyard_protocol::walk::distance_to_stretch;
use courtyard_protocol::{PieceKind, TICK_SECONDS};
use serde::{Deserialize, Serialize};

use crate::field::{Body, Field, Piece};
use crate::rules::GameSpec;

/// How long a player remembers another character who has gone out of sight.
const MEMORY_SECONDS: f32 = 2.0;
/// Minimum radius of a rock that is tall enough to hide a player.
const HIDING_METRES: f32 = 0.6;

/// One player's short-term memory of where the other players and passers-by are.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Perception {
    /// Each known body, with the seconds since it was last seen. One that is out of sight is assumed to keep its
    /// velocity.
    remembered: Vec<(Body, f32)>,
}

impl Perception {
    /// Returns a copy of the field with only what the player at `index` sees or remembers. That player's body comes
    /// first, and the others' goals are hidden. Call it once a tick, since it also ages the memory.
    pub fn observe(&mut self, spec: &GameSpec, field: &Field, index: usize) -> Field {
        let me = field.bodies[index];
        let is_seen = |body: &&Body| {
            let hides = |it: &Piece| {
                it.is_solid()
                    && it.radius >= HIDING_METRES
                    && distance_to_stretch(it.position, me.position, body.position) < it.radius
            };
            body.id != me.id
                && body.position.distance(me.position) <= spec.view_distance
                && !field.pieces.iter().any(hides)
        };
        let mut known = Vec::from_iter(field.bodies.iter().filter(is_seen).map(|it| (Body { goal: None, ..*it }, 0.0)));
        for (body, age) in std::mem::take(&mut self.remembered) {
            let position = (body.position + body.velocity * TICK_SECONDS).clamp_length_max(spec.radius);
            if age < MEMORY_SECONDS && known.iter().all(|(seen, _)| seen.id != body.id) {
                known.push((Body { position, ..body }, age + TICK_SECONDS));
            }
        }
        self.remembered = known;
        // Only rocks are limited by distance. Flags and boxes are always known.
        let is_near =
            |it: &&Piece| it.kind != PieceKind::Rock || it.position.distance(me.position) <= spec.view_distance;
        Field {
            bodies: [me].into_iter().chain(self.remembered.iter().map(|(body, _)| *body)).collect(),
            pieces: field.pieces.iter().filter(is_near).copied().collect(),
        }
    }

    /// Returns the bodies that are in sight now, as opposed to remembered.
    pub fn in_view(&self) -> impl Iterator<Item = &Body> {
        self.remembered.iter().filter(|(_, age)| *age == 0.0).map(|(body, _)| body)
    }
}
