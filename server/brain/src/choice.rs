//! Chooses which trick to offer unasked, balancing exploration against exploitation.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::Trick;
use crate::credit::Knowledge;
use crate::tuple::Tuple;

/// The total weight given to exploration in the random choice of a trick to offer. It is shared among all tricks, with
/// most going to those least recently performed.
const EXPLORATION_WEIGHT: f32 = 8.0;
/// The weight that an expected reward of 1 gives a trick in the random choice of a trick to offer. The weight scales
/// with the square of the expected reward.
const EXPLOITATION_WEIGHT: f32 = 160.0;
/// The share of a trick's value that counts, indexed by the number of rewards that it has ever had, since a few may be
/// luck. This is also why an extinguished trick comes back faster than it was first learned.
const TRUST: [f32; 7] = [0.0, 0.25, 0.34, 0.46, 0.62, 0.8, 1.0];
/// The factor by which each unrewarded try lowers the value of offering a trick unasked, once the trick has a cue. It
/// teaches the creature to wait for the cue.
const CUE_CONTRAST: f32 = 0.6;
/// The least expected reward that a trick is given in the next choice of what to offer, after a word that nearly
/// matched its cue.
const NEAR_MISS_VALUE: f32 = 0.5;
/// The least share of its weight that a trick keeps in the choice of what to offer, however often it is scolded, so
/// that it can be won back.
const MIN_WILLINGNESS: f32 = 0.03;

impl Knowledge {
    pub fn note_performed(&mut self, trick: Trick) {
        let longest = 3.0 * self.repertoire.skills.len() as f32;
        for skill in &mut self.repertoire.skills {
            skill.staleness = if skill.trick == trick { 0.0 } else { (skill.staleness + 1.0).min(longest) };
        }
    }

    /// The reward that the creature expects from offering a trick unasked. `tuple` is the trick's action tuple with no
    /// cue.
    pub fn offer_value(&self, tuple: &Tuple) -> f32 {
        let record = &tuple.record;
        let mut own = record.rewards.estimate() * record.worth * record.rewards.confidence(record.practice);
        own *= TRUST[(record.practice as usize).min(TRUST.len() - 1)];
        if self.tuples.is_on_cue(tuple.trick) {
            own *= CUE_CONTRAST.powi(record.rewards.since_last() as i32);
        }
        (own + record.propagated - record.scolds.estimate()).max(0.0)
    }

    /// Draws a trick to offer, weighted by value. Exploration favours those least recently performed, so every trick
    /// comes round soon.
    pub fn offer(&self, near_miss: Option<Trick>, ball: bool, random: &mut ChaCha8Rng) -> Option<Trick> {
        let skills = self.repertoire.skills.iter().filter(|skill| ball || !self.repertoire.needs_ball(skill.trick));
        let choices: Vec<(&Tuple, f32)> = skills
            .filter_map(|skill| Some((self.tuples.get(skill.trick, None)?, (skill.staleness + 1.0).powi(3))))
            .collect();
        let all_freshness: f32 = choices.iter().map(|(_, freshness)| freshness).sum();
        let weight = |&(tuple, freshness): &(&Tuple, f32)| {
            let value = self.offer_value(tuple).max(if near_miss == Some(tuple.trick) { NEAR_MISS_VALUE } else { 0.0 });
            willingness(tuple) * (EXPLORATION_WEIGHT * freshness / all_freshness + EXPLOITATION_WEIGHT * value * value)
        };
        let weights: Vec<f32> = choices.iter().map(weight).collect();
        let mut draw = random.random::<f32>() * weights.iter().sum::<f32>();
        let drawn = weights.iter().position(|weight| {
            draw -= weight;
            draw < 0.0
        });
        drawn.map_or(choices.last(), |index| choices.get(index)).map(|(tuple, _)| tuple.trick)
    }
}

/// The factor by which scolding has reduced the creature's willingness to try a trick, from near 0 to 1.
pub(crate) fn willingness(tuple: &Tuple) -> f32 {
    (1.0 - tuple.record.scolds.estimate()).powi(4).max(MIN_WILLINGNESS)
}
