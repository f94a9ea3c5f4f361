//! Reading folders of recorded voices and sounds.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use courtyard_ear::Recording;
use rayon::prelude::*;

use crate::sound::recording;

const SOUND_FILES: [&str; 6] = ["wav", "flac", "ogg", "mp3", "aiff", "m4a"];
const DEEPEST_FOLDER: usize = 5;

/// One recording of a word or a sound, and the file that it came from.
#[derive(Clone)]
pub struct VoiceClip {
    pub path: PathBuf,
    pub sound: Arc<Recording>,
    /// How many seconds at the end of the clip are a room's echo, and not speech.
    pub tail_seconds: f64,
}

impl VoiceClip {
    /// Makes a clip from audio samples, with an empty file path.
    pub fn of(samples: &[f32]) -> Self {
        Self { path: PathBuf::new(), sound: recording(samples).into(), tail_seconds: 0.0 }
    }

    pub fn speech_seconds(&self) -> f64 {
        self.sound.seconds() - self.tail_seconds
    }

    /// Returns the word that is spoken in the clip, which is the name of its file's folder.
    pub fn word(&self) -> Option<&OsStr> {
        self.path.parent()?.file_name()
    }

    pub fn is_named(&self, stem: &str) -> bool {
        self.path.file_stem().is_some_and(|own| own == stem)
    }
}

/// One person's recordings: the clips of each word. Words are sorted by name, and clips by the number in their file's
/// name.
pub struct Speaker {
    pub words: Vec<Vec<VoiceClip>>,
}

/// Reads every sound file in a folder and its subfolders.
pub fn recordings(folder: &Path) -> anyhow::Result<Vec<VoiceClip>> {
    let mut paths = Vec::new();
    collect(folder, DEEPEST_FOLDER, &mut paths)?;
    ensure!(!paths.is_empty(), "{} holds no sound files", folder.display());
    paths.sort_by_cached_key(|path| {
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse::<u64>().ok());
        (path.parent().map(Path::to_owned), number, path.clone())
    });
    paths
        .into_par_iter()
        .map(|path| Ok(VoiceClip { sound: Arc::new(Recording::read(&path)?), path, tail_seconds: 0.0 }))
        .collect()
}

/// Reads every speaker under a folder. Files must be laid out as `SPEAKER/WORD/N.wav`.
pub fn speakers(folder: &Path) -> anyhow::Result<Vec<Speaker>> {
    let takes = recordings(folder)?;
    let share_folder =
        |up: usize| move |a: &VoiceClip, b: &VoiceClip| a.path.ancestors().nth(up) == b.path.ancestors().nth(up);
    let speaker =
        |takes: &[VoiceClip]| Speaker { words: takes.chunk_by(share_folder(1)).map(<[VoiceClip]>::to_vec).collect() };
    let speakers: Vec<Speaker> = takes.chunk_by(share_folder(2)).map(speaker).collect();
    for Speaker { words } in &speakers {
        let example = words[0][0].path.display();
        ensure!(words.len() >= 2, "the speaker of {example} has only one word; lay files out as SPEAKER/WORD/N.wav");
    }
    Ok(speakers)
}

fn collect(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot read the folder {}", folder.display()))? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // Skip hidden files. Archives made on a Mac hold a hidden twin of every file.
        if name.starts_with('.') || name == "__macosx" {
            continue;
        }
        if path.is_dir() && depth > 0 {
            collect(&path, depth - 1, paths)?;
        } else if name.rsplit_once('.').is_some_and(|(_, ending)| SOUND_FILES.contains(&ending)) {
            paths.push(path);
        }
    }
    Ok(())
}
