//! Repeating a lured path, from wherever the dog stands and however it faces.

use std::f32::consts::PI;

use courtyard_brain::body::PoseGraph;
use courtyard_brain::motion::{Hold, Path};
use courtyard_protocol::walk::{self, facing};
use courtyard_protocol::{Map, TICK_SECONDS};
use glam::Vec2;

use super::legs::{Legs, RADIUS, TURN_PER_TICK};

/// It steers for the first point that is this far off, and has arrived this near to the last.
const LOOK_AHEAD: f32 = 0.2;
const ARRIVED: f32 = 0.07;
/// Where the track would run into something, it sets off at the first of these angles that leaves room.
const SWERVES: [f32; 8] = [0.0, 0.5, -0.5, 1.0, -1.0, 1.7, -1.7, PI];
/// It gets to its feet before it sets off.
const GATHERING_TICKS: u32 = 4;
/// It gives up on a point that it has not reached in this many ticks.
const PATIENCE_TICKS: u32 = 50;

pub(super) struct PathPlayback {
    track: Vec<Vec2>,
    ticks: u32,
    reached: usize,
    ticks_since_reached: u32,
    pace: f32,
    turn_left: f32,
    /// Those still to come, last first.
    holds: Vec<Hold>,
}

impl PathPlayback {
    pub fn new(path: &Path, legs: &Legs, map: &Map) -> Self {
        let laid = |swerve: f32| {
            let into_world = Vec2::from_angle(-legs.heading - swerve);
            path.track.iter().map(move |point| legs.position + into_world.rotate(*point))
        };
        let is_free = |point: Vec2| walk::is_clear(map, point, RADIUS / 2.0) && map.is_within(legs.place, point);
        let blocked = |swerve: &f32| laid(*swerve).filter(|point| !is_free(*point)).count();
        let track = laid(SWERVES.into_iter().min_by_key(blocked).unwrap_or(0.0)).collect();
        let holds = path.holds.iter().rev().copied().collect();
        Self { track, ticks: 0, reached: 0, ticks_since_reached: 0, pace: path.pace, turn_left: path.turn, holds }
    }

    /// Returns whether it has ended.
    pub fn step(&mut self, legs: &mut Legs, now: u64) -> bool {
        self.ticks += 1;
        let along = if self.track.is_empty() { 1.0 } else { self.reached as f32 / self.track.len() as f32 };
        if self.turn_left != 0.0 {
            let turn = self.turn_left.clamp(-0.8 * TURN_PER_TICK, 0.8 * TURN_PER_TICK);
            self.turn_left -= turn;
            legs.head_for(legs.position + facing(legs.heading + turn), 0.0, now);
        } else if let Some(hold) = self.holds.last_mut().filter(|hold| hold.along <= along) {
            let motor = legs.motor();
            motor.assume(PoseGraph::puppy().shape(hold.shape));
            hold.seconds -= if motor.finished() { TICK_SECONDS } else { 0.0 };
            self.holds.pop_if(|hold| hold.seconds <= 0.0);
        } else if let Some(&point) = self.track.get(self.reached) {
            if self.ticks > GATHERING_TICKS {
                legs.head_for(point, self.pace, now);
            } else {
                legs.play("stand", false, now);
            }
            self.note_progress(legs);
        } else {
            return true;
        }
        false
    }

    fn note_progress(&mut self, legs: &Legs) {
        self.ticks_since_reached += 1;
        while let Some(point) = self.track.get(self.reached) {
            let near = if self.reached + 1 == self.track.len() { ARRIVED } else { LOOK_AHEAD };
            // A point that it has been jostled past is as good as reached.
            let offset = legs.position - *point;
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
