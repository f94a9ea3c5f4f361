//! Repeating a lured path, from wherever the dog stands and however it faces.

use std::f32::consts::PI;

use courtyard_brain::body::PoseGraph;
use courtyard_brain::motion::{Hold, Path};
use courtyard_protocol::walk::{self, facing};
use courtyard_protocol::{Map, TICK_SECONDS};
use glam::Vec2;

use super::body::{Body, RADIUS, TURN_PER_TICK};

/// A dog that repeats a learned path steers for the next point of the path that is at least this many metres away.
const LOOK_AHEAD: f32 = 0.2;
/// The distance in metres from the last point of a learned path within which a dog has finished it.
const ARRIVED: f32 = 0.07;
/// The angles in radians by which a learned path may be turned so that it does not run into something. The one with the
/// fewest blocked points is taken.
const SWERVES: [f32; 8] = [0.0, 0.5, -0.5, 1.0, -1.0, 1.7, -1.7, PI];
/// How long a dog takes to get to its feet before it sets off.
const GATHERING_TICKS: u32 = 4;
/// How long a dog tries to reach one point before it gives up the track.
const PATIENCE_TICKS: u32 = 50;

pub(super) struct PathPlayback {
    track: Vec<Vec2>,
    ticks: u32,
    reached: usize,
    ticks_since_reached: u32,
    pace: f32,
    turn_left: f32,
    /// The poses that are still to be held along the way, last first.
    holds: Vec<Hold>,
}

impl PathPlayback {
    pub fn new(path: &Path, body: &Body, map: &Map) -> Self {
        let laid = |swerve: f32| {
            let into_world = Vec2::from_angle(-body.heading - swerve);
            path.track.iter().map(move |point| body.position + into_world.rotate(*point))
        };
        let is_free = |point: Vec2| walk::is_clear(map, point, RADIUS / 2.0) && map.is_within(body.place, point);
        let blocked = |swerve: &f32| laid(*swerve).filter(|point| !is_free(*point)).count();
        let track = laid(SWERVES.into_iter().min_by_key(blocked).unwrap_or(0.0)).collect();
        let holds = path.holds.iter().rev().copied().collect();
        Self { track, ticks: 0, reached: 0, ticks_since_reached: 0, pace: path.pace, turn_left: path.turn, holds }
    }

    /// Carries the path on for one tick, and returns whether it has ended.
    pub fn step(&mut self, body: &mut Body, now: u64) -> bool {
        self.ticks += 1;
        let along = if self.track.is_empty() { 1.0 } else { self.reached as f32 / self.track.len() as f32 };
        if self.turn_left != 0.0 {
            let turn = self.turn_left.clamp(-0.8 * TURN_PER_TICK, 0.8 * TURN_PER_TICK);
            self.turn_left -= turn;
            body.head_for(body.position + facing(body.heading + turn), 0.0, now);
        } else if let Some(hold) = self.holds.last_mut().filter(|hold| hold.along <= along) {
            let motor = body.motor();
            motor.assume(PoseGraph::puppy().shape(hold.shape));
            if motor.finished() {
                hold.seconds -= TICK_SECONDS;
            }
            self.holds.pop_if(|hold| hold.seconds <= 0.0);
        } else if let Some(&point) = self.track.get(self.reached) {
            if self.ticks > GATHERING_TICKS {
                body.head_for(point, self.pace, now);
            } else {
                body.play("stand", false, now);
            }
            self.note_progress(body);
        } else {
            return true;
        }
        false
    }

    fn note_progress(&mut self, body: &Body) {
        self.ticks_since_reached += 1;
        while let Some(point) = self.track.get(self.reached) {
            let near = if self.reached + 1 == self.track.len() { ARRIVED } else { LOOK_AHEAD };
            // A point that it has been jostled past is as good as reached.
            let offset = body.position - *point;
            let onward = *point - self.track[self.reached.saturating_sub(1)];
            let is_passed =
                offset.dot(onward) > -LOOK_AHEAD * onward.length() / 2.0 && offset.length() < 3.0 * LOOK_AHEAD;
            if self.ticks_since_reached > PATIENCE_TICKS {
                self.reached = self.track.len();
            } else if offset.length() < near || is_passed {
                self.reached += 1;
                self.ticks_since_reached = 0;
            } else {
                break;
            }
        }
    }
}
