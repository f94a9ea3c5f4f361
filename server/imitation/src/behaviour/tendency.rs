//! An opponent model: predicting another character's velocity by online linear regression.

use glam::{Mat4, Vec2, Vec4};
use serde::{Deserialize, Serialize};

/// The fraction of the old evidence that is kept at each observation.
const DECAY: f32 = 0.99;
/// How strongly the regression is pulled toward its initial guess, that the velocity equals the first feature. It is
/// measured as a number of observations.
const PRIOR_WEIGHT: f32 = 2.0;

/// A learned model of how another character moves. It predicts the velocity as a weighted sum of four feature vectors,
/// fitted by least squares. The features might be the character's last velocity, and its directions to the observer and
/// to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tendency {
    /// The decayed sums of the dot products between each pair of features.
    feature_products: Mat4,
    /// The decayed sums of the dot products between each feature and the velocity.
    velocity_products: Vec4,
    weights: Vec4,
}

/// The default model has observed nothing, and predicts that the velocity equals the first feature vector.
impl Default for Tendency {
    fn default() -> Self {
        Self { feature_products: Mat4::ZERO, velocity_products: Vec4::ZERO, weights: Vec4::X }
    }
}

impl Tendency {
    /// Learns from the velocity that followed these features. An observation that is not finite is ignored.
    pub fn observe(&mut self, features: [Vec2; 4], velocity: Vec2) {
        let against = |other: Vec2| Vec4::from_array(features.map(|feature| feature.dot(other)));
        let [x, y, z, w] = features.map(against);
        let feature_products = self.feature_products * DECAY + Mat4::from_cols(x, y, z, w);
        let velocity_products = self.velocity_products * DECAY + against(velocity);
        let weights =
            (feature_products + Mat4::IDENTITY * PRIOR_WEIGHT).inverse() * (velocity_products + Vec4::X * PRIOR_WEIGHT);
        if weights.is_finite() {
            *self = Self { feature_products, velocity_products, weights };
        }
    }

    /// Returns the velocity that is expected to follow these features.
    pub fn predict(&self, features: [Vec2; 4]) -> Vec2 {
        features.into_iter().zip(self.weights.to_array()).map(|(feature, weight)| feature * weight).sum()
    }
}
