//! Synthetic speech from espeak-ng, which must be installed.

use std::process::Command;

use anyhow::{Context, ensure};
use courtyard_ear::Recording;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::acoustics::trimmed;
use crate::sound::amplified;
use crate::voices::{Speaker, VoiceClip};

const TAKES: usize = 18;
const VARIANTS: [&str; 5] = ["", "+m3", "+f1", "+m1", "+f3"];

/// Tonal minimal pairs: each entry is an espeak-ng language, and one syllable in several of its tones.
const SYLLABLES: [(&str, &[&str]); 6] = [
    ("cmn-latn-pinyin", &["ma1", "ma2", "ma3", "ma4"]),
    ("vi", &["ma", "mà", "má", "mả", "mạ"]),
    ("cmn-latn-pinyin", &["tang1", "tang2", "tang3", "tang4"]),
    ("vi", &["ban", "bàn", "bán", "bản", "bạn"]),
    ("cmn-latn-pinyin", &["shi1", "shi2", "shi3", "shi4"]),
    ("vi", &["to", "tò", "tó", "tỏ", "tọ"]),
];

/// Synthesises one clip of `text` with espeak-ng, with a random pitch, pace and loudness.
pub fn say(voice: &str, text: &str, random: &mut ChaCha8Rng) -> anyhow::Result<VoiceClip> {
    let file = tempfile::NamedTempFile::new()?;
    let pitch = random.random_range(38..62).to_string();
    let pace = random.random_range(125..175).to_string();
    let mut espeak = Command::new("espeak-ng");
    espeak.args(["-v", voice, "-p", &pitch, "-s", &pace, "-w"]).arg(file.path()).arg(text);
    ensure!(espeak.status().context("cannot run espeak-ng")?.success(), "espeak-ng cannot speak as {voice}");
    Ok(VoiceClip::of(&amplified(trimmed(Recording::read(file.path())?.samples()), random.random_range(-12.0..-8.0))))
}

/// Synthesises a speaker with `TAKES` clips of each word.
pub fn speaker(voice: &str, words: &[&str], random: &mut ChaCha8Rng) -> anyhow::Result<Speaker> {
    let takes = |word: &&str| (0..TAKES).map(|_| say(voice, word, random)).collect();
    Ok(Speaker { words: words.iter().map(takes).collect::<anyhow::Result<_>>()? })
}

/// Synthesises a speaker whose two words differ only in tone.
pub fn tonal_pair(seed: u64) -> anyhow::Result<Speaker> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (language, syllables) = SYLLABLES[seed as usize % SYLLABLES.len()];
    let voice = format!("{language}{}", VARIANTS[seed as usize % VARIANTS.len()]);
    speaker(&voice, &Vec::from_iter(syllables.sample(&mut random, 2).copied()), &mut random)
}
