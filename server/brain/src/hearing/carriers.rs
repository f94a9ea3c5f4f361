//! Telling a cue from its carrier phrase: the words round it, such as the dog's name.
//!
//! The cue is what recurs whenever one trick is rewarded. A carrier is what comes and goes, or comes with other tricks
//! too.

use std::ops::Range;
use std::sync::Arc;

use super::matching::MATCH_THRESHOLD;
use super::search::SearchableSound;
use super::word::EncodedSound;
use super::{Phrase, Utterance, WordModel};
use crate::Trick;
use crate::percept::SURE_MATCH;

// Lengths in this file are in frames of 20 ms. A relative distance is the distance between two sounds, as a multiple
// of the threshold at which they match.

/// The greatest length of a spoken cue, in frames of 20 ms.
pub(crate) const LONGEST_CUE: usize = 125;
/// The shortest stretch of sound that two phrases can be said to share, in frames of 20 ms.
const SHORTEST_WORD: usize = 7;
/// The least that may be left of a cue once words such as the dog's name are cut off it, in frames of 20 ms.
const SHORTEST_REMAINDER: usize = 5;
/// The shortest quiet gap between a word and its repeat, in frames of 20 ms. The gaps between the syllables of one word
/// are shorter.
const GAP_BETWEEN_WORDS: usize = 2;

/// The distance, as a multiple of the match threshold, within which a run of one phrase's syllables counts as recurring
/// in another phrase.
const RECURS: f32 = 1.0;
/// The distance, as a multiple of the match threshold, within which each syllable must be found by itself in another
/// phrase, for a run of syllables to count as recurring there.
const SYLLABLE_RECURS: f32 = 1.15;
/// The distance, as a multiple of the match threshold, within which a new phrase counts as repeating all of an earlier
/// one, unless one of the earlier syllables is plainly absent.
const WHOLLY_RECURS: f32 = 0.9;
/// The distance from its best match in a phrase, as a multiple of the match threshold, beyond which a syllable counts
/// as absent from that phrase.
const ABSENT: f32 = 1.2;
/// The distance, as a multiple of the match threshold, within which a word counts as a repeat of the one before, as in
/// "sit, sit".
const REPEATS: f32 = 0.7;
/// The greatest distance, as a multiple of the match threshold, at which the start or the end of a cue counts as also
/// said in another trick's phrase, as the dog's name would be.
const SHARED: f32 = 0.95;
/// The greatest distance, as a multiple of the match threshold, at which a known carrier (such as the dog's name)
/// counts as found in a recording that is already suspected of holding one.
const CARRIED: f32 = 1.1;
/// The distance, as a multiple of the match threshold, within which a word that is said by itself is taken for a known
/// carrier, such as the dog's name, and so for no cue.
const CARRIED_ALONE: f32 = 0.95;

const MAX_CARRIERS: usize = 4;
const PHRASES_PER_TRICK: usize = 3;
const MAX_PHRASES: usize = 6;

/// Some syllables of an example, and where they lie in a phrase.
struct Shared {
    in_example: Range<usize>,
    in_phrase: Range<usize>,
    relative_distance: f32,
}

impl Shared {
    fn new(example: &EncodedSound, in_example: Range<usize>, phrase: &Phrase) -> Self {
        let fit = phrase.searchable.best_fit(&example.frames[in_example.clone()]);
        Self { in_example, in_phrase: fit.span(), relative_distance: fit.distance / MATCH_THRESHOLD }
    }

    /// Scores the match by its length and closeness. A long stretch that fits fairly is less likely to be chance than
    /// a short one that fits well.
    fn evidence(&self, limit: f32) -> f32 {
        self.in_example.len() as f32 * (limit - self.relative_distance)
    }
}

/// Finds the best run of an example's syllables that a phrase contains, both one by one and together. `limit` is the
/// greatest distance of the whole run, as a multiple of the match threshold.
fn best_shared(
    example: &EncodedSound,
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
    /// Returns the sound to keep as a cue's first example: the whole phrase, or its first word if it only repeats that,
    /// as in "sit, sit, sit".
    pub(crate) fn without_repeats(&self) -> Arc<Utterance> {
        let word = self.word();
        let syllables = self.word().syllables();
        let is_repeated = |length: &usize| {
            let runs = Vec::from_iter(syllables.chunks(*length).map(|run| run[0].start..run[run.len() - 1].end));
            let repeats_the_last = |pair: &[Range<usize>]| {
                let fit = SearchableSound::new(&word.frames[pair[1].clone()]).best_fit(&word.frames[pair[0].clone()]);
                pair[1].start >= pair[0].end + GAP_BETWEEN_WORDS && fit.distance / MATCH_THRESHOLD <= REPEATS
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
    /// Whether every example is short enough to be a cue. A first example is a whole phrase, and may be longer.
    pub(crate) fn is_short_enough(&self) -> bool {
        self.examples().all(|(_, sound)| sound.word().core.len() <= LONGEST_CUE)
    }

    /// Finds the part of this model's word that a phrase contains. None if it contains all of the word, or none of it.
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
    /// The part's sound, cut from the earlier phrase.
    pub example: Arc<Utterance>,
    /// The frames that the part covers in the later phrase.
    pub in_phrase: Range<usize>,
    pub relative_distance: f32,
}

impl Part {
    /// Returns this part's sound, cut down to where a shorter part fits in it.
    pub fn cut_to(&self, shorter: &Self) -> Arc<Utterance> {
        let example = Phrase::new(self.example.clone());
        example.cut(example.searchable.best_fit(shorter.example.word().core_frames()).span())
    }

    /// Whether two parts of earlier phrases were found at the same place in the later phrase: the middle of `other`
    /// lies within this one.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.in_phrase.contains(&other.in_phrase.start.midpoint(other.in_phrase.end))
    }
}

/// The carriers (words said round a cue, such as the dog's name) that a brain has lately found, and the phrases in
/// which it looks for more. None of this is saved, since a carrier is no cue.
#[derive(Default)]
pub(crate) struct Carriers {
    /// A model of each word that has been found to accompany cues without being one, such as the dog's name. The newest
    /// is last.
    known: Vec<WordModel>,
    /// The latest rewarded phrases that may hold words besides the cue, such as the dog's name, each with its trick.
    /// The newest is last.
    phrases: Vec<(Trick, Arc<Utterance>)>,
}

impl Carriers {
    pub fn note_phrase(&mut self, trick: Trick, phrase: &Phrase) {
        let of_trick = Vec::from_iter((0..self.phrases.len()).filter(|index| self.phrases[*index].0 == trick));
        if of_trick.len() == PHRASES_PER_TRICK {
            self.phrases.remove(of_trick[0]);
        } else if self.phrases.len() == MAX_PHRASES {
            self.phrases.remove(0);
        }
        self.phrases.push((trick, phrase.sound().clone()));
    }

    /// Looks for a carrier, such as the dog's name, at either end of a trick's cue. The same words must also begin or
    /// end two of the last three phrases that were rewarded for other tricks, since one may be chance. Returns whether
    /// it found one.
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
        if self.known.len() == MAX_CARRIERS {
            self.known.remove(0);
        }
        let mut carrier = WordModel::default();
        for example in examples {
            carrier.learn(0, example);
        }
        self.known.push(carrier);
    }

    /// Whether a phrase holds nothing but a known carrier: a word that accompanies cues, such as the dog's name.
    pub fn is_all_of(&self, phrase: &Phrase) -> bool {
        let mut matches = self.known.iter().filter_map(|carrier| carrier.find(phrase));
        matches.any(|found| {
            found.sound_relative_distance <= CARRIED_ALONE
                && found.span.len() + SHORTEST_REMAINDER > phrase.core().len()
        })
    }

    /// If the trick's `cue` has turned out to be only a carrier such as the dog's name, returns the trick's latest
    /// phrases with that word cut off. That happens when the name was all that was caught of the first phrase. None
    /// unless at least two phrases remain.
    pub fn rest_of_phrases(&self, trick: Trick, cue: &WordModel) -> Option<Vec<Arc<Utterance>>> {
        let carried = cue.examples().filter(|(_, sound)| self.is_all_of(&Phrase::new((*sound).clone())));
        let phrases = self.phrases.iter().filter(|(rewarded, _)| *rewarded == trick);
        let rests = phrases.filter_map(|(_, phrase)| without(cue, phrase, CARRIED));
        if 2 * carried.count() <= cue.examples().len() {
            return None;
        }
        let rests = Vec::from_iter(rests);
        (rests.len() > 1).then_some(rests)
    }

    /// Returns a cue's examples with a known carrier, such as the dog's name, cut off. None unless most of them begin
    /// or end with one. The carrier is matched loosely if the cue `is_suspected` of holding one, and otherwise
    /// strictly, so that a cue is not cut by chance.
    pub fn strip(&self, cue: &WordModel, is_suspected: bool) -> Option<Vec<Arc<Utterance>>> {
        let limit = if is_suspected { CARRIED } else { SURE_MATCH };
        self.known.iter().rev().find_map(|carrier| {
            let stripped = Vec::from_iter(cue.examples().filter_map(|(_, sound)| without(carrier, sound, limit)));
            (2 * stripped.len() > cue.examples().len()).then_some(stripped)
        })
    }
}

/// Cuts a carrier, such as the dog's name, off a sound. None unless the carrier is at one end of the sound, and leaves
/// enough for a word.
fn without(carrier: &WordModel, sound: &Arc<Utterance>, limit: f32) -> Option<Arc<Utterance>> {
    let syllables = sound.word().syllables();
    if syllables.len() <= 1 {
        return None;
    }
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

/// Finds words, such as the dog's name, that begin or end most of a cue's typical examples and are also in `phrase`.
/// Returns them as cut from each example and, last, from the phrase. None if there are none, or the phrase has nothing
/// else.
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
    if 2 * examples.len() <= compared {
        return None;
    }
    let in_phrase = examples[0].1.clone();
    Some(examples.into_iter().map(|(example, _)| example).chain([phrase.cut(in_phrase)]).collect())
}
