//! Keyword spotting: finds a word in a phrase, using all of the word's examples together.

use std::ops::Range;

use super::Phrase;
use super::alignment::Alignment;
use super::search::{Delivery, Fit};
use super::word::EncodedSound;

/// The usual match threshold: the alignment distance within which a word matches. A *relative distance* is a distance
/// divided by its threshold, so up to 1 is a match.
pub(super) const MATCH_THRESHOLD: f32 = 0.363;
/// The exponent with which the match threshold grows with a word's length, since a short word is more easily matched by
/// chance.
const LENGTH_POWER: f32 = 0.22;
const USUAL_LENGTH: f32 = 18.0;
const LENGTHS: Range<f32> = 10.0..36.0;
/// The exponent with which the match threshold shrinks with the number of words in a phrase, since each word is one
/// more chance of a false match.
const WORDS_POWER: f32 = 0.12;
const MAX_WORDS: f32 = 5.0;
/// The level (from 0 to 1 at the phrase's peak) from which a frame counts as loud. The number of words in a phrase is
/// estimated from its number of loud frames.
const LOUD_LEVEL: f32 = 0.6;
const LOUD_FRAMES_PER_WORD: f32 = 11.0;
/// The length, in frames of 20 ms, from which a cue's example may be two words, so that each half of it must match too.
const TWO_WORDS: usize = 30;
/// When a cue's example is long enough to be two words, its distance from a phrase is at least this share of the
/// distance of its worse-fitting half. This keeps one of the words from passing for both.
const WORSE_HALF_SHARE: f32 = 0.7;

/// The share of a cue's examples whose distances are averaged when a word is matched. The nearest are used, and the
/// rest are ignored.
const NEAR_SHARE: f32 = 0.75;
/// How many frames apart two examples' alignments may end and still have found the same word.
const SAME_PLACE: usize = 6;
/// How many of a cue's most typical examples a phrase is compared with first. If all of them fit badly, the rest may be
/// skipped.
const FIRST_COMPARED: usize = 2;
/// The distance from a cue's first examples, as a multiple of the match threshold, beyond which a phrase clearly holds
/// other words, so that the rest of the comparison is skipped.
pub(super) const EARLY_EXIT_DISTANCE: f32 = 1.35;
/// The most pairs of frames compared in one search, beyond which only the first examples are tried, so that no phrase
/// can hold up a tick. It is enough for ten examples of 0.8 s in the longest phrase.
const MAX_FRAME_PAIRS: usize = 150_000;

/// The share by which a word's distance from a cue grows for one semitone of difference in pitch contour. A larger
/// difference adds no more, since people say one word to many tunes.
const INTONATION_COST: f32 = 0.1;
/// The penalty for each semitone of difference in pitch contour, in multiples of the match threshold, when choosing
/// between two cues that sound alike.
const CONTOUR_COST: f32 = 0.3;

/// The best match of a cue in a signal: where it lies, and how well it fits.
#[derive(Clone)]
pub(crate) struct Match {
    /// The distance divided by the match threshold. Up to 1 is a match.
    pub relative_distance: f32,
    /// The distance divided by the match threshold, judged by sound alone: with no penalty for seeming to be another
    /// speaker, and no veto by counterexamples.
    pub sound_relative_distance: f32,
    /// The distance to the cue's one nearest example, divided by the match threshold.
    pub(super) nearest_relative_distance: f32,
    /// The frames of the phrase that the cue covers.
    pub span: Range<usize>,
    pub(super) delivery: Delivery,
}

impl Match {
    /// The match of a signal that is taken as a whole, such as a gesture.
    pub fn whole(relative_distance: f32) -> Self {
        Self {
            relative_distance,
            sound_relative_distance: relative_distance,
            nearest_relative_distance: relative_distance,
            span: 0..1,
            delivery: Delivery::USUAL,
        }
    }

    /// The penalty for a different pitch contour, used to choose between cues that sound alike, as two tones of one
    /// syllable do.
    pub fn tone_relative_distance(&self) -> f32 {
        CONTOUR_COST * self.delivery.contour
    }

    /// Whether two matches cover mostly the same stretch of sound.
    pub fn overlaps(&self, other: &Self) -> bool {
        let shared = self.span.start.max(other.span.start)..self.span.end.min(other.span.end);
        2 * shared.len() > self.span.len().min(other.span.len())
    }

    /// Whether the `other` match covers only a part of this one, as "down" does of "sit down", and this longer match
    /// fits about as well.
    pub fn contains(&self, other: &Self) -> bool {
        let is_much_longer = self.span.len() >= other.span.len() + other.span.len().max(16) / 2;
        self.overlaps(other) && is_much_longer && self.relative_distance <= other.relative_distance.max(0.6) + 0.1
    }
}

/// One example, and its time warping table against a phrase.
struct Attempt<'a> {
    example: &'a EncodedSound,
    alignment: Alignment,
}

impl<'a> Attempt<'a> {
    fn new(example: &'a EncodedSound, phrase: &Phrase) -> Self {
        Self { example, alignment: phrase.searchable.align(example.core_frames()) }
    }

    /// Returns the frame near `end` at which the best alignment ends, and that alignment's distance.
    fn best_near(&self, end: usize) -> (usize, f32) {
        let near = self.alignment.costs_by_end().iter().copied().enumerate();
        let near = near.take(end + SAME_PLACE + 1).skip(end.saturating_sub(SAME_PLACE));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((end, f32::INFINITY))
    }
}

/// The distance of a phrase from one example, divided by the usual match threshold, so that up to 1 is a match.
pub(super) fn relative_distance_to(example: &EncodedSound, phrase: &Phrase) -> f32 {
    match (&example.tune, &phrase.word().tune) {
        (Some(mine), Some(theirs)) => mine.relative_distance(theirs),
        _ => Attempt::new(example, phrase).alignment.best_end().1 / MATCH_THRESHOLD,
    }
}

/// Finds where a word's examples fit a phrase best. The most typical examples must come first. `threshold_scale` scales
/// the match threshold.
pub(super) fn find(examples: &[&EncodedSound], phrase: &Phrase, threshold_scale: f32) -> Option<Match> {
    let whistles = examples.iter().filter(|example| example.tune.is_some() && phrase.word().tune.is_some());
    let relative_distances = Vec::from_iter(whistles.map(|whistle| relative_distance_to(whistle, phrase)));
    if relative_distances.is_empty() {
        return find_spoken(examples, phrase, threshold_scale);
    }
    Some(Match {
        span: phrase.core(),
        nearest_relative_distance: least(&relative_distances),
        ..Match::whole(near_mean(relative_distances))
    })
}

fn find_spoken(examples: &[&EncodedSound], phrase: &Phrase, threshold_scale: f32) -> Option<Match> {
    let lengths = examples.iter().map(|example| example.core.len());
    let affordable = count_within(lengths, MAX_FRAME_PAIRS / phrase.word().frames.len().max(1)).max(FIRST_COMPARED);
    let mut untried = examples.iter().take(affordable).map(|example| Attempt::new(example, phrase));
    let mut attempts = Vec::from_iter(untried.by_ref().take(FIRST_COMPARED));
    let is_hopeless = attempts
        .iter()
        .all(|attempt| attempt.alignment.best_end().1 > EARLY_EXIT_DISTANCE * MATCH_THRESHOLD * threshold_scale);
    // A young model has no typical example yet.
    if !is_hopeless || examples.len() <= 2 * FIRST_COMPARED {
        attempts.extend(untried);
    }

    // The examples must agree on the place, or each could pick its own word from a long phrase.
    let distance_at = |end: usize| near_mean(attempts.iter().map(|attempt| attempt.best_near(end).1).collect());
    let places = attempts.iter().map(|attempt| attempt.alignment.best_end().0).map(|end| (end, distance_at(end)));
    let (place, distance) = places.min_by(|a, b| a.1.total_cmp(&b.1))?;

    let fit = |attempt: &Attempt| {
        let (end, distance) = attempt.best_near(place);
        let fit = Fit { distance, path: attempt.alignment.path(end) };
        let example = attempt.example.core_frames();
        let sound = &phrase.word().frames;
        let worse_half = if example.len() >= TWO_WORDS { fit.worse_half(example, sound) } else { 0.0 };
        (fit.delivery(example, sound), fit, worse_half)
    };
    let mut fits = Vec::from_iter(attempts.iter().map(fit));
    fits.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    fits.truncate(near_count(fits.len()));
    let span = median(fits.iter().map(|it| it.1.span().start))..median(fits.iter().map(|it| it.1.span().end));
    let delivery = Delivery::mean(fits.iter().map(|it| it.0));
    let intonation = 1.0 + INTONATION_COST * (delivery.contour.min(1.0) - Delivery::USUAL.contour);
    let distance = distance.max(WORSE_HALF_SHARE * fits.iter().map(|it| it.2).sum::<f32>() / fits.len() as f32);
    let taught_length = median(examples.iter().map(|example| example.core.len()));
    let relative_distance = intonation * distance / (threshold_scale * threshold_in(phrase, &span, taught_length));
    Some(Match {
        relative_distance,
        sound_relative_distance: relative_distance,
        nearest_relative_distance: fits[0].1.distance / MATCH_THRESHOLD,
        span,
        delivery,
    })
}

/// The match threshold for a word that lies in `span` of a phrase. `taught_length` is the median length of its
/// examples.
fn threshold_in(phrase: &Phrase, span: &Range<usize>, taught_length: usize) -> f32 {
    let frames = &phrase.word().frames;
    let others = frames[..span.start].iter().chain(&frames[span.end..]).filter(|frame| frame.level >= LOUD_LEVEL);
    let words = (1.0 + others.count() as f32 / LOUD_FRAMES_PER_WORD).min(MAX_WORDS);
    // In flowing speech any word is short, so there it counts as having the length that it was taught with.
    let flow = phrase.word().connectedness(span);
    let length = (span.len() as f32).powf(1.0 - flow) * (taught_length as f32).powf(flow);
    let for_length = (length.clamp(LENGTHS.start, LENGTHS.end) / USUAL_LENGTH).powf(LENGTH_POWER);
    MATCH_THRESHOLD * for_length / words.powf(WORDS_POWER)
}

/// Counts how many of the sizes, from the first, add up to no more than `most`.
pub(crate) fn count_within(sizes: impl Iterator<Item = usize>, most: usize) -> usize {
    let mut total = 0;
    sizes
        .take_while(|size| {
            total += size;
            total <= most
        })
        .count()
}

pub(super) fn least(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::INFINITY, f32::min)
}

/// The lower median. `values` must not be empty.
fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values[(values.len() - 1) / 2]
}

fn near_count(all: usize) -> usize {
    (all as f32 * NEAR_SHARE).round() as usize
}

/// The mean of the smaller distances. The largest are left out, since they may be to mistaken examples, or to another
/// way of saying the word.
pub(super) fn near_mean(mut distances: Vec<f32>) -> f32 {
    if distances.is_empty() {
        return f32::INFINITY;
    }
    distances.sort_by(f32::total_cmp);
    distances.truncate(near_count(distances.len()));
    distances.iter().sum::<f32>() / distances.len() as f32
}
