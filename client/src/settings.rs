//! What the window remembers from one day to the next.

use std::path::{Path, PathBuf};

use courtyard::keymap::Keymap;
use courtyard_guide::Step;
use serde::{Deserialize, Serialize};

use crate::audio::Mode;
use crate::small_file;

const MOST_LINES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The account in this person's own world.
    pub name: Option<String>,
    /// The name last used in somebody else's, kept apart so that a visit cannot lose them their dog.
    pub guest_name: Option<String>,
    /// A device's id. None is the system's default.
    pub microphone: Option<String>,
    /// None until the person has chosen.
    pub mode: Option<Mode>,
    /// In percent.
    pub volume: u8,
    /// How far the guide has come.
    pub guide: Step,
    /// Its width and height, and in percent the size of everything on it.
    pub window: [u16; 2],
    pub zoom: u16,
    /// The typed words on the number keys.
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
    trouble: Option<String>,
    is_trouble_told: bool,
}

impl SettingsFile {
    pub fn open(folder: &Path) -> Self {
        let path = folder.join("settings.toml");
        let read = read(&path);
        let trouble = read.clone().err();
        let settings = read.unwrap_or_else(|_| salvage(&path));
        Self { path, trouble, settings, is_trouble_told: false }
    }

    pub fn get(&self) -> &Settings {
        &self.settings
    }

    /// Makes the change here, and to the file as it now stands: another window may share it.
    pub fn change(&mut self, change: impl Fn(&mut Settings)) {
        let before = self.settings.clone();
        change(&mut self.settings);
        if self.settings != before {
            let saved = read(&self.path).and_then(|mut stored| {
                change(&mut stored);
                write(&self.path, &stored).map_err(|error| format!("cannot save {}: {error}", self.path.display()))
            });
            self.trouble = saved.err().or(self.trouble.take());
        }
    }

    /// Changes one setting. It costs only a comparison while that stays the same, so each frame may call it.
    pub fn set<T: Clone + PartialEq>(&mut self, setting: impl Fn(&mut Settings) -> &mut T, value: &T) {
        if setting(&mut self.settings) != value {
            self.change(|settings| setting(settings).clone_from(value));
        }
    }

    /// Why the file cannot be used, the first time that there is a reason.
    pub fn take_trouble(&mut self) -> Option<String> {
        let trouble = self.trouble.take().filter(|_| !self.is_trouble_told)?;
        self.is_trouble_told = true;
        Some(trouble)
    }
}

fn read(path: &Path) -> Result<Settings, String> {
    let fail = |cause: String| {
        format!(
            "cannot read {}: {cause}. The lines that can be read are used, but until you mend it no change is remembered",
            path.display()
        )
    };
    let bytes = small_file::read(path).map_err(|error| fail(error.to_string()))?.unwrap_or_default();
    let text = String::from_utf8(bytes).map_err(|_| fail("it is not UTF-8".into()))?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        let breaks = text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n');
        fail(format!(
            "line {}: {}",
            breaks.count() + 1,
            error.message().replace("u8", "a number from 0 to 100").replace("u16", "a whole number")
        ))
    })
}

/// Every line that makes sense by itself. One typo must not cost a person their name, and so their dog, or unmute them.
fn salvage(path: &Path) -> Settings {
    let bytes = small_file::read(path).ok().flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes).replace('\u{a0}', " ");
    let mut sound = String::new();
    // A line that was added at the end has fallen under `[keys]`, and one from there is nothing without it.
    for line in text.split(['\r', '\n']).map(str::trim).filter(|line| line.contains('=')).take(MOST_LINES) {
        let tries = [format!("{sound}{line}\n"), format!("{sound}keys.{line}\n")];
        sound = tries.into_iter().find(|text| toml::from_str::<Settings>(text).is_ok()).unwrap_or(sound);
    }
    toml::from_str(&sound).unwrap_or_default()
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
    fn one_bad_line_loses_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let text = "```toml\rname\u{a0}= \"ann\"\rvolume = \"50\"\rmode = \"mute\"\r```";
        std::fs::write(folder.path().join("settings.toml"), text).unwrap();
        let expected = Settings { name: Some("ann".into()), mode: Some(Mode::Mute), ..Settings::default() };
        assert_eq!(SettingsFile::open(folder.path()).get(), &expected);
    }

    #[test]
    fn one_bad_key_loses_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let text = "[keys]\nclick = 'F5'\npet = 'Spaec'\nvolume = 5";
        std::fs::write(folder.path().join("settings.toml"), text).unwrap();
        let expected: Settings = toml::from_str("volume = 5\nkeys.click = 'F5'").unwrap();
        assert!(!expected.keys.is_usual());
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

            file.change(|settings| settings.volume = 20);
            assert_eq!((file.get().volume, file.take_trouble()), (20, None));
            assert_eq!(std::fs::read(&path).unwrap(), damage);
        }
    }
}
