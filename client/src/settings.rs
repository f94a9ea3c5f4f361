//! The window's settings, which it keeps in `settings.toml`.

use std::path::{Path, PathBuf};

use courtyard::keymap::Keymap;
use courtyard_guide::Step;
use serde::{Deserialize, Serialize};

use crate::audio::Mode;
use crate::small_file;

/// The contents of the settings file. Each setting may be left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The name of the account in this person's own world.
    pub name: Option<String>,
    /// The name that the person last used in somebody else's world. It is stored apart from the name in their own
    /// world, so that a visit under another name cannot lose them their own dog.
    pub guest_name: Option<String>,
    /// The id of the microphone, or `None` for the system's default.
    pub microphone: Option<String>,
    /// When the microphone listens, or `None` until the person has chosen.
    pub mode: Option<Mode>,
    /// The volume of the game's sounds, in percent.
    pub volume: u8,
    /// The step that the guided lesson has reached.
    pub guide: Step,
    /// The window's width and height.
    pub window: [u16; 2],
    /// The size of everything in the window, in percent.
    pub zoom: u16,
    /// The typed cue words that the number keys repeat to the dog, in the order of the keys.
    pub words: Vec<String>,
    #[serde(skip_serializing_if = "Keymap::is_usual")]
    pub keys: Keymap,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: Default::default(),
            guest_name: Default::default(),
            microphone: Default::default(),
            mode: Default::default(),
            volume: 70,
            guide: Default::default(),
            window: [1280, 720],
            zoom: 100,
            words: Default::default(),
            keys: Default::default(),
        }
    }
}

/// Settings, and the file that keeps them. A file that cannot be read is never written.
pub struct SettingsFile {
    path: PathBuf,
    settings: Settings,
    trouble: Option<SettingsError>,
    is_trouble_told: bool,
}

impl SettingsFile {
    /// Reads the settings in a data folder. A broken file gives the defaults, with the microphone muted.
    pub fn open(folder: &Path) -> Self {
        let path = folder.join("settings.toml");
        match read(&path) {
            Ok(settings) => Self { path, settings, trouble: None, is_trouble_told: false },
            Err(error) => {
                // The file may say to mute, and a typo must not open anybody's microphone.
                let settings = Settings { mode: Some(Mode::Mute), ..Settings::default() };
                Self { path, settings, trouble: Some(error), is_trouble_told: false }
            }
        }
    }

    pub fn get(&self) -> &Settings {
        &self.settings
    }

    /// Applies `change` to the settings in memory, and saves it. The file is read afresh and changed in turn, so that
    /// what another window has saved there is kept.
    pub fn change(&mut self, change: impl Fn(&mut Settings)) {
        let before = self.settings.clone();
        change(&mut self.settings);
        if self.settings != before {
            let saved = read(&self.path).and_then(|mut stored| {
                change(&mut stored);
                write(&self.path, &stored).map_err(|cause| SettingsError::Unwritable { path: self.path.clone(), cause })
            });
            if let Err(error) = saved {
                self.trouble = Some(error);
            }
        }
    }

    /// Sets the setting that `setting` selects to `value`, and saves it. If the value is unchanged this costs only a
    /// comparison, so it may be called in every frame.
    pub fn set<T: Clone + PartialEq>(&mut self, setting: impl Fn(&mut Settings) -> &mut T, value: &T) {
        if setting(&mut self.settings) != value {
            self.change(|settings| setting(settings).clone_from(value));
        }
    }

    /// Returns a message on why the file cannot be used. It does so only once, however often the file fails.
    pub fn take_trouble(&mut self) -> Option<String> {
        if self.is_trouble_told {
            return None;
        }
        let trouble = self.trouble.take()?;
        self.is_trouble_told = true;
        Some(trouble.to_string())
    }
}

/// Why the settings file cannot be used.
#[derive(Debug, thiserror::Error)]
enum SettingsError {
    #[error(
        "cannot read {}: {cause}. Until you mend it, the default settings are used, the microphone starts muted, \
         and no change is remembered",
        .path.display()
    )]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot save {}: {cause}", .path.display())]
    Unwritable { path: PathBuf, cause: anyhow::Error },
}

fn read(path: &Path) -> Result<Settings, SettingsError> {
    let unreadable = |cause: String| SettingsError::Unreadable { path: path.into(), cause };
    let bytes = small_file::read(path).map_err(|error| unreadable(error.to_string()))?.unwrap_or_default();
    let text = String::from_utf8(bytes).map_err(|_| unreadable("it is not UTF-8".into()))?;
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        let message = error.message().replace("u8", "a number from 0 to 100").replace("u16", "a whole number");
        unreadable(format!("line {line}: {message}"))
    })
}

fn write(path: &Path, settings: &Settings) -> anyhow::Result<()> {
    Ok(small_file::write(path, toml::to_string(settings)?.as_bytes())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_windows_keep_each_others_changes() {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("new");
        let mut host = SettingsFile::open(&data);
        let mut guest = SettingsFile::open(&data);
        host.change(|settings| settings.name = Some("Zoë".into()));
        guest.change(|settings| settings.mode = Some(Mode::PushToTalk));

        let mut tomorrow = SettingsFile::open(&data);
        let expected = Settings { name: Some("Zoë".into()), mode: Some(Mode::PushToTalk), ..Settings::default() };
        assert_eq!(tomorrow.get(), &expected);
        assert_eq!(tomorrow.take_trouble(), None);
    }

    #[test]
    fn a_file_from_notepad_is_read() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("settings.toml"), "\u{feff}name = 'ann'\r\nvolume = 5\r\n").unwrap();
        let expected = Settings { name: Some("ann".into()), volume: 5, ..Settings::default() };
        assert_eq!(SettingsFile::open(folder.path()).get(), &expected);
    }

    #[test]
    fn a_damaged_file_is_reported_once_and_left_alone() {
        for (damage, cause) in
            [(&b"volume = 5\nmode = \"loud\""[..], "line 2"), (b"colume = 5", "colume"), (b"\xff\x00", "UTF-8")]
        {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("settings.toml");
            std::fs::write(&path, damage).unwrap();
            let mut file = SettingsFile::open(folder.path());
            let trouble = file.take_trouble().unwrap();
            assert!(trouble.contains("settings.toml") && trouble.contains(cause), "{trouble}");
            assert_eq!(file.get(), &Settings { mode: Some(Mode::Mute), ..Settings::default() });

            file.change(|settings| settings.volume = 20);
            assert_eq!((file.get().volume, file.take_trouble()), (20, None));
            assert_eq!(std::fs::read(&path).unwrap(), damage);
        }
    }
}
