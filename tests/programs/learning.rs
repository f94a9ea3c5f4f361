//! Tests that what a dog learns through the real server and bot lasts, and that the lessons meet their targets.

use courtyard_eval::acoustics::living_room;
use courtyard_eval::lessons::{self, Materials, show_one_of_each, teach_one_of_each};
use courtyard_eval::stage::act;
use courtyard_eval::trainer::Trainer;
use courtyard_eval::voices::VoiceClip;

use crate::harness::Server;
use crate::speech::speakers;

pub async fn teach_sit(trainer: &mut Trainer) {
    trainer.adopt().await;
    trainer.charge().await;
    trainer.capture("sit", 8).await.unwrap();
    assert!(trainer.name("sit", 0).await.unwrap() <= 6);
}

/// Says five new takes of the cue, and returns how many bring a sit.
pub async fn sits_on_cue(trainer: &mut Trainer) -> usize {
    let mut sits = 0;
    for _ in 0..5 {
        let take = trainer.takes[0].pop().unwrap();
        if trainer.cue(take, Some("sit")).await.right {
            sits += 1;
        }
    }
    sits
}

#[test]
fn a_cue_and_the_clickers_charge_survive_kill_9() {
    let data = tempfile::tempdir().unwrap();
    let mut trainer = Trainer::new(&speakers()[0], 1);
    let server = Server::lockstep(data.path(), 1);
    let mut bot = server.join("ann");
    act(&mut bot, &mut trainer, teach_sit);
    let before = bot.run(&["wait 1"]);
    drop(server);

    let server = Server::lockstep(data.path(), 2);
    let mut bot = server.join("ann");
    let after = bot.run(&["look"]);
    assert_eq!(after["dogs"][0]["name"], "Rex");
    assert!((0.0..=1.0).contains(&(before["time"].as_f64().unwrap() - after["time"].as_f64().unwrap())));
    assert_eq!(bot.run(&["click", "wait 0.1"])["dogs"][0]["doing"], "look_for_food");
    assert_eq!(act(&mut bot, &mut trainer, sits_on_cue), 5);
    let stranger = trainer.takes[1][0].clone();
    assert!(!act(&mut bot, &mut trainer, async |trainer| trainer.cue(stranger, None).await).known);
}

#[test]
fn a_cue_is_taught_through_a_delay_and_outlives_its_examples_being_replaced() {
    let data = tempfile::tempdir().unwrap();
    let mut trainer = Trainer::new(&speakers()[1], 2);
    let server = Server::lockstep(data.path(), 2);
    let mut bot = server.join_with("ann", &["--delay", "300"]);
    act(&mut bot, &mut trainer, teach_sit);
    for _ in 0..3 {
        assert_eq!(act(&mut bot, &mut trainer, sits_on_cue), 5);
    }
    assert_eq!(bot.finish(), Some(0));
    assert_eq!(act(&mut server.join("ann"), &mut trainer, sits_on_cue), 5);
}

#[test]
fn one_of_everything_survives_kill_9_and_a_trip_to_another_world() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    let [before, after] = ["before.json", "after.json"].map(|name| other.path().join(name));
    let mut trainer = Trainer::new(&speakers()[0], 3);
    let server = Server::lockstep(data.path(), 6);
    let mut bot = server.join("ann");
    act(&mut bot, &mut trainer, teach_one_of_each).unwrap();
    bot.run(&["allow Bo", "avatar fridge", "name chain-1 お手", "wait 0.1", &format!("export {}", before.display())]);
    drop(server);

    let server = Server::lockstep(data.path(), 4);
    let mut bot = server.join("ann");
    let woken = bot.run(&[&format!("export {}", after.display()), "mind"]);
    assert_eq!([&woken["me"]["avatar"], &woken["mind"]["trainers"][0]], ["fridge", "Bo"]);
    let [before_restart, after_restart] = [&before, &after].map(|file| {
        let mut file: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        for moving_on in ["age", "temper"] {
            _ = file["memory"][moving_on].take();
        }
        file["memory"].take()
    });
    assert!(before_restart == after_restart);
    assert_eq!(act(&mut bot, &mut trainer, show_one_of_each), Some([true; 4]));

    let elsewhere = Server::lockstep(other.path(), 5);
    let mut bot = elsewhere.join("cy");
    let imported = bot.run(&[&format!("import {} as Copy", before.display()), "wait 0.1", "mind"]);
    assert_eq!(imported["mind"]["tricks"].as_array().unwrap().last().unwrap()["name"], "お手");
    assert_eq!(act(&mut bot, &mut trainer, show_one_of_each), Some([true; 4]));
}

#[test]
fn the_lessons_meet_their_targets_with_synthetic_voices() {
    let rooms = vec![VoiceClip::of(&living_room())];
    let materials = Materials { speakers: speakers(), noises: Vec::new(), sounds: Vec::new(), rooms };
    let report = lessons::measure(&materials, 4, &[]).unwrap();
    // These lessons need more seeds. In four runs, one cue that keeps the name, one dog that learns its
    // neighbour's word, or one that is slow to be shaped, costs a tenth or more.
    let on_twenty =
        lessons::measure(&materials, 20, &["after_name".into(), "side_by_side".into(), "higher_paw".into()]).unwrap();
    // Skip the figures with no data: these voices have too few words for some, and there is no noise and no hallway.
    let is_judged = |miss: &String| on_twenty.value(miss).is_none() && report.value(miss).is_some();
    let others = report.misses().into_iter().filter(is_judged);
    let misses = Vec::from_iter(others.chain(on_twenty.misses()));
    assert!(misses.is_empty(), "{misses:?}\n{report}\n{on_twenty}");
    assert_eq!(report.to_json()["first_cue"]["success"], 1.0);
}
