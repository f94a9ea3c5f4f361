//! Measures how well a cue that was taught as a single word is spotted in flowing speech. It uses the dog's usual match
//! threshold, and nothing is learned during the tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use courtyard_brain::internal::Phrase;
use courtyard_world::decode_text;
use rayon::prelude::*;

use super::streams::{best_relative_distance, in_silence, model_of, word_of, words_in};
use crate::report::{Figure, Report, Target};
use crate::voices::{VoiceClip, recordings};

/// The fewest letters in a word that is used as a cue. Shorter words are mostly articles or the names of letters.
const MIN_LETTERS: usize = 3;
const MAX_EXAMPLES: usize = 4;
const LONGEST_SENTENCE_SECONDS: f64 = 4.0;
/// The most sentences in which one cue is tested at each position (as the last word, or earlier), so that no common
/// word outweighs the rest.
const MAX_SENTENCES: usize = 10;

/// A recording, and the words of its transcript.
pub struct TranscribedTake {
    take: VoiceClip,
    words: Vec<String>,
}

impl TranscribedTake {
    pub fn new(take: VoiceClip, text: &str) -> Self {
        let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        Self { take, words: words.map(str::to_lowercase).collect() }
    }

    /// Returns where a cue is in this sentence. It is `None` if the sentence makes no fair test: the cue is only part
    /// of a word, or is absent from a sentence of fewer than three words.
    fn place_of(&self, cue: &str) -> Option<Place> {
        match self.words.iter().rposition(|word| word == cue) {
            Some(index) if index + 1 == self.words.len() => Some(Place::Last),
            Some(_) => Some(Place::Earlier),
            None => (self.words.len() > 2 && !self.words.concat().contains(cue)).then_some(Place::Absent),
        }
    }
}

/// Where a cue is in a sentence.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Last,
    Earlier,
    Absent,
}

/// Reads the recordings that a folder's `transcript.txt` names, in lines such as `digits/1: One.` A line with brackets
/// describes a sound and not speech, so it is skipped.
pub fn read_transcribed(folder: &Path) -> anyhow::Result<Vec<TranscribedTake>> {
    let path = folder.join("transcript.txt");
    let transcript = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let transcript = decode_text(&transcript).with_context(|| format!("save {} as UTF-8", path.display()))?;
    let mut takes: BTreeMap<PathBuf, VoiceClip> =
        recordings(folder)?.into_iter().map(|take| (take.path.with_extension(""), take)).collect();
    let lines = transcript.lines().filter_map(|line| line.split_once(':'));
    let spoken = lines.filter(|(_, text)| !text.contains(['[', '(', '<']));
    let transcribed = Vec::from_iter(
        spoken.filter_map(|(name, text)| Some(TranscribedTake::new(takes.remove(&folder.join(name.trim()))?, text))),
    );
    ensure!(!transcribed.is_empty(), "{} names no recording in its folder; write lines as NAME: TEXT", path.display());
    Ok(transcribed)
}

/// Tests every word that is said both alone and in a sentence. Returns, for each test sentence, where the cue was and
/// whether it was spotted.
fn trials(transcribed: &[TranscribedTake]) -> Vec<(Place, bool)> {
    let is_sentence = |it: &&TranscribedTake| it.words.len() > 1 && it.take.sound.seconds() < LONGEST_SENTENCE_SECONDS;
    let heard = |item: &TranscribedTake| words_in(&in_silence(item.take.sound.samples()));
    let sentences: Vec<(&TranscribedTake, Vec<Arc<Phrase>>)> =
        transcribed.par_iter().filter(is_sentence).map(|item| (item, heard(item))).collect();

    let mut cues: BTreeMap<&String, Vec<&VoiceClip>> = BTreeMap::new();
    for TranscribedTake { take, words } in transcribed {
        if let [word] = &words[..]
            && word.chars().filter(|letter| letter.is_alphabetic()).count() >= MIN_LETTERS
            && sentences.iter().any(|(sentence, _)| sentence.words.contains(word))
        {
            cues.entry(word).or_default().push(take);
        }
    }
    let of_cue = |(cue, takes): (&String, Vec<&VoiceClip>)| {
        let model = model_of(takes.iter().take(MAX_EXAMPLES).filter_map(|take| word_of(take.sound.samples())));
        let mut trials = Vec::new();
        for (place, most) in
            [(Place::Last, MAX_SENTENCES), (Place::Earlier, MAX_SENTENCES), (Place::Absent, usize::MAX)]
        {
            let chosen = sentences.iter().filter(|(sentence, _)| sentence.place_of(cue) == Some(place)).take(most);
            trials.extend(chosen.map(|(_, heard)| (place, best_relative_distance(&model, heard) <= 1.0)));
        }
        trials
    };
    cues.into_par_iter().flat_map_iter(of_cue).collect()
}

/// Reports how often a cue is spotted as a sentence's last word, as an earlier word, and where it is absent. `voices`
/// holds the transcribed recordings of each speaker.
pub fn measure(voices: &[Vec<TranscribedTake>]) -> Report {
    let trials = Vec::from_iter(voices.iter().flat_map(|transcribed| trials(transcribed)));
    let figure = |(name, place): (&'static str, Place)| {
        Figure::share(name, trials.iter().filter(|it| it.0 == place).map(|it| it.1), Target::None)
    };
    let places = [("last_word", Place::Last), ("earlier_word", Place::Earlier), ("taken_wrongly", Place::Absent)];
    Report(places.map(figure).into())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;
    use crate::espeak;

    #[test]
    fn a_cue_that_was_taught_alone_is_found_in_the_middle_of_a_sentence() {
        let texts = ["_", "_!", "_", "_!", "Can you _ over here", "I want you to _ again", "_ for me please"];
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut transcribed = Vec::new();
        for cue in ["sit", "down", "spin", "jump", "stay", "fetch", "beg", "roll"] {
            for text in texts.map(|text| text.replace('_', cue)) {
                transcribed.push(TranscribedTake::new(espeak::say("en", &text, &mut random).unwrap(), &text));
            }
        }
        let report = measure(&[transcribed]);
        assert!(report.value("earlier_word") >= Some(0.9), "{report}");
        assert!(report.value("taken_wrongly").is_some_and(|share| share <= 0.03), "{report}");
    }
}
