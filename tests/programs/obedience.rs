//! Tests of the exercises, props and markers through the real server and bot, with typed words.

use courtyard_eval::stage::act;
use courtyard_eval::trainer::{Exercise, Trainer};
use serde_json::{Value, json};

use crate::harness::{Bot, Server};
use crate::speech::speakers;

fn dog(answer: &Value) -> &Value {
    &answer["dogs"][0]
}

fn metres_to_dog(answer: &Value) -> f64 {
    let offset = |axis: usize| answer["me"]["pos"][axis].as_f64().unwrap() - dog(answer)["pos"][axis].as_f64().unwrap();
    offset(0).hypot(offset(2))
}

/// Waits until an answer passes `is_seen`, and returns the seconds that this took.
fn wait_until(bot: &mut Bot, is_seen: impl Fn(&Value) -> bool) -> f64 {
    let ticks = (0..2400).find(|_| is_seen(&bot.ask("wait 0.05")));
    f64::from(ticks.expect("it happens within two minutes")) * 0.05
}

fn wait_for(bot: &mut Bot, doing: &str) {
    wait_until(bot, |answer| dog(answer)["doing"] == doing);
}

/// Marks with the typed word "yes", and tosses a treat.
fn mark(bot: &mut Bot) {
    bot.run(&["wait 0.3", "type yes", "wait 0.4", "treat", "wait 2.5"]);
}

#[test]
fn things_are_put_down_moved_and_taken_back_and_bad_ones_are_refused() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut bot = server.join("ann");
    let answer = bot.run(&["put mat 1 1", "put Mat 2 8", "put rope -3 6", "put bone 3 6", "put bone OFF", "wait 0.1"]);
    let lying = |kind, x, z| json!({"kind": kind, "owner": "ann", "pos": [x, 0.05, z]});
    assert_eq!(answer["things"], json!([lying("mat", 2.0, 8.0), lying("rope", -3.0, 6.0)]));
    assert!(bot.ask("put sofa 1 1")["error"].as_str().unwrap().contains("mat, ball, bone"));
    assert_eq!(bot.ask("put mat 1")["ok"], false);
    let answer = bot.run(&["put mat 1e30 0", "wait 0.1"]);
    assert!(answer["events"].to_string().contains("more than 30 m"), "{answer}");
    assert_eq!(answer["things"][0]["pos"][0], 2.0);
}

#[test]
fn a_taught_come_is_much_quicker_than_any_other_word_and_beats_a_treat() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 2);
    let mut bot = server.join("ann");
    bot.run(&["adopt Rex", "wait 0.5"]);
    for _ in 0..6 {
        bot.run(&["click", "treat", "wait 2"]);
    }
    let mut walks_back = Vec::new();
    for _ in 0..6 {
        bot.run(&["put treat 7 9", "wait 0.1"]);
        wait_until(&mut bot, |answer| answer["things"] == json!([]));
        wait_until(&mut bot, |answer| dog(answer)["doing"] != "eat");
        bot.ask("type here");
        walks_back.push(wait_until(&mut bot, |answer| metres_to_dog(answer) < 1.8));
        bot.run(&["wait 0.3", "click", "treat", "wait 3"]);
    }
    assert!(walks_back[5] < 0.75 * walks_back[0], "{walks_back:?}");

    bot.ask("put treat 7 9");
    wait_until(&mut bot, |answer| metres_to_dog(answer) > 4.5);
    assert_eq!(dog(&bot.run(&["type here", "wait 0.1"]))["doing"], "come");
    wait_until(&mut bot, |answer| metres_to_dog(answer) < 1.8);
    assert_eq!(bot.ask("look")["things"][0]["kind"], "treat");
}

#[test]
fn walking_straight_away_from_a_dog_does_not_bring_it_to_heel() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut bot = server.join("ann");
    bot.run(&["adopt Rex", "walk 1 6", "wait 6"]);
    for _ in 0..6 {
        bot.run(&["click", "treat", "wait 2"]);
    }
    for _ in 0..4 {
        bot.run(&["walk 1 6", "wait 5"]);
        wait_until(&mut bot, |answer| metres_to_dog(answer) < 2.0);
        let answer = bot.ask("look");
        let [x, z] = [0, 2].map(|axis| {
            let me = answer["me"]["pos"][axis].as_f64().unwrap();
            me + 4.0 * (me - dog(&answer)["pos"][axis].as_f64().unwrap()) / metres_to_dog(&answer)
        });
        bot.ask(format!("walk {x} {z}"));
        for _ in 0..20 {
            assert_ne!(dog(&bot.ask("wait 0.05"))["doing"], "heel");
        }
    }
}

#[test]
fn a_marker_a_stay_and_a_toy_survive_kill_9_and_a_trip_to_another_world() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    let file = other.path().join("rex.dog");
    let server = Server::lockstep(data.path(), 3);
    let mut bot = server.join("ann");
    let mut trainer = Trainer::new(&speakers()[0], 3);
    act(&mut bot, &mut trainer, async |trainer| {
        trainer.adopt().await;
        trainer.charge().await;
        trainer.teach_exercise(Exercise::Toy("rope"), 0).await.unwrap();
    });
    for _ in 0..8 {
        mark(&mut bot);
    }
    for _ in 0..6 {
        wait_for(&mut bot, "down");
        bot.ask("type down");
        mark(&mut bot);
    }
    for seconds in [1, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4] {
        bot.run(&["type down", "wait 0.5", "type stay", &format!("wait {seconds}"), "type free"]);
        mark(&mut bot);
    }
    bot.run(&["wait 1", &format!("export {}", file.display())]);
    drop(server);

    let restarted = Server::lockstep(data.path(), 4);
    let elsewhere = Server::lockstep(other.path(), 5);
    let mut visitor = elsewhere.join("cy");
    visitor.run(&[&format!("import {}", file.display()), "wait 0.1"]);
    for mut bot in [restarted.join("ann"), visitor] {
        let mind = bot.ask("mind")["mind"].take();
        let tuple = |when: &str| mind["tuples"].as_array().unwrap().iter().find(|it| it["when"] == when).unwrap();
        assert_eq!(tuple("“stay”")["conditions"], json!(["it is lying down"]));
        assert_eq!(tuple("“stay”")["duration"], "until released");
        assert!(mind["tuples"].as_array().unwrap().iter().any(|it| it["target"] == "rope" && it["cue"].is_number()));

        bot.run(&["type down", "wait 0.5", "type stay", "walk 6 9", "wait 2"]);
        for word in ["good", "down", "stay"] {
            bot.ask(format!("type {word}"));
            assert!((0..30).all(|_| dog(&bot.ask("wait 0.1"))["posture"] == "down"), "it moved at {word}");
        }
        assert_eq!(dog(&bot.ask("wait 90"))["posture"], "down");
        assert_ne!(dog(&bot.run(&["type free", "wait 0.2"]))["doing"], "down");
        assert_eq!(dog(&bot.run(&["type yes", "wait 0.1"]))["doing"], "look_for_food");
    }
}
