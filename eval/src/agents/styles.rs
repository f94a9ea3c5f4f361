//! Measures style: whether a classifier can tell whose agent made a walk, and whether it can tell an agent from its
//! owner.

use std::f32::consts::FRAC_PI_4;
use std::fmt::Write;
use std::path::Path;

use courtyard_protocol::TICK_SECONDS;
use courtyard_world::Garden;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::persona::{PERSONAS, start_anew};
use super::trace::{Trace, order};
use crate::classifier::NearestMean;
use crate::market::Hall;
use crate::report::{Figure, Target};
use crate::walks::resampled;

const DEMONSTRATIONS: usize = 10;
const WALKS: usize = 30;
/// How many walks of each person, and of each person's agent, are drawn in `traces.svg`.
const DRAWN: usize = 3;

/// One person's demonstrations, their agent's walks, and further walks of their own that the agent did not see.
struct Walks {
    shown: Vec<Trace>,
    by_agent: Vec<Trace>,
    unseen: Vec<Trace>,
}

pub fn measure(seed: u64, traces: Option<&Path>) -> anyhow::Result<Vec<Figure>> {
    let people = PERSONAS.map(|persona| {
        let mut random = ChaCha8Rng::seed_from_u64(seed + u64::from(persona.likes_the_fountain));
        let mut hall = Hall::new(Garden::shipped("garden").expect("it ships"), seed);
        let ann = hall.join("ann", 0);
        let mut walks = |count: usize, by_agent: bool| {
            let walks = (0..count).map(|_| {
                // Pause recording, because the traces leave out the walk to each new start, and so must the agent's
                // demonstrations.
                hall.people[ann].command("agent pause");
                start_anew(&mut hall, ann, &mut random);
                hall.people[ann].command("agent resume");
                let trace = if by_agent {
                    order(&mut hall, ann, "EnterScene(Meeting)").0
                } else {
                    persona.go_to_meeting(&mut hall, ann, &mut random)
                };
                from_first_step_to_last(trace)
            });
            walks.collect()
        };
        Walks { shown: walks(DEMONSTRATIONS, false), by_agent: walks(WALKS, true), unseen: walks(WALKS, false) }
    });
    if let Some(folder) = traces {
        draw(&people, folder, seed)?;
    }

    let attributed = |features: fn(&Trace) -> Vec<f32>| {
        let classifier = NearestMean::new(people.each_ref().map(|it| &it.shown[..]), features);
        Vec::from_iter(
            (0..2)
                .flat_map(|person| people[person].by_agent.iter().map(move |it| (person, it)))
                .map(|(person, it)| classifier.class_of(it) == person),
        )
    };
    let unmasked = people.iter().flat_map(|Walks { by_agent, unseen, .. }| {
        let classifier = NearestMean::new([&by_agent[..WALKS / 2], &unseen[..WALKS / 2]], gait);
        let tested = [by_agent, unseen]
            .into_iter()
            .enumerate()
            .flat_map(|(class, walks)| walks[WALKS / 2..].iter().map(move |it| (class, it)));
        Vec::from_iter(tested.map(|(class, trace)| classifier.class_of(trace) == class))
    });
    let speeds = |walks: &[Trace]| Vec::from_iter(walks.iter().map(|trace| f64::from(mean_speed(trace))));
    Ok(vec![
        Figure::mean("first_person_speed", &speeds(&people[0].unseen), Target::None),
        Figure::mean("first_agent_speed", &speeds(&people[0].by_agent), Target::None),
        Figure::mean("second_person_speed", &speeds(&people[1].unseen), Target::None),
        Figure::mean("second_agent_speed", &speeds(&people[1].by_agent), Target::None),
        Figure::share("right_person_by_route", attributed(route), Target::AtLeast(0.9)),
        Figure::share("right_person_by_habits", attributed(habits), Target::AtLeast(0.9)),
        Figure::share("agent_told_from_person", unmasked, Target::AtMost(0.75)),
    ])
}

fn from_first_step_to_last(trace: Trace) -> Trace {
    let moves = Vec::from_iter(trace.strides().map(|stride| stride.length() > 0.004));
    let first = moves.iter().position(|it| *it).unwrap_or(0);
    let last = moves.iter().rposition(|it| *it).map_or(0, |it| it + 1);
    Trace(trace.0[first..=last].into())
}

fn mean_speed(trace: &Trace) -> f32 {
    trace.strides().map(|stride| stride.length()).sum::<f32>() / (trace.0.len() as f32 * TICK_SECONDS)
}

/// Returns the features of a walk's route: its x coordinate at evenly spaced points.
fn route(trace: &Trace) -> Vec<f32> {
    resampled(&trace.points()).map(|point| point.x).collect()
}

/// Returns the features of a walk's habits: the number of stops, the longest stop, and the mean direction of gaze.
fn habits(trace: &Trace) -> Vec<f32> {
    let stops = trace.stops();
    let ticks = trace.0.len() as f32;
    let [yaw, pitch] =
        trace.0.iter().fold([0.0; 2], |[yaw, pitch], it| [yaw + it.glance.yaw(), pitch + it.glance.pitch()]);
    vec![stops.len() as f32, stops.into_iter().max().unwrap_or(0) as f32, yaw / ticks, pitch / ticks]
}

/// Returns the features of a walk that might tell an agent from a person: stops and gaze, mean speed, uneven strides,
/// and how often, how sharply and by what angles the walker turns.
fn gait(trace: &Trace) -> Vec<f32> {
    let strides = Vec::from_iter(trace.strides().filter(|stride| stride.length() > 0.004));
    let turns = Vec::from_iter(strides.windows(2).map(|pair| pair[0].angle_to(pair[1]).abs()));
    let count = |least: f32| turns.iter().filter(|turn| **turn > least).count() as f32;
    let uneven = strides.iter().filter(|stride| (stride.length() - 0.1).abs() > 0.01).count() as f32;
    let odd = turns.iter().filter(|turn| (*turn / FRAC_PI_4 - (*turn / FRAC_PI_4).round()).abs() > 0.04).count() as f32;
    [habits(trace), vec![mean_speed(trace), uneven, count(0.03), count(0.3), odd, turns.iter().sum()]].concat()
}

/// Writes `traces.svg`, with shuffled walks drawn as dots that grow at each stop, and `key.txt`, which says who made
/// each.
fn draw(people: &[Walks; 2], folder: &Path, seed: u64) -> anyhow::Result<()> {
    let drivers = people.iter().flat_map(|it| [("agent", &it.by_agent), ("person", &it.unseen)]);
    let mut walks =
        Vec::from_iter(drivers.flat_map(|(driver, traces)| traces[..DRAWN].iter().map(move |it| (driver, it))));
    walks.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let mut picture = String::new();
    let mut key = String::new();
    for (index, (driver, trace)) in walks.iter().enumerate() {
        let left = 22 + 32 * (index % 6);
        let top = 45 + 62 * (index / 6);
        writeln!(
            picture,
            r#"<g stroke-width="0" transform="translate({left} {top})"><text y="15" font-size="3">{}</text>"#,
            index + 1
        )?;
        for run in trace
            .0
            .chunk_by(|a, b| a.position.distance(b.position) < 0.004)
            .enumerate()
            .filter(|(at, run)| at % 2 == 0 || run.len() > 2)
        {
            let at = run.1[0].position;
            let radius = 0.07 + run.1.len() as f32 / 50.0;
            writeln!(
                picture,
                r#"<circle cx="{:.2}" cy="{:.2}" r="{radius:.2}" stroke="none" fill="navy" fill-opacity="0.6"/>"#,
                at.x, at.y
            )?;
        }
        picture += "</g>\n";
        writeln!(key, "{} {driver}", index + 1)?;
    }
    std::fs::create_dir_all(folder)?;
    let frame = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 126" width="2000" height="1260">"#;
    std::fs::write(folder.join("traces.svg"), format!("{frame}\n{picture}</svg>\n"))?;
    Ok(std::fs::write(folder.join("key.txt"), key)?)
}
