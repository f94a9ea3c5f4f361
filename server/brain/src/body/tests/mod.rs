//! Tests of the pose graph and the motor, with helpers for the other body tests.

mod adverbs;
mod luring;
mod shaping;

use glam::{Affine3A, Vec3};

use super::skeleton::farthest_move;
use super::{ClipId, Motor, PoseGraph};

const TICK: f32 = 0.05;

fn graph() -> &'static PoseGraph {
    PoseGraph::puppy()
}

fn clip(name: &str) -> ClipId {
    graph().clip(name).unwrap()
}

fn names() -> impl Iterator<Item = &'static str> {
    graph().clips.iter().map(|clip| clip.name)
}

fn with_amount(amount: f32) -> Motor {
    let mut motor = Motor::new(graph());
    motor.set_amount(amount);
    motor
}

fn transforms(motor: &Motor) -> Vec<Affine3A> {
    graph().skeleton.transforms(&motor.pose())
}

fn place(motor: &Motor, joint: &str) -> Vec3 {
    transforms(motor)[graph().skeleton.joint(joint).unwrap()].translation.into()
}

fn posture(motor: &Motor) -> &'static str {
    let (edge, phase) = motor.stance();
    let edge = &graph().edges[usize::from(edge)];
    graph().nodes[if phase < 0.5 { edge.from } else { edge.to }].posture()
}

/// Plays a clip, and yields the motor's state after each tick.
fn playing(mut motor: Motor, name: &str) -> impl Iterator<Item = Motor> + use<> {
    motor.play(clip(name));
    std::iter::repeat_with(move || {
        motor.advance(TICK);
        motor.clone()
    })
}

fn from_standing(name: &str) -> impl Iterator<Item = Motor> + use<> {
    playing(Motor::new(graph()), name)
}

fn after(name: &str, seconds: f32) -> Motor {
    from_standing(name).nth((seconds / TICK).round() as usize - 1).unwrap()
}

/// Plays every clip, and yields its name, the tick and the motor's state at each tick.
fn every_moment() -> impl Iterator<Item = (&'static str, usize, Motor)> {
    names().flat_map(|name| from_standing(name).take(50).enumerate().map(move |(tick, motor)| (name, tick, motor)))
}

#[test]
fn the_graph_is_small_enough_to_send() {
    assert!(graph().nodes().len() < 600, "{} nodes", graph().nodes().len());
    assert!(graph().edges().count() < 16_000, "{} edges", graph().edges().count());
    assert!(graph().nodes().iter().flat_map(|node| node.rotations()).all(|rotation| rotation.is_normalized()));
}

#[test]
fn every_node_can_reach_every_other() {
    let nodes: Vec<usize> = (0..graph().nodes.len()).collect();
    let successors = |node: &usize| graph().edges.iter().filter(|e| e.from == *node).map(|e| e.to).collect::<Vec<_>>();
    assert_eq!(pathfinding::prelude::strongly_connected_components(&nodes, successors).len(), 1);
}

#[test]
fn no_interruption_makes_a_pop() {
    for (first, tick, motor) in every_moment() {
        for second in names() {
            let mut before = transforms(&motor);
            for motor in playing(motor.clone(), second).take(20) {
                let now = transforms(&motor);
                // A running paw covers 13 cm in a tick.
                let moved = farthest_move(&before, &now);
                assert!(moved < 0.2, "a joint moved {moved} m in a tick, from {first} at tick {tick} to {second}");
                before = now;
            }
        }
    }
}

#[test]
fn any_clip_is_soon_reached_from_anywhere() {
    let is_far_out = |name: &&str| ["rest", "sniff"].contains(name) || name.starts_with("lured");
    for (goal, routes) in names().zip(&graph().routes) {
        for (start, node) in graph().nodes.iter().enumerate() {
            let step = |node: usize| routes[node].map(|edge| &graph().edges[usize::from(edge)]);
            let seconds: f32 = std::iter::successors(step(start), |edge| step(edge.to)).map(|edge| edge.seconds).sum();
            let limit = if ["spin", "roll_over"].contains(&node.clip()) { 0.85 } else { 0.55 };
            let limit = limit + if [goal, node.clip()].iter().any(is_far_out) { 0.2 } else { 0.0 };
            assert!(seconds < limit, "{seconds} s from {} at {} s to {goal}", node.clip(), node.time);
        }
    }
}

#[test]
fn the_body_rests_on_the_ground_along_every_edge() {
    for edge in &graph().edges {
        let from = &graph().nodes[edge.from];
        let to = &graph().nodes[edge.to];
        let may_fly = [from, to].iter().any(|node| ["jump", "run"].contains(&node.clip()));
        for (phase, blend) in
            [0.0, 0.25, 0.5, 0.75].into_iter().flat_map(|at| [-1.0, -0.5, 0.0, 0.5, 1.0].map(|blend| (at, blend)))
        {
            let pose = from.blended(blend).blend(&to.blended(blend), phase);
            let height = graph().skeleton.clearance(&graph().skeleton.transforms(&pose));
            let way = [from, to].map(|node| (node.clip(), node.time));
            assert!(
                height > -0.016 && (may_fly || height < 0.025),
                "{height} m above the ground along {way:?} at {blend}"
            );
        }
    }
}

#[test]
fn paws_that_bear_weight_touch_the_ground() {
    let all = ["paw_front_left", "paw_front_right", "paw_hind_left", "paw_hind_right"];
    let on_all_fours = ["stand", "sit", "down", "bow", "eat", "cower", "nuzzle"].map(|name| (name, &all[..]));
    for (name, paws) in on_all_fours.into_iter().chain([("shake", &all[..1]), ("beg", &all[2..])]) {
        for motor in from_standing(name).take(40).skip(12) {
            for paw in paws {
                assert!(place(&motor, paw).y.abs() < 0.012, "{paw} is at {} in {name}", place(&motor, paw));
            }
        }
    }
}

#[test]
fn a_rolling_dog_lies_on_its_back() {
    let motor = after("roll_over", 1.05);
    assert!(place(&motor, "waist").y < 0.125, "propped up at {}", place(&motor, "waist"));
    assert!(place(&motor, "paw_hind_left").y > 0.25);
}

#[test]
fn planted_paws_keep_pace_with_the_ground() {
    for (name, amount) in
        ["walk", "run"].into_iter().flat_map(|name| [0.0, 0.25, 0.5, 0.75, 1.0].map(|amount| (name, amount)))
    {
        let speed = graph().ground_speed(clip(name));
        let mut motor = playing(with_amount(amount), name).nth(19).unwrap();
        assert_eq!(motor.travel_speed(), speed);
        let mut slips = Vec::new();
        for _ in 0..200 {
            let before = transforms(&motor);
            motor.advance(0.01);
            let now = transforms(&motor);
            let paws = graph().skeleton.legs.iter().map(|leg| (before[leg.paw].translation, now[leg.paw].translation));
            let planted = paws.filter(|(a, b)| a.y.max(b.y) < 0.004);
            slips.extend(planted.map(|(a, b)| ((a.z - b.z) / 0.01 - speed).abs()));
        }
        let slip = slips.iter().sum::<f32>() / slips.len() as f32;
        assert!(
            slips.len() > 100 && slip < 0.15 * speed,
            "{name} at {amount} slips {slip} m/s over {} moments",
            slips.len()
        );
    }
}

#[test]
fn the_body_travels_only_once_it_is_up() {
    let speeds: Vec<f32> = playing(after("down", 2.5), "walk").take(16).map(|motor| motor.travel_speed()).collect();
    assert_eq!((speeds[0], speeds[15]), (0.0, graph().ground_speed(clip("walk"))));
    for (first, second) in graph().tricks().flat_map(|a| graph().tricks().map(move |b| (a, b))) {
        assert!(playing(after(first, 1.0), second).take(30).all(|motor| motor.travel_speed() == 0.0));
    }
}

#[test]
fn tricks_end_on_time_in_their_postures() {
    for name in graph().tricks() {
        let (ticks, motor) = from_standing(name).take(50).enumerate().find(|(_, motor)| motor.finished()).unwrap();
        assert!((31..=45).contains(&ticks), "{name} took {ticks} ticks");
        match name {
            "sit" | "down" | "beg" => assert_eq!([posture(&after(name, 0.5)), posture(&motor)], [name; 2]),
            "shake" => assert_eq!(posture(&motor), "sit"),
            "bow" => assert!(place(&motor, "hips").y > place(&motor, "chest").y + 0.04),
            _ => assert!(farthest_move(&transforms(&motor), &transforms(&Motor::new(graph()))) < 0.12, "{name}"),
        }
    }
    for name in ["stand", "walk", "run", "look_for_food", "spin", "bark", "eat", "nuzzle", "sniff", "pick_up"] {
        assert!(from_standing(name).take(60).all(|motor| posture(&motor) == "stand"), "{name}");
    }
}

#[test]
fn each_trick_is_distinct_after_half_a_second() {
    let poses: Vec<_> = graph().tricks().chain(["stand"]).map(|name| (name, transforms(&after(name, 0.5)))).collect();
    for (index, (a, first)) in poses.iter().enumerate() {
        for (b, second) in &poses[..index] {
            assert!(farthest_move(first, second) > 0.12, "{a} is {} m from {b}", farthest_move(first, second));
        }
    }
}

#[test]
fn a_held_trick_is_visibly_repeated() {
    for name in ["sit", "down", "beg", "shake", "bow"] {
        let held = after(name, 3.0);
        let again: Vec<Motor> = playing(held.clone(), name).take(55).collect();
        let stir = again.iter().map(|motor| place(motor, "waist").distance(place(&held, "waist"))).fold(0.0, f32::max);
        assert!(stir > 0.04, "{name} stirs {stir} m");
        assert!(!again[20].finished() && again[54].finished());
    }
}

#[test]
fn asking_for_the_playing_loop_changes_nothing() {
    let mut motor = Motor::new(graph());
    for undisturbed in from_standing("walk").take(40) {
        motor.play(clip("walk"));
        motor.advance(TICK);
        assert_eq!(motor.stance(), undisturbed.stance());
        assert!(!motor.finished());
    }
}

#[test]
fn only_barking_and_eating_make_a_sound_and_only_once() {
    for (first, second) in names().flat_map(|a| names().map(move |b| (a, b))) {
        let mut motor = after(first, 0.3);
        motor.play(clip(second));
        let sounds: Vec<_> = (0..80).filter_map(|_| motor.advance(TICK)).collect();
        let expected: &[&str] = match second {
            "bark" => &["bark"],
            "eat" => &["crunch"],
            _ => &[],
        };
        assert_eq!(sounds, expected, "{first}, then {second}");
    }
}

#[test]
fn the_nose_reaches_a_treat_on_the_ground() {
    assert!((0.54..0.6).contains(&place(&Motor::new(graph()), "nose").y));
    let nose = place(&after("eat", 0.4), "nose");
    assert!(nose.distance(Vec3::new(0.0, 0.03, 0.4)) < 0.04, "{nose}");
}

#[test]
fn the_mouth_reaches_a_ball_on_the_ground() {
    let nose = after("pick_up", 0.3).nose();
    assert!(nose.distance(Vec3::new(0.0, 0.04, 0.42)) < 0.03, "{nose}");
    assert!(after("pick_up", 0.7).finished());
}

#[test]
fn sniffing_and_resting_keep_the_nose_low() {
    for (name, lying) in [("sniff", false), ("rest", true)] {
        for motor in from_standing(name).take(100).skip(15) {
            assert!(place(&motor, "nose").y < 0.13, "{name}: {}", place(&motor, "nose"));
            assert_eq!((posture(&motor) == "down", motor.finished()), (lying, false));
        }
    }
}

#[test]
fn senseless_times_leave_the_body_on_an_edge() {
    let mut motor = Motor::new(graph());
    for seconds in [f32::NAN, -1.0, 0.0, f32::INFINITY] {
        motor.advance(seconds);
        assert!((0.0..=1.0).contains(&motor.stance().1));
    }
}
