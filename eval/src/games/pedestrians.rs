//! Measures an agent that has learned the Crowd game only from real pedestrians' tracks. It is compared with a walker
//! who goes straight, and with an agent whose learned segments of play are replaced by random ones.

use std::sync::Arc;

use courtyard_arena::trial::{Contestant, Outcome};
use courtyard_arena::{Game, Repertoire, Take};
use courtyard_protocol::TICK_SECONDS;
use glam::Vec2;

use super::{GamesPlan, mean_speed};
use crate::report::{Figure, Target};

/// The interval at which the real pedestrians were sampled, in ticks.
const SAMPLE_TICKS: usize = 8;

/// Plays the Crowd game with an agent that learned from the pedestrians' `tracks`, an agent with random segments of
/// play, and a walker who goes straight at the first agent's mean speed. Compares their collisions.
pub fn pedestrians(plan: GamesPlan, tracks: &[Vec<Vec2>]) -> anyhow::Result<Vec<Figure>> {
    let take = Take::of_pedestrians(tracks).map_err(anyhow::Error::msg)?;
    let taught = Arc::new(Repertoire::new(Game::Crowd, [&take]));
    let agent = plan.run(Game::Crowd, |_| Contestant::Agent(taught.clone()));
    let random = plan.run(Game::Crowd, |trial| Contestant::Agent(taught.with_random_segments(0, trial.seed).into()));
    let speed = mean_speed(&agent);
    let straight = plan.run(Game::Crowd, |_| Contestant::Straight(speed as f32));

    let mean = |runs: &[Outcome], count: fn(&Outcome) -> i32| {
        f64::from(runs.iter().map(count).sum::<i32>()) / plan.runs as f64
    };
    let bumps = |runs| mean(runs, |it| it.faults);
    let crossings = |runs| mean(runs, |it| it.score + it.faults);
    // Count collisions per crossing, or standing still would do best.
    let ratio = |runs| bumps(runs) / crossings(runs).max(0.01) / (bumps(&straight) / crossings(&straight));
    let sampled = |runs: &[Outcome]| {
        Vec::from_iter(runs.iter().map(|it| it.trace.iter().copied().step_by(SAMPLE_TICKS).collect()))
    };
    let figures = [
        ("crossings", crossings(&agent), Target::None),
        ("straight_crossings", crossings(&straight), Target::None),
        ("collisions", bumps(&agent), Target::None),
        ("straight_collisions", bumps(&straight), Target::None),
        ("collision_ratio", ratio(&agent), Target::AtMost(0.5)),
        ("random_segments_collision_ratio", ratio(&random), Target::None),
        ("speed", speed, Target::None),
        ("people_swerve", swerve(tracks), Target::None),
        ("swerve", swerve(&sampled(&agent)), Target::None),
        ("random_segments_swerve", swerve(&sampled(&random)), Target::None),
    ];
    let figure =
        |(name, value, target)| Figure { group: "pedestrians", name, value: Some(value), count: agent.len(), target };
    Ok(figures.map(figure).into())
}

/// Returns the mean change of velocity from one sample to the next, in metres a second.
fn swerve(tracks: &[Vec<Vec2>]) -> f64 {
    let changes = tracks.iter().flat_map(|track| track.windows(3)).map(|it| (it[2] - it[1]).distance(it[1] - it[0]));
    let mean_metres = changes.clone().map(f64::from).sum::<f64>() / changes.count().max(1) as f64;
    mean_metres / f64::from(SAMPLE_TICKS as f32 * TICK_SECONDS)
}
