//! State space discovery: making and refining cue models in the context of reward, and specialising on them.

use super::{Knowledge, count, is_reliable};
use crate::Trick;
use crate::cue::{Cue, CueId, CueModel, Voice};
use crate::hearing::Match;
use crate::ledger::{Before, Consequence, Performance};
use crate::memory::Rate;
use crate::percept::{Activation, BYSTANDER_DB, Observation, Percept};
use crate::tuple::Tuple;

/// A reward is good evidence that a word is its trick's cue, so a poorer match is enough then.
const RELATIVE_DISTANCE_IN_CONTEXT: f32 = 1.15;
/// What specialisation asks of the trick, and of the cue.
const LEAST_VALUE: f32 = 0.15;
const LEAST_NOVELTY: f32 = 0.5;
/// Two models of one voice that are this alike are of one word. Less is needed to take a word for the dog's name, since
/// the mistake would cost nothing: its trick has another word.
const SAME_WORD: f32 = 0.68;
const SAME_NAME: f32 = 1.1;
/// The misses that a cue is charged with when its word is given to another trick. It is then not obeyed.
const SUPERSEDED: u32 = 100;
/// An unpaid answer casts doubt on the word only if answers were this likely to be paid.
const DEPENDABLE: f32 = 0.8;

pub(crate) const MOST_CUES: usize = 24;
pub(crate) const MOST_WATCHED_CUES: usize = 8;
/// Word models, over all cues and voices.
pub(crate) const MOST_VOICES: usize = 40;

/// How many signals of each kind one reward can teach. Two words allow for the dog's name before a cue.
const SIGNALS: [(Percept, usize); 4] =
    [(Percept::Spoken, 2), (Percept::Typed, 2), (Percept::Gesture, 1), (Percept::Throw, 1)];

impl Knowledge {
    /// The cues that went with a performance, beginning with any that set it off. A reward refines or seeds them.
    pub(super) fn cues_in_context(&mut self, trick: Trick, performance: &Performance) -> Vec<CueId> {
        let mut active = Vec::new();
        if let Some(prompt) = performance.prompt.as_ref().filter(|it| self.percepts.cues.contains_key(&it.cue)) {
            if performance.is_rewarded() && !prompt.doubtful {
                self.refine(prompt.cue, &prompt.word.observation);
                self.learn_carriers(prompt.cue, &prompt.word.observation);
            }
            // A chain may be tried on its first link's cue.
            if self.tuples.get(trick, Some(prompt.cue)).is_none() {
                self.tuples.0.push(Tuple::new(trick, Some(prompt.cue)));
            }
            active.push(prompt.cue);
        }
        let found: Vec<CueId> = if performance.is_rewarded() {
            let mut signals = self.candidate_signals(trick, performance);
            signals.retain(|signal| performance.prompt.is_none() || !self.dismiss_name(trick, signal));
            signals.iter().flat_map(|signal| self.discover_cues(trick, signal)).collect()
        } else {
            let was_active =
                |&cue: &CueId| self.percepts.activations(Percept::Cue(cue)).any(|word| performance.attends_to(word));
            self.cues_of(trick).filter(was_active).collect()
        };
        for cue in found {
            if !active.contains(&cue) {
                active.push(cue);
            }
        }
        active
    }

    pub(super) fn cues_of(&self, trick: Trick) -> impl Iterator<Item = CueId> {
        self.tuples.0.iter().filter(move |tuple| tuple.trick == trick).filter_map(|tuple| tuple.cue)
    }

    /// The cues that are obeyed and that this word matched.
    pub fn taken_for(&self, word: &Activation) -> impl Iterator<Item = CueId> {
        let matched = |cue: &CueId| self.percepts.activations(Percept::Cue(*cue)).any(|it| it.noticed == word.noticed);
        self.percepts.cues.keys().copied().filter(matched).filter(|cue| self.tuples.is_obeyed(*cue))
    }

    /// Whether a signal could be a new cue for the performance. Ahead of a known cue, a strange one can.
    fn is_candidate(&self, word: &Activation, performance: &Performance) -> bool {
        let is_ahead = |known: &Activation| word.began < known.began || matches!(known.observation, Observation::Throw);
        performance.attends_to(word)
            && performance.prompt.as_ref().is_none_or(|it| is_ahead(&it.word) && self.taken_for(word).next().is_none())
    }

    /// Speech that begins after the mark is praise, unless it is a cue of the trick that has come late.
    fn is_praise(&self, word: &Activation, trick: Trick, performance: &Performance) -> bool {
        matches!(word.observation, Observation::Spoken(..))
            && performance.is_marked_before(word)
            && self.cues_held(trick, &word.observation).is_empty()
    }

    /// The signals nearest to a performance's start.
    fn candidate_signals(&self, trick: Trick, performance: &Performance) -> Vec<Activation> {
        let gap = |word: &Activation| (word.began - performance.began).max(performance.began - word.noticed);
        let of_kind = |(kind, most): (Percept, usize)| {
            let heard = self.percepts.activations(kind);
            let mut words: Vec<&Activation> = heard.filter(|word| self.is_candidate(word, performance)).collect();
            let loudest = words.iter().map(|word| word.loudness()).fold(f32::MIN, f32::max);
            words.retain(|word| word.loudness() >= loudest - BYSTANDER_DB);
            words.retain(|word| !self.is_praise(word, trick, performance));
            words.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            words.into_iter().take(most).map(|word| performance.without_praise(word))
        };
        SIGNALS.into_iter().flat_map(of_kind).collect()
    }

    /// The rewarded trick is the only label a signal ever gets. It refines those of that trick's cues that it holds,
    /// or seeds a new one.
    fn discover_cues(&mut self, trick: Trick, word: &Activation) -> Vec<CueId> {
        let observation = &word.observation;
        self.narrow_tentative_cues(trick, observation);
        let mut cues = self.cues_held(trick, observation);
        if cues.is_empty() && !matches!(observation, Observation::Spoken(phrase, _) if self.carriers.is_all_of(phrase))
        {
            cues.extend(self.seed_cue(trick, observation));
        }
        let mistaken = Vec::from_iter(self.taken_for(word).filter(|it| self.tuples.get(trick, Some(*it)).is_none()));
        for mistaken in mistaken {
            self.refine_against(mistaken, observation, true);
        }
        for cue in &cues {
            self.refine(*cue, observation);
        }
        if let Some(&best) = cues.first() {
            self.learn_carriers(best, observation);
        }
        cues
    }

    /// The trick's cues that a rewarded signal holds, the best first, with one for each stretch of it.
    pub(super) fn cues_held(&self, trick: Trick, observation: &Observation) -> Vec<CueId> {
        let fit = |cue: CueId| {
            let found = self.percepts.cues.get(&cue)?.model.find(observation)?;
            // A young model must not starve an established one of the same word.
            let head_start = if self.tuples.get(trick, Some(cue))?.specialised { 0.1 } else { 0.0 };
            (found.sound_relative_distance <= RELATIVE_DISTANCE_IN_CONTEXT).then_some((
                found.sound_relative_distance - head_start,
                cue,
                found,
            ))
        };
        let mut best_first = Vec::from_iter(
            self.cues_of(trick).filter(|cue| !self.is_only_partly_in(*cue, observation)).filter_map(fit),
        );
        best_first.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut held: Vec<(CueId, Match)> = Vec::new();
        for (_, cue, found) in best_first {
            // The reward vouches for one cue only, so any other must match in its own right.
            if held.iter().all(|(_, other)| found.relative_distance <= 1.0 && !found.overlaps(other)) {
                held.push((cue, found));
            }
        }
        held.into_iter().map(|(cue, _)| cue).collect()
    }

    fn seed_cue(&mut self, trick: Trick, observation: &Observation) -> Option<CueId> {
        let model = CueModel::of(observation)?;
        self.make_room_for_cue(false, MOST_WATCHED_CUES);
        if matches!(model, CueModel::Spoken(_)) {
            self.make_room_for_voice();
        }
        let cue = self.new_id();
        self.percepts.cues.insert(cue, Cue { trick, model, label: None });
        self.tuples.0.push(Tuple::new(trick, Some(cue)));
        Some(cue)
    }

    fn refine(&mut self, cue: CueId, observation: &Observation) {
        let id = self.new_id();
        let has_room = self.percepts.voices() < MOST_VOICES;
        let Some(Cue { model, .. }) = self.percepts.cues.get_mut(&cue) else { return };
        match (observation, model.find(observation), model) {
            (Observation::Gesture(gesture), _, CueModel::Gesture(model)) => model.learn(id, (**gesture).clone()),
            (Observation::Spoken(phrase, trainer), found, CueModel::Spoken(voices)) => {
                if has_room && voices.iter().all(|voice| voice.trainer != *trainer) {
                    voices.push(Voice::new(trainer.clone()));
                }
                if let Some(voice) = voices.iter_mut().find(|voice| voice.trainer == *trainer) {
                    voice.learn(id, phrase, found);
                }
            }
            _ => {}
        }
    }

    fn refine_against(&mut self, cue: CueId, observation: &Observation, sure: bool) {
        let Observation::Spoken(word, trainer) = observation else { return };
        let id = self.new_id();
        if let Some(voice) = self.percepts.cues.get_mut(&cue).and_then(|cue| cue.model.voice_mut(trainer)) {
            voice.model.learn_against(id, word, sure);
        }
    }

    /// A word that was obeyed to no good may not have been the cue at all.
    pub(super) fn learn_what_is_no_cue(&mut self, performance: &Performance, expected: f32) {
        let Some(prompt) = &performance.prompt else { return };
        match performance.consequence() {
            Some(Consequence::Bad) => self.refine_against(prompt.cue, &prompt.word.observation, true),
            None if expected >= DEPENDABLE && !performance.led_on => {
                self.refine_against(prompt.cue, &prompt.word.observation, false);
            }
            _ => {}
        }
    }

    /// Updates the statistics on cues that set nothing off yet, and specialises on any that has earned it.
    pub(super) fn watch_cues(
        &mut self,
        trick: Trick,
        active: &[CueId],
        is_explained: bool,
        consequence: Option<Consequence>,
        now: f64,
    ) {
        let rewarded = matches!(consequence, Some(Consequence::Good(_)));
        for watched in self.tuples.0.iter_mut().filter(|tuple| tuple.trick == trick && !tuple.specialised) {
            if watched.cue.is_some_and(|cue| active.contains(&cue)) {
                count(&mut watched.why, consequence);
            } else if rewarded && !is_explained {
                // Reliability is a correlation, so a reward with no cue at all counts against it too.
                watched.why.rewards.count(false);
            }
        }

        let is_valued = |it: &Tuple| it.trick == trick && it.specialised && it.value() >= LEAST_VALUE;
        if !rewarded || !self.tuples.0.iter().any(is_valued) {
            return;
        }
        for &cue in active {
            let has_earned =
                |it: &Tuple| !it.specialised && is_reliable(it.why.rewards.trials().len(), it.reliability());
            if self.tuples.get(trick, Some(cue)).is_some_and(has_earned)
                && self.percepts.novelty(Percept::Cue(cue), now) >= LEAST_NOVELTY
            {
                self.specialise(trick, cue, active);
            }
        }
    }

    fn specialise(&mut self, trick: Trick, cue: CueId, active: &[CueId]) {
        let companions: Vec<CueId> = active.iter().copied().filter(|other| *other != cue).collect();
        let cue = self.join_namesake(trick, cue).unwrap_or(cue);
        if !self.tuples.is_specialised(cue) {
            self.make_room_for_cue(true, MOST_CUES);
        }
        if let Some(tuple) = self.tuples.get_mut(trick, Some(cue)) {
            tuple.specialised = true;
            tuple.why.rewards = Rate::new(&vec![1; tuple.why.rewards.trials().len()], 0);
        }
        self.supersede_namesakes(cue, &companions);
        self.compare_with_others(cue, |_| true);
    }

    pub fn compare_with_others(&mut self, cue: CueId, is_wanted: impl Fn(CueId) -> bool) {
        let others = self.percepts.cues.keys().copied().filter(|it| is_wanted(*it) && self.tuples.is_specialised(*it));
        self.percepts.compare(cue, others.collect::<Vec<_>>().into_iter());
    }

    /// Makes a new trainer's word one more voice of the trick's cue that is most like it, and returns that
    /// cue. Two voices differ too much for sound to show whether the word is the same.
    fn join_namesake(&mut self, trick: Trick, cue: CueId) -> Option<CueId> {
        let [new] = self.percepts.cues.get(&cue).filter(|_| !self.tuples.is_specialised(cue))?.model.voices() else {
            return None;
        };
        let likeness = |other: CueId| {
            let voices = self.percepts.cues.get(&other)?.model.voices();
            let likeness = voices.iter().map(|voice| voice.model.likeness(&new.model)).fold(f32::INFINITY, f32::min);
            voices.iter().all(|voice| voice.trainer != new.trainer).then_some((other, likeness))
        };
        let others = self.cues_of(trick).filter(|other| self.tuples.is_specialised(*other)).filter_map(likeness);
        let (namesake, _) = others.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let new_label = self.percepts.cues.get(&cue)?.label.clone();
        if let (Some(CueModel::Spoken(new)), Some(Cue { model: CueModel::Spoken(voices), label, .. })) =
            (self.forget_cue(cue), self.percepts.cues.get_mut(&namesake))
        {
            voices.extend(new);
            *label = label.take().or(new_label);
        }
        Some(namesake)
    }

    /// One word cannot mean two tricks, so its older meanings sleep until they are rewarded again. If
    /// it came with a word that is this trick's alone, it is more like the dog's name, and means neither.
    pub(super) fn supersede_namesakes(&mut self, cue: CueId, companions: &[CueId]) {
        let is_telling = |other: &CueId| {
            self.tuples.of_cue(*other).is_some_and(|it| it.why.practice >= 2)
                && self.namesakes(*other, SAME_WORD).is_empty()
        };
        let mut sleepers = self.namesakes(cue, SAME_WORD);
        if companions.iter().any(is_telling) {
            let has_other_word = |name: &CueId| self.has_other_word(*name);
            sleepers.extend(self.namesakes(cue, SAME_NAME).into_iter().filter(has_other_word));
            if !sleepers.is_empty() {
                sleepers.push(cue);
            }
        }
        for old in self.tuples.0.iter_mut().filter(|tuple| tuple.cue.is_some_and(|it| sleepers.contains(&it))) {
            (old.why.rewards, old.why.propagated) = (Rate::new(old.why.rewards.trials(), SUPERSEDED), 0.0);
        }
    }

    /// A word that runs straight on into a rewarded cue for another trick is more like the dog's name than
    /// a cue, if its own trick has another word. Returns whether the trick before was set off by such a word.
    pub(super) fn dismiss_preamble(&mut self, performance: &Performance) -> bool {
        let Some(Before { trick, cue: Some(cue), in_one_breath: true, .. }) = performance.after else { return false };
        let is_other_word = |other: CueId| {
            let is_spoken = self.percepts.cues.get(&other).is_some_and(|it| !it.model.voices().is_empty());
            other != cue && is_spoken && self.tuples.is_obeyed(other)
        };
        let is_preamble = performance.prompt.is_some() && self.cues_of(trick).any(is_other_word);
        if let Some(tuple) = self.tuples.get_mut(trick, Some(cue)).filter(|_| is_preamble && performance.is_rewarded())
        {
            tuple.why.rewards = Rate::new(tuple.why.rewards.trials(), tuple.why.rewards.since_last() + SUPERSEDED / 2);
        }
        is_preamble
    }

    /// Whether the cue's trick has some other cue too.
    fn has_other_word(&self, cue: CueId) -> bool {
        let trick = self.percepts.cues.get(&cue).map(|cue| cue.trick);
        trick.is_some_and(|trick| self.cues_of(trick).any(|other| other != cue && self.tuples.is_obeyed(other)))
    }

    /// Other tricks' cues that are at least this alike.
    fn namesakes(&self, cue: CueId, likeness: f32) -> Vec<CueId> {
        let Some(new) = self.percepts.cues.get(&cue) else { return Vec::new() };
        let is_namesake = |(id, old): &(&CueId, &Cue)| {
            old.trick != new.trick && self.tuples.is_specialised(**id) && old.model.likeness(&new.model) <= likeness
        };
        self.percepts.cues.iter().filter(is_namesake).map(|(id, _)| *id).collect()
    }
}
