//! Going after a toy, and carrying it some of the way back.

use courtyard_protocol::Thing;
use glam::Vec2;

use super::Surroundings;
use super::body::{Body, Haste, MOUTH_REACH};

/// Two values of the fetch trick's trainable amount. At or below the first, a dog stays where the toy fell. At or
/// above the second, it brings the toy all the way back.
const AMOUNTS: (f32, f32) = (0.1, 0.72);
/// The distance from its trainer, in metres, at which a dog that brings the toy all the way back stops.
const DELIVERY: f32 = 1.1;
/// How long a dog that means to fetch waits for a toy to be thrown or put out.
const EXPECTING_TICKS: u64 = 50;
/// How long a dog's mouth takes to reach a toy on the ground.
const BITE_TICKS: u64 = 7;
/// How long a dog shows the toy off at the end of a fetch.
const SHOWING_TICKS: u64 = 20;

pub(super) struct Fetching {
    kind: Thing,
    stage: Stage,
    since: u64,
    /// The share of the way to its trainer that the dog means to carry the toy.
    way_back: f32,
    /// If the dog has the toy in its mouth, the tick at which that toy was put out. It shows when the toy has been
    /// put out again.
    pub carrying: Option<u64>,
}

#[derive(Clone, Copy)]
enum Stage {
    Chasing,
    PickingUp,
    Carrying { from: Vec2 },
    Showing,
}

impl Fetching {
    pub fn new(kind: Thing, amount: f32, now: u64) -> Self {
        let way_back = ((amount - AMOUNTS.0) / (AMOUNTS.1 - AMOUNTS.0)).clamp(0.0, 1.0);
        Self { kind, stage: Stage::Chasing, since: now, way_back, carrying: None }
    }

    /// Carries the fetch on for one tick, and returns whether it has ended.
    pub fn step(&mut self, body: &mut Body, around: &mut Surroundings) -> bool {
        let map = around.map;
        let now = around.now;
        let trainer = around.trainer.position;
        let Some(toy) = around.props.as_mut().and_then(|props| props.get_mut(self.kind)) else {
            self.carrying = None;
            body.play("look_for_food", false, now);
            return now >= self.since + EXPECTING_TICKS;
        };
        if self.carrying.take_if(|since| *since != toy.since).is_some() {
            self.stage = Stage::Chasing;
        }
        let next = match self.stage {
            Stage::Chasing => {
                let has_arrived = body.go_to(map, toy.spot, MOUTH_REACH, Haste::Eager, now);
                if body.is_stuck() {
                    return true;
                }
                (has_arrived && toy.has_landed(now)).then_some(Stage::PickingUp)
            }
            Stage::PickingUp => {
                let has_ended = body.play("pick_up", false, now);
                self.carrying = (now >= self.since + BITE_TICKS).then_some(toy.since);
                has_ended.then_some(Stage::Carrying { from: body.position })
            }
            Stage::Carrying { from } => {
                let stop = DELIVERY + (1.0 - self.way_back) * (from.distance(trainer) - DELIVERY).max(0.0);
                body.go_to(map, trainer, stop, Haste::Eager, now).then_some(Stage::Showing)
            }
            Stage::Showing => {
                body.play("look_for_food", false, now);
                None
            }
        };
        if let Some(next) = next {
            self.stage = next;
            self.since = now;
        }
        if self.carrying.is_some() {
            toy.carry(map, body.position, body.nose(), now);
        }
        matches!(self.stage, Stage::Showing) && now >= self.since + SHOWING_TICKS
    }
}
