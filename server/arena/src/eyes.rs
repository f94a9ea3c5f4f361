//! What one player knows: what is near and not behind a rock, and for a moment what was.

use courtyard_protocol::walk::distance_to_stretch;
use courtyard_protocol::{PieceKind, TICK_SECONDS};
use serde::{Deserialize, Serialize};

use crate::field::{Body, Field, Piece};
use crate::rules::About;

const MEMORY_SECONDS: f32 = 2.0;
/// A rock of this radius is taller than a player.
const HIDING_METRES: f32 = 0.6;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Eyes {
    /// Each with the seconds since it was seen. It is taken to have kept on.
    remembered: Vec<(Body, f32)>,
}

impl Eyes {
    /// Once a tick. Nobody sees another's goal.
    pub fn look(&mut self, about: &About, field: &Field, index: usize) -> Field {
        let me = field.bodies[index];
        let is_seen = |body: &&Body| {
            let hides = |it: &Piece| {
                it.is_solid()
                    && it.radius >= HIDING_METRES
                    && distance_to_stretch(it.position, me.position, body.position) < it.radius
            };
            body.id != me.id && body.position.distance(me.position) <= about.sight && !field.pieces.iter().any(hides)
        };
        let mut known = Vec::from_iter(field.bodies.iter().filter(is_seen).map(|it| (Body { goal: None, ..*it }, 0.0)));
        for (body, age) in std::mem::take(&mut self.remembered) {
            let position = (body.position + body.velocity * TICK_SECONDS).clamp_length_max(about.radius);
            if age < MEMORY_SECONDS && known.iter().all(|(seen, _)| seen.id != body.id) {
                known.push((Body { position, ..body }, age + TICK_SECONDS));
            }
        }
        self.remembered = known;
        // A flag stands above everything.
        let is_near = |it: &&Piece| it.kind != PieceKind::Rock || it.position.distance(me.position) <= about.sight;
        Field {
            bodies: [me].into_iter().chain(self.remembered.iter().map(|(body, _)| *body)).collect(),
            pieces: field.pieces.iter().filter(is_near).copied().collect(),
        }
    }

    /// As opposed to remembered.
    pub fn in_view(&self) -> impl Iterator<Item = &Body> {
        self.remembered.iter().filter(|(_, age)| *age == 0.0).map(|(body, _)| body)
    }
}
