use courtyard_eval::lessons::{self, Materials};
use courtyard_eval::stage::act;
use courtyard_eval::trainer::Trainer;

use crate::harness::Server;
use crate::speech::speakers;

async fn teach_sit(trainer: &mut Trainer) {
    trainer.adopt().await;
    trainer.charge().await;
    trainer.capture("sit", 8).await.unwrap();
    assert!(trainer.name("sit", 0).await.unwrap() <= 6);
}

/// How many of five new takes of the cue bring a sit.
async fn sits_on_cue(trainer: &mut Trainer) -> usize {
    let mut sits = 0;
    for _ in 0..5 {
        let take = trainer.takes[0].pop().unwrap();
        sits += usize::from(trainer.cue(take, Some("sit")).await.right);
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
fn the_lessons_meet_their_targets_with_synthetic_voices() {
    let materials = Materials { speakers: speakers(), noises: Vec::new(), sounds: Vec::new() };
    let report = lessons::measure(&materials, 6, &[]).unwrap();
    assert!(report.misses().is_empty(), "{report}");
    assert_eq!(report.to_json()["first_cue"]["success"], 1.0);
}
