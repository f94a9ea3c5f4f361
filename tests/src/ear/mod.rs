//! How well words are told apart. Each take is streamed through a new ear, a tick at a time.

use std::sync::Arc;

use anyhow::ensure;
use courtyard_brain::hearing::{Utterance, Word, WordModel, among_rivals};
use courtyard_ear::{Ear, Hearing, RATE};
use courtyard_protocol::Cepstrum;
use rayon::prelude::*;

use crate::report::{Figure, Report, Target};
use crate::sound::{active_power, below, silence, through_poor_microphone};
use crate::voices::{Speaker, Take};

const ENROLLED_TAKES: usize = 3;
const FIRST_TEST_TAKE: usize = 5;
/// For the figures on practice: models learn the takes before this one, and are tested on the rest.
const PRACTISED_TAKES: usize = 20;
const STRANGERS_ACCEPTED: f64 = 0.05;

/// The words that the ear finds in a stream.
pub fn words_in(samples: &[f32]) -> Vec<Arc<Word>> {
    let mut ear = Ear::new(RATE).expect("the ear takes its own rate");
    let (mut words, mut cepstra) = (Vec::new(), Vec::new());
    for hearing in samples.chunks(RATE as usize / 20).flat_map(|tick| ear.hear(tick)) {
        match hearing {
            Hearing::Begins { noise, .. } => cepstra = vec![noise],
            Hearing::Continues(more) => cepstra.extend(more),
            Hearing::Ends => {
                words.extend(Utterance::new(cepstra[0].levels(), cepstra[1..].iter().map(Cepstrum::levels)))
            }
            Hearing::Pitch { .. } | Hearing::Abandoned => {}
        }
    }
    words.into_iter().map(|sound| Arc::new(Word::new(Arc::new(sound)))).collect()
}

fn in_silence(samples: &[f32]) -> Vec<f32> {
    [&silence(0.3), samples, &silence(0.4)].concat()
}

/// The noise starts where the ear does, and is taken from a different place for each take.
fn in_noise(samples: &[f32], noises: &[Take], serial: usize) -> Vec<f32> {
    let noise = noises[serial % noises.len()].sound.samples();
    let padded = [&silence(0.3), samples, &silence(0.3)].concat();
    let cut: Vec<f32> =
        noise.iter().copied().cycle().skip(serial * 7919 * 13 % noise.len()).take(padded.len()).collect();
    let mixed = padded.iter().zip(below(&cut, active_power(samples), 10.0)).map(|(voice, noise)| voice + noise);
    mixed.chain(silence(0.4)).collect()
}

/// One test take: which word it is, and its misfit to each word's model.
struct Trial {
    word: usize,
    misfits: Vec<f32>,
}

impl Trial {
    /// The best of the first `enrolled` models, and its misfit.
    fn best(&self, enrolled: usize) -> (usize, f32) {
        let misfits = self.misfits[..enrolled].iter().copied().enumerate();
        let (best, misfit) = misfits.clone().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::INFINITY));
        (best, among_rivals(misfit, misfits.filter(|(other, _)| *other != best).map(|(_, misfit)| misfit)))
    }

    fn is_right(&self) -> bool {
        let (best, misfit) = self.best(self.misfits.len());
        best == self.word && misfit.is_finite()
    }

    /// With only the first half of the words enrolled: is this one of the others?
    fn is_stranger(&self) -> bool {
        self.word >= self.misfits.len() / 2
    }

    fn open_best(&self) -> (usize, f32) {
        self.best(self.misfits.len() / 2)
    }

    fn is_accepted_as_itself(&self, threshold: f32) -> bool {
        let (best, misfit) = self.open_best();
        best == self.word && misfit < threshold
    }
}

/// Enrols the first `enrolled` takes of each word, and tests on the takes from `first_test` on.
fn trials(
    speakers: &[Speaker],
    enrolled: usize,
    first_test: usize,
    stream: impl Fn(&[f32], usize) -> Vec<f32> + Sync,
) -> Vec<Trial> {
    let model = |takes: &Vec<Take>| {
        let mut model = WordModel::default();
        for (id, take) in (0..).zip(takes.iter().take(enrolled)) {
            let loudest = words_in(&in_silence(take.sound.samples()))
                .into_iter()
                .max_by(|a, b| a.loudness().total_cmp(&b.loudness()));
            loudest.into_iter().for_each(|word| model.learn(id, word));
        }
        model
    };
    let of_speaker = |(index, speaker): (usize, &Speaker)| {
        let tests = speaker
            .words
            .iter()
            .enumerate()
            .flat_map(|(word, takes)| takes.iter().skip(first_test).map(move |take| (word, take)));
        let tests: Vec<(usize, &Take)> = tests.collect();
        let models: Vec<WordModel> =
            if tests.is_empty() { Vec::new() } else { speaker.words.iter().map(model).collect() };
        let trial = |(serial, (word, take)): (usize, (usize, &Take))| {
            // A dog hears every word that the ear finds, so each model gets its best of them.
            let heard = words_in(&stream(take.sound.samples(), index + serial));
            let misfit = |model: &WordModel| heard.iter().map(|word| model.misfit(word)).fold(f32::INFINITY, f32::min);
            Trial { word, misfits: models.iter().map(misfit).collect() }
        };
        tests.into_par_iter().enumerate().map(trial).collect::<Vec<_>>()
    };
    speakers.iter().enumerate().flat_map(of_speaker).collect()
}

/// At the dog's own threshold: the share of cues that it accepts, and of strangers.
fn at_own_threshold(trials: &[Trial], [cues, strangers]: [&'static str; 2]) -> [Figure; 2] {
    let of_kind = |stranger: bool| trials.iter().filter(move |trial| trial.is_stranger() == stranger);
    [
        Figure::share(cues, of_kind(false).map(|trial| trial.is_accepted_as_itself(1.0)), Target::None),
        Figure::share(strangers, of_kind(true).map(|trial| trial.open_best().1 <= 1.0), Target::None),
    ]
}

pub fn measure(speakers: &[Speaker], noises: &[Take]) -> anyhow::Result<Report> {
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
        Figure::share("closed", clean.iter().map(Trial::is_right), Target::AtLeast(0.98)),
        Figure::share("open", open, Target::AtLeast(0.90)),
        Figure::share("noisy", noisy.iter().map(Trial::is_right), Target::AtLeast(0.95)),
        Figure::share("other_microphone", poor.iter().map(Trial::is_right), Target::AtLeast(0.95)),
    ];
    figures.extend(at_own_threshold(&clean, ["cues_accepted", "strangers_accepted"]));
    let fresh = trials(speakers, ENROLLED_TAKES, PRACTISED_TAKES, plain);
    figures.extend(at_own_threshold(&fresh, ["cues_accepted_before_practice", "strangers_accepted_before_practice"]));
    let practised = trials(speakers, PRACTISED_TAKES, PRACTISED_TAKES, plain);
    figures.extend(at_own_threshold(&practised, ["cues_accepted_after_practice", "strangers_accepted_after_practice"]));
    Ok(Report(figures))
}
