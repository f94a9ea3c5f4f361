//! Choosing which trick to offer unasked.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::Trick;
use crate::tuple::{Tuple, Tuples};

/// The weight shared among all tricks for trying them out, against that of a trick of value 1.
const CURIOSITY: f32 = 8.0;
const GREED: f32 = 160.0;
/// Once a cue explains a trick's rewards, each unpaid offer leaves only this share of its value.
const CUE_CONTRAST: f32 = 0.6;
/// A word that was nearly a cue lends its trick this much value for the next offer.
const HUNCH_VALUE: f32 = 0.5;
/// What is left of a trick's weight however often it is scolded, so that it can be won back.
const LEAST_NERVE: f32 = 0.03;

pub(crate) struct Chooser {
    /// For each trick, how many others have been performed since it was.
    staleness: Vec<f32>,
}

impl Chooser {
    pub fn new(tricks: usize) -> Self {
        Self { staleness: vec![tricks as f32; tricks] }
    }

    pub fn note_performed(&mut self, trick: Trick) {
        let longest = 3.0 * self.staleness.len() as f32;
        self.staleness.iter_mut().for_each(|staleness| *staleness = (*staleness + 1.0).min(longest));
        self.staleness[trick.0] = 0.0;
    }

    /// Draws a trick by its value. Curiosity favours the stalest, so every trick comes round soon.
    pub fn offer(&self, tuples: &Tuples, hunch: Option<Trick>, random: &mut ChaCha8Rng) -> Option<Trick> {
        let freshness = |trick: Trick| (self.staleness[trick.0] + 1.0).powi(3);
        let all_freshness: f32 = tuples.general().map(|tuple| freshness(tuple.trick)).sum();
        let weight = |tuple: &Tuple| {
            let mut value = tuple.value().max(0.0);
            if tuples.is_on_cue(tuple.trick) {
                value *= CUE_CONTRAST.powi(tuple.why.rewards.since_last() as i32);
            }
            if hunch == Some(tuple.trick) {
                value = value.max(HUNCH_VALUE);
            }
            let nerve = (1.0 - tuple.why.scolds.estimate()).powi(4).max(LEAST_NERVE);
            nerve * (CURIOSITY * freshness(tuple.trick) / all_freshness + GREED * value * value)
        };
        let weights: Vec<f32> = tuples.general().map(weight).collect();
        let mut draw = random.random::<f32>() * weights.iter().sum::<f32>();
        let drawn = weights.iter().position(|weight| {
            draw -= weight;
            draw < 0.0
        });
        drawn.or(weights.len().checked_sub(1)).map(Trick)
    }
}
