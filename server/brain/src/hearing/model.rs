//! The model of a word as one person says it: a few examples, and how well a phrase must match them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::counterexamples::{Counterexample, Counterexamples};
use super::matching::{self, EARLY_EXIT_DISTANCE, Match, count_within, least, near_mean, relative_distance_to};
use super::{Phrase, Utterance, speaker};
use crate::memory::{Example, Verdict};

/// The exponent with which the match threshold grows with the spread of a model's examples, since some people vary more
/// than others.
const SPREAD_POWER: f32 = 0.35;
const USUAL_SPREAD: f32 = 0.34;
/// The range to which the spread of a word's examples (how much they differ from each other) is clamped before it
/// scales the match threshold, in multiples of the usual spread.
const SPREADS: Range<f32> = 0.7..1.3;
/// The range of very low spread among a word's examples, in multiples of the usual spread, across which the match
/// threshold is tightened further. People seldom vary so little, but a synthetic voice does, and its different words
/// are nearer to each other too.
const SYNTHETIC_SPREADS: Range<f32> = 0.2..0.5;
/// How many dB below a model's examples a word must be to be reported as too quiet.
const QUIET_DB: f32 = 5.0;
/// How many dB below a phrase's peak a word in connected speech may be, and still be the same speaker's.
const UNSTRESSED_DB: f32 = 6.0;

const MAX_EXAMPLES: usize = 10;
/// How many of a word's earliest examples are never dropped merely for being old, so that a run of odd ones cannot
/// replace the whole model.
const PROTECTED_EXAMPLES: usize = 4;
/// The signal-to-noise ratio, in dB, from which an example is as good as one from a silent room.
const CLEAR_DB: f32 = 25.0;
/// How far an example must be from a word's other examples, in multiples of their median distance from each other, to
/// be probably some other word.
const OUTLIER_SPREADS: f32 = 1.6;

/// The distance, as a multiple of the match threshold, from which a counterexample may veto a word's match with a cue.
/// A closer match is trusted over the counterexamples.
const VETO_FROM: f32 = 0.7;
/// The distance, as a multiple of the match threshold, that a word is given when a counterexample vetoes its match. It
/// makes the word a near miss, so that a reward can still show the veto to be wrong.
const VETOED: f32 = 1.15;
/// A word that the trainer showed to be a mistake is not kept as a counterexample if it is within this multiple of the
/// match threshold, since it is then the cue itself. Most wrong words that match at all barely do, and most true ones
/// fit well.
const INSIDE_IF_SURE: f32 = 0.7;
/// A word that merely went unrewarded is not kept as a counterexample if it is within this multiple of the match
/// threshold, since it is then probably the cue itself.
const INSIDE_IF_UNSURE: f32 = 0.85;
/// The most examples of each model that are used when two models are compared.
const COMPARED_EXAMPLES: usize = 3;
/// The most 20 ms frames that one model's examples may add up to when two word models are compared. The most typical
/// example is used however long it is.
const COMPARED_FRAMES: usize = 250;
/// The least difference in pitch contour, in semitones, at which two words have different tones.
const MIN_TONE_SEMITONES: f32 = 0.35;
/// For two words to have different tones, their pitch contours must differ by more than this many times the variation
/// among each word's own examples.
const TONE_SPREADS: f32 = 2.0;

/// One example in a word model.
struct ModelExample {
    id: u32,
    sound: Arc<Utterance>,
    /// This example's distance to each example of the model, itself included, in multiples of the match threshold.
    relative_distances: Vec<f32>,
}

/// The model of one spoken word: a bounded set of examples, and counterexamples that it should not have matched. It
/// never learns how the word is spelled.
#[doc(hidden)]
#[derive(Default)]
pub struct WordModel {
    examples: Vec<ModelExample>,
    /// The indices of the examples, the most typical first.
    typical: Vec<usize>,
    counterexamples: Counterexamples,
    /// The factor on the match threshold that allows for how much the word's examples differ from each other.
    threshold_scale: f32,
    /// The loudness of the word's quieter examples (a third of the way up from the quietest), in dB below full scale.
    loudness: f32,
    /// Cache of the model's stored form. A brain is saved after every trick, and most of its models are then unchanged.
    stored: OnceLock<Arc<[Example]>>,
}

impl WordModel {
    /// Finds where the word fits a phrase best. None if the model is empty.
    pub(crate) fn find(&self, phrase: &Phrase) -> Option<Match> {
        let mut found = self.find_without_veto(phrase)?;
        if (VETO_FROM..=1.0).contains(&found.relative_distance)
            && self.counterexamples.veto(phrase, found.nearest_relative_distance)
        {
            found.relative_distance = VETOED;
        }
        Some(found)
    }

    /// The phrase's distance from the model, divided by the match threshold. Up to 1 is a match.
    pub fn relative_distance(&self, phrase: &Phrase) -> f32 {
        self.find(phrase).map_or(f32::INFINITY, |found| found.relative_distance)
    }

    /// Whether the word that was `found` in a phrase is much quieter than the model's examples.
    pub(crate) fn is_too_quiet(&self, phrase: &Phrase, found: &Match) -> bool {
        self.quieter_db(phrase, found) >= QUIET_DB
    }

    fn find_without_veto(&self, phrase: &Phrase) -> Option<Match> {
        let mut found = self.find_by_sound(phrase)?;
        found.relative_distance *= speaker::penalty(found.delivery, self.quieter_db(phrase, &found));
        Some(found)
    }

    fn find_by_sound(&self, phrase: &Phrase) -> Option<Match> {
        matching::find(&Vec::from_iter(self.most_typical().map(|sound| sound.word())), phrase, self.threshold_scale)
    }

    fn quieter_db(&self, phrase: &Phrase, found: &Match) -> f32 {
        let unstressed = UNSTRESSED_DB * phrase.word().connectedness(&found.span);
        self.loudness - phrase.loudness().min(phrase.word().loudness_of(found.span.clone()) + unstressed)
    }

    fn usual_loudness(&self) -> f32 {
        let mut loudnesses = Vec::from_iter(self.examples.iter().map(|example| example.sound.word().loudness()));
        loudnesses.sort_by(f32::total_cmp);
        loudnesses[loudnesses.len() / 3]
    }

    /// Adds an example, under an id of the caller's choosing, and drops counterexamples near it.
    pub fn learn(&mut self, id: u32, sound: Arc<Utterance>) {
        let phrase = Phrase::new(sound.clone());
        let mut relative_distances =
            Vec::from_iter(self.examples.iter().map(|example| relative_distance_to(example.sound.word(), &phrase)));
        self.stored.take();
        self.counterexamples.clear_near(&phrase, least(&relative_distances));
        for (example, &relative_distance) in self.examples.iter_mut().zip(&relative_distances) {
            example.relative_distances.push(relative_distance);
        }
        relative_distances.push(0.0);
        self.examples.push(ModelExample { id, sound, relative_distances });

        if self.examples.len() > MAX_EXAMPLES {
            let index = self.least_useful();
            self.examples.remove(index);
            for example in &mut self.examples {
                example.relative_distances.remove(index);
            }
        }
        let isolations = Vec::from_iter((0..self.examples.len()).map(|index| self.isolation(index)));
        self.typical = (0..self.examples.len()).collect();
        self.typical.sort_by(|&a, &b| isolations[a].total_cmp(&isolations[b]));
        self.threshold_scale = threshold_scale(self.spread() / USUAL_SPREAD);
        self.loudness = self.usual_loudness();
    }

    /// Adds the word that the model wrongly matched in a phrase as a counterexample. It is `sure` if the trainer showed
    /// the mistake, and not if the phrase merely went unrewarded. A word that matches very well is refused.
    pub fn learn_against(&mut self, id: u32, phrase: &Phrase, sure: bool) {
        let inside = if sure { INSIDE_IF_SURE } else { INSIDE_IF_UNSURE };
        if let Some(found) = self.find_without_veto(phrase).filter(|found| found.relative_distance > inside) {
            self.restore_against(id, phrase.cut(found.span), sure);
        }
    }

    /// Puts back a stored counterexample, once all the examples have been learned.
    pub(crate) fn restore_against(&mut self, id: u32, sound: Arc<Utterance>, sure: bool) {
        self.stored.take();
        self.counterexamples.add(Counterexample { id, sound, sure });
    }

    /// Each counterexample's id and sound, and whether the trainer showed it to be a mistake and did not merely leave
    /// it unrewarded.
    pub(crate) fn counterexamples(&self) -> impl Iterator<Item = (u32, &Arc<Utterance>, bool)> {
        self.counterexamples.iter().map(|against| (against.id, &against.sound, against.sure))
    }

    /// The distance between two word models, as a multiple of the match threshold. Each one's typical examples are
    /// matched against the other and the worse result counts, so a word is not near a phrase that merely contains it.
    /// The result is infinite if either model is empty, or if the two have different tones.
    pub(crate) fn model_distance(&self, other: &Self) -> f32 {
        let relative_distance =
            |matches: &[Match]| near_mean(matches.iter().map(|found| found.relative_distance).collect());
        let theirs = self.matches_of(other);
        if relative_distance(&theirs) > EARLY_EXIT_DISTANCE {
            return relative_distance(&theirs);
        }
        let mine = other.matches_of(self);
        let between = near_mean(theirs.iter().chain(&mine).map(|found| found.delivery.contour).collect());
        let within = self.contour_spread().midpoint(other.contour_spread());
        let differ_in_tone = between > MIN_TONE_SEMITONES.max(TONE_SPREADS * within);
        if differ_in_tone { f32::INFINITY } else { relative_distance(&theirs).max(relative_distance(&mine)) }
    }

    /// The few examples that represent this model when it is compared with another.
    pub(super) fn compared(&self) -> impl Iterator<Item = &Arc<Utterance>> {
        let affordable = count_within(self.most_typical().map(|sound| sound.word().core.len()), COMPARED_FRAMES);
        self.most_typical().take(affordable.clamp(1, COMPARED_EXAMPLES))
    }

    /// The total length of the word's examples, in frames of 20 ms.
    pub(crate) fn frames(&self) -> usize {
        self.examples.iter().map(|example| example.sound.word().core.len()).sum()
    }

    /// Matches each of the other model's most typical examples against this model.
    fn matches_of(&self, other: &Self) -> Vec<Match> {
        other.compared().filter_map(|sound| self.find_by_sound(&Phrase::new(sound.clone()))).collect()
    }

    /// How much the pitch contour varies among the model's most typical examples, in semitones.
    fn contour_spread(&self) -> f32 {
        let examples = Vec::from_iter(self.compared());
        let mut differences = Vec::new();
        for (index, sound) in examples.iter().enumerate().skip(1) {
            let phrase = Phrase::new((*sound).clone());
            let matches = examples[..index].iter().filter_map(|other| matching::find(&[other.word()], &phrase, 1.0));
            differences.extend(matches.map(|found| found.delivery.contour));
        }
        near_mean(differences)
    }

    pub(crate) fn examples(&self) -> impl ExactSizeIterator<Item = (u32, &Arc<Utterance>)> {
        self.examples.iter().map(|example| (example.id, &example.sound))
    }

    /// The examples' sounds, the most typical first.
    pub(super) fn most_typical(&self) -> impl Iterator<Item = &Arc<Utterance>> {
        self.typical.iter().map(|index| &self.examples[*index].sound)
    }

    /// The examples and counterexamples in their stored form, in order of id. The result is cached, so `voice` must be
    /// the same at each call.
    pub(crate) fn stored(&self, voice: &Arc<str>) -> &Arc<[Example]> {
        self.stored.get_or_init(|| {
            let example = |id, verdict, sound: &Arc<Utterance>| Example {
                id,
                voice: voice.clone(),
                verdict,
                sound: sound.clone(),
            };
            let mut examples = Vec::from_iter(self.examples().map(|(id, sound)| example(id, Verdict::Is, sound)));
            for (id, sound, sure) in self.counterexamples() {
                examples.push(example(id, if sure { Verdict::IsNot } else { Verdict::MayNotBe }, sound));
            }
            examples.sort_by_key(|example| example.id);
            examples.into()
        })
    }

    /// How far an example lies from the others.
    fn isolation(&self, index: usize) -> f32 {
        let mut relative_distances = self.examples[index].relative_distances.clone();
        relative_distances.remove(index);
        near_mean(relative_distances)
    }

    /// The spread of the examples: the median of their distances from the others, which one wrong example does not
    /// change.
    fn spread(&self) -> f32 {
        if self.examples.len() < 3 {
            return USUAL_SPREAD;
        }
        let mut isolations: Vec<f32> = (0..self.examples.len()).map(|index| self.isolation(index)).collect();
        isolations.sort_by(f32::total_cmp);
        isolations[isolations.len() / 2]
    }

    /// Chooses the example to drop from a full model: an outlier that is not among the newest, or else a noisy one, or
    /// else the oldest after the first `PROTECTED_EXAMPLES`.
    fn least_useful(&self) -> usize {
        let seasoned = 0..self.examples.len() - 3;
        let outlier = seasoned.max_by(|&a, &b| self.isolation(a).total_cmp(&self.isolation(b)));
        let snr_db = |index: usize| self.examples[index].sound.word().snr_db;
        let noisiest = (0..self.examples.len()).min_by(|&a, &b| snr_db(a).total_cmp(&snr_db(b)));
        outlier
            .filter(|&index| self.isolation(index) > OUTLIER_SPREADS * self.spread())
            .or(noisiest.filter(|&index| snr_db(index) < CLEAR_DB))
            .unwrap_or(PROTECTED_EXAMPLES)
    }
}

/// The factor on the match threshold for examples whose `spread` is this multiple of the usual one.
fn threshold_scale(spread: f32) -> f32 {
    let sameness = spread.clamp(SYNTHETIC_SPREADS.start, SYNTHETIC_SPREADS.end) / SYNTHETIC_SPREADS.end;
    (spread.clamp(SPREADS.start, SPREADS.end) * sameness).powf(SPREAD_POWER)
}
