//! Synthetic voices, so that the tests need no recordings.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use courtyard_ear::Recording;
use courtyard_eval::sound::recording;
use courtyard_eval::voices::{self, Speaker};

const SPEAKERS: [(&str, [&str; 5]); 2] = [
    ("en", ["sit", "roll over", "banana", "window", "speak"]),
    ("fr+f3", ["assis", "tourne", "fromage", "bonjour", "chapeau"]),
];
const TAKES: usize = 36;

/// Writes a word's takes to a folder with espeak-ng, each with a different pitch, pace and level.
fn speak(folder: &Path, voice: &str, word: &str) {
    std::fs::create_dir_all(folder).unwrap();
    for take in 0..TAKES {
        let settings = [("-p", 35 + take * 7 % 30), ("-s", 135 + take * 11 % 55), ("-a", 50 + take * 13 % 50)];
        let mut espeak = Command::new("espeak-ng");
        espeak.args(settings.iter().flat_map(|(flag, value)| [flag.to_string(), value.to_string()]));
        espeak.args(["-z", "-v", voice, word, "-w"]).arg(folder.join(format!("{take}.wav")));
        assert!(espeak.status().expect("espeak-ng is not installed; use tests/run").success());
    }
}

/// Trims the synthesiser's closing silence, so that a take ends when its word does.
fn trimmed(sound: &Recording) -> Recording {
    let end = sound.samples().iter().rposition(|sample| sample.abs() > 0.002).unwrap();
    recording(&sound.samples()[..end])
}

pub fn speakers() -> Vec<Speaker> {
    static FOLDER: LazyLock<&Path> = LazyLock::new(|| {
        let folder = Path::new(concat!(env!("CARGO_TARGET_TMPDIR"), "/voices"));
        for (voice, words) in SPEAKERS {
            for word in &words {
                speak(&folder.join(voice).join(word), voice, word);
            }
        }
        folder
    });
    let mut speakers = voices::speakers(&FOLDER).unwrap();
    let takes = speakers.iter_mut().flat_map(|speaker| &mut speaker.words).flatten();
    for take in takes {
        take.sound = trimmed(&take.sound).into();
    }
    speakers
}
