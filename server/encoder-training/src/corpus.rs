//! All the speech that the encoder is trained on.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use courtyard_brain::hearing::Spectrum;
use courtyard_ear::{RATE, Recording, band_powers};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::group::WORDS_PER_GROUP;
use crate::room::Room;
use crate::take::{Take, scaled};
use crate::{Stream, espeak};

const ROOMS: u64 = 800;
/// The pitch shifts at which each recorded speaker is played, in semitones. Resampling shifts the formants too, as
/// another size of throat would.
const RECORDED_SHIFTS: [f32; 5] = [-3.0, -1.5, 0.0, 1.5, 3.0];
const ROOMS_PER_RECORDED_TAKE: usize = 2;

const VOCABULARIES_PER_LANGUAGE: usize = 3;
const WORDS_PER_VOCABULARY: usize = 32;
const SPEAKERS_PER_VOCABULARY: usize = 3;
const SYNTHETIC_TAKES: usize = 2;

/// One speaker's recordings at one shift of pitch, indexed by word and then by repetition. A recording that could not
/// be used is None.
pub type Voice = Vec<Vec<Option<Take>>>;

/// One speaker's recordings of all the words, once for each shift of pitch. The same word and repetition indices give
/// the same original recording at every shift.
pub type Speaker = Vec<Voice>;

/// Speakers who say the same words, in the same order.
pub type Vocabulary = Vec<Speaker>;

pub struct Corpus {
    pub recorded: Vocabulary,
    /// The recordings played backwards, which makes new words in real voices.
    pub reversed: Vocabulary,
    pub synthetic: Vec<Vocabulary>,
    pub white_noise: Vec<Spectrum>,
}

impl Corpus {
    pub fn prepare(folder: &Path) -> anyhow::Result<Self> {
        let recordings = read_speakers(folder)?;
        let rooms: Vec<Room> =
            (0..ROOMS).into_par_iter().map(|it| Room::random(&mut Stream::Rooms.random(it))).collect();
        let played = |is_reversed: bool| {
            let speaker = |(index, words): (usize, &Vec<Vec<Recording>>)| {
                let mut random = Stream::Recorded.random(2 * index as u64 + u64::from(is_reversed));
                recorded_speaker(words, is_reversed, &rooms, &mut random)
            };
            recordings.par_iter().enumerate().map(speaker).collect()
        };
        let languages = Vec::from_iter(espeak::LANGUAGES.split(' ')).repeat(VOCABULARIES_PER_LANGUAGE);
        let vocabulary = |(index, language): (usize, &str)| {
            synthetic_vocabulary(language, &rooms, &mut Stream::Synthetic.random(index as u64))
        };
        let mut random = Stream::Noise.random(0);
        let hiss = Vec::from_iter((0..60 * RATE).map(|_| random.random_range(-1.0..1.0)));
        Ok(Self {
            synthetic: languages.into_par_iter().enumerate().map(vocabulary).collect::<anyhow::Result<_>>()?,
            recorded: played(false),
            reversed: played(true),
            white_noise: scaled(band_powers(&hiss)),
        })
    }

    pub fn draw_vocabulary(&self, random: &mut ChaCha8Rng) -> &Vocabulary {
        match random.random_range(0..100) {
            0..30 => &self.recorded,
            30..48 => &self.reversed,
            _ => &self.synthetic[random.random_range(0..self.synthetic.len())],
        }
    }

    pub fn takes(&self) -> usize {
        let speakers = self.synthetic.iter().flatten().chain(&self.recorded).chain(&self.reversed);
        speakers.flatten().flatten().flatten().flatten().count()
    }
}

/// Reads the recordings, indexed by speaker, word and take.
fn read_speakers(folder: &Path) -> anyhow::Result<Vec<Vec<Vec<Recording>>>> {
    let word = |word: &PathBuf| entries(word)?.iter().map(|take| Ok(Recording::read(take)?)).collect();
    let speaker = |speaker: &PathBuf| entries(speaker)?.iter().map(word).collect();
    let speakers: Vec<Vec<_>> = entries(folder)?.par_iter().map(speaker).collect::<anyhow::Result<_>>()?;
    let words = speakers.first().map_or(0, Vec::len);
    ensure!(
        words > WORDS_PER_GROUP && speakers.iter().all(|speaker| speaker.len() == words),
        "every speaker in {} must say the same words, and more than {WORDS_PER_GROUP}",
        folder.display()
    );
    Ok(speakers)
}

fn entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read the folder {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<anyhow::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Resamples a sound so that it plays faster and this many semitones higher.
fn shifted(sound: &Recording, semitones: f32) -> Vec<f32> {
    sound.at_rate((RATE as f32 / (semitones / 12.0).exp2()) as u32).expect("the rate is near the ear's own")
}

fn recorded_speaker(words: &[Vec<Recording>], is_reversed: bool, rooms: &[Room], random: &mut ChaCha8Rng) -> Speaker {
    let mut take = |recording: &Recording, semitones: f32| {
        let mut samples = shifted(recording, semitones);
        if is_reversed {
            samples.reverse();
        }
        Take::new(&samples, rooms.sample(random, ROOMS_PER_RECORDED_TAKE))
    };
    let voice = |semitones| words.iter().map(|takes| takes.iter().map(|it| take(it, semitones)).collect()).collect();
    RECORDED_SHIFTS.map(voice).into()
}

fn synthetic_vocabulary(language: &str, rooms: &[Room], random: &mut ChaCha8Rng) -> anyhow::Result<Vocabulary> {
    let words = espeak::words(WORDS_PER_VOCABULARY, random);
    let mut speakers = Vec::new();
    for _ in 0..SPEAKERS_PER_VOCABULARY {
        let espeak = espeak::Voice::random(language, random);
        let lower = random.random_range(-3.0..1.0);
        let shifts = [lower, lower + random.random_range(1.5..4.5)];
        let mut speaker: Speaker = shifts.map(|_| words.iter().map(|_| Vec::new()).collect()).into();
        for _ in 0..SYNTHETIC_TAKES {
            let speech = espeak.say(&words, random)?;
            for (voice, semitones) in speaker.iter_mut().zip(shifts) {
                let samples = shifted(&speech, semitones);
                let said = espeak::cut_at_pauses(&samples);
                // If a word was silent or cut in two, nothing says which of the rest is which.
                let is_whole = said.len() == words.len();
                for (word, takes) in voice.iter_mut().enumerate() {
                    takes.push(if is_whole { Take::new(said[word], rooms.sample(random, 1)) } else { None });
                }
            }
        }
        speakers.push(speaker);
    }
    Ok(speakers)
}
