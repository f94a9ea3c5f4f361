//! The dog file: an exported dog as JSON, with a version and a checksum.

use courtyard_brain::Brain;
use courtyard_brain::memory::{Memory, Signal};
use courtyard_protocol::{clean_name, name_key};
use serde::Deserialize;
use serde_json::{Number, Value, json};

use super::dog::{is_inborn, puppy_brain};
use crate::files::checksum::Canonical;
use crate::files::json_file::{self, Format};

/// The dog file's format. Version 2 adds labels, intonation, markers, conditions, targets and durations. All may be left
/// out, so version 1 reads as it is.
const FORMAT: Format = Format { name: "courtyard-dog", kind: "dog file", version: 2 };
/// The most characters of a typed cue in a dog file. It is more than can be typed, since normalising case and Unicode
/// form can lengthen a word.
const TYPED_WORD_CHARS: usize = 600;

pub(crate) fn write(name: &str, coat: u8, memory: &Memory) -> String {
    // By way of text, which has an f32's shortest digits. `json!` would widen it first.
    let text = serde_json::to_string(memory).expect("a memory is plain data");
    let memory: Value = serde_json::from_str(&text).expect("it has just been written");
    let checksum = Canonical::deserialize(&memory).expect("its objects are small").checksum();
    let file = json!({"format": FORMAT.name, "version": FORMAT.version, "name": name, "coat": coat, "checksum": checksum, "memory": memory});
    format!("{file:#}\n")
}

/// A dog that has been read from a dog file, and has no owner yet.
pub(crate) struct ImportedDog {
    pub name: String,
    pub coat: Option<u8>,
    pub brain: Brain,
}

/// A dog file's fields. Its memory is read twice: in canonical form for the checksum, and then as a [`Memory`].
#[derive(Deserialize)]
struct File<M> {
    name: Option<String>,
    coat: Option<Number>,
    checksum: Option<String>,
    memory: M,
}

pub(crate) fn read(bytes: &[u8]) -> Result<ImportedDog, String> {
    let text = FORMAT.open(bytes)?;
    let File::<Canonical> { checksum, memory, .. } = json_file::parse(&text)?;
    if checksum != Some(memory.checksum()) {
        return Err("it is damaged, or its memory has been edited: the checksum does not match".into());
    }
    let File { name, coat, memory, .. } = json_file::parse(&text)?;
    let name = name.ok_or("its \"name\" is missing")?;
    let name = clean_name(&name).map_err(|error| format!("the dog's name cannot be used: {error}"))?;
    let coat = coat.map(u8::deserialize).transpose().map_err(|_| "its \"coat\" is not a whole number up to 255")?;
    check_labels(&memory)?;
    let brain = puppy_brain().recalling(memory).map_err(|cause| format!("it cannot be a dog's: {cause}"))?;
    // The names are checked as the brain has them, since it renames a learned trick whose name has become inborn.
    if !names_are_sound(&brain.memory()) {
        return Err("it is damaged: it holds a name that cannot be used".into());
    }
    Ok(ImportedDog { name, coat, brain })
}

/// Checks the labels of cues as strictly as typed ones are checked.
fn check_labels(memory: &Memory) -> Result<(), String> {
    let mut taken = std::collections::BTreeSet::new();
    for cue in &memory.cues {
        let Some(label) = &cue.label else { continue };
        let cause = match clean_name(label) {
            Err(error) => error.to_string(),
            Ok(clean) if clean != *label => "it has stray spaces or uncomposed accents".into(),
            Ok(_) if !taken.insert(name_key(label)) => "another cue has it too".into(),
            Ok(_) => continue,
        };
        return Err(format!("the label of cue {} cannot be used: {cause}", cue.id));
    }
    Ok(())
}

/// Whether every name in a memory could have been typed. Other people see these names.
fn names_are_sound(memory: &Memory) -> bool {
    let is_name = |name: &str| clean_name(name).is_ok_and(|clean| clean == name);
    let learned = || memory.tricks.iter().filter(|trick| trick.path.is_some() || !trick.links.is_empty());
    let mut taken = std::collections::BTreeSet::new();
    learned().all(|trick| {
        let mut names = vec![&*trick.key];
        names.extend(trick.name.as_deref().filter(|name| name_key(name) != name_key(&trick.key)));
        names.into_iter().all(|name| is_name(name) && !is_inborn(&name_key(name)) && taken.insert(name_key(name)))
    }) && memory.trials.iter().all(|trial| is_name(&trial.trick))
        && memory.cues.iter().all(|cue| match &cue.signal {
            Signal::Spoken(examples) => examples.iter().all(|example| is_name(&example.voice)),
            Signal::Typed(word) => word.chars().count() <= TYPED_WORD_CHARS && !word.contains(char::is_control),
            _ => true,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learned_trick_whose_name_has_become_inborn_is_renamed_and_kept() {
        let mut memory = read(include_bytes!("../../tests/world/version-1.json")).unwrap().brain.memory();
        let lured = memory.tricks.iter_mut().find(|trick| trick.path.is_some()).unwrap();
        lured.name = Some("Heel".into());
        let brain = read(write("Rex", 0, &memory).as_bytes()).unwrap().brain;
        assert!(brain.trick_names().any(|name| name == "Heel (trick-1)"));
    }

    #[test]
    fn a_label_that_could_not_be_typed_is_refused_even_with_a_right_checksum() {
        let mut memory = read(include_bytes!("../../tests/world/version-1.json")).unwrap().brain.memory();
        memory.cues[0].label = Some("Hop".into());
        let long = "x".repeat(33);
        for (label, cause) in [
            ("", "empty"),
            (&long, "longer than 32"),
            ("a\u{1b}", "invisible"),
            (" a", "stray"),
            ("HOP", "another cue"),
        ] {
            memory.cues[1].label = Some(label.into());
            let error = read(write("Rex", 0, &memory).as_bytes()).err().unwrap();
            assert!(error.contains("label of cue 5") && error.contains(cause), "{error}");
        }
    }
}
