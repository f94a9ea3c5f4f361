//! Made-up words, said by espeak-ng.

use std::process::Command;

use anyhow::{Context, ensure};
use courtyard_ear::{RATE, Recording};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

/// The espeak-ng languages used in training, all written in Latin letters. English, Mandarin and Vietnamese are left
/// out, since the encoder is evaluated on them.
pub const LANGUAGES: &str = "af az bs ca cs cy da de eo es et eu fi fr ga gd hr ht hu id is it ku la lb lt lv mi ms mt \
    nb nl om pl pt pt-br ro sk sl sq sv sw tn tr uz";
/// The espeak-ng voices used. None has an echo, which would fill the pauses between words.
const VARIANTS: &str = "m1 m3 m4 m5 m6 m7 m8 f1 klatt klatt2 klatt3 klatt4 Andy Annie Denis Gene Lee Mario Michael \
    adam antonio benjamin boris caleb david edward iven linda max michel paul quincy rob robert steph steph2 travis zac";

const ONSETS: &str = "- - b d f g h j k l m n p r s t v w z b d f k l m n p r s t bl br dr fl fr gr kl kr pl pr sk sl \
    sn sp st sv tr ts sh ch th";
const VOWELS: &str = "a e i o u a e i o u a e i o u ai au ei oi ou ia ie ua aa ee oo y";
const CODAS: &str = "- - - - - - - - - b d f g k l m n p r s t v z k l m n p r s t ks nt nd st ts ng lt rt sh";

/// The pause put between spoken words. The sound is later cut wherever it is silent for half as long.
const PAUSE_MS: usize = 700;

fn one_of(choices: &'static str, random: &mut ChaCha8Rng) -> &'static str {
    Vec::from_iter(choices.split(' ')).choose(random).map_or("", |choice| choice.trim_matches('-'))
}

/// Makes up distinct words of one or two syllables. Many differ from another in only one sound, as cues may.
pub fn words(count: usize, random: &mut ChaCha8Rng) -> Vec<String> {
    const PARTS: [&str; 6] = [ONSETS, VOWELS, CODAS, ONSETS, VOWELS, CODAS];
    let mut words = Vec::new();
    let mut parts = Vec::new();
    while words.len() < count {
        if parts.is_empty() || random.random_bool(0.6) {
            let length = if random.random_bool(0.6) { 3 } else { 6 };
            parts = PARTS[..length].iter().map(|choices| one_of(choices, random)).collect();
        } else {
            let changed = random.random_range(0..parts.len());
            parts[changed] = one_of(PARTS[changed], random);
        }
        let word = parts.concat();
        if word.len() > 1 && !words.contains(&word) {
            words.push(word);
        }
    }
    words
}

/// A language, spoken by one of espeak-ng's voices.
pub struct Voice {
    name: String,
    pitch: i32,
    words_per_minute: i32,
}

impl Voice {
    pub fn random(language: &str, random: &mut ChaCha8Rng) -> Self {
        Self {
            name: format!("{language}+{}", one_of(VARIANTS, random)),
            pitch: random.random_range(25..80),
            words_per_minute: random.random_range(125..190),
        }
    }

    /// Says the words with pauses between, each with its own pitch, pace and intonation.
    pub fn say(&self, words: &[String], random: &mut ChaCha8Rng) -> anyhow::Result<Recording> {
        let mut text = String::new();
        for word in words {
            let pitch = (self.pitch + random.random_range(-25..=25)).min(99);
            let range = random.random_range(15..100);
            let pace = random.random_range(78..125);
            let ending = one_of(". . . ! ! ? ,", random);
            text += &format!(r#"<prosody pitch="{pitch}" range="{range}" rate="{pace}%">{word}{ending}</prosody> "#);
            text += &format!(r#"<break time="{PAUSE_MS}ms"/> "#);
        }
        let file = tempfile::NamedTempFile::new()?;
        let mut espeak = Command::new("espeak-ng");
        espeak.args(["-m", "-a", "60", "-v", &self.name, "-s", &self.words_per_minute.to_string()]);
        let status = espeak.arg("-w").arg(file.path()).arg(text).status().context("cannot run espeak-ng")?;
        // Some made-up words crash espeak-ng, and then nothing is said.
        if status.code().is_none() {
            return Ok(Recording::default());
        }
        ensure!(status.success(), "espeak-ng cannot speak as {}", self.name);
        Ok(Recording::read(file.path())?)
    }
}

/// Splits the output of [`Voice::say`] into its words.
pub fn cut_at_pauses(samples: &[f32]) -> Vec<&[f32]> {
    let sounding = Vec::from_iter((0..samples.len()).filter(|&index| samples[index].abs() > 1e-3));
    let words = sounding.chunk_by(|a, b| b - a < PAUSE_MS / 2 * RATE as usize / 1000);
    words.map(|word| &samples[word[0]..=word[word.len() - 1]]).collect()
}
