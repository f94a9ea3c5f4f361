//! What a dog does when it is left alone.

use std::f32::consts::TAU;

use courtyard_protocol::{Id, LandmarkKind, Map, walk};
use glam::{Vec2, Vec3Swizzles};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::Surroundings;
use super::body::{Body, Haste, MOUTH_REACH, RADIUS};
use crate::ids::GARDEN;
use crate::space::reach;
use crate::space::steering;

const STROLL_METRES: std::ops::Range<f32> = 1.5..5.0;
const SNIFF_TICKS: std::ops::Range<u64> = 30..80;
/// The most metres that a dog strolls from its trainer, so that it can be seen and called.
const RANGE: f32 = 12.0;
const POUNCE_METRES: f32 = 0.7;
/// The number of spots for dogs to lie on, in a fan before the kennel's door.
const BEDS: u64 = 5;
/// The angle in radians between neighbouring spots in the fan where dogs lie before the kennel.
const BED_SPACING: f32 = 0.6;

/// One part of exploring: a walk to a random spot, and a sniff there.
pub(super) struct Stroll {
    spot: Vec2,
    sniffs_until: Option<u64>,
}

impl Stroll {
    pub fn new(from: Vec2, around: &Surroundings, random: &mut ChaCha8Rng) -> Self {
        let spot = from + Vec2::from_angle(random.random_range(0.0..TAU)) * random.random_range(STROLL_METRES);
        let trainer = around.trainer.position;
        let spot = trainer + (spot - trainer).clamp_length_max(RANGE.max(from.distance(trainer)));
        Self { spot: reach::resting_point(around.map, from, spot, RADIUS), sniffs_until: None }
    }

    pub fn step(&mut self, body: &mut Body, around: &Surroundings, random: &mut ChaCha8Rng) {
        let now = around.now;
        match self.sniffs_until {
            Some(end) if now >= end => *self = Self::new(body.position, around, random),
            Some(_) => _ = body.play("sniff", false, now),
            None if body.go_to(around.map, self.spot, MOUTH_REACH, Haste::Strolling, now) => {
                self.sniffs_until = Some(now + random.random_range(SNIFF_TICKS));
            }
            None => {}
        }
    }
}

/// Chases the butterfly for one tick, and pounces when it is near.
pub(super) fn chase(body: &mut Body, around: &Surroundings) {
    // It may have followed somebody indoors in the middle of a chase.
    if body.place != GARDEN {
        body.play("sniff", false, around.now);
        return;
    }
    let is_in_the_air = body.clip() == "jump" && !body.play("jump", false, around.now);
    if !is_in_the_air && body.go_to(around.map, around.butterfly.xz(), POUNCE_METRES, Haste::Eager, around.now) {
        body.play("jump", true, around.now);
        body.style(0.5, 0.0);
    }
}

/// Walks a dog to its bed and lays it down. Returns whether it is lying there, or as near as it could get. Indoors it
/// lies down where it is.
pub(super) fn rest(body: &mut Body, around: &Surroundings, dog: Id) -> bool {
    let is_home = body.clip() == "rest"
        || body.place != GARDEN
        || body.go_to(around.map, bed(around.map, dog), 0.3, Haste::Strolling, around.now);
    if is_home {
        body.play("rest", false, around.now);
    }
    is_home
}

/// Returns the spot before the kennel where a dog rests. In a garden with no kennel, it is beside the spawn point.
fn bed(map: &Map, dog: Id) -> Vec2 {
    let kennel = map.landmarks.iter().find(|landmark| landmark.kind() == Some(LandmarkKind::Kennel));
    let (centre, radius) = kennel.map_or((map.spawn - 3.0, 0.5), |kennel| (kennel.position, kennel.radius));
    let door = (map.spawn - centre).normalize_or(Vec2::Y);
    let aside = Vec2::from_angle(BED_SPACING * steering::fanned((dog.wrapping_sub(1) % BEDS) as usize));
    walk::pushed_clear(map, centre + aside.rotate(door) * (radius + 0.6), RADIUS)
}
