//! Credit assignment: deciding which trick and which cue a reward was for, and learning from one finished performance.

mod cues;
mod forgetting;
mod phrases;
mod tricks;

use rand::rngs::ChaCha8Rng;

use crate::Trick;
use crate::chain::Gap;
use crate::cue::CueId;
use crate::hearing::Carriers;
use crate::ledger::{Before, Consequence, Performance, Prompt};
use crate::memory::Record;
use crate::percept::{Percept, PerceptTree};
use crate::repertoire::Repertoire;
use crate::tuple::{Tuple, Tuples};
pub(crate) use cues::{MOST_CUES, MOST_VOICES, MOST_WATCHED_CUES};

/// The share of a cued trick's reward that goes back to the trick before it, and how fast values follow.
const DISCOUNT: f32 = 0.6;
const LEARNING_RATE: f32 = 0.3;
/// A trick's first rewards are for doing it at all, so they shape it as little as ones this well expected.
const CAPTURING_REWARDS: u32 = 4;
const CAPTURING: f32 = 0.85;
/// The novelty that a cue needs for value to flow back through it.
const PROPAGATING_NOVELTY: f32 = 0.7;
/// Pairs of rewards seen and reliability, at which a percept earns a tuple. A less regular one needs more.
const LEAST_EVIDENCE: [(usize, f32); 2] = [(3, 0.5), (5, 0.35)];

/// The parts of a brain that learn.
pub(crate) struct Knowledge {
    pub percepts: PerceptTree,
    pub tuples: Tuples,
    pub repertoire: Repertoire,
    pub next_id: u32,
    carriers: Carriers,
    /// The tuple that had the latest reward.
    last_rewarded: Option<(Trick, Option<CueId>)>,
}

/// What came of assigning credit.
#[derive(Default)]
pub(crate) struct Credit {
    /// The trick that had it, and when that began.
    pub to: Option<(Trick, f64)>,
    /// How reliable its tuple had been.
    pub expected: f32,
    /// A lured trick or a chain that this performance has made.
    pub discovery: Option<Trick>,
}

fn is_reliable(rewards: usize, reliability: f32) -> bool {
    LEAST_EVIDENCE.iter().any(|&(least, rate)| rewards >= least && reliability >= rate)
}

impl Knowledge {
    pub fn new(repertoire: Repertoire) -> Self {
        let tuples = Tuples(repertoire.skills.iter().map(|skill| Tuple::new(skill.trick, None)).collect());
        Self {
            percepts: PerceptTree::default(),
            tuples,
            repertoire,
            next_id: 1,
            carriers: Carriers::default(),
            last_rewarded: None,
        }
    }

    pub fn assign_credit(&mut self, mut performance: Performance, now: f64, random: &mut ChaCha8Rng) -> Credit {
        self.last_rewarded.take_if(|_| performance.is_rewarded());
        let discovery = if performance.is_lured() { self.learn_path(&mut performance) } else { None };
        self.credit_link_of_broken_chain(&mut performance);
        let consequence = performance.consequence();
        let rewarded = performance.is_rewarded();
        // An unrewarded path is ignored, and a trick may have been forgotten meanwhile.
        let counts =
            |trick: &Trick| self.repertoire.get(*trick).is_some() && (consequence.is_some() || !performance.is_lured());
        let Some(trick) = performance.trick.filter(counts) else { return Credit::default() };

        let active = self.cues_in_context(trick, &performance);
        // Credit is delegated to a cue's tuple: being novel and specific, it beats `True`.
        let is_specialised = |cue: &CueId| self.tuples.get(trick, Some(*cue)).is_some_and(|tuple| tuple.specialised);
        let specialised = || active.iter().copied().filter(is_specialised);
        let delegate = specialised().find(|cue| self.tuples.is_obeyed(*cue)).or(specialised().next());
        let Some(tuple) = self.tuples.get_mut(trick, delegate) else { return Credit::default() };
        let expected = tuple.reliability();
        let was_obeyed = tuple.obedience() > 0.0;
        let is_being_captured = tuple.why.practice < CAPTURING_REWARDS;
        count(&mut tuple.why, consequence);
        if !performance.led_on && !rewarded {
            tuple.why.propagated *= 1.0 - LEARNING_RATE / 2.0;
        }

        self.watch_cues(trick, &active, delegate.is_some(), consequence, now);
        self.learn_what_is_no_cue(&performance, expected);
        self.shape(&performance, if is_being_captured && rewarded { expected.max(CAPTURING) } else { expected });
        if self.dismiss_preamble(&performance) {
            performance.after = None;
        }
        self.propagate(trick, &performance, now);
        if rewarded {
            self.prefer(trick, delegate, &performance);
            self.last_rewarded = Some((trick, delegate));
            self.reward_again(performance.helpings);
            if let Some(cue) = delegate.filter(|_| !was_obeyed) {
                self.supersede_namesakes(cue, &[]);
            }
        }
        let discovery = discovery.or(self.learn_chain(trick, &performance, random));
        Credit { to: Some((trick, performance.began)), expected, discovery }
    }

    /// Counts the latest reward some more times. It is no more evidence of what the cue was.
    pub fn reward_again(&mut self, times: u32) {
        let Some((trick, cue)) = self.last_rewarded else { return };
        for _ in 0..times {
            if let Some(tuple) = self.tuples.get_mut(trick, cue) {
                count(&mut tuple.why, Some(Consequence::Good(1.0)));
            }
            self.prefer(trick, cue, &Performance::default());
        }
    }

    /// A click that cuts a chain short was for the link that the trainer saw, and the chain has missed.
    fn credit_link_of_broken_chain(&mut self, performance: &mut Performance) {
        let Some(chain) = performance.trick.filter(|_| performance.is_rewarded() && !performance.is_lured()) else {
            return;
        };
        let seen = performance.links_seen();
        if seen >= self.repertoire.links(chain).len() {
            return;
        }
        let cue = performance.prompt.as_ref().map(|prompt| prompt.cue);
        if let Some(tuple) = self.tuples.get_mut(chain, cue) {
            count(&mut tuple.why, None);
        }
        let link = performance.links[seen - 1];
        performance.prompt.take_if(|prompt| self.tuples.get(link.trick, Some(prompt.cue)).is_none());
        performance.after = performance.after.filter(|_| seen == 1);
        performance.trick = Some(link.trick);
        performance.began = link.began;
        performance.links = vec![link];
    }

    fn shape(&mut self, performance: &Performance, expected: f32) {
        if performance.led_on {
            return;
        }
        let end = performance.outcome.map(|(_, at)| at).or(performance.ended).unwrap_or(performance.began);
        for (index, link) in performance.links.iter().enumerate() {
            let seconds = performance.links.get(index + 1).map_or(end, |next| next.began) - link.began;
            if let Some(skill) = self.repertoire.get_mut(link.trick) {
                skill.shaping.learn(link.style, seconds, performance.is_rewarded(), expected);
            }
        }
    }

    /// Value goes back only to an unpaid trick that seems to have brought on a novel cue.
    fn propagate(&mut self, trick: Trick, performance: &Performance, now: f64) {
        let Some(Before { trick: before, cue, gap: Gap::Nothing, .. }) = performance.after else { return };
        let is_novel = performance.prompt.as_ref().is_some_and(|prompt| self.is_novel(prompt.cue, now));
        if let Some(tuple) = self.tuples.get_mut(before, cue).filter(|_| is_novel && before != trick) {
            let worth = if let Some(Consequence::Good(worth)) = performance.consequence() { worth } else { 0.0 };
            tuple.why.propagated += LEARNING_RATE * (DISCOUNT * worth - tuple.why.propagated);
        }
    }

    pub fn is_novel(&self, cue: CueId, now: f64) -> bool {
        self.percepts.novelty(Percept::Cue(cue), now) >= PROPAGATING_NOVELTY
    }

    /// The trainer wants this trick now, so others lose some appeal without being tried: unasked, and on this cue.
    fn prefer(&mut self, trick: Trick, cue: Option<CueId>, performance: &Performance) {
        for other in self.tuples.0.iter_mut().filter(|tuple| tuple.trick != trick) {
            let reminded = |(link, prompt): &(Trick, Prompt)| (*link, Some(prompt.cue)) == (other.trick, other.cue);
            if performance.reminders.iter().any(reminded) {
                count(&mut other.why, performance.consequence());
            } else if other.cue.is_none() || other.cue == cue {
                other.why.rewards.count(false);
            }
        }
    }

    fn new_id(&mut self) -> u32 {
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id.wrapping_sub(1)
    }
}

fn count(record: &mut Record, consequence: Option<Consequence>) {
    if let Some(Consequence::Good(worth)) = consequence {
        let is_first = record.rewards.trials().is_empty();
        record.worth += if is_first { 1.0 } else { LEARNING_RATE } * (worth - record.worth);
        record.practice = record.practice.saturating_add(1);
    }
    record.rewards.count(matches!(consequence, Some(Consequence::Good(_))));
    record.scolds.count(consequence == Some(Consequence::Bad));
}
