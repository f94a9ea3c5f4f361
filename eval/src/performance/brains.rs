//! Benchmarks the time and memory that a trained dog costs in the middle of a lesson, in a real world with no network.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use courtyard_protocol::{AVATARS, Id, Map, TICKS_PER_SECOND, walk};
use courtyard_world::memory::{Memory, Signal, Verdict};
use courtyard_world::{Garden, SavedAvatar, SavedPerson, SavedWorld, World};
use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::TrainedDog;
use super::drill::{Drill, Score};
use super::trained_dog::CUES;
use crate::process::resident_bytes;
use crate::report::{Figure, Report, Target};
use crate::stage::{InProcess, act};
use crate::trainer::Trainer;
use crate::voices::Speaker;

const LESSONS_TIMED: u64 = 9;
/// How many dogs are imported in one tick. With more, memory left over from parsing their files would inflate the
/// measured bytes per dog.
const IMPORTS_AT_ONCE: usize = 4;

/// Returns a random clear point on the lawn.
pub(super) fn open_spot(map: &Map, random: &mut ChaCha8Rng) -> Vec2 {
    loop {
        let spot = map.half_size * Vec2::from_array([(); 2].map(|()| random.random_range(-1.0..1.0)));
        if map.place_at(spot) == 0 && walk::is_clear(map, spot, 1.0) {
            return spot;
        }
    }
}

/// A benchmark world full of trainers, each of whom repeatedly cues and rewards their own dog.
struct Benchmark {
    world: World,
    drills: Vec<Drill>,
    /// For each dog, its lifetime count of rewards and its number of positive examples of spoken cues, as last saved.
    saved: BTreeMap<Id, (u32, usize)>,
}

fn examples(memory: &Memory) -> usize {
    let all = memory.cues.iter().flat_map(|cue| if let Signal::Spoken(all) = &cue.signal { &all[..] } else { &[] });
    all.filter(|example| example.verdict == Verdict::Is).count()
}

impl Benchmark {
    fn open(trained_dogs: &Arc<[TrainedDog]>, trainers: usize) -> anyhow::Result<Self> {
        let garden = Garden::shipped("garden").context("the garden is shipped")?;
        let mut world = World::new(garden, SavedWorld::new(1));
        let mut random = ChaCha8Rng::seed_from_u64(1);
        world.limit_bandwidth();
        for id in 0..trainers as Id {
            let position = open_spot(world.garden().map(), &mut random);
            let avatar = Some(SavedAvatar { position, heading: 0.0, dog: None, wears: AVATARS[0] });
            world.join(id, &name(id), SavedPerson { avatar, ..SavedPerson::default() })?;
        }
        let drills = (0..trainers).map(|number| Drill::new(trained_dogs.clone(), number)).collect();
        Ok(Self { world, drills, saved: BTreeMap::new() })
    }

    /// Runs one tick. Returns the time that the world spent on intents, ticking and collecting changes.
    fn tick(&mut self, is_teaching: bool) -> Duration {
        let mut intents = Vec::new();
        let mut own = Vec::new();
        if is_teaching {
            for (id, drill) in (0..).zip(&mut self.drills) {
                drill.tick(&mut own);
                intents.extend(own.drain(..).map(|intent| (id, intent)));
            }
        }
        let began = Instant::now();
        for (id, intent) in intents {
            self.world.submit(id, 0, intent);
        }
        self.world.tick();
        let changes = self.world.take_changes();
        self.world.committed(u64::MAX);
        let time = began.elapsed();
        for (dog, memory) in changes.memories {
            self.saved.insert(dog, (memory.trials.last().map_or(0, |trial| trial.rewards), examples(&memory)));
        }
        for (id, drill) in (0..).zip(&mut self.drills) {
            drill.see(&Vec::from_iter(self.world.frame_for(id).into_iter().flatten().map(|it| it.message)));
        }
        time
    }
}

fn name(id: Id) -> String {
    format!("trainer {id}")
}

/// Measures the cost per dog of a world with `dogs` trained dogs, each with its own trainer.
pub fn dogs(trained_dogs: &Arc<[TrainedDog]>, dogs: usize, seconds: u64) -> anyhow::Result<Report> {
    let mut benchmark = Benchmark::open(trained_dogs, dogs)?;
    for _ in 0..TICKS_PER_SECOND {
        benchmark.tick(false);
    }
    let before = resident_bytes(std::process::id());
    for id in 0..dogs {
        let import = benchmark.drills[id].trained_dog().import(&name(id as Id), "Rex");
        for intent in import {
            benchmark.world.submit(id as Id, 0, intent);
        }
        if (id + 1).is_multiple_of(IMPORTS_AT_ONCE) || id + 1 == dogs {
            benchmark.tick(false);
        }
    }
    let ticks = seconds * TICKS_PER_SECOND;
    let time: Duration = (0..ticks).map(|_| benchmark.tick(true)).sum();
    let grown = resident_bytes(std::process::id()).zip(before).map(|(after, before)| (after - before) / dogs as f64);

    let mut score = Score::default();
    for drill in &benchmark.drills {
        score += drill.score;
    }
    let earlier: u32 = benchmark.drills.iter().map(|drill| drill.trained_dog().rewards()).sum();
    let credited = benchmark.saved.values().map(|(rewards, _)| rewards).sum::<u32>().saturating_sub(earlier);
    let examples = Vec::from_iter(benchmark.saved.values().map(|(_, examples)| *examples as f64 / CUES as f64));
    let microseconds = time.as_secs_f64() * 1e6 / (ticks as f64 * dogs as f64);
    let costs = [
        Figure::one("dog_tick_us", Some(microseconds), Target::AtMost(9.0)).of(dogs),
        Figure::one("bytes_per_dog", grown, Target::AtMost(300_000.0)).of(dogs),
        Figure::mean("examples_per_cue_at_the_end", &examples, Target::None),
    ];
    Ok(Report(costs.into_iter().chain(score.figures(credited as usize)).collect()))
}

/// Measures how many times faster than real time a dog's first lesson (sitting on cue) is simulated on one thread. The
/// time includes the trainer's client and its audio processing.
pub fn lesson_speed(speakers: &[Speaker]) -> Figure {
    let speed = |(seed, speaker): (u64, &Speaker)| {
        let mut trainer = Trainer::new(speaker, seed);
        let began = Instant::now();
        act(&mut InProcess::new(seed, 1, 0), &mut trainer, async |trainer| {
            trainer.adopt().await;
            trainer.charge().await;
            trainer.capture("sit", 8).await?;
            trainer.name("sit", 0).await
        })?;
        Some(trainer.now() / began.elapsed().as_secs_f64())
    };
    let speeds = (0..LESSONS_TIMED).zip(speakers.iter().cycle()).filter_map(speed).collect();
    Figure::quantile("lesson_times_real_time", speeds, 0.5, Target::AtLeast(2000.0))
}
