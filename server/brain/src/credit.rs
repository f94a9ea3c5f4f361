//! Learning from one finished performance: credit, cue models and specialisation.

use crate::Trick;
use crate::hearing::WordModel;
use crate::ledger::{Consequence, Performance};
use crate::memory::{Rate, Record};
use crate::percept::{Activation, CueId, CueModel, Observation, Percept, PerceptTree};
use crate::tuple::{Tuple, Tuples};

/// A reward is good evidence that a word is its trick's cue, so a poorer match is enough then.
const MISFIT_IN_CONTEXT: f32 = 1.2;
/// A word this far below the loudest in an attention window came from somebody else.
const BYSTANDER_DB: f32 = 6.0;
/// The share of a cued trick's value that goes back to the trick before it, and how fast.
const DISCOUNT: f32 = 0.25;
const LEARNING_RATE: f32 = 0.3;

/// What specialisation asks of the general tuple, and of the cue.
const LEAST_VALUE: f32 = 0.15;
const LEAST_NOVELTY: f32 = 0.5;
/// Pairs of rewards seen and reliability: a less regular cue needs more evidence.
const LEAST_EVIDENCE: [(usize, f32); 2] = [(3, 0.5), (5, 0.35)];

const MOST_CUES: usize = 24;
const MOST_WATCHED_CUES: usize = 8;

/// The parts of a brain that learn.
pub(crate) struct Knowledge {
    pub percepts: PerceptTree,
    pub tuples: Tuples,
    pub next_id: u32,
}

impl Knowledge {
    /// Returns how reliable the tuple that took the credit had been.
    pub fn assign_credit(&mut self, performance: &Performance, now: f64) -> f32 {
        let trick = performance.trick;
        let consequence = performance.outcome.map(|(consequence, _)| consequence);
        let rewarded = matches!(consequence, Some(Consequence::Good(_)));
        let cue = match &performance.prompt {
            Some(prompt) => {
                if rewarded && !prompt.doubtful {
                    self.refine(prompt.cue, &prompt.word.observation);
                }
                Some(prompt.cue)
            }
            None if rewarded => self.discover_cue(performance),
            None => self.active_cue(performance),
        };

        // Credit is delegated to the cue's tuple: being novel and specific, it beats `True`.
        let delegate = cue.filter(|&cue| self.tuples.get(trick, Some(cue)).is_some_and(|tuple| tuple.specialised));
        let Some(tuple) = self.tuples.get_mut(trick, delegate) else { return 0.0 };
        let expected = tuple.reliability();
        count(&mut tuple.why, consequence);
        if consequence.is_none() {
            tuple.why.propagated += LEARNING_RATE * (DISCOUNT * performance.led_to - tuple.why.propagated);
        }

        if delegate.is_none() {
            self.watch_cues(trick, cue, consequence, now);
        }
        if rewarded {
            // The trainer wants this trick now, so the others lose some appeal without being tried.
            for other in self.tuples.0.iter_mut().filter(|tuple| tuple.cue.is_none() && tuple.trick != trick) {
                other.why.rewards.count(false);
            }
        }
        expected
    }

    /// A cue of this trick's that was active in its attention window.
    fn active_cue(&self, performance: &Performance) -> Option<CueId> {
        let was_active =
            |&cue: &CueId| self.percepts.activations(Percept::Cue(cue)).any(|word| performance.attends_to(word));
        self.cues_of(performance.trick).find(was_active)
    }

    fn cues_of(&self, trick: Trick) -> impl Iterator<Item = CueId> {
        self.tuples.0.iter().filter(move |tuple| tuple.trick == trick).filter_map(|tuple| tuple.cue)
    }

    /// The rewarded trick is the only label a word ever gets. The word that went with it refines
    /// the nearest of that trick's cues, or seeds a new one.
    fn discover_cue(&mut self, performance: &Performance) -> Option<CueId> {
        let heard = self.percepts.activations(Percept::Spoken).chain(self.percepts.activations(Percept::Typed));
        let mut words: Vec<&Activation> = heard.filter(|word| performance.attends_to(word)).collect();
        let loudest = words.iter().map(|word| loudness(word)).fold(f32::MIN, f32::max);
        words.retain(|word| loudness(word) >= loudest - BYSTANDER_DB);

        let mut fits = Vec::new();
        for cue in self.cues_of(performance.trick) {
            let model = self.percepts.cues.get(&cue)?;
            // A young model must not starve an established one of the same word.
            let head_start = if self.tuples.of_cue(cue)?.specialised { 0.1 } else { 0.0 };
            let misfits = words.iter().map(|word| (model.misfit(&word.observation), *word));
            fits.extend(
                misfits
                    .filter(|(misfit, _)| *misfit <= MISFIT_IN_CONTEXT)
                    .map(|(misfit, word)| (misfit - head_start, cue, word)),
            );
        }
        if let Some((_, cue, word)) = fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.refine(cue, &word.observation.clone());
            return Some(cue);
        }

        let gap = |word: &Activation| (word.began - performance.began).max(performance.began - word.noticed);
        let nearest = words.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?.observation.clone();
        let model = match &nearest {
            Observation::Spoken(_) => CueModel::Spoken(WordModel::default()),
            Observation::Typed(word) => CueModel::Typed(word.clone()),
            _ => return None,
        };
        self.make_room(false, MOST_WATCHED_CUES);
        let cue = self.new_id();
        self.percepts.cues.insert(cue, model);
        self.tuples.0.push(Tuple::new(performance.trick, Some(cue)));
        self.refine(cue, &nearest);
        Some(cue)
    }

    fn refine(&mut self, cue: CueId, observation: &Observation) {
        let id = self.new_id();
        if let (Some(CueModel::Spoken(model)), Observation::Spoken(word)) =
            (self.percepts.cues.get_mut(&cue), observation)
        {
            model.learn(id, word.clone());
        }
    }

    /// Updates the general tuple's statistics on cues, and specialises on one that has earned it.
    fn watch_cues(&mut self, trick: Trick, active: Option<CueId>, consequence: Option<Consequence>, now: f64) {
        let rewarded = matches!(consequence, Some(Consequence::Good(_)));
        for watched in self.tuples.0.iter_mut().filter(|tuple| tuple.trick == trick && !tuple.specialised) {
            if watched.cue == active {
                count(&mut watched.why, consequence);
            } else if rewarded {
                // Reliability is a correlation, so a reward without the cue counts against it too.
                watched.why.rewards.count(false);
            }
        }

        let Some(cue) = active.filter(|_| rewarded) else { return };
        let (Some(general), Some(watched)) = (self.tuples.get(trick, None), self.tuples.of_cue(cue)) else { return };
        let rewards = watched.why.rewards.trials().len();
        if general.value() >= LEAST_VALUE
            && self.percepts.novelty(Percept::Cue(cue), now) >= LEAST_NOVELTY
            && LEAST_EVIDENCE
                .iter()
                .any(|&(count, reliability)| rewards >= count && watched.reliability() >= reliability)
        {
            self.make_room(true, MOST_CUES);
            if let Some(tuple) = self.tuples.get_mut(trick, Some(cue)) {
                tuple.specialised = true;
                tuple.why.rewards = Rate::new(&vec![1; rewards], 0);
            }
        }
    }

    /// Forgets the least reliable cue of one kind, and of equals the oldest, if there is no room for another.
    fn make_room(&mut self, specialised: bool, limit: usize) {
        let peers = || self.tuples.0.iter().filter(|tuple| tuple.cue.is_some() && tuple.specialised == specialised);
        let weakest = peers().min_by(|a, b| a.reliability().total_cmp(&b.reliability())).and_then(|tuple| tuple.cue);
        if let Some(cue) = weakest.filter(|_| peers().count() >= limit) {
            self.tuples.0.retain(|tuple| tuple.cue != Some(cue));
            self.percepts.forget(cue);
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
    }
    record.rewards.count(matches!(consequence, Some(Consequence::Good(_))));
    record.scolds.count(consequence == Some(Consequence::Bad));
}

/// Typing is always meant, so it outranks any sound.
fn loudness(word: &Activation) -> f32 {
    match &word.observation {
        Observation::Spoken(word) => word.loudness(),
        _ => f32::MAX,
    }
}
