//! Watching, keeping and fitting, on open ground.

use courtyard_imitation::{
    Act, Graph, Lawn, Memory, Recorder, Recording, Sample, SeenAvatar, Situation, Terrain, View, Walk,
};
use glam::{Vec2, vec2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde_json::json;

const DOOR: Vec2 = vec2(0.0, 20.0);

/// A walk by these corners, standing for so many ticks at each.
fn samples(stride: f32, corners: &[(Vec2, usize)]) -> Vec<Sample> {
    let mut samples = vec![Sample::new(corners[0].0, 0.0)];
    for &(corner, ticks) in corners {
        while let Some(last) = samples.last().copied().filter(|last| last.position != corner) {
            samples.push(Sample::new(last.position.move_towards(corner, stride), 0.0));
        }
        let mut glancing = Sample::new(corner, 0.0);
        glancing.yaw = 1.0;
        samples.extend(vec![glancing; ticks]);
    }
    samples
}

fn record(samples: Vec<Sample>, view: &View) -> Recording {
    let mut recorder = Recorder::default();
    for sample in samples {
        recorder.watch(sample, |_| view.clone());
    }
    recorder.finish(None).unwrap()
}

fn by_way_of(x: f32, view: &View) -> Recording {
    record(samples(0.1, &[(Vec2::ZERO, 0), (vec2(x, 10.0), 0), (DOOR, 0)]), view)
}

fn seeing(object: &str) -> View {
    View::new([(object.into(), 5.0)], [])
}

/// Each position and yaw.
fn follow(
    recordings: &[(&Recording, u32)],
    start: Vec2,
    view: &View,
    terrain: &impl Terrain,
    seed: u64,
) -> Vec<(Vec2, f32)> {
    let situation = Situation::new(start, view, &|_| DOOR);
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let walk = Walk::imitating(recordings, &situation, terrain, random).unwrap();
    let is_keyed = Recording::are_keyed(&Vec::from_iter(recordings.iter().map(|(it, _)| *it)));
    trace_of(if is_keyed { walk.with_keys(Vec2::Y, terrain).with_presses_varied(terrain, random) } else { walk }, start)
}

fn trace_of(mut walk: Walk, start: Vec2) -> Vec<(Vec2, f32)> {
    let mut trace = vec![(start, 0.0)];
    while let Some(step) = walk.step(trace[trace.len() - 1].0) {
        trace.push((trace[trace.len() - 1].0 + step.offset, step.yaw));
        assert!(trace.len() < 100_000, "it never ends");
    }
    trace
}

fn widest(trace: &[(Vec2, f32)]) -> f32 {
    trace.iter().map(|(at, _)| at.x).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap()
}

fn act(message: &str) -> Act {
    Act::new(message, "", "room")
}

#[test]
fn the_view_chooses_between_routes_from_one_spot() {
    let pine = seeing("pine");
    let fountain = seeing("fountain");
    let east = by_way_of(5.0, &pine);
    let west = by_way_of(-5.0, &fountain);
    let recordings = [(&east, 1), (&west, 1)];
    assert!((widest(&follow(&recordings, vec2(-0.5, 0.0), &pine, &Lawn, 1)) - 5.0).abs() < 0.3);
    assert!((widest(&follow(&recordings, vec2(0.5, 0.0), &fountain, &Lawn, 1)) + 5.0).abs() < 0.3);
}

#[test]
fn a_role_counts_and_one_stranger_is_like_another() {
    let view = |name: &str, role: &str| View::new([], [SeenAvatar::new(name, role, 4.0)]);
    let others = [view("jane", "guest"), view("bo", "guest"), view("jane", "receptionist"), View::default()];
    assert_eq!(view("jane", "guest").differences(&others.each_ref()), [0.0, 0.0, 1.0, 3.0]);
}

#[test]
fn routes_from_one_situation_are_taken_as_often_as_they_were_shown() {
    let view = View::default();
    let east = by_way_of(5.0, &view);
    let west = by_way_of(-5.0, &view);
    let widths =
        Vec::from_iter((0..200).map(|seed| widest(&follow(&[(&east, 3), (&west, 1)], Vec2::ZERO, &view, &Lawn, seed))));
    assert!(widths.iter().all(|width| width.abs() > 4.7), "two routes are never blended into a third");
    assert!((130..170).contains(&widths.iter().filter(|width| **width > 0.0).count()));
}

/// A post of this radius at (0, 10), which is passed on the side that one is on.
struct Post(f32);

impl Terrain for Post {
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        (0..=20).all(|part| from.lerp(to, part as f32 / 20.0).distance(vec2(0.0, 10.0)) > self.0)
    }

    fn way(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        Some(vec![vec2((2.0 * self.0).copysign(from.x), 10.0), to])
    }

    fn end_near(&self, end: Vec2) -> Option<Vec2> {
        Some(end)
    }
}

#[test]
fn near_routes_are_blended_unless_something_stands_between_them() {
    let view = View::default();
    let east = by_way_of(1.0, &view);
    let west = by_way_of(-1.0, &view);
    let recordings = [(&east, 1), (&west, 1)];
    assert!(widest(&follow(&recordings, Vec2::ZERO, &view, &Lawn, 1)).abs() < 0.3);
    assert!((widest(&follow(&recordings, Vec2::ZERO, &view, &Post(0.2), 1)).abs() - 1.0).abs() < 0.3);
}

#[test]
fn long_idling_is_cut_and_a_pause_keeps_its_place_and_its_glance() {
    let bench = vec2(6.0, 8.0);
    let view = View::default();
    for (stood, kept) in [(30, 30), (5000, 80)] {
        let recording = record(samples(0.1, &[(Vec2::ZERO, 0), (bench, stood), (DOOR, 0)]), &view);
        let trace = follow(&[(&recording, 1)], vec2(-3.0, -2.0), &view, &Lawn, 1);
        let looking = Vec::from_iter(trace.iter().filter(|(_, yaw)| *yaw > 0.9));
        assert!(looking.len().abs_diff(kept) <= 1 + kept / 10, "{}", looking.len());
        assert!(looking.iter().all(|(at, _)| at.distance(bench) < 0.3));
    }
}

#[test]
fn steps_that_arrive_together_are_recorded_as_they_were_taken() {
    let even = samples(0.1, &[(Vec2::ZERO, 0), (DOOR, 0)]);
    let mut recorder = Recorder::default();
    recorder.watch(even[0], |_| View::default());
    for (before, burst) in even.iter().step_by(5).zip(even[1..].chunks(5)) {
        for _ in &burst[1..] {
            recorder.watch(*before, |_| View::default());
        }
        for (index, sample) in burst.iter().enumerate() {
            if index > 0 {
                recorder.catch_up();
            }
            recorder.watch(*sample, |_| View::default());
        }
    }
    let recording = recorder.finish(None).unwrap();
    assert_eq!(recording.samples(), even);
    assert!(Recording::restore(&recording.sample_bytes(), recording.views().into(), None).is_ok());
}

fn with_keys() -> Recording {
    let corners = [(0.0, 0.0), (0.0, 2.0), (2.0, 4.0), (2.0, 6.0), (4.0, 8.0), (4.0, 16.0), (0.0, 20.0)];
    let mut samples = vec![Sample::default()];
    for pair in corners.map(Vec2::from).windows(2) {
        let from = samples[samples.len() - 1].position;
        let strides = (pair[0].distance(pair[1]) / 0.1).round() as u16;
        let stride = (pair[1] - pair[0]).normalize() * 0.1;
        samples.extend((1..=strides).map(|it| Sample::new(from + stride * f32::from(it), 0.0)));
    }
    record(samples, &View::default())
}

/// Panics unless every step is in one of the eight directions.
fn count_keyed_turns(trace: &[(Vec2, f32)]) -> usize {
    let eighths = trace.windows(2).map(|it| (it[1].0 - it[0].0).to_angle().to_degrees() / 45.0);
    let eighths = Vec::from_iter(eighths);
    assert!(eighths.iter().all(|it| (it - it.round()).abs() < 0.02), "{eighths:?}");
    assert!(trace[trace.len() - 1].0.distance(DOOR) < 0.25);
    eighths.chunk_by(|a, b| a.round() == b.round()).count() - 1
}

#[test]
fn somebody_who_walks_with_keys_keeps_their_eight_directions_from_any_start() {
    for start in [(-5.0, 1.0), (0.3, -0.4), (6.0, -3.0), (-2.0, 9.0)] {
        let turns = count_keyed_turns(&follow(&[(&with_keys(), 1)], start.into(), &View::default(), &Lawn, 1));
        assert!((2..=9).contains(&turns), "{turns} turns from {start:?}");
    }
}

#[test]
fn no_two_walks_with_the_keys_turn_at_the_same_spots_and_none_gains_a_turn() {
    let traces = (0..30).map(|seed| follow(&[(&with_keys(), 1)], Vec2::ZERO, &View::default(), &Lawn, seed));
    let traces = Vec::from_iter(traces);
    assert!(traces.iter().all(|trace| count_keyed_turns(trace) == 5));
    let widths = Vec::from_iter(traces.iter().map(|trace| widest(trace)));
    let spread = (widths.iter().map(|width| (width - 4.0).powi(2)).sum::<f32>() / 30.0).sqrt();
    assert!((0.1..0.4).contains(&spread), "{widths:?}");
}

/// A wall along z = 10, with a way through at x = 0 that leaves a body this much room to each side.
struct Gap(f32);

impl Terrain for Gap {
    fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let mut points = (0..=400).map(|part| from.lerp(to, part as f32 / 400.0));
        points.all(|at| (at.y - 10.0).abs() > 0.4 || at.x.abs() < self.0)
    }

    fn way(&self, _: Vec2, _: Vec2) -> Option<Vec<Vec2>> {
        None
    }

    fn end_near(&self, end: Vec2) -> Option<Vec2> {
        Some(end)
    }
}

#[test]
fn a_narrow_gap_is_passed_with_the_keys_from_any_angle() {
    for degrees in (-40..=40_i16).step_by(5) {
        let way = Vec2::from_angle(f32::from(degrees).to_radians()).rotate(Vec2::Y);
        let gap = Gap(0.4 * (way.x / way.y).abs() + 0.06);
        let ends = [-7.3, 5.0].map(|it| vec2(0.0, 10.0) + way * it);
        let walk = Walk::improvising(&[], 0.1, ends, &Lawn, &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
        let trace = trace_of(walk.with_keys(Vec2::Y, &gap), ends[0]);
        let shifted = Vec::from_iter(trace.iter().map(|(at, yaw)| (*at + DOOR - ends[1], *yaw)));
        assert!(count_keyed_turns(&shifted) <= 6, "{degrees}°");
        let near_enough = Gap(gap.0 + 0.1);
        assert!(trace.iter().all(|(at, _)| near_enough.is_clear(*at, *at)), "{degrees}°");
    }
}

#[test]
fn a_detour_and_an_improvised_walk_are_made_with_the_keys_too() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let mut walk = Walk::improvising(&[], 0.1, [Vec2::ZERO, DOOR], &Lawn, random).unwrap().with_keys(Vec2::Y, &Lawn);
    assert_eq!(count_keyed_turns(&trace_of(walk.clone(), Vec2::ZERO)), 0);
    assert!(walk.mend(Vec2::ZERO, f32::INFINITY, &Post(0.5)));
    let trace = trace_of(walk, Vec2::ZERO);
    assert!(count_keyed_turns(&trace) >= 3 && trace.iter().all(|(at, _)| at.distance(vec2(0.0, 10.0)) > 0.45));

    let start = vec2(-9.0, 2.0);
    let walk = Walk::improvising(&[&with_keys()], 0.1, [start, DOOR], &Lawn, random).unwrap();
    assert!(count_keyed_turns(&trace_of(walk.with_keys(Vec2::Y, &Lawn), start)) >= 3);
}

#[test]
fn a_wrong_turn_is_copied_only_if_it_had_a_purpose_or_was_repeated() {
    let fork = vec2(0.0, 8.0);
    let view = View::default();
    for (stood, times, is_copied) in [(6, 1, false), (40, 1, true), (6, 3, true)] {
        let corners = [(Vec2::ZERO, 0), (fork, 0), (vec2(4.0, 8.5), stood), (vec2(0.1, 8.3), 0), (DOOR, 0)];
        let trace = follow(&[(&record(samples(0.1, &corners), &view), times)], Vec2::ZERO, &view, &Lawn, 1);
        assert_eq!(widest(&trace) > 1.0, is_copied, "{stood} ticks, {times} times");
    }
}

#[test]
fn a_recording_that_outruns_a_run_is_known() {
    let at = |stride| record(samples(stride, &[(Vec2::ZERO, 0), (DOOR, 0)]), &View::default());
    assert_eq!([0.2, 0.3].map(|stride| at(stride).is_too_fast()), [false, true]);
}

#[test]
fn a_round_trip_is_joined_on_its_way_back() {
    let view = View::default();
    let recording = record(samples(0.1, &[(DOOR, 0), (Vec2::ZERO, 10), (vec2(5.0, 10.0), 0), (DOOR, 0)]), &view);
    assert!(follow(&[(&recording, 1)], vec2(0.0, 18.0), &view, &Lawn, 1).len() < 60);
    assert!(widest(&follow(&[(&recording, 1)], vec2(-1.0, 1.0), &view, &Lawn, 1)) > 4.7);
}

#[test]
fn an_improvised_walk_has_the_persons_pace() {
    let run = record(samples(0.2, &[(Vec2::ZERO, 40), (DOOR, 40)]), &View::default());
    let ticks = |recordings: &[&Recording]| {
        let walk =
            Walk::improvising(recordings, 0.1, [Vec2::ZERO, vec2(30.0, 0.0)], &Lawn, &mut ChaCha8Rng::seed_from_u64(1));
        walk.unwrap().ticks_left()
    };
    assert!(ticks(&[]).abs_diff(300) < 3 && ticks(&[&run]).abs_diff(150) < 3);
}

#[test]
fn a_full_arc_keeps_its_rare_route_and_an_import_never_displaces_one() {
    let mut graph = Graph::default();
    let view = View::default();
    for x in [-8.0].into_iter().chain((0..40).map(|it| 4.0 + 0.01 * it as f32)) {
        graph.move_to(None);
        graph.learn(&[act("Enter")], &[act("Other")], "", Some(by_way_of(x, &view)));
    }
    graph.move_to(None);
    let kept = graph.recordings_to(&act("Enter"));
    assert_eq!((kept.len(), kept.iter().map(|(_, times)| times).sum::<u32>()), (12, 41));
    assert!(kept.iter().any(|(it, _)| it.outline(3)[1].x < -7.0));
    assert_eq!([act("Enter"), act("Other")].map(|it| graph.node(&it).unwrap().probability()), [1.0, 0.0]);

    let mut other = Graph::default();
    other.learn(&[act("Enter")], &[], "", Some(by_way_of(0.5, &view)));
    let before = graph.memory().clone();
    assert_eq!((graph.merge(&other), graph.memory()), ((0, 1), &before));
    assert_eq!([other.merge(&graph), other.merge(&graph)], [(11, 1), (0, 1)]);
}

#[test]
fn a_memory_with_a_recording_that_cannot_be_walked_is_refused() {
    let mut graph = Graph::default();
    graph.learn(&[act("Enter")], &[], "", Some(by_way_of(3.0, &View::default())));
    for (part, damage, cause) in [
        ("samples", json!([]), "from 2 to"),
        ("samples/5/position", json!([9.0, 9.0]), "leaps"),
        ("samples/5/yaw", json!(1e30), "angle"),
        ("views", json!([]), "views"),
        ("views/0/0", json!(usize::MAX), "views"),
        ("partner", json!([1e30, 0.0]), "not on the ground"),
    ] {
        let mut saved = json!(graph.memory());
        *saved.pointer_mut(&format!("/recordings/1/recording/{part}")).unwrap() = damage;
        let error = serde_json::from_value::<Memory>(saved).unwrap_err().to_string();
        assert!(error.contains(cause), "{part}: {error}");
    }
}

#[test]
fn whatever_is_learned_can_be_restored() {
    let mut graph = Graph::default();
    let view = View::default();
    for (name, stride) in [("Creep", 0.003), ("Crawl", 0.0005), ("two\nlines", 0.1), (&"long".repeat(51), 0.1)] {
        let recording = record(samples(stride, &[(Vec2::ZERO, 0), (vec2(0.0, 4.0), 0)]), &view);
        graph.learn(&[act(name)], &[], "", Some(recording));
    }
    let restored = Graph::restore(serde_json::from_value(json!(graph.memory())).unwrap()).unwrap();
    assert_eq!((restored.memory(), graph.memory().recordings.len()), (graph.memory(), 2));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Default::default() })]

    #[test]
    fn any_wandering_is_stored_whole_and_followed_to_the_door_at_its_own_stride(
        corners in prop::collection::vec((-30.0_f32..30.0, -30.0_f32..30.0, 0_usize..120), 1..25),
        stride in 0.03_f32..0.2,
        start in (-30.0_f32..30.0, -30.0_f32..5.0),
    ) {
        let corners = Vec::from_iter(corners.into_iter().map(|(x, z, ticks)| (vec2(x, z), ticks)).chain([(DOOR, 0)]));
        let recording = record(samples(stride, &corners), &seeing("pine"));
        let restored = Recording::restore(&recording.sample_bytes(), recording.views().into(), None);
        prop_assert_eq!(restored.as_ref(), Ok(&recording));

        let trace = follow(&[(&recording, 1)], start.into(), &View::default(), &Post(1.0), 1);
        prop_assert!(trace[trace.len() - 1].0.distance(DOOR) < stride);
        prop_assert!(trace.windows(2).all(|pair| pair[0].0.distance(pair[1].0) < stride + 0.001));
    }

    #[test]
    fn damaged_samples_are_refused_or_can_be_walked(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let recording = by_way_of(3.0, &View::default());
        let mut bytes = recording.sample_bytes();
        for (index, byte) in &damage { *index.get_mut(&mut bytes) = *byte; }
        if let Ok(damaged) = Recording::restore(&bytes, recording.views().into(), None) {
            let trace = follow(&[(&damaged, 1)], Vec2::ZERO, &View::default(), &Lawn, 1);
            prop_assert!(trace.iter().all(|(at, yaw)| at.is_finite() && yaw.is_finite()));
        }
    }
}
