use glam::{Mat4, Vec2, Vec4};
use serde::{Deserialize, Serialize};

/// How much of the evidence is left after each observation, and how many observations the first guess is worth.
const MEMORY: f32 = 0.99;
const DOUBT: f32 = 2.0;

/// How another character moves, learned by watching: its velocity, as a weighted sum of four cues by least squares.
/// Cues might be its last velocity, and the directions to the watcher and to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tendency {
    cue_by_cue: Mat4,
    cue_by_velocity: Vec4,
    weights: Vec4,
}

/// Until it has seen otherwise, it expects the first cue.
impl Default for Tendency {
    fn default() -> Self {
        Self { cue_by_cue: Mat4::ZERO, cue_by_velocity: Vec4::ZERO, weights: Vec4::X }
    }
}

impl Tendency {
    /// Takes the velocity that followed these cues. Numbers that are not finite are ignored.
    pub fn observe(&mut self, cues: [Vec2; 4], velocity: Vec2) {
        let against = |other: Vec2| Vec4::from_array(cues.map(|cue| cue.dot(other)));
        let [x, y, z, w] = cues.map(against);
        let cue_by_cue = self.cue_by_cue * MEMORY + Mat4::from_cols(x, y, z, w);
        let cue_by_velocity = self.cue_by_velocity * MEMORY + against(velocity);
        let weights = (cue_by_cue + Mat4::IDENTITY * DOUBT).inverse() * (cue_by_velocity + Vec4::X * DOUBT);
        if weights.is_finite() {
            *self = Self { cue_by_cue, cue_by_velocity, weights };
        }
    }

    /// The velocity that it expects to follow these cues.
    pub fn predict(&self, cues: [Vec2; 4]) -> Vec2 {
        cues.into_iter().zip(self.weights.to_array()).map(|(cue, weight)| cue * weight).sum()
    }
}
