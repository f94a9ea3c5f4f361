//! Traces of an avatar's movement, tick by tick, with checks that a person could have moved that way.

use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::{self, AVATAR_RADIUS, RUN_SPEED};
use courtyard_protocol::{Event, Glance, Map, OrderReport, TICK_SECONDS, TICKS_PER_SECOND};
use glam::Vec2;

use crate::market::Hall;

/// How long to wait before an order counts as hung. An order to enter a room expires after five minutes.
const HUNG_TICKS: u64 = 6 * 60 * TICKS_PER_SECOND;
/// The largest angle between an avatar's heading and its movement that does not count as sliding.
const SLIDING_RADIANS: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub position: Vec2,
    pub heading: f32,
    pub glance: Glance,
    pub place: u32,
}

/// An avatar's pose at each tick, as its own client saw it.
#[derive(Clone, Debug, Default)]
pub struct Trace(pub Vec<Pose>);

impl Trace {
    pub fn note(&mut self, hall: &Hall, person: usize) {
        let view = hall.people[person].view();
        let glance = view.bearing_of(view.my_id).glance;
        self.0.push(Pose { position: view.me.position, heading: view.me.heading, glance, place: view.me.place });
    }

    pub fn points(&self) -> Vec<Vec2> {
        self.0.iter().map(|pose| pose.position).collect()
    }

    pub fn strides(&self) -> impl Iterator<Item = Vec2> {
        self.0.windows(2).map(|pair| pair[1].position - pair[0].position)
    }

    pub fn nearest_to(&self, point: Vec2) -> f32 {
        self.0.iter().map(|pose| pose.position.distance(point)).fold(f32::INFINITY, f32::min)
    }

    /// Returns the length of each stop, in ticks.
    pub fn stops(&self) -> Vec<usize> {
        let is_still = Vec::from_iter(self.strides().map(|stride| stride.length() < 0.004));
        is_still.chunk_by(|a, b| a == b).filter(|run| run[0]).map(<[bool]>::len).collect()
    }

    /// Whether a person could have walked this trace: no step is faster than a run, ends inside an obstacle, or crosses
    /// a wall.
    pub fn is_possible(&self, map: &Map) -> bool {
        self.0.windows(2).map(|pair| (pair[0].position, pair[1].position)).all(|(from, to)| {
            from.distance(to) <= RUN_SPEED * TICK_SECONDS + 0.001
                && walk::is_clear(map, to, AVATAR_RADIUS - 0.002)
                && map.walls.iter().all(|wall| Barrier::from(wall).crossing(from, to).is_none())
        })
    }

    /// Returns, for each step, whether it went the way that the avatar faced.
    pub fn steps_forward(&self) -> impl Iterator<Item = bool> {
        let steps = self.strides().zip(&self.0[1..]).filter(|(stride, _)| stride.length() > 0.02);
        steps.map(|(stride, pose)| walk::turn_between(walk::heading_of(stride), pose.heading).abs() < SLIDING_RADIANS)
    }
}

/// Gives a person's agent an order, and ticks until it ends, calling `meanwhile` before each tick. Returns the trace,
/// and the order's report unless it hung.
pub fn order_while(
    hall: &mut Hall,
    person: usize,
    goal: &str,
    mut meanwhile: impl FnMut(&mut Hall),
) -> (Trace, Option<OrderReport>) {
    let mut trace = Trace::default();
    hall.people[person].events.clear();
    hall.people[person].command(&format!("Do:{goal}"));
    trace.note(hall, person);
    for _ in 0..HUNG_TICKS {
        meanwhile(hall);
        hall.tick();
        trace.note(hall, person);
        if let Some(Event::OrderEnded(report)) =
            hall.people[person].events.iter().rfind(|it| matches!(it, Event::OrderEnded(_)))
        {
            return (trace, Some(report.clone()));
        }
    }
    (trace, None)
}

pub fn order(hall: &mut Hall, person: usize, goal: &str) -> (Trace, Option<OrderReport>) {
    order_while(hall, person, goal, |_| {})
}
