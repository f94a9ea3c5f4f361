//! Finding which part of a rewarded phrase is the cue, and cutting the examples down to that.

use std::sync::Arc;

use super::Knowledge;
use crate::Trick;
use crate::cue::{Cue, CueId, Role, Voice};
use crate::hearing::{Match, Part, Phrase, Utterance, WordModel, count_within};
use crate::memory::Rate;
use crate::percept::{Activation, Observation, SURE_MATCH};

/// The most examples that a spoken cue can have and still count as newly learned. Such a cue is suspected of including
/// other words, such as the dog's name.
const YOUNG_EXAMPLES: usize = 5;
/// The most 20 ms frames of the newest cues' examples that are searched for words that are no part of a cue, such as
/// the dog's name. It is two minutes of speech. More could hold up a tick, and older cues have been searched before.
const SEARCHED_FRAMES: usize = 6000;

impl Knowledge {
    /// One trainer's model of a spoken cue that may be cut down. A pair or a marker is always kept whole.
    fn voice(&self, cue: CueId, trainer: &str) -> Option<&Voice> {
        self.percepts.cues.get(&cue).filter(|cue| matches!(cue.role, Role::Cue(_)))?.model.voice(trainer)
    }

    /// Cuts a tentative cue, whose example is a whole phrase, down to the part that recurs in this new phrase.
    ///
    /// Two phrases may share only the dog's name, because the cue was said oddly in one. So the part must be all of
    /// this phrase, or be in two earlier ones. Their cues are then merged.
    pub(super) fn narrow_tentative_cues(&mut self, trick: Trick, observation: &Observation) {
        let Observation::Spoken(phrase, trainer) = observation else { return };
        let voices = || self.cues_of(trick).filter_map(|cue| Some((cue, self.voice(cue, trainer)?)));
        let tentative = voices().filter(|(_, voice)| voice.is_tentative);
        let mut parts = Vec::from_iter(tentative.filter_map(|(cue, voice)| Some((cue, voice.model.part_in(phrase)?))));
        parts.sort_by(|a, b| a.1.relative_distance.total_cmp(&b.1.relative_distance));
        let agreeing = |part: &Part| Vec::from_iter(parts.iter().filter(|(_, other)| part.agrees_with(other)));
        let is_shown = |part: &Part| !phrase.has_more_than(&part.in_phrase) || agreeing(part).len() > 1;
        let Some((cue, best)) = parts.iter().find(|(_, part)| is_shown(part)) else { return };
        let is_whole_in_phrase = |(other, voice): (CueId, &Voice)| {
            parts.iter().all(|(cue, _)| *cue != other) && voice.model.relative_distance(phrase) <= 1.0
        };
        if voices().any(is_whole_in_phrase) {
            return;
        }

        let merged = agreeing(best);
        let shortest = merged.iter().map(|(_, part)| part).min_by_key(|part| part.in_phrase.len()).unwrap_or(best);
        self.replace_examples(*cue, trainer, merged.iter().map(|(_, part)| part.cut_to(shortest)).collect());
        if let Some(tuple) = self.tuples.get_mut(trick, Some(*cue)) {
            tuple.record.rewards = Rate::new(&vec![1; merged.len()], 0);
        }
        for (other, _) in merged.into_iter().filter(|(other, _)| other != cue) {
            self.forget_cue(*other);
        }
    }

    /// Whether a cue's example is still a whole phrase that has not been cut down, and the observed phrase clearly
    /// contains only a part of it.
    pub(super) fn is_only_partly_in(&self, cue: CueId, observation: &Observation) -> bool {
        let Observation::Spoken(phrase, trainer) = observation else { return false };
        self.voice(cue, trainer).is_some_and(|voice| voice.is_tentative && voice.model.part_in(phrase).is_some())
    }

    /// Looks for a carrier, such as the dog's name, that a phrase rewarded for this cue shares with other tricks' cues.
    /// Every cue is then cut down to what is its own.
    pub(super) fn learn_carriers(&mut self, cue: CueId, observation: &Observation) {
        let Observation::Spoken(phrase, trainer) = observation else { return };
        let Some(own) = self.voice(cue, trainer) else { return };
        if !phrase.has_several_syllables() {
            return;
        }
        let is_young = own.model.examples().len() <= YOUNG_EXAMPLES;
        if !is_young && own.model.find(phrase).is_none_or(|found| !phrase.has_more_than(&found.span)) {
            return;
        }
        let Some(trick) = self.percepts.cues.get(&cue).and_then(Cue::trick) else { return };
        self.carriers.note_phrase(trick, phrase);
        let mut all = Vec::from_iter(self.percepts.cues.keys().copied());
        let frames = all.iter().rev().map(|other| self.voice(*other, trainer).map_or(0, |voice| voice.model.frames()));
        let oldest = all[all.len() - count_within(frames, SEARCHED_FRAMES).max(1)];
        all.retain(|other| *other >= oldest || *other == cue);
        let sharers = Vec::from_iter(all.iter().copied().filter(|other| self.contrast(*other, trick, phrase, trainer)));
        for other in all {
            let is_suspected = sharers.contains(&other) || (is_young && other == cue);
            if !is_suspected && sharers.is_empty() {
                continue;
            }
            let voice = self.voice(other, trainer);
            if let Some(examples) = voice.and_then(|voice| self.carriers.strip(&voice.model, is_suspected)) {
                self.replace_examples(other, trainer, examples);
            }
        }
        if let Some(rests) = self.voice(cue, trainer).and_then(|own| self.carriers.rest_of_phrases(trick, &own.model)) {
            self.replace_examples(cue, trainer, rests);
        }
    }

    /// Returns whether this word is the dog's name, shown by its having come ahead of two tricks' cues. If so, it is
    /// remembered as a word to strip from cues, and the cue that was being made of it is forgotten.
    pub(super) fn dismiss_name(&mut self, rewarded: Trick, word: &Activation) -> bool {
        let Observation::Spoken(phrase, trainer) = &word.observation else { return false };
        let is_name = |(id, cue): &(&CueId, &Cue)| {
            let Role::Cue(trick) = cue.role else { return false };
            let is_second = self.cues_of(trick).any(|other| self.tuples.is_obeyed(other));
            let is_whole = |found: Match| found.relative_distance <= 1.0 && !phrase.has_more_than(&found.span);
            trick != rewarded
                && is_second
                && !self.tuples.is_specialised(**id)
                && cue.model.voice(trainer).and_then(|voice| voice.model.find(phrase)).is_some_and(is_whole)
        };
        let Some((&name, cue)) = self.percepts.cues.iter().find(is_name) else { return false };
        let examples = cue.model.voices().iter().flat_map(|voice| voice.model.examples());
        self.carriers.add(examples.map(|(_, sound)| sound.clone()).chain([phrase.whole()]));
        self.forget_cue(name);
        true
    }

    /// Looks in cue `id` for a carrier (words that are no part of the cue, such as the dog's name), by comparing it
    /// with this phrase and others that were rewarded for other tricks. Returns whether one was found.
    fn contrast(&mut self, id: CueId, rewarded: Trick, phrase: &Phrase, trainer: &str) -> bool {
        let Some(cue @ &Cue { role: Role::Cue(trick), .. }) = self.percepts.cues.get(&id) else { return false };
        let Some(Voice { model, .. }) = cue.model.voice(trainer) else { return false };
        // A name that was said apart from its cue has become a second cue of that trick.
        let is_second = self.cues_of(trick).any(|other| other != id && self.voice(other, trainer).is_some());
        let is_in_phrase = || {
            model.find(phrase).is_some_and(|it| it.relative_distance <= SURE_MATCH && phrase.has_more_than(&it.span))
        };
        if trick != rewarded && is_second && is_in_phrase() {
            self.carriers.add(model.examples().map(|(_, sound)| sound.clone()));
            return true;
        }
        self.carriers.contrast(trick, model)
    }

    /// Replaces one voice's examples of a cue, and drops its counterexamples. The examples get new ids, since a stored
    /// one never changes.
    fn replace_examples(&mut self, cue: CueId, trainer: &str, examples: Vec<Arc<Utterance>>) {
        let mut model = WordModel::default();
        for example in examples {
            model.learn(self.new_id(), example);
        }
        let voice = self.percepts.cues.get_mut(&cue).and_then(|cue| cue.model.voice_mut(trainer));
        if let Some(voice) = voice
            && model.examples().len() > 0
        {
            voice.model = model;
        }
        if self.tuples.is_specialised(cue) {
            self.compare_with_others(cue, |_| true);
        }
    }
}
