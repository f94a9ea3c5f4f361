//! Credit assignment: deciding which trick and which cue a reward was for, and learning from one finished performance.
//!
//! The `ledger` module first attaches each reward to a performance, and [`Knowledge::assign_credit`] does the rest.
//!
//! Two kinds of speech must not become cues. Each is caught by several tests, which use different evidence:
//!
//! - Praise: speech that foretells the treat (`is_marker`), speech during the last reward (`Performance::attends_to`), speech after the click (`is_praise`), the rest of a phrase that the click interrupted
//!   (`Performance::without_praise`), and a word that is only ever heard just after rewards (`praise`).
//! - The dog's name: a part that several cues share (`learn_carriers`), a word ahead of two tricks' cues
//!   (`dismiss_name`), one that runs on into another cue (`dismiss_preamble`), and one that is taught for two tricks
//!   (`suspend_same_word_cues`).

mod cues;
mod forgetting;
mod markers;
mod pairs;
mod phrases;
mod praise;
mod tricks;

use rand::rngs::ChaCha8Rng;

use crate::Trick;
use crate::chain::Gap;
use crate::cue::CueId;
use crate::hearing::Carriers;
use crate::ledger::{Consequence, Performance, Predecessor, Prompt};
use crate::memory::Record;
use crate::percept::{Percept, PerceptTree};
use crate::repertoire::Repertoire;
use crate::tuple::{Tuple, Tuples};
pub(crate) use cues::{MAX_CUES, MAX_VOICES, MAX_WATCHED_CUES};
pub(crate) use markers::MAX_MARKERS;
use pairs::RecentPairs;
use praise::Praise;

/// The discount factor: the share of a cued trick's reward that is propagated back to the trick before it.
const DISCOUNT: f32 = 0.6;
/// The share of the way that two running averages of an action tuple move toward each new outcome: what its reward is
/// worth, and the value passed back to it from the next trick.
const LEARNING_RATE: f32 = 0.3;
/// The number of a trick's first rewards that are taken as capturing it: they are for doing it at all, not for how.
const CAPTURING_REWARDS: u32 = 4;
/// The least chance of reward that shaping assumes for a trick's first few rewards. It is high so that they hardly
/// change how the trick is done, since they are for doing it at all.
const CAPTURING_EXPECTATION: f32 = 0.85;
/// The least novelty (from 0 for always present to 1 for rare) that a cue needs for some of its trick's reward to be
/// passed back to the trick done just before the cue.
const PROPAGATING_NOVELTY: f32 = 0.7;
/// The evidence needed for a candidate cue to start setting off its trick, or for a lured path to become a trick. Each
/// pair is a least number of rewards and a least rate of reward, and either pair is enough.
const MIN_EVIDENCE: [(usize, f32); 2] = [(3, 0.5), (5, 0.35)];

/// The wait that a cued pose learns from a reward which came just after the creature had given it up. It is short, or a
/// trainer who always waits for the end would lengthen the pose without limit.
const LATE_REWARD_SECONDS: f64 = 1.4;

/// The parts of a brain that learn.
pub(crate) struct Knowledge {
    pub percepts: PerceptTree,
    pub tuples: Tuples,
    pub repertoire: Repertoire,
    pub next_id: u32,
    carriers: Carriers,
    praise: Praise,
    recent_pairs: RecentPairs,
    /// The markers that await their treat.
    pending_markers: Vec<CueId>,
    /// When the creature noticed each of the latest signals that it took for a marker or a release cue.
    paired_signals: Vec<f64>,
    /// The trick and cue of the tuple that had the latest reward.
    last_rewarded: Option<(Trick, Option<CueId>)>,
}

/// The result of credit assignment for one performance.
#[derive(Default)]
pub(crate) struct Credit {
    /// The trick that got the credit, and when its performance began.
    pub to: Option<(Trick, f64)>,
    /// The chance of a reward, less that of a scolding, that the credited action tuple had before this performance.
    pub expected: f32,
    /// A new lured trick or chain that this performance has created.
    pub discovery: Option<Trick>,
}

fn is_reliable(rewards: usize, reliability: f32) -> bool {
    MIN_EVIDENCE.iter().any(|&(least, rate)| rewards >= least && reliability >= rate)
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
            praise: Praise::default(),
            recent_pairs: RecentPairs::default(),
            pending_markers: Vec::new(),
            paired_signals: Vec::new(),
            last_rewarded: None,
        }
    }

    /// Learns from one finished performance: updates its tuple, its cues and its shaping, and looks for a new trick or
    /// chain.
    pub fn assign_credit(&mut self, mut performance: Performance, now: f64, random: &mut ChaCha8Rng) -> Credit {
        if performance.is_rewarded() {
            self.last_rewarded = None;
        }
        let discovery = if performance.is_lured() { self.learn_path(&mut performance) } else { None };
        self.credit_link_of_broken_chain(&mut performance);
        self.learn_target(&mut performance);
        self.learn_release(&performance);
        let consequence = performance.consequence();
        let rewarded = performance.is_rewarded();
        // An unrewarded path is ignored, and a trick may have been forgotten meanwhile.
        let counts =
            |trick: &Trick| self.repertoire.get(*trick).is_some() && (consequence.is_some() || !performance.is_lured());
        let Some(trick) = performance.trick.filter(counts) else { return Credit::default() };

        let active = self.cues_in_context(trick, &performance);
        // Credit is delegated to a cue's tuple where there is one: being novel and specific, it beats the uncued tuple.
        let is_specialised = |cue: &CueId| self.tuples.get(trick, Some(*cue)).is_some_and(|tuple| tuple.specialised);
        let specialised = || active.iter().copied().filter(is_specialised);
        let delegate = specialised().find(|cue| self.tuples.is_obeyed(*cue)).or(specialised().next());
        let Some(tuple) = self.tuples.get_mut(trick, delegate) else { return Credit::default() };
        let expected = tuple.reliability();
        let was_obeyed = tuple.obedience() > 0.0;
        let is_being_captured = tuple.record.practice < CAPTURING_REWARDS;
        // A cue that came during the trick, such as "stay", has the context in which it was heard.
        let heard = delegate.and_then(|cue| self.percepts.activations(Percept::Cue(cue)).next_back());
        let context = heard.filter(|word| performance.goes_on_after(word)).map_or(performance.context, |it| it.context);
        let is_covered = tuple.scope.covers(context);
        // A cue that has died out takes no more misses, which would put it beyond recovery.
        let is_spared = delegate.is_some() && !was_obeyed && consequence.is_none();
        if is_covered && !is_spared {
            count(&mut tuple.record, consequence);
            if let Some(rewards) = tuple.scope.count_inside(context, rewarded) {
                tuple.record.rewards = rewards;
            }
        } else if !is_covered {
            tuple.scope.count_outside(context, rewarded);
        }
        let expected = if is_covered { expected } else { 0.0 };
        if !performance.led_on && !rewarded {
            tuple.record.propagated *= 1.0 - LEARNING_RATE / 2.0;
        }

        self.learn_duration(trick, &active, &performance);

        let is_explained = delegate.is_some() || active.iter().any(|cue| self.is_pair(*cue));
        self.update_cue_statistics(trick, &active, is_explained, consequence, now);
        self.learn_counterexample(&performance, expected);
        self.shape(
            &performance,
            if is_being_captured && rewarded { expected.max(CAPTURING_EXPECTATION) } else { expected },
        );
        if self.dismiss_preamble(&performance) {
            performance.after = None;
        }
        self.propagate(trick, &performance, now);
        if rewarded {
            self.penalise_rivals(trick, delegate, &performance);
            self.last_rewarded = Some((trick, delegate));
            if let Some(skill) = self.repertoire.get_mut(trick) {
                skill.interest = 1.0;
            }
            self.reward_again(performance.extra_treats);
            if !was_obeyed && let Some(cue) = delegate {
                self.suspend_same_word_cues(cue, &[]);
            }
        }
        let discovery = discovery.or(self.learn_chain(trick, &performance, random));
        Credit { to: Some((trick, performance.began)), expected, discovery }
    }

    /// Counts the latest reward `times` more times, for a richer treat. The cue models learn nothing more from it.
    pub fn reward_again(&mut self, times: u32) {
        let Some((trick, cue)) = self.last_rewarded else { return };
        for _ in 0..times {
            if let Some(tuple) = self.tuples.get_mut(trick, cue) {
                count(&mut tuple.record, Some(Consequence::Good(1.0)));
            }
            self.penalise_rivals(trick, cue, &Performance::default());
        }
    }

    /// If a reward came before a chain was finished, gives it to the trick within the chain that the trainer had just
    /// seen. The chain itself counts as unrewarded.
    fn credit_link_of_broken_chain(&mut self, performance: &mut Performance) {
        let Some(chain) = performance.trick else { return };
        if !performance.is_rewarded() || performance.is_lured() {
            return;
        }
        let seen = performance.links_seen();
        if seen >= self.repertoire.links(chain).len() {
            return;
        }
        let cue = performance.prompt.as_ref().map(|prompt| prompt.cue);
        if let Some(tuple) = self.tuples.get_mut(chain, cue) {
            count(&mut tuple.record, None);
        }
        let link = performance.links[seen - 1];
        performance.prompt.take_if(|prompt| self.tuples.get(link.trick, Some(prompt.cue)).is_none());
        if seen != 1 {
            performance.after = None;
        }
        performance.trick = Some(link.trick);
        performance.began = link.began;
        performance.links = vec![link];
    }

    /// Teaches how long a trick was kept up for its reward to the tuples of the `active` cues, or with none, to the
    /// trick's tuple that needs no cue.
    fn learn_duration(&mut self, trick: Trick, active: &[CueId], performance: &Performance) {
        if !self.repertoire.holds(trick) {
            return;
        }
        if active.is_empty()
            && let Some(tuple) = self.tuples.get_mut(trick, None)
        {
            tuple.record.duration.relax();
        }
        // A trainer who is starting on a stay is often a moment too late for a pose that is still so short.
        let was_late = performance.is_rewarded() && performance.prompt.is_some();
        let Some(seconds) = performance.seconds_held().or(was_late.then_some(LATE_REWARD_SECONDS)) else { return };
        let cues = if active.is_empty() { vec![None] } else { active.iter().copied().map(Some).collect() };
        for cue in cues {
            if let Some(tuple) = self.tuples.get_mut(trick, cue) {
                tuple.record.duration.learn(seconds as f32, performance.was_released);
            }
        }
    }

    /// Updates how each trick in a performance will be done in future (its size and hold), by whether it was
    /// rewarded. `expected` is the chance of reward that the performance had.
    fn shape(&mut self, performance: &Performance, expected: f32) {
        if performance.led_on || performance.was_unplanned {
            return;
        }
        let end = performance.outcome.map(|(_, at)| at).or(performance.ended).unwrap_or(performance.began);
        for (index, link) in performance.links.iter().enumerate() {
            let seconds = performance.links.get(index + 1).map_or(end, |next| next.began) - link.began;
            if let Some(skill) = self.repertoire.get_mut(self.repertoire.base(link.trick)) {
                skill.shaping.learn(link.style, seconds, performance.is_rewarded(), expected);
            }
        }
    }

    /// Passes a share of this performance's reward back to the previous trick, if that one was unrewarded and was
    /// followed at once by a rarely heard cue for this one.
    fn propagate(&mut self, trick: Trick, performance: &Performance, now: f64) {
        let Some(Predecessor { trick: before, cue, gap: Gap::Nothing, .. }) = performance.after else { return };
        let is_novel = performance.prompt.as_ref().is_some_and(|prompt| self.is_novel(prompt.cue, now));
        if is_novel
            && before != trick
            && let Some(tuple) = self.tuples.get_mut(before, cue)
        {
            let worth = if let Some(Consequence::Good(worth)) = performance.consequence() { worth } else { 0.0 };
            tuple.record.propagated += LEARNING_RATE * (DISCOUNT * worth - tuple.record.propagated);
        }
    }

    pub fn is_novel(&self, cue: CueId, now: f64) -> bool {
        self.percepts.novelty(Percept::Cue(cue), now) >= PROPAGATING_NOVELTY
    }

    /// After a reward for `trick`, counts an unrewarded try against every other trick, both unasked and on this cue,
    /// since the trainer wants this trick now. A trick whose own cue was given during a chain shares the chain's
    /// outcome instead.
    fn penalise_rivals(&mut self, trick: Trick, cue: Option<CueId>, performance: &Performance) {
        for other in self.tuples.0.iter_mut().filter(|tuple| tuple.trick != trick) {
            let reminded = |(link, prompt): &(Trick, Prompt)| (*link, Some(prompt.cue)) == (other.trick, other.cue);
            if performance.reminders.iter().any(reminded) {
                count(&mut other.record, performance.consequence());
            } else if other.cue.is_none() || other.cue == cue {
                other.record.rewards.count(false);
            }
        }
    }

    fn new_id(&mut self) -> u32 {
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id.wrapping_sub(1)
    }
}

/// Adds one performance's outcome to a tuple's record.
fn count(record: &mut Record, consequence: Option<Consequence>) {
    if let Some(Consequence::Good(worth)) = consequence {
        let is_first = record.rewards.trials().is_empty();
        record.worth += if is_first { 1.0 } else { LEARNING_RATE } * (worth - record.worth);
        record.practice = record.practice.saturating_add(1);
    }
    record.rewards.count(matches!(consequence, Some(Consequence::Good(_))));
    record.scolds.count(consequence == Some(Consequence::Bad));
}
