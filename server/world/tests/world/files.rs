//! Dog files.

use courtyard_protocol::limits::{UPLOAD_BYTES, UPLOAD_PART_BYTES};
use serde_json::Value;

use super::*;

/// A dog with one of everything. It must open in every later version.
const VERSION_1: &str = include_str!("version-1.json");

pub fn ask(world: &mut World, question: Question) -> Reply {
    world.ask(ANN, 1, question);
    let Some(ToClient::Reply { reply, .. }) = world.frame_for(ANN).map(|mut frame| frame.remove(0).message) else {
        panic!("a reply comes first in the next frame")
    };
    reply
}

pub fn export(world: &mut World) -> String {
    match ask(world, Question::Export) {
        Reply::Export(text) => text,
        other => panic!("{other:?}"),
    }
}

pub fn import(world: &mut World, file: &[u8]) -> Vec<ToClient> {
    let parts = file.chunks(UPLOAD_PART_BYTES).enumerate();
    let parts = parts.map(|(index, part)| Intent::ImportPart { first: index == 0, bytes: part.into() });
    ann_does(world, parts.chain([Intent::Import { name: None }]), 1)
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_version_1_file_opens_whole_however_it_was_saved() {
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut sorted = parsed(VERSION_1);
    sorted.sort_all_objects();
    for file in [VERSION_1.as_bytes(), windows.as_bytes(), &wide, format!("{sorted:#}").replace(".0,", ",").as_bytes()]
    {
        let mut world = world(1);
        let messages = import(&mut world, file);
        assert!(messages.contains(&ToClient::DogEnters { id: 3, name: "Rex 2".into(), owner: "ann".into(), coat: 4 }));
        assert!(as_version_1(parsed(&export(&mut world))["memory"].take()) == parsed(VERSION_1)["memory"]);
    }
}

/// Leaves out of a memory the inborn tricks and the field that are newer than version 1.
fn as_version_1(mut memory: Value) -> Value {
    let is_older = |name: &Value| !["come", "heel", "go_to", "touch", "leave"].contains(&name.as_str().unwrap());
    memory.as_object_mut().unwrap().remove("cue_reliance");
    memory["tuples"].as_array_mut().unwrap().retain(|tuple| is_older(&tuple["trick"]));
    memory["tricks"].as_array_mut().unwrap().retain(|trick| is_older(&trick["key"]));
    memory
}

#[test]
fn each_puppy_has_a_coat_and_a_temperament_of_its_own_and_takes_them_to_another_world() {
    let mut home = world(1);
    let mut elsewhere = world(6);
    let mut natures = Vec::new();
    let nature = |world: &mut World| {
        let file = parsed(&export(world));
        let Reply::Mind(mind) = ask(world, Question::Mind) else { panic!("it has a mind") };
        (file["coat"].as_u64().unwrap(), mind.temperament)
    };
    for name in ["A", "B", "C"] {
        ann_does(&mut home, [Intent::Adopt { name: name.into() }], 200);
        natures.push(nature(&mut home));
    }
    assert_eq!(natures, [(4, "mellow".into()), (5, "nosy".into()), (6, "sensitive".into())]);
    import(&mut elsewhere, export(&mut home).as_bytes());
    assert_eq!(nature(&mut elsewhere), natures[2]);
}

#[test]
fn a_bad_file_is_refused_with_the_reason() {
    let changed = |from: &str, to: &str| VERSION_1.replacen(from, to, 1).into_bytes();
    for (file, reason) in [
        (Vec::new(), "empty"),
        (vec![0xff; 99], "not text"),
        (b"[1, 2]".into(), "not a dog file"),
        (b"name = 'Rex'".into(), "not a dog file"),
        (VERSION_1.as_bytes()[..VERSION_1.len() / 2].into(), "cut short"),
        (changed("\"version\":1", "\"version\":3"), "version 3"),
        (changed("\"practice\":", "\"practice\":1"), "checksum"),
        (changed("\"name\":\"Rex\"", "\"name\":\"\""), "name cannot be used"),
        (changed("\"name\":\"Rex\"", "\"name\":\"Rex\",\"coat\":-1"), "coat"),
        (vec![b' '; UPLOAD_BYTES + 1], "too large"),
    ] {
        let messages = import(&mut world(1), &file);
        assert!(
            matches!(refusals(&messages)[..], [only] if only.contains(reason)),
            "{reason}: {:?}",
            refusals(&messages)
        );
        assert!(!messages.iter().any(|message| matches!(message, ToClient::DogEnters { .. })));
    }
}

/// A checksum can be forged, so whatever a memory says must be refused or harmless.
#[test]
fn a_memory_with_any_value_changed_is_refused_or_lives() {
    fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
        found.push(pointer.clone());
        match value {
            Value::Array(items) => {
                (0..).zip(items).take(14).for_each(|(at, it)| leaves(it, format!("{pointer}/{at}"), found))
            }
            Value::Object(fields) => fields.iter().for_each(|(key, it)| leaves(it, format!("{pointer}/{key}"), found)),
            _ => {}
        }
    }
    let sound = parsed(VERSION_1)["memory"].take();
    let mut pointers = Vec::new();
    leaves(&sound, String::new(), &mut pointers);
    let values = parsed(r#"[0, 1, -1, 4294967295, 1e30, null, [], "", "chain-1", "trick-1"]"#);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut outcomes = [0, 0];
    for _ in 0..1500 {
        let mut memory = sound.clone();
        *memory.pointer_mut(&pointers[random.random_range(0..pointers.len())]).unwrap() =
            values[random.random_range(0..10)].clone();
        let Ok(memory) = serde_json::from_value(memory) else { continue };
        let mut world = World::new(garden(), SavedWorld::new(1));
        let dog = SavedDog { owner: ANN, name: "Rex".into(), ..SavedDog::default() };
        let has_joined = world
            .join(ANN, "ann", SavedPerson { avatar: None, dogs: vec![(1, dog, memory)], ..SavedPerson::default() })
            .is_ok_and(|damage| damage.is_empty());
        outcomes[usize::from(has_joined)] += 1;
        for word in ["sit", "slalom", "waltz"].into_iter().filter(|_| has_joined) {
            ann_does(&mut world, [Intent::TypeWord { word: word.into(), seen: u64::MAX }], 60);
            ann_does(&mut world, [Intent::Treat { seen: u64::MAX }], 30);
            ask(&mut world, Question::Mind);
        }
    }
    assert!(outcomes.iter().all(|count| *count > 50), "{outcomes:?}");
}
