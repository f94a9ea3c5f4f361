//! Following a lure: walking in its trail when it leads, and taking a pose when it stays.

use std::collections::VecDeque;

use courtyard_brain::body::{Follower, PoseGraph, Pursuit};
use courtyard_brain::motion::Shape;
use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Map, TICK_SECONDS};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::body::{Body, RADIUS};
use crate::space::steering;

/// The smoothing factor for a lure's position: the share of the gap to the real lure that the smoothed position closes
/// in each tick. It filters out the hand's tremor.
const STEADYING: f32 = 0.4;
/// The metres between the points, called crumbs, by which a dog remembers a lure's trail.
const CRUMB_SPACING: f32 = 0.12;
/// The most points of a lure's trail that a dog remembers.
const MAX_CRUMBS: usize = 24;
/// The distance in metres within which a dog counts as having reached a point of the lure's trail.
const REACHED: f32 = 0.3;
/// The metres behind a moving lure at which a dog keeps its centre.
const LEASH: f32 = 0.42;
/// A dog's walking speed after a lure, in metres a second, for each metre that it lags beyond [`LEASH`].
const CLOSING_RATE: f32 = 3.0;
const STEP: f32 = 0.5;
const TOP_WALK: f32 = 1.4;
/// The speed at which a dog runs after a lure, in metres a second.
const RUN: f32 = 2.6;
/// The metres that a dog must be behind a lure, along its trail, to run instead of walking.
const RUN_FROM: f32 = 2.5;
/// A lure that keeps within this many metres of one point counts as staying there.
const STAYING: f32 = 0.2;
/// If a dog moves more than this many metres while a lure stays in one spot, the lure was only bringing it to the start
/// of a path, and that approach is no part of the path.
const FETCHED: f32 = 1.6;

#[derive(Default)]
pub(super) struct LureFollowing {
    follower: Follower,
    last_seen: Option<Vec3>,
    steadied: Vec2,
    crumbs: VecDeque<Vec2>,
    /// The pose that the dog is taking under the lure, if any.
    pub shape: Option<Shape>,
    /// The point near which the lure has lately stayed, and the dog's position when the lure arrived there.
    anchor: Option<(Vec2, Vec2)>,
    /// Whether the lure has just left a spot where it had waited for the dog to come from some way off. The path to be
    /// learned starts there.
    pub sets_off: bool,
}

impl LureFollowing {
    pub fn step(&mut self, body: &mut Body, map: &Map, lure: Vec3, now: u64) {
        let before = self.last_seen.replace(lure);
        let has_leapt = before.is_none_or(|before| before.xz().distance(lure.xz()) > 3.0 * CRUMB_SPACING);
        let steadied = self.steadied.lerp(lure.xz(), if has_leapt { 1.0 } else { STEADYING });
        let lure_speed = if has_leapt { 0.0 } else { steadied.distance(self.steadied) / TICK_SECONDS };
        self.steadied = steadied;
        if self.crumbs.back().is_none_or(|last| last.distance(self.steadied) >= CRUMB_SPACING) {
            self.crumbs.push_back(self.steadied);
        }

        let left = self.anchor.take_if(|(lure, _)| lure.distance(self.steadied) > STAYING);
        self.sets_off = left.is_some_and(|(_, dog)| dog.distance(body.position) > FETCHED);
        self.anchor.get_or_insert((self.steadied, body.position));

        let into_body = Quat::from_rotation_y(-body.heading);
        let place = lure - on_ground(body.position);
        let velocity = (lure - before.unwrap_or(lure)) / TICK_SECONDS;
        match self.follower.step(body.motor(), into_body * place, into_body * velocity, TICK_SECONDS) {
            Pursuit::Pose(shape) => {
                self.shape = PoseGraph::puppy().departure(shape);
                self.keep_crumbs(2);
            }
            Pursuit::StepUnder => {
                self.shape = None;
                body.head_for(self.steadied, STEP, now);
            }
            Pursuit::Walk => {
                self.shape = None;
                self.walk(body, map, lure_speed, now);
            }
        }
    }

    /// Walks along the lure's trail. Making straight for the lure would cut every corner of the path that the trainer
    /// draws.
    fn walk(&mut self, body: &mut Body, map: &Map, lure_speed: f32, now: u64) {
        let here = body.position;
        self.keep_crumbs(if here.distance(self.steadied) <= LEASH { 0 } else { MAX_CRUMBS });
        while let Some(first) = self.crumbs.front().map(|crumb| crumb.distance(here))
            && (first < REACHED || self.crumbs.get(1).is_some_and(|next| next.distance(here) < first))
        {
            self.crumbs.pop_front();
        }
        let way = || [here].into_iter().chain(self.crumbs.iter().copied()).chain([self.steadied]);
        let behind: f32 = way().zip(way().skip(1)).map(|(from, to)| from.distance(to)).sum();
        // It trots to keep up with a lure that is carried at a walking pace.
        let top_speed = if lure_speed > TOP_WALK { RUN } else { TOP_WALK };
        let speed = if behind > RUN_FROM { RUN } else { ((behind - LEASH) * CLOSING_RATE).clamp(0.0, top_speed) };
        let next = self.crumbs.front().copied().unwrap_or(self.steadied);
        body.head_for(here + steering::direction(map, here, next, RADIUS), speed, now);
    }

    fn keep_crumbs(&mut self, most: usize) {
        self.crumbs.drain(..self.crumbs.len().saturating_sub(most));
    }
}
