//! Tests that the building which is generated from a rule file can be walked through.

use std::fmt::Write;

use courtyard_eval::agents::trace::Trace;
use courtyard_eval::market::Hall;
use courtyard_world::Garden;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::hall_in;

/// Returns a rule file with randomly connected scenes. A one-way ring through all of them keeps it valid.
fn structure(scenes: usize, random: &mut ChaCha8Rng) -> String {
    let mut file = "name = \"Maze\"\nroles.guest = {}\n".to_owned();
    for scene in 0..scenes {
        writeln!(file, "scenes.s{scene}.roles.guest.max = {}", random.random_range(1..60)).unwrap();
        writeln!(file, "transitions.ring{scene} = {{ from = \"s{scene}\", to = \"s{}\" }}", (scene + 1) % scenes)
            .unwrap();
    }
    for extra in 0..random.random_range(0..=scenes) {
        let mut some = || {
            (0..random.random_range(1..3)).map(|_| format!("s{}", random.random_range(0..scenes))).collect::<Vec<_>>()
        };
        writeln!(file, "transitions.t{extra} = {{ from = {:?}, to = {:?} }}", some(), some()).unwrap();
    }
    file
}

#[test]
fn every_room_of_a_random_structure_can_be_walked_to_and_left_by_a_person_and_by_their_agent() {
    for (seed, scenes) in (0..).zip([1, 2, 3, 5, 8, 13, 21, 30]) {
        let file = structure(scenes, &mut ChaCha8Rng::seed_from_u64(seed));
        let mut hall = hall_in(Garden::from_bytes(file.as_bytes()).unwrap_or_else(|error| panic!("{error}")), &[]);
        for place in (0..scenes).map(|scene| format!("s{scene}")).chain(["garden".into()]) {
            hall.one(0, &format!("goto {place}"));
            assert_eq!(hall.people[0].place(), place, "seed {seed}: {:?}", hall.people[0].refusals().last());
        }
        for place in (0..scenes).rev().step_by(4).map(|scene| format!("s{scene}")) {
            let mut trace = Trace::default();
            hall.people[0].command(&format!("Do:EnterScene({place})"));
            let mut has_ended = |hall: &mut Hall| {
                trace.note(hall, 0);
                !hall.people[0].link.is_driven()
            };
            assert!((0..3).any(|_| hall.until(&mut has_ended)));
            assert_eq!(hall.people[0].place(), place, "seed {seed}: {:?}", hall.people[0].view().agent.reports.last());
            assert!(trace.is_possible(&hall.people[0].view().map));
        }
    }
}

#[test]
fn the_manuals_whole_file_is_sound_and_serves_tea() {
    let manual = include_str!("../../docs/institutions.md");
    let file = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let garden = Garden::from_bytes(file.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(garden.institutions()[0].warnings().findings(), []);
    let mut hall = hall_in(garden, &[]);
    hall.one(0, "goto Counter");
    hall.one(0, "Order(2)");
    hall.wait(4.0);
    hall.one(0, "Settle()");
    let standing = &hall.people[0].view().standing;
    assert_eq!((standing.credit, standing.goods[0].count, standing.obligations.len()), (992, 2, 0));
}
