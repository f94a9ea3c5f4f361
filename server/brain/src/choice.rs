//! Choosing which trick to offer unasked.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::Trick;
use crate::credit::Knowledge;
use crate::tuple::Tuple;

/// The weight shared among all tricks for trying them out, against that of a trick of value 1.
const CURIOSITY: f32 = 8.0;
const GREED: f32 = 160.0;
/// The share of its value that a trick is trusted with, by the rewards that it has ever had. A few
/// may be luck. It is also why a trick that has died out comes back faster than it came.
const TRUST: [f32; 7] = [0.0, 0.25, 0.34, 0.46, 0.62, 0.8, 1.0];
/// Once a cue explains a trick's rewards, each unpaid offer leaves only this share of its value.
const CUE_CONTRAST: f32 = 0.6;
/// A word that was nearly a cue lends its trick this much value for the next offer.
const HUNCH_VALUE: f32 = 0.5;
/// What is left of a trick's weight however often it is scolded, so that it can be won back.
const LEAST_NERVE: f32 = 0.03;

impl Knowledge {
    pub fn note_performed(&mut self, trick: Trick) {
        let longest = 3.0 * self.repertoire.skills.len() as f32;
        for skill in &mut self.repertoire.skills {
            skill.staleness = if skill.trick == trick { 0.0 } else { (skill.staleness + 1.0).min(longest) };
        }
    }

    /// What a general tuple is worth as an offer.
    pub fn appeal(&self, tuple: &Tuple) -> f32 {
        let record = &tuple.why;
        let mut own = record.rewards.estimate() * record.worth * record.rewards.faith(record.practice);
        own *= TRUST[(record.practice as usize).min(TRUST.len() - 1)];
        if self.tuples.is_on_cue(tuple.trick) {
            own *= CUE_CONTRAST.powi(record.rewards.since_last() as i32);
        }
        (own + record.propagated - record.scolds.estimate()).max(0.0)
    }

    /// Draws a trick by its value. Curiosity favours the stalest, so every trick comes round soon.
    pub fn offer(&self, hunch: Option<Trick>, ball: bool, random: &mut ChaCha8Rng) -> Option<Trick> {
        let skills = self.repertoire.skills.iter().filter(|skill| ball || !self.repertoire.needs_ball(skill.trick));
        let choices: Vec<(&Tuple, f32)> = skills
            .filter_map(|skill| Some((self.tuples.get(skill.trick, None)?, (skill.staleness + 1.0).powi(3))))
            .collect();
        let all_freshness: f32 = choices.iter().map(|(_, freshness)| freshness).sum();
        let weight = |&(tuple, freshness): &(&Tuple, f32)| {
            let value = self.appeal(tuple).max(if hunch == Some(tuple.trick) { HUNCH_VALUE } else { 0.0 });
            nerve(tuple) * (CURIOSITY * freshness / all_freshness + GREED * value * value)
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

/// How far scolding has left it willing to try, from near 0 to 1.
pub(crate) fn nerve(tuple: &Tuple) -> f32 {
    (1.0 - tuple.why.scolds.estimate()).powi(4).max(LEAST_NERVE)
}
