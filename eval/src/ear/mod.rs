//! Measures how well spoken words are told apart. Each clip (one recording of a word) is streamed through a new `Ear`,
//! a tick at a time.
//!
//! A word is *enrolled* when a model has been trained on it. A *stranger* is a word that has no model.

mod conditions;
mod counterexamples;
mod pitch;
pub mod sentences;
mod streams;
mod whistles;

use anyhow::ensure;
use courtyard_brain::internal::WordModel;
use rayon::prelude::*;

use crate::report::{Figure, Report, Target};
use crate::sound::through_poor_microphone;
use crate::voices::{Speaker, VoiceClip};
pub use streams::words_in;
use streams::{best_relative_distance, in_noise, in_silence, model_of, word_of};

const ENROLLED_TAKES: usize = 3;
const FIRST_TEST_TAKE: usize = 5;
/// How many clips of a word its model is trained on for the `after_practice` figures. It is tested on the word's
/// remaining clips.
const PRACTISED_TAKES: usize = 20;
/// The share of untaught words that may be wrongly accepted as cues. The match threshold for the open-set figure is set
/// to give this rate.
const STRANGERS_ACCEPTED: f64 = 0.05;

/// The result of matching one test clip: which word it really is, and its distance to each word's model. Distances are
/// divided by the dog's match threshold, so up to 1 is a match.
struct MatchAttempt {
    word: usize,
    relative_distances: Vec<f32>,
}

impl MatchAttempt {
    /// Returns the index of the word model that is nearest to this test clip, among the first `enrolled` models, and
    /// its distance as a multiple of the match threshold.
    fn best(&self, enrolled: usize) -> (usize, f32) {
        let relative_distances = self.relative_distances[..enrolled].iter().copied().enumerate();
        relative_distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::INFINITY))
    }

    fn is_right(&self) -> bool {
        let (best, relative_distance) = self.best(self.relative_distances.len());
        best == self.word && relative_distance.is_finite()
    }

    /// Whether the clip's word counts as untaught in the open-set test, which uses the models of only the first half of
    /// the words.
    fn is_stranger(&self) -> bool {
        self.word >= self.relative_distances.len() / 2
    }

    fn open_best(&self) -> (usize, f32) {
        self.best(self.relative_distances.len() / 2)
    }

    fn is_accepted_as_itself(&self, threshold: f32) -> bool {
        let (best, relative_distance) = self.open_best();
        best == self.word && relative_distance < threshold
    }
}

/// Trains a model on the first `enrolled` clips of each word, and matches each clip from index `first_test` on against
/// all its speaker's models. `stream` turns a test clip into the audio that is heard.
fn trials(
    speakers: &[Speaker],
    enrolled: usize,
    first_test: usize,
    stream: impl Fn(&[f32], usize) -> Vec<f32> + Sync,
) -> Vec<MatchAttempt> {
    let model =
        |takes: &Vec<VoiceClip>| model_of(takes.iter().take(enrolled).filter_map(|take| word_of(take.sound.samples())));
    let of_speaker = |(index, speaker): (usize, &Speaker)| {
        let tests = speaker
            .words
            .iter()
            .enumerate()
            .flat_map(|(word, takes)| takes.iter().skip(first_test).map(move |take| (word, take)));
        let tests: Vec<(usize, &VoiceClip)> = tests.collect();
        let models: Vec<WordModel> =
            if tests.is_empty() { Vec::new() } else { speaker.words.iter().map(model).collect() };
        let trial = |(serial, (word, take)): (usize, (usize, &VoiceClip))| {
            let heard = words_in(&stream(take.sound.samples(), index + serial));
            MatchAttempt {
                word,
                relative_distances: models.iter().map(|model| best_relative_distance(model, &heard)).collect(),
            }
        };
        tests.into_par_iter().enumerate().map(trial).collect::<Vec<_>>()
    };
    speakers.iter().enumerate().flat_map(of_speaker).collect()
}

/// Returns two figures at the dog's usual match threshold: the share of taught words that are recognised correctly, and
/// the share of untaught words that are mistaken for a cue.
fn at_own_threshold(trials: &[MatchAttempt], [cues, strangers]: [&'static str; 2]) -> [Figure; 2] {
    let of_kind = |stranger: bool| trials.iter().filter(move |trial| trial.is_stranger() == stranger);
    [
        Figure::share(cues, of_kind(false).map(|trial| trial.is_accepted_as_itself(1.0)), Target::None),
        Figure::share(strangers, of_kind(true).map(|trial| trial.open_best().1 <= 1.0), Target::None),
    ]
}

pub fn measure(speakers: &[Speaker], noises: &[VoiceClip], rooms: &[VoiceClip]) -> anyhow::Result<Report> {
    let plain = |samples: &[f32], _| in_silence(samples);
    let clean = trials(speakers, ENROLLED_TAKES, FIRST_TEST_TAKE, plain);
    let mut strangers: Vec<f32> =
        clean.iter().filter(|trial| trial.is_stranger()).map(|trial| trial.open_best().1).collect();
    ensure!(!strangers.is_empty(), "each word needs more than {FIRST_TEST_TAKE} takes");
    strangers.sort_by(f32::total_cmp);
    let threshold = strangers[(STRANGERS_ACCEPTED * strangers.len() as f64) as usize];
    let open = clean.iter().filter(|trial| !trial.is_stranger()).map(|trial| trial.is_accepted_as_itself(threshold));

    let noisy = match noises {
        [] => Vec::new(),
        _ => trials(speakers, ENROLLED_TAKES, FIRST_TEST_TAKE, |samples, serial| in_noise(samples, noises, serial)),
    };
    let poor =
        trials(speakers, ENROLLED_TAKES, FIRST_TEST_TAKE, |samples, _| through_poor_microphone(&in_silence(samples)));
    let mut figures = vec![
        Figure::share("closed", clean.iter().map(MatchAttempt::is_right), Target::AtLeast(0.98)),
        Figure::share("open", open, Target::AtLeast(0.90)),
        Figure::share("noisy", noisy.iter().map(MatchAttempt::is_right), Target::AtLeast(0.95)),
        Figure::share("other_microphone", poor.iter().map(MatchAttempt::is_right), Target::AtLeast(0.95)),
    ];
    figures.extend(at_own_threshold(&clean, ["cues_accepted", "strangers_accepted"]));
    let fresh = trials(speakers, ENROLLED_TAKES, PRACTISED_TAKES, plain);
    figures.extend(at_own_threshold(&fresh, ["cues_accepted_before_practice", "strangers_accepted_before_practice"]));
    let practised = trials(speakers, PRACTISED_TAKES, PRACTISED_TAKES, plain);
    figures.extend(at_own_threshold(&practised, ["cues_accepted_after_practice", "strangers_accepted_after_practice"]));
    figures.extend(conditions::measure(speakers, rooms));
    for (group, more) in [
        ("negatives", counterexamples::measure(speakers)),
        ("whistles", whistles::measure(speakers, noises)),
        ("pitch", pitch::measure(speakers, noises)),
    ] {
        figures.extend(more.into_iter().map(|figure| Figure { group, ..figure }));
    }
    Ok(Report(figures))
}
