//! Telling a cue from its carrier phrase: the words round it, such as the dog's name.
//!
//! The cue is what recurs whenever one trick is rewarded. A carrier is what comes and goes, or comes with other tricks too.

use std::ops::Range;
use std::sync::Arc;

use super::matching::REACH;
use super::search::Searchable;
use super::word::Word;
use super::{Phrase, Utterance, WordModel};
use crate::Trick;
use crate::percept::SURE;

// Lengths are in frames of 20 ms.
pub(crate) const LONGEST_CUE: usize = 125;
/// The least that two phrases can be said to share, and the least that may be left of a cue without its carrier.
const SHORTEST_WORD: usize = 7;
const SHORTEST_REMAINDER: usize = 5;
/// The least quiet between a word and its repeat. The syllables of one word have less.
const GAP_BETWEEN_WORDS: usize = 2;

/// The relative distances within which a run of syllables has recurred, and each of them by itself.
const RECURS: f32 = 1.0;
const SYLLABLE_RECURS: f32 = 1.15;
/// A whole phrase has recurred within the first of these relative distances, unless one of its syllables is beyond the second.
const WHOLLY_RECURS: f32 = 0.9;
const ABSENT: f32 = 1.2;
/// The relative distance within which a word is a repeat of the one before.
const REPEATS: f32 = 0.7;
/// The relative distance within which the start or the end of one cue is a carrier that came with another.
const SHARED: f32 = 0.95;
/// The relative distance within which a known carrier is in an example that is suspected of holding one.
const CARRIED: f32 = 1.1;
/// The relative distance within which a word that is said by itself is a known carrier.
const CARRIED_ALONE: f32 = 0.95;

const MOST_CARRIERS: usize = 4;
const PHRASES_PER_TRICK: usize = 3;
const MOST_PHRASES: usize = 6;

/// Some syllables of an example, and where they lie in a phrase.
struct Shared {
    in_example: Range<usize>,
    in_phrase: Range<usize>,
    relative_distance: f32,
}

impl Shared {
    fn new(example: &Word, in_example: Range<usize>, phrase: &Phrase) -> Self {
        let fit = phrase.searchable.best_fit(&example.frames[in_example.clone()]);
        Self { in_example, in_phrase: fit.span(), relative_distance: fit.distance / REACH }
    }

    /// A long stretch that fits fairly is less likely to be chance than a short one that fits well.
    fn evidence(&self, limit: f32) -> f32 {
        self.in_example.len() as f32 * (limit - self.relative_distance)
    }
}

/// Of the runs of syllables that the phrase holds each by itself and all in order, that with the most evidence.
fn best_shared(
    example: &Word,
    phrase: &Phrase,
    limit: f32,
    is_wanted: impl Fn(&Range<usize>) -> bool,
) -> Option<Shared> {
    let syllables = example.syllables();
    if syllables.len() < 2 {
        return None;
    }
    let is_there = Vec::from_iter(
        syllables.iter().map(|it| Shared::new(example, it.clone(), phrase).relative_distance <= SYLLABLE_RECURS),
    );
    let runs_from = |first: usize| {
        let lasts = (first..syllables.len()).take_while(|last| is_there[*last]);
        let runs = lasts.map(|last| syllables[first].start..syllables[last].end);
        Vec::from_iter(runs.filter(|run| (SHORTEST_WORD..=LONGEST_CUE).contains(&run.len()) && is_wanted(run)))
    };
    let shared = (0..syllables.len()).flat_map(runs_from).map(|run| Shared::new(example, run, phrase));
    shared.filter(|it| it.relative_distance <= limit).max_by(|a, b| a.evidence(limit).total_cmp(&b.evidence(limit)))
}

impl Phrase {
    /// As a first example: all of it, or its first word if it only repeats that, as in "sit, sit, sit".
    pub(crate) fn without_repeats(&self) -> Arc<Utterance> {
        let word = self.word();
        let syllables = self.word().syllables();
        let is_repeated = |length: &usize| {
            let runs = Vec::from_iter(syllables.chunks(*length).map(|run| run[0].start..run[run.len() - 1].end));
            let repeats_the_last = |pair: &[Range<usize>]| {
                let fit = Searchable::new(&word.frames[pair[1].clone()]).best_fit(&word.frames[pair[0].clone()]);
                pair[1].start >= pair[0].end + GAP_BETWEEN_WORDS && fit.distance / REACH <= REPEATS
            };
            syllables.len().is_multiple_of(*length) && runs.windows(2).all(repeats_the_last)
        };
        match (1..=syllables.len() / 2).find(is_repeated) {
            Some(length) => self.cut(syllables[0].start..syllables[length - 1].end),
            None => self.whole(),
        }
    }
}

impl WordModel {
    /// Whether it is no longer than a cue can be. A first example is a whole phrase, and may be.
    pub(crate) fn is_short_enough(&self) -> bool {
        self.examples().all(|(_, sound)| sound.word().core.len() <= LONGEST_CUE)
    }

    /// The part of its word that a phrase holds, if that is not all of it.
    pub(crate) fn part_in(&self, phrase: &Phrase) -> Option<Part> {
        let typical = Phrase::new(self.most_typical().next()?.clone());
        let shared =
            best_shared(typical.word(), phrase, RECURS, |_| true).filter(|it| it.in_example != typical.core())?;
        // A take of the same words may fit badly in places, so what is dropped must be plainly absent.
        let mut dropped = typical.word().syllables().into_iter().filter(|it| !shared.in_example.contains(&it.start));
        let is_absent = |syllable| Shared::new(typical.word(), syllable, phrase).relative_distance > ABSENT;
        if self.is_short_enough() && self.relative_distance(phrase) <= WHOLLY_RECURS && !dropped.any(is_absent) {
            return None;
        }
        Some(Part {
            example: typical.cut(shared.in_example),
            in_phrase: shared.in_phrase,
            relative_distance: shared.relative_distance,
        })
    }
}

/// The part of an earlier phrase that has recurred in a later one.
pub(crate) struct Part {
    /// Cut from the earlier phrase.
    pub example: Arc<Utterance>,
    /// Its frames in the later phrase.
    pub in_phrase: Range<usize>,
    pub relative_distance: f32,
}

impl Part {
    /// Its example, cut down to a shorter part that it holds.
    pub fn cut_to(&self, shorter: &Self) -> Arc<Utterance> {
        let example = Phrase::new(self.example.clone());
        example.cut(example.searchable.best_fit(shorter.example.word().core_frames()).span())
    }

    /// Whether both lie in the same place of the later phrase.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.in_phrase.contains(&other.in_phrase.start.midpoint(other.in_phrase.end))
    }
}

/// The carriers that it has lately found. They are never stored, since they are no cue.
#[derive(Default)]
pub(crate) struct Carriers {
    /// The newest last.
    known: Vec<WordModel>,
    /// The latest rewarded phrases that may hold one, each with its trick. The newest last.
    phrases: Vec<(Trick, Arc<Utterance>)>,
}

impl Carriers {
    pub fn note_phrase(&mut self, trick: Trick, phrase: &Phrase) {
        let of_trick = Vec::from_iter((0..self.phrases.len()).filter(|index| self.phrases[*index].0 == trick));
        if of_trick.len() == PHRASES_PER_TRICK {
            self.phrases.remove(of_trick[0]);
        } else if self.phrases.len() == MOST_PHRASES {
            self.phrases.remove(0);
        }
        self.phrases.push((trick, phrase.sound().clone()));
    }

    /// Compares a trick's cue with the phrases that were last rewarded for other tricks. If it begins or ends as they do,
    /// and all have more to them, that part is a carrier. One phrase may be chance, so it takes two of the latest three.
    /// Returns whether it found a carrier.
    pub fn contrast(&mut self, trick: Trick, cue: &WordModel) -> bool {
        if cue.most_typical().all(|sound| sound.word().syllables().len() == 1) {
            return false;
        }
        let others = self.phrases.iter().rev().filter(|(other, _)| *other != trick).take(PHRASES_PER_TRICK);
        let mut shared = others.filter_map(|(_, sound)| shared_end(cue, &Phrase::new(sound.clone())));
        let (Some(first), Some(second)) = (shared.next(), shared.next()) else { return false };
        self.add(first.into_iter().chain(second.into_iter().next_back()));
        true
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn add(&mut self, examples: impl Iterator<Item = Arc<Utterance>>) {
        if self.known.len() == MOST_CARRIERS {
            self.known.remove(0);
        }
        let mut carrier = WordModel::default();
        for example in examples {
            carrier.learn(0, example);
        }
        self.known.push(carrier);
    }

    /// Whether a phrase is a known carrier, and no more.
    pub fn is_all_of(&self, phrase: &Phrase) -> bool {
        let mut matches = self.known.iter().filter_map(|carrier| carrier.find(phrase));
        matches.any(|found| {
            found.sound_relative_distance <= CARRIED_ALONE
                && found.span.len() + SHORTEST_REMAINDER > phrase.core().len()
        })
    }

    /// The trick's latest phrases without a carrier, if its cue is that carrier and no more. That happens when the dog's
    /// name was all that it caught of the first phrase.
    pub fn rest_of_phrases(&self, trick: Trick, cue: &WordModel) -> Option<Vec<Arc<Utterance>>> {
        let carried = cue.examples().filter(|(_, sound)| self.is_all_of(&Phrase::new((*sound).clone())));
        let phrases = self.phrases.iter().filter(|(rewarded, _)| *rewarded == trick);
        let rests = phrases.filter_map(|(_, phrase)| without(cue, phrase, CARRIED));
        (2 * carried.count() > cue.examples().len()).then(|| rests.collect()).filter(|rests: &Vec<_>| rests.len() > 1)
    }

    /// A cue's examples without a carrier that most of them begin or end with. None if there is no such carrier.
    /// A cue that `is_suspected` needs less proof, and any other might be cut by chance.
    pub fn strip(&self, cue: &WordModel, is_suspected: bool) -> Option<Vec<Arc<Utterance>>> {
        let limit = if is_suspected { CARRIED } else { SURE };
        self.known.iter().rev().find_map(|carrier| {
            let stripped = Vec::from_iter(cue.examples().filter_map(|(_, sound)| without(carrier, sound, limit)));
            (2 * stripped.len() > cue.examples().len()).then_some(stripped)
        })
    }
}

/// None unless the carrier is at one end of the sound, and leaves a word.
fn without(carrier: &WordModel, sound: &Arc<Utterance>, limit: f32) -> Option<Arc<Utterance>> {
    let syllables = Some(sound.word().syllables()).filter(|syllables| syllables.len() > 1)?;
    let example = Phrase::new(sound.clone());
    let found = carrier.find(&example).filter(|found| found.sound_relative_distance <= limit)?;
    // One syllable of a word can fit a whole name that is squeezed into it.
    if 3 * found.span.len() < 2 * carrier.examples().map(|(_, name)| name.word().core.len()).min()? {
        return None;
    }
    let is_left = |syllable: &Range<usize>| !found.span.contains(&syllable.start.midpoint(syllable.end));
    let first = syllables.iter().position(is_left)?;
    let last = syllables.iter().rposition(is_left)?;
    let left = syllables[first].start..syllables[last].end;
    (left != example.core() && left.len() >= SHORTEST_REMAINDER).then(|| example.cut(left))
}

/// Examples of what most of a cue's examples begin or end with, if the phrase does too and has more to it.
fn shared_end(cue: &WordModel, phrase: &Phrase) -> Option<Vec<Arc<Utterance>>> {
    let mut examples = Vec::new();
    let compared = cue.examples().len().min(3);
    for sound in cue.most_typical().take(compared) {
        let word = sound.word();
        let is_at_one_end = |run: &Range<usize>| (run.start == word.core.start) != (run.end == word.core.end);
        let Some(shared) = best_shared(word, phrase, SHARED, is_at_one_end) else { continue };
        let core = phrase.core();
        let to_same_end = if shared.in_example.start == word.core.start {
            core.start..shared.in_phrase.end
        } else {
            shared.in_phrase.start..core.end
        };
        if phrase.has_more_than(&to_same_end) {
            examples.push((Phrase::new(sound.clone()).cut(shared.in_example), shared.in_phrase));
        }
    }
    let in_phrase = examples.first().filter(|_| 2 * examples.len() > compared)?.1.clone();
    Some(examples.into_iter().map(|(example, _)| example).chain([phrase.cut(in_phrase)]).collect())
}
