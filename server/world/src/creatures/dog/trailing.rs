//! Following a lure: walking in its trail when it leads, and taking a pose when it stays.

use std::collections::VecDeque;

use courtyard_brain::body::{Follower, PoseGraph, Pursuit};
use courtyard_brain::motion::Shape;
use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Map, TICK_SECONDS};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::legs::{Legs, RADIUS};
use crate::space::steering;

/// The share of a lure's move that is believed at once. The rest may be the hand's tremor.
const STEADYING: f32 = 0.4;
/// The trail is kept as points this far apart, and no more of them than this.
const CRUMB_SPACING: f32 = 0.12;
const MOST_CRUMBS: usize = 24;
/// A point of the trail that is this near has been reached.
const REACHED: f32 = 0.3;
/// It walks with its centre this far behind the lure, and closes a larger gap at this rate.
const LEASH: f32 = 0.42;
const CLOSING_RATE: f32 = 3.0;
const STEP: f32 = 0.5;
const TOP_WALK: f32 = 1.4;
/// It runs at this speed when so far behind.
const RUN: f32 = 2.6;
const RUN_FROM: f32 = 2.5;
/// A lure that stays within the first distance while the dog covers the second is only bringing it to a start.
const STAYING: f32 = 0.2;
const FETCHED: f32 = 1.6;

#[derive(Default)]
pub(super) struct Trailing {
    follower: Follower,
    last_seen: Option<Vec3>,
    steadied: Vec2,
    crumbs: VecDeque<Vec2>,
    /// The pose that it is taking, as the brain has it.
    pub shape: Option<Shape>,
    /// Where the lure has lately stayed, and where the dog was when it got there.
    anchor: Option<(Vec2, Vec2)>,
    /// Whether the lure has just moved on from a place that it had fetched the dog to.
    pub sets_off: bool,
}

impl Trailing {
    pub fn step(&mut self, legs: &mut Legs, map: &Map, lure: Vec3, now: u64) {
        let before = self.last_seen.replace(lure);
        let has_leapt = before.is_none_or(|before| before.xz().distance(lure.xz()) > 3.0 * CRUMB_SPACING);
        self.steadied = self.steadied.lerp(lure.xz(), if has_leapt { 1.0 } else { STEADYING });
        if self.crumbs.back().is_none_or(|last| last.distance(self.steadied) >= CRUMB_SPACING) {
            self.crumbs.push_back(self.steadied);
        }

        let left = self.anchor.take_if(|(lure, _)| lure.distance(self.steadied) > STAYING);
        self.sets_off = left.is_some_and(|(_, dog)| dog.distance(legs.position) > FETCHED);
        self.anchor.get_or_insert((self.steadied, legs.position));

        let into_body = Quat::from_rotation_y(-legs.heading);
        let place = lure - on_ground(legs.position);
        let velocity = (lure - before.unwrap_or(lure)) / TICK_SECONDS;
        match self.follower.step(legs.motor(), into_body * place, into_body * velocity, TICK_SECONDS) {
            Pursuit::Pose(shape) => {
                self.shape = PoseGraph::puppy().departure(shape);
                self.keep_crumbs(2);
            }
            Pursuit::StepUnder => {
                self.shape = None;
                legs.head_for(self.steadied, STEP, now);
            }
            Pursuit::Walk => {
                self.shape = None;
                self.walk(legs, map, now);
            }
        }
    }

    /// Making straight for the lure would cut every corner of the path that the trainer draws.
    fn walk(&mut self, legs: &mut Legs, map: &Map, now: u64) {
        let here = legs.position;
        self.keep_crumbs(if here.distance(self.steadied) <= LEASH { 0 } else { MOST_CRUMBS });
        while let Some(first) = self.crumbs.front().map(|crumb| crumb.distance(here))
            && (first < REACHED || self.crumbs.get(1).is_some_and(|next| next.distance(here) < first))
        {
            self.crumbs.pop_front();
        }
        let way = || [here].into_iter().chain(self.crumbs.iter().copied()).chain([self.steadied]);
        let behind: f32 = way().zip(way().skip(1)).map(|(from, to)| from.distance(to)).sum();
        let speed = if behind > RUN_FROM { RUN } else { ((behind - LEASH) * CLOSING_RATE).clamp(0.0, TOP_WALK) };
        let next = self.crumbs.front().copied().unwrap_or(self.steadied);
        legs.head_for(here + steering::direction(map, here, next, RADIUS), speed, now);
    }

    fn keep_crumbs(&mut self, most: usize) {
        self.crumbs.drain(..self.crumbs.len().saturating_sub(most));
    }
}
