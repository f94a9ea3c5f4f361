//! What a dog does when it is left alone.

use std::f32::consts::TAU;

use courtyard_protocol::{Id, Map, walk};
use glam::{Vec2, Vec3Swizzles};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::Surroundings;
use super::legs::{Haste, Legs, MOUTH_REACH, RADIUS};
use crate::space::reach;
use crate::space::steering;

const STROLL_METRES: std::ops::Range<f32> = 1.5..5.0;
const SNIFF_TICKS: std::ops::Range<u64> = 30..80;
/// It strays no farther than this from its trainer, so that it can be seen and called.
const RANGE: f32 = 12.0;
const POUNCE_METRES: f32 = 0.7;
/// So many dogs lie in a fan before the kennel's door, this far apart in radians.
const BEDS: u64 = 5;
const BED_SPACING: f32 = 0.6;

/// One leg of an exploration.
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

    pub fn step(&mut self, legs: &mut Legs, around: &Surroundings, random: &mut ChaCha8Rng) {
        let now = around.now;
        match self.sniffs_until {
            Some(end) if now >= end => *self = Self::new(legs.position, around, random),
            Some(_) => _ = legs.play("sniff", false, now),
            None if legs.go_to(around.map, self.spot, MOUTH_REACH, Haste::Strolling, now) => {
                self.sniffs_until = Some(now + random.random_range(SNIFF_TICKS));
            }
            None => {}
        }
    }
}

pub(super) fn chase(legs: &mut Legs, around: &Surroundings) {
    // It may have followed somebody indoors in the middle of a chase.
    if legs.place != 0 {
        legs.play("sniff", false, around.now);
        return;
    }
    let is_in_the_air = legs.clip() == "jump" && !legs.play("jump", false, around.now);
    if !is_in_the_air && legs.go_to(around.map, around.butterfly.xz(), POUNCE_METRES, Haste::Eager, around.now) {
        legs.play("jump", true, around.now);
        legs.style(0.5, 0.0);
    }
}

/// Returns whether it is lying at home, or as near as it could get. Indoors it lies down where it is.
pub(super) fn rest(legs: &mut Legs, around: &Surroundings, dog: Id) -> bool {
    let is_home = legs.clip() == "rest"
        || legs.place != 0
        || legs.go_to(around.map, bed(around.map, dog), 0.3, Haste::Strolling, around.now);
    if is_home {
        legs.play("rest", false, around.now);
    }
    is_home
}

/// A garden with no kennel has its home beside the spawn point.
fn bed(map: &Map, dog: Id) -> Vec2 {
    let kennel = map.landmarks.iter().find(|landmark| landmark.kind == "kennel");
    let (centre, radius) = kennel.map_or((map.spawn - 3.0, 0.5), |kennel| (kennel.position, kennel.radius));
    let door = (map.spawn - centre).normalize_or(Vec2::Y);
    let aside = Vec2::from_angle(BED_SPACING * steering::fanned((dog.wrapping_sub(1) % BEDS) as usize));
    walk::pushed_clear(map, centre + aside.rotate(door) * (radius + 0.6), RADIUS)
}
