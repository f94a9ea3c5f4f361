//! Chooses which trick to offer unasked, balancing exploration against exploitation.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IteratorRandom;

use crate::circumstance::{Circumstance, Circumstances, Context};
use crate::credit::Knowledge;
use crate::repertoire::{Form, Skill};
use crate::tuple::Tuple;
use crate::{Target, Trick};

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

/// The chance that a trick which needs a target is offered with its usual one, if others are in view too.
const USUAL_TARGET_CHANCE: f64 = 0.6;
/// The share of its appeal that a trick keeps each time that it is tried on its occasion, until it is rewarded.
const INTEREST_KEPT: f32 = 0.7;

/// A trick that a change in circumstances invites, and the chance that the creature tries it.
pub(crate) struct Opportunity {
    pub trick: Trick,
    pub target: Target,
    pub chance: f32,
}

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

    fn offer_value_in(&self, tuple: &Tuple, context: Context) -> f32 {
        let share = if tuple.scope.covers(context) { 1.0 } else { tuple.scope.probing_chance() };
        share * self.offer_value(tuple)
    }

    /// Draws the target of a trick that is offered unasked: mostly its own, and sometimes another thing in view.
    pub fn explore_target(&self, trick: Trick, present: Circumstances, random: &mut ChaCha8Rng) -> Target {
        let usual = self.repertoire.target(trick);
        let Some(skill) = self.repertoire.get(trick) else { return usual };
        let (others, chance) = match skill.talent().map(|talent| &talent.targets[..]) {
            Some([_, others @ ..]) => (others, if usual.is_in_view(present) { 1.0 - USUAL_TARGET_CHANCE } else { 1.0 }),
            _ if self.repertoire.can_aim(trick, present) => (&Target::THINGS[..], skill.shaping.aim.into()),
            _ => return usual,
        };
        let other = others.iter().copied().filter(|other| other.is_in_view(present)).choose(random);
        other.filter(|_| random.random_bool(chance)).unwrap_or(usual)
    }

    /// Returns the trick that is most tempting now that `circumstance` has come about, as fetching is when a toy appears.
    pub fn opportunity(&self, circumstance: Circumstance, context: Context) -> Option<Opportunity> {
        let opportunity = |skill: &Skill| {
            let talent = skill.talent()?;
            let target = match talent.targets.iter().find(|target| target.in_view() == Some(circumstance)) {
                Some(target) => *target,
                None if talent.occasion == Some(circumstance) => Target::Trainer,
                None => return None,
            };
            let learned = self.repertoire.aimed(skill.trick, target);
            let trick = learned.unwrap_or(skill.trick);
            let tuple = self.tuples.get(trick, None)?;
            // Once a trick has a cue, the creature waits for that. Only a thrown ball is too much for it.
            let awaits_cue = learned.is_some_and(|it| self.tuples.is_on_cue(it)) && target != Target::Ball;
            let appeal = if awaits_cue { 0.0 } else { talent.appeal * skill.interest };
            let value = if learned.is_some() { self.offer_value_in(tuple, context) } else { 0.0 };
            Some(Opportunity { trick, target, chance: willingness(tuple) * appeal.max(value) })
        };
        self.repertoire.skills.iter().filter_map(opportunity).max_by(|a, b| a.chance.total_cmp(&b.chance))
    }

    /// Makes a trick's occasion less tempting next time. A thing to play with never palls.
    pub fn lose_interest(&mut self, trick: Trick) {
        if let Some(skill) =
            self.repertoire.get_mut(trick).filter(|it| it.talent().is_some_and(|it| it.occasion.is_some()))
        {
            skill.interest *= INTEREST_KEPT;
        }
    }

    pub fn renew_interest(&mut self) {
        for skill in &mut self.repertoire.skills {
            skill.interest = 1.0;
        }
    }

    /// Draws a trick to offer, weighted by value. Exploration favours those least recently performed, so every trick
    /// comes round soon.
    pub fn offer(&self, near_miss: Option<Trick>, context: Context, random: &mut ChaCha8Rng) -> Option<Trick> {
        let skills =
            self.repertoire.skills.iter().filter(|skill| self.repertoire.is_possible(skill.trick, context.present));
        // Other targets are explored when a trick begins, so a trick with a learned one is offered only for its value.
        let freshness =
            |skill: &Skill| if let Form::Aimed(..) = skill.form { 0.0 } else { (skill.staleness + 1.0).powi(3) };
        let choices: Vec<(&Tuple, f32)> =
            skills.filter_map(|skill| Some((self.tuples.get(skill.trick, None)?, freshness(skill)))).collect();
        let all_freshness: f32 = choices.iter().map(|(_, freshness)| freshness).sum();
        let weight = |&(tuple, freshness): &(&Tuple, f32)| {
            let value = self.offer_value_in(tuple, context).max(if near_miss == Some(tuple.trick) {
                NEAR_MISS_VALUE
            } else {
                0.0
            });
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
