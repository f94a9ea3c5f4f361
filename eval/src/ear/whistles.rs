//! Measures whether a synthetic whistle matches the model trained on its own tune, and not the model of another tune or
//! of a spoken word.

use std::sync::Arc;

use courtyard_brain::internal::{Phrase, WordModel};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::ENROLLED_TAKES;
use super::streams::{best_relative_distance, in_noise, in_silence, model_of, pitch_in, word_of, words_in};
use crate::report::{Figure, Target};
use crate::sound::{WHISTLE_PATTERNS, whistle};
use crate::voices::{Speaker, VoiceClip};

const WHISTLERS: u64 = 8;
const TESTS_OF_EACH_PATTERN: usize = 8;

/// One synthetic whistler: a model trained on each whistle pattern (such as rising or falling), and test clips that
/// cycle through the patterns.
struct Whistler {
    models: Vec<WordModel>,
    tests: Vec<Vec<f32>>,
}

impl Whistler {
    fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let model = |pattern| model_of((0..ENROLLED_TAKES).filter_map(|_| word_of(&whistle(pattern, &mut random))));
        let models = (0..WHISTLE_PATTERNS).map(model).collect();
        let tests = (0..TESTS_OF_EACH_PATTERN * WHISTLE_PATTERNS).map(|pattern| whistle(pattern, &mut random));
        Self { models, tests: tests.collect() }
    }
}

struct WhistleAttempt {
    matches_own: bool,
    matches_other: bool,
    matches_speech: bool,
    has_pitch: bool,
}

fn any_matches<'a>(models: impl IntoIterator<Item = &'a WordModel>, heard: &[Arc<Phrase>]) -> bool {
    models.into_iter().any(|model| best_relative_distance(model, heard) <= 1.0)
}

/// Matches each test whistle against its whistler's models, and against one speaker's spoken cues.
fn trials(
    whistlers: &[Whistler],
    spoken: &[Vec<WordModel>],
    stream: impl Fn(&[f32], usize) -> Vec<f32> + Sync,
) -> Vec<WhistleAttempt> {
    let tests: Vec<_> =
        whistlers.iter().flat_map(|whistler| whistler.tests.iter().map(|take| (&whistler.models, take))).collect();
    let trial = |(serial, (models, take)): (usize, (&Vec<WordModel>, &Vec<f32>))| {
        let pattern = serial % WHISTLE_PATTERNS;
        let samples = stream(take, serial);
        let heard = words_in(&samples);
        WhistleAttempt {
            matches_own: any_matches([&models[pattern]], &heard),
            matches_other: any_matches(models[..pattern].iter().chain(&models[pattern + 1..]), &heard),
            matches_speech: any_matches(spoken.iter().cycle().nth(serial).into_iter().flatten(), &heard),
            has_pitch: pitch_in(&samples).is_some(),
        }
    };
    tests.into_par_iter().enumerate().map(trial).collect()
}

pub(super) fn measure(speakers: &[Speaker], noises: &[VoiceClip]) -> Vec<Figure> {
    let whistlers: Vec<Whistler> = (0..WHISTLERS).into_par_iter().map(Whistler::new).collect();
    let model = |takes: &Vec<VoiceClip>| {
        model_of(takes.iter().take(ENROLLED_TAKES).filter_map(|take| word_of(take.sound.samples())))
    };
    let spoken: Vec<Vec<_>> = speakers.par_iter().map(|speaker| speaker.words.iter().map(model).collect()).collect();
    let quiet = trials(&whistlers, &spoken, |take, _| in_silence(take));
    let noisy = match noises {
        [] => Vec::new(),
        _ => trials(&whistlers, &spoken, |take, serial| in_noise(take, noises, serial)),
    };
    let both = || quiet.iter().chain(&noisy);

    let first_takes = speakers.iter().flat_map(|speaker| &speaker.words).filter_map(|takes| takes.first());
    let speech = first_takes.zip(whistlers.iter().cycle()).enumerate().flat_map(|(serial, (take, whistler))| {
        let take = take.sound.samples();
        let streams = [Some(in_silence(take)), (!noises.is_empty()).then(|| in_noise(take, noises, serial))];
        streams.into_iter().flatten().map(|samples| any_matches(&whistler.models, &words_in(&samples)))
    });
    vec![
        Figure::share("matched", quiet.iter().map(|trial| trial.matches_own), Target::AtLeast(0.9)),
        Figure::share("matched_in_noise", noisy.iter().map(|trial| trial.matches_own), Target::AtLeast(0.9)),
        Figure::share("taken_for_another", both().map(|trial| trial.matches_other), Target::AtMost(0.05)),
        Figure::share("taken_for_speech", both().map(|trial| trial.matches_speech), Target::AtMost(0.02)),
        Figure::share("set_off_by_speech", speech, Target::AtMost(0.02)),
        Figure::share("given_a_pitch", both().map(|trial| trial.has_pitch), Target::AtMost(0.05)),
    ]
}
