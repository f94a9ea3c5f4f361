//! Key bindings. Any text that names a key gets the name from here, so that it shows the person's own binding.

mod control;
mod editor;

use std::collections::BTreeMap;

use eframe::egui::{Context, Id, Key};
use serde::{Deserialize, Serialize};

pub use control::Control;
pub use editor::Editor;

/// The keys that cannot be bound, because they close cards, run, or make shortcuts.
const RESERVED: [Key; 9] = [
    Key::Escape,
    Key::ShiftLeft,
    Key::ShiftRight,
    Key::ControlLeft,
    Key::ControlRight,
    Key::AltLeft,
    Key::AltRight,
    Key::SuperLeft,
    Key::SuperRight,
];

/// Keys that no control has by default, and that are in the same place in every layout.
const UNUSED: [Key; 8] = [Key::F5, Key::F6, Key::F7, Key::F8, Key::F9, Key::F10, Key::F3, Key::F4];

/// The bindings that differ from the defaults. No two controls share a key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>", into = "BTreeMap<String, String>")]
pub struct Keymap(BTreeMap<Control, Key>);

/// The letters that the keyboard layout gives on the four walking keys. It is not saved, since people switch layouts.
#[derive(Default)]
pub struct Layout(BTreeMap<Control, Key>);

impl Layout {
    pub fn note_press(&mut self, letter: Key, place: Key) {
        self.0.extend(Control::WALKS.into_iter().find(|walk| walk.usual_key() == place).map(|walk| (walk, letter)));
    }
}

impl Keymap {
    pub fn key(&self, control: Control) -> Key {
        self.0.get(&control).copied().unwrap_or(control.usual_key())
    }

    pub fn is_usual(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the control for a key press. `letter` is the logical key, and `place` is the physical key by its US
    /// name.
    pub fn control(&self, letter: Key, place: Key) -> Option<Control> {
        let all = || Control::ALL.iter().copied();
        let usual = || all().filter(|control| !self.0.contains_key(control));
        let chosen = self.0.iter().find(|(_, key)| **key == letter).map(|(control, _)| *control);
        chosen
            .or_else(|| usual().find(|it| it.goes_by_place() && it.usual_key() == place))
            .or_else(|| usual().find(|it| !it.goes_by_place() && it.usual_key() == letter))
            .or_else(|| all().find(|it| it.spare_key() == Some(letter)))
            // With Shift down, a key that has no letter may have no name but its place's.
            .or_else(|| Control::WALKS.into_iter().find(|it| it.usual_key() == place))
    }

    /// Adapts the keymap to a layout with other letters on the walking keys. A control whose letter is now on a walking
    /// key gets the letter that this frees. The person's own bindings are unchanged.
    pub fn on(&self, layout: &Layout) -> Self {
        let mut adapted = self.clone();
        for (walk, letter) in &layout.0 {
            if !self.0.iter().any(|(control, key)| control == walk || key == letter) {
                adapted.bind(*walk, *letter).ok();
            }
        }
        adapted
    }

    /// Binds a key to a control. Another control that had the key gets this one's old key, and is returned.
    pub fn bind(&mut self, control: Control, key: Key) -> Result<Option<Control>, KeymapError> {
        if RESERVED.contains(&key) {
            return Err(KeymapError::Reserved(key));
        }
        let old = self.key(control);
        let other = Control::ALL.iter().find(|it| **it != control && self.key(**it) == key);
        self.0.extend(other.map(|other| (*other, old)).into_iter().chain([(control, key)]));
        self.0.retain(|control, key| control.usual_key() != *key);
        Ok(other.copied())
    }
}

/// Why a key cannot be bound. Controls and keys are named as the settings file wrote them.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum KeymapError {
    #[error("{} cannot be bound", key_name(*.0))]
    Reserved(Key),
    #[error("{0} is not among the controls: {names}", names = control_names())]
    UnknownControl(String),
    #[error("{control} is bound to {key:?}, which is not the name of a key")]
    UnknownKey { control: String, key: String },
    #[error("{first} and {second} are both bound to {}", key_name(*.key))]
    Conflict { first: String, second: String, key: Key },
}

fn control_names() -> String {
    Vec::from_iter(Control::ALL.iter().map(|control| control.name())).join(", ")
}

fn key_name(key: Key) -> &'static str {
    Some(key.symbol_or_name()).filter(|symbol| symbol.is_ascii()).unwrap_or(key.name())
}

impl TryFrom<BTreeMap<String, String>> for Keymap {
    type Error = KeymapError;

    fn try_from(lines: BTreeMap<String, String>) -> Result<Self, KeymapError> {
        let mut keymap = Self::default();
        let mut named = BTreeMap::new();
        let mut bindings = Vec::new();
        for (name, written) in &lines {
            let control = Control::named(name).ok_or_else(|| KeymapError::UnknownControl(name.clone()))?;
            let is_it =
                |key: &&Key| [key.name(), key_name(**key)].iter().any(|it| it.eq_ignore_ascii_case(written.trim()));
            let key = Key::ALL.iter().find(is_it).copied().or(Key::from_name(written));
            let key = key.ok_or_else(|| KeymapError::UnknownKey { control: name.clone(), key: written.clone() })?;
            if let Some(other) = named.insert(key, name) {
                return Err(KeymapError::Conflict { first: other.clone(), second: name.clone(), key });
            }
            bindings.push((control, key));
        }
        // A swap would give such a control a key that the person has freed, and that their layout may need for walking.
        let displaced = Control::RECENT.into_iter().filter(|control| named.contains_key(&control.usual_key()));
        let displaced = displaced.filter(|control| bindings.iter().all(|(bound, _)| bound != control));
        let unused = UNUSED.into_iter().filter(|key| !named.contains_key(key));
        for (control, key) in displaced.zip(unused).chain(bindings.iter().copied()) {
            keymap.bind(control, key)?;
        }
        Ok(keymap)
    }
}

impl From<Keymap> for BTreeMap<String, String> {
    fn from(keymap: Keymap) -> Self {
        keymap.0.into_iter().map(|(control, key)| (control.name().into(), key_name(key).into())).collect()
    }
}

/// The names of keys or gamepad buttons that the screen shows for the controls.
#[derive(Clone, Default)]
pub struct Legend {
    pub keymap: Keymap,
    /// Whether to name gamepad buttons in place of keys, because the person is using a gamepad.
    pub is_for_pad: bool,
}

impl Legend {
    pub fn of(context: &Context) -> Self {
        context.data(|data| data.get_temp(Id::unique("legend"))).unwrap_or_default()
    }

    pub fn install(self, context: &Context) {
        context.data_mut(|data| data.insert_temp(Id::unique("legend"), self));
    }

    pub fn cap(&self, control: Control) -> &'static str {
        match control.button() {
            Some(button) if self.is_for_pad => button,
            _ => key_name(self.keymap.key(control)),
        }
    }

    /// Puts each control's key in the place of its name in braces, as in "Press {lure}".
    pub fn fill(&self, text: &str) -> String {
        let mut pieces = text.split('{');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |filled, piece| {
            match piece.split_once('}').and_then(|(name, rest)| Some((Control::named(name)?, rest))) {
                Some((control, rest)) => filled + self.cap(control) + rest,
                None => filled + "{" + piece,
            }
        })
    }
}

pub fn cap(context: &Context, control: Control) -> &'static str {
    Legend::of(context).cap(control)
}

pub fn fill(context: &Context, text: &str) -> String {
    Legend::of(context).fill(text)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;
    use rand::seq::IndexedRandom;

    use super::*;

    fn read(text: &str) -> Result<Keymap, String> {
        toml::from_str(text).map_err(|error| error.message().into())
    }

    #[test]
    fn after_any_bindings_every_control_has_a_key_of_its_own_and_the_file_gives_them_back() {
        let mut keymap = Keymap::default();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..400 {
            for &control in Control::ALL {
                assert_eq!(keymap.control(keymap.key(control), keymap.key(control)), Some(control));
            }
            assert_eq!(read(&toml::to_string(&keymap).unwrap()), Ok(keymap.clone()));
            let control = *Control::ALL.choose(&mut random).unwrap();
            let key = *Key::ALL.choose(&mut random).unwrap();
            assert_eq!(keymap.bind(control, key).is_ok(), keymap.key(control) == key);
        }
    }

    #[test]
    fn a_taken_key_is_swapped_and_the_screen_follows() {
        let mut keymap = Keymap::default();
        assert_eq!(keymap.bind(Control::Click, Key::Space), Ok(Some(Control::Talk)));
        let mut legend = Legend { keymap, is_for_pad: false };
        assert_eq!(legend.fill("{click}, {talk}, {console} {odd} {"), "Space, C, / {odd} {");
        legend.is_for_pad = true;
        assert_eq!(legend.fill("{click}, {mute}"), "RB, M");
    }

    #[test]
    fn once_somebody_has_walked_every_layout_reaches_every_control_by_the_key_that_is_shown() {
        let places = "qwertyuiopasdfghjkl;zxcvbnm,./";
        let layouts = [
            places,
            "azertyuiopqsdfghjklmwxcvbn,;:/",
            "',.pyfgcrlaoeuidhtns;qjkxbmwvz",
            "qwfpgjluy;arstdhneiozxcvbkm,./",
        ];
        for layout in layouts {
            let key = |letter: char| Key::from_name(&letter.to_string()).unwrap();
            let keys = Vec::from_iter(layout.chars().map(key).zip(places.chars().map(key)));
            let mut seen = Layout::default();
            for (letter, place) in &keys {
                seen.note_press(*letter, *place);
            }
            let keymap = Keymap::default().on(&seen);
            for &control in Control::ALL {
                let shown = keymap.key(control);
                let place = keys.iter().find(|(letter, _)| *letter == shown).map_or(shown, |(_, place)| *place);
                assert_eq!(keymap.control(shown, place), Some(control), "{layout}");
                assert!(!Control::WALKS.contains(&control) || place == control.usual_key(), "{layout}");
            }
        }
    }

    #[test]
    fn a_layout_moves_nothing_that_was_chosen_and_is_left_behind_with_a_press() {
        let chosen = read("click = 'Q'").unwrap();
        let mut layout = Layout::default();
        layout.note_press(Key::Q, Key::A);
        layout.note_press(Key::Z, Key::W);
        assert_eq!(chosen.on(&layout).control(Key::Q, Key::A), Some(Control::Click));
        assert_eq!(chosen.on(&layout).key(Control::WALKS[0]), Key::Z);
        layout.note_press(Key::W, Key::W);
        assert_eq!(chosen.on(&layout), chosen);
    }

    #[test]
    fn a_file_that_uses_the_keys_of_recent_controls_keeps_them_and_its_walking_keys() {
        let keymap = read("record = '6'\nclick = '0'\npet = 'F5'").unwrap();
        let controls = [Key::Num6, Key::Num0, Key::F5, Key::F6, Key::F7, Key::C].map(|key| keymap.control(key, key));
        let expected = [Control::Record, Control::Click, Control::Pet, Control::NextProp, Control::Call].map(Some);
        assert_eq!(controls[..], [&expected[..], &[None]].concat());
        assert_eq!(keymap.control(Key::Q, Key::A), Some(Control::Left), "on AZERTY");
    }

    #[test]
    fn a_file_is_read_in_any_case_and_its_faults_are_named() {
        assert_eq!(read("Click = 'space'").unwrap().key(Control::Talk), Key::C);
        assert_eq!(read("click = 'Spaec'").unwrap_err(), "click is bound to \"Spaec\", which is not the name of a key");
        assert_eq!(read("pet = 'f5'\nclick = 'F5'").unwrap_err(), "click and pet are both bound to F5");
        assert_eq!(read("click = 'Escape'").unwrap_err(), "Escape cannot be bound");
        assert!(read("clik = 'V'").unwrap_err().starts_with("clik is not among the controls: click, treat"));
    }
}
