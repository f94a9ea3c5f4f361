//! The butterfly, Nabee. She has the same drives as a dog, and so sips at shrubs, visits dogs and rests in the grass.

use std::f32::consts::TAU;

use courtyard_brain::internal::{Disposition, Kernel};
use courtyard_brain::{Drive, Temper};
use courtyard_protocol::walk::{self, on_ground};
use courtyard_protocol::{Area, LandmarkKind, Map, TICK_SECONDS};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};

use crate::space::steering;

/// How long each of the butterfly's drives takes to rise: hunger, curiosity and fatigue.
const RISE_SECONDS: [f32; 3] = [70.0, 35.0, 110.0];
/// How long the butterfly stays at her goal to satisfy a drive.
const SATISFYING_SECONDS: f32 = 8.0;
const SPEED: f32 = 1.0;
const ARRIVED: f32 = 0.15;
/// The distance within which a dog frightens the butterfly.
const FRIGHT_METRES: f32 = 0.9;
const SIZE: f32 = 0.1;
/// The least distance that the butterfly keeps from a building, in metres.
const BUILDING_BERTH: f32 = 0.6;

#[derive(Serialize, Deserialize)]
pub(crate) struct Butterfly {
    kernel: Kernel,
    #[serde(with = "courtyard_arena::serde_rng")]
    random: ChaCha8Rng,
    /// The point that the butterfly flutters round. It moves smoothly toward `goal`.
    course: Vec3,
    /// The point that the butterfly is heading for.
    goal: Vec3,
    flutter: f32,
}

impl Butterfly {
    pub fn new(map: &Map, random: ChaCha8Rng) -> Self {
        let course = on_ground(walk::pushed_clear(map, map.spawn + Vec2::new(4.0, -4.0), SIZE)).with_y(1.0);
        Self {
            kernel: Kernel::new(Temper::default(), Disposition::even(RISE_SECONDS)),
            random,
            course,
            goal: course,
            flutter: 0.0,
        }
    }

    pub fn position(&self) -> Vec3 {
        let sway = 0.12 * (self.course.distance(self.goal) + self.course.y - SIZE).clamp(0.0, 1.0);
        let wander = Vec3::new((2.3 * self.flutter).sin(), (5.1 * self.flutter).sin(), (3.1 * self.flutter).cos());
        (self.course + sway * wander).with_y((self.course.y + sway * wander.y).max(0.02))
    }

    pub fn tick(&mut self, map: &Map, dogs: impl Iterator<Item = Vec2> + Clone) {
        let motive = self.kernel.motive();
        self.kernel.tick(TICK_SECONDS, [0.0; 3]);
        let has_arrived = self.course.distance(self.goal) < ARRIVED;
        if has_arrived {
            self.kernel.press(motive, -TICK_SECONDS / SATISFYING_SECONDS);
        }
        let is_threat =
            |dog: &Vec2| [self.course, self.goal].iter().all(|it| dog.distance(it.xz()) < 2.0 * FRIGHT_METRES);
        if let Some(dog) = dogs.clone().filter(is_threat).find(|dog| dog.distance(self.course.xz()) < FRIGHT_METRES) {
            self.kernel.feel(-0.2, 0.6);
            self.goal = self.near(map, dog, 4.0, 1.5);
        } else if self.kernel.motive() != motive || (has_arrived && self.random.random_bool(0.01)) {
            self.goal = self.choose_goal(map, dogs);
        }

        let step = SPEED * (1.0 + self.kernel.temper().arousal.max(-0.3)) * TICK_SECONDS;
        let from = self.course.xz();
        let to = self.goal.xz();
        let mut ground = from + steering::direction(map, from, to, SIZE) * from.distance(to).min(step);
        if map.is_built_on(Area::spanning([ground; 2]).grown(BUILDING_BERTH)) {
            ground = from;
            self.goal = self.course;
        }
        // She keeps above the dogs until she is nearly there.
        let height = self.goal.y.max(from.distance(to).min(1.1));
        self.course = on_ground(ground).with_y(self.course.y + (height - self.course.y).clamp(-step, step));
        self.flutter = (self.flutter + TICK_SECONDS) % (10.0 * TAU);
    }

    fn choose_goal(&mut self, map: &Map, dogs: impl Iterator<Item = Vec2>) -> Vec3 {
        let here = self.course.xz();
        match self.kernel.motive() {
            Drive::Hunger => {
                let shrubs = map
                    .landmarks
                    .iter()
                    .filter(|it| it.kind() == Some(LandmarkKind::Shrub) && it.position.distance(here) < 14.0);
                let shrub = shrubs.choose(&mut self.random).map(|shrub| (shrub.position, shrub.radius + SIZE));
                let (centre, radius) = shrub.unwrap_or((map.spawn, 5.0));
                self.near(map, centre, radius, 0.6)
            }
            Drive::Curiosity => {
                let dog = dogs.choose(&mut self.random).unwrap_or(map.spawn);
                self.near(map, dog, 2.5, 1.0)
            }
            // Tired, it settles where it is.
            _ => self.near(map, here, 1.0, 0.03),
        }
    }

    fn near(&mut self, map: &Map, centre: Vec2, distance: f32, height: f32) -> Vec3 {
        let point = centre + Vec2::from_angle(self.random.random_range(0.0..TAU)) * distance;
        on_ground(walk::pushed_clear(map, point, SIZE)).with_y(height)
    }
}
