//! Tests of the commands that read and edit a dog's mind.

use crate::harness::{Bot, Server};

#[test]
fn a_mind_is_read_with_no_tick_and_through_a_delay() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join_with("ann", &["--delay", "300"]);
    assert!(ann.ask("mind")["error"].as_str().unwrap().contains("no dog"));
    let before = ann.run(&["adopt Rex", "wait 1"]);
    let answer = ann.run(&["mind", "mind"]);
    assert_eq!(answer["time"], before["time"]);
    assert_eq!(answer["mind"]["drives"][0]["name"], "hunger");
    assert!(ann.run(&["look"]).get("mind").is_none());
}

#[test]
fn the_record_is_written_as_csv_and_a_failed_write_names_the_file() {
    let data = tempfile::tempdir().unwrap();
    let file = data.path().join("the record.csv");
    let nowhere = data.path().join("missing/rex.json");
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "wait 2.5", "treat", "wait 20", &format!("csv \"{}\"", file.display())]);
    let text = std::fs::read_to_string(&file).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines[0], "\u{feff}number,minutes,trick,prompt,outcome,rewards_so_far");
    assert!(lines[1].ends_with(",unasked,rewarded,1") && lines[2].ends_with(",unasked,unrewarded,1"), "{text}");
    assert!(ann.ask(format!("export {}", nowhere.display()))["error"].as_str().unwrap().contains("missing/rex.json"));
}

#[test]
fn what_is_forgotten_stays_forgotten() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/world/tests/world/version-1.json");
    let listed = |answer: &serde_json::Value, list: &str, field: &str| -> Vec<String> {
        let lines = answer["mind"][list].as_array().unwrap().iter();
        lines.filter(|line| !line[field].is_null()).map(|line| line[field].to_string()).collect()
    };
    let whole = ann.run(&[&format!("import {file}"), "wait 0.1", "mind"]);
    let cue = listed(&whole, "percepts", "cue").remove(0);
    let lessened = ann.run(&["forget SLALOM", &format!("forget cue {cue}"), "wait 0.1", "mind"]);
    assert_eq!(listed(&lessened, "tricks", "name").len(), listed(&whole, "tricks", "name").len() - 1);
    assert_eq!(listed(&lessened, "percepts", "cue").len(), listed(&whole, "percepts", "cue").len() - 2);
    drop(server);

    let woken = Server::lockstep(data.path(), 1).join("ann").run(&["mind"]);
    for (list, field) in [("tricks", "name"), ("percepts", "cue"), ("tuples", "trick")] {
        assert_eq!(listed(&woken, list, field), listed(&lessened, list, field));
    }
}

/// Returns the names of the spoken cue and the gesture of the dog that was imported from `version-1.json`.
fn cue_names(bot: &mut Bot) -> [String; 2] {
    let answer = bot.run(&["wait 0.1", "mind"]);
    let percepts = answer["mind"]["percepts"].as_array().unwrap();
    [1, 5].map(|cue| percepts.iter().find(|line| line["cue"] == cue).unwrap()["name"].as_str().unwrap().into())
}

#[test]
fn what_follows_an_import_waits_for_the_file_and_a_hasty_exit_loses_nothing() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let old_dog = include_str!("../../server/world/tests/world/version-1.json");
    let file = data.path().join("slow.dog");
    std::fs::write(&file, format!("{old_dog}{}", " ".repeat(5 << 20))).unwrap();
    let mut ann = server.join("ann");
    ann.run(&[&format!("import {}", file.display()), "name cue 1 Hop"]);
    assert_eq!(ann.finish(), Some(0));
    assert_eq!(cue_names(&mut server.join("ann"))[0], "word “Hop”");
}

#[test]
fn a_label_outlives_a_restart_and_goes_with_the_dogs_file() {
    let data = tempfile::tempdir().unwrap();
    let file = data.path().join("rex.dog");
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let old_dog = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/world/tests/world/version-1.json");
    ann.run(&[&format!("import {old_dog}"), "wait 1", "name cue 1 Hop là", "name cue 5 انحنِ"]);
    let labelled = ["word “Hop là”", "gesture “انحنِ”"];
    assert_eq!(cue_names(&mut ann), labelled);
    for (line, cause) in [
        ("name cue 5 HOP LÀ", "cue 1 has that label already"),
        ("name cue 14 sit", "only spoken words and gestures"),
        ("forget label 99", "has no cue 99"),
    ] {
        let events = ann.run(&[line, "wait 0.1"])["events"].to_string();
        assert!(events.contains(cause), "{line}: {events}");
    }
    ann.run(&["wait 5", &format!("export {}", file.display())]);
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    assert_eq!(cue_names(&mut ann), labelled);
    ann.run(&[&format!("import {} as Twin", file.display()), "wait 1"]);
    assert_eq!(ann.run(&["look"])["me"]["dog"], "Twin");
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    assert_eq!(cue_names(&mut ann), labelled);
    ann.run(&["forget label 1", "forget label 5", "wait 5"]);
    drop(server);
    assert_eq!(cue_names(&mut Server::lockstep(data.path(), 1).join("ann")), ["word 1", "gesture 5"]);
}
