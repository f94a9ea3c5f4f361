//! What each contact sheet shows. Every dog is posed by the real motor.

use std::f32::consts::PI;

use anyhow::Context;
use courtyard::scene::{Act, AvatarFigure, ButterflyFigure, Camera, DogFigure, Held, View};
use courtyard_brain::body::{Motor, PoseGraph};
use courtyard_protocol::{Hand, LandmarkKind, Map, Rig, Stance, TICK_SECONDS, Thing, walk};
use courtyard_world::{Garden, puppy_rig};
use glam::{Vec2, Vec3, vec2, vec3};

use crate::studio::Shot;

/// Where the dog stands. It faces +Z.
const SPOT: Vec2 = vec2(0.0, 2.7);

pub struct Stage {
    pub map: Map,
    pub rig: &'static Rig,
}

/// Every clip's name, in the graph's order.
pub fn clips() -> Vec<&'static str> {
    let mut names: Vec<_> = PoseGraph::puppy().nodes().iter().map(|node| node.clip()).collect();
    names.dedup();
    names
}

impl Stage {
    pub fn new() -> anyhow::Result<Self> {
        let garden = Garden::shipped("garden").context("the shipped garden is missing")?;
        Ok(Self { map: garden.map().clone(), rig: puppy_rig() })
    }

    /// Shots of a lesson as the trainer sees it, with a neighbour's beside it.
    pub fn play(&self) -> Vec<Shot> {
        let camera = Camera { eye: vec3(1.9, 1.9, 6.4), target: vec3(0.0, 0.65, 3.2) };
        vec![Shot { caption: String::new(), view: self.lessons(camera) }]
    }

    pub fn garden(&self) -> Vec<Shot> {
        let cameras = [
            (vec3(14.0, 11.0, 24.0), Vec3::ZERO),
            (vec3(3.0, 1.9, 1.5), vec3(0.0, 1.0, -4.0)),
            (vec3(-1.5, 1.3, -0.2), vec3(0.0, 0.9, 3.5)),
            (vec3(9.0, 1.8, 2.0), vec3(15.0, 1.3, 8.0)),
        ];
        cameras.map(|(eye, target)| Shot { caption: String::new(), view: self.lessons(Camera { eye, target }) }).into()
    }

    pub fn portrait(&self) -> Vec<Shot> {
        let standing = self.dog("stand", 0.0);
        let sitting = self.dog("sit", 0.8);
        let alert = DogFigure { alert: 1.0, look_at: Some(vec3(0.5, 1.4, 4.0)), ..sitting.clone() };
        let face = vec3(0.0, 0.52, 0.27);
        vec![
            alone("", standing.clone(), orbit(face, 0.35, 0.15, 0.75)),
            alone("", standing.clone(), orbit(vec3(0.0, 0.36, 0.07), PI / 2.0, 0.1, 1.3)),
            alone("", standing, orbit(Vec3::Y * 0.35, -2.5, 0.4, 1.3)),
            alone("", sitting.clone(), orbit(Vec3::Y * 0.33, 0.0, 0.25, 1.15)),
            alone("", sitting, orbit(Vec3::Y * 0.33, -1.0, 0.2, 1.15)),
            alone("alert", alert, orbit(Vec3::Y * 0.35, 0.4, 0.5, 1.15)),
        ]
    }

    pub fn coats(&self) -> Vec<Shot> {
        let camera = orbit(vec3(0.0, 0.36, 0.08), 0.7, 0.3, 1.25);
        (0..8)
            .map(|coat| alone(&format!("coat {coat}"), DogFigure { coat, ..self.dog("stand", 0.0) }, camera))
            .collect()
    }

    pub fn tricks_at(&self, seconds: f32) -> Vec<Shot> {
        let camera = orbit(vec3(0.0, 0.42, 0.05), 0.6, 0.3, 1.55);
        let names = ["stand"].into_iter().chain(PoseGraph::puppy().tricks());
        names.map(|name| alone(name, self.dog(name, seconds), camera)).collect()
    }

    /// Shots of a clip from the side and from the front. A clip that ends is followed by the return to standing.
    pub fn strip(&self, clip: &str) -> Vec<Shot> {
        let (start, step) = match clip {
            "walk" | "run" => (0.5, TICK_SECONDS),
            "eat" | "nuzzle" | "cower" | "look_for_food" => (0.0, 0.1),
            _ => (0.0, 0.15),
        };
        let target = vec3(0.0, if clip == "jump" { 0.52 } else { 0.34 }, 0.05);
        let mut shots = Vec::new();
        for (yaw, pitch) in [(PI / 2.0, 0.08), (0.45, 0.35)] {
            for seconds in (1..=16_u8).map(|frame| start + step * f32::from(frame)) {
                let camera = orbit(target, yaw, pitch, 0.3 + 3.0 * target.y);
                shots.push(alone(&format!("{clip} {seconds:.2}"), self.dog(clip, seconds), camera));
            }
        }
        shots
    }

    pub fn people(&self) -> Vec<Shot> {
        poses(false)
    }

    pub fn fridge(&self) -> Vec<Shot> {
        poses(true)
    }

    /// Shots of the lure stick, held over the head, on the ground and far off, by a person and by Fridge.
    pub fn stick(&self) -> Vec<Shot> {
        let lures = [("sit", vec3(0.0, 0.85, 2.85)), ("down", vec3(0.0, 0.03, 3.25)), ("walk", vec3(3.0, 0.45, 1.0))];
        let shot = |is_fridge, (clip, lure): (&str, Vec3)| {
            let heading = walk::heading_of(vec2(lure.x, lure.z - 4.2));
            let held = Some((Held::Lure(lure), 1.0));
            let avatars = vec![AvatarFigure { is_fridge, held, ..person(1, vec2(0.0, 4.2), heading) }];
            let camera = orbit(vec3(lure.x / 2.0, 0.6, 0.6), 1.0, 0.45, 3.2 + lure.x / 2.0);
            Shot { caption: clip.into(), view: View { dogs: vec![self.dog(clip, 1.2)], avatars, ..empty(camera) } }
        };
        [false, true].into_iter().flat_map(|is_fridge| lures.map(|lure| shot(is_fridge, lure))).collect()
    }

    pub fn things(&self) -> Vec<Shot> {
        let carrier = |toy| DogFigure { carried: Some(toy), ..self.dog("stand", 0.0) };
        let face = vec3(0.0, 0.5, 0.27);
        let mut shots =
            Vec::from([0.4, 1.5].map(|yaw| alone("ball", carrier(Thing::Ball), orbit(face, yaw, 0.2, 0.9))));
        for (toy, name) in [(Thing::Bone, "bone"), (Thing::Rope, "rope"), (Thing::Frisbee, "frisbee")] {
            shots.push(alone(name, carrier(toy), orbit(face, 0.7, 0.2, 0.9)));
        }
        let spots = [vec2(-0.7, 0.0), Vec2::ZERO, vec2(0.3, -0.4), vec2(0.3, 0.0), vec2(0.3, 0.4), vec2(0.7, 0.0)];
        let props = Thing::PROPS.iter().zip(spots).map(|((kind, _), spot)| (*kind, walk::on_ground(SPOT + spot)));
        let camera = orbit(Vec3::ZERO, 0.3, 0.7, 2.4);
        shots.push(Shot { caption: "props".into(), view: View { props: props.collect(), ..empty(camera) } });
        let listener = DogFigure { alert: 1.0, ear_side: -1.0, ..self.dog("stand", 0.0) };
        shots.push(alone("a sound on its right", listener, orbit(face, 0.0, 0.2, 0.9)));
        let camera = orbit(Vec3::ZERO, 0.3, 0.9, 0.5);
        shots.push(Shot { caption: "fish".into(), view: View { fish: vec![camera.target], ..empty(camera) } });
        for (id, yaw) in [(1, 0.3), (2, -1.2)] {
            let avatars = vec![AvatarFigure { is_staff: true, ..person(id, SPOT, 0.0) }];
            let camera = orbit(Vec3::Y * 1.15, yaw, 0.15, 1.6);
            shots.push(Shot { caption: "staff".into(), view: View { avatars, ..empty(camera) } });
        }
        for kennel in self.map.landmarks.iter().filter(|landmark| landmark.kind() == Some(LandmarkKind::Kennel)) {
            let heading = walk::heading_of(self.map.spawn - kennel.position);
            let position = kennel.position + walk::facing(heading) * 1.3;
            let camera = orbit(walk::on_ground(kennel.position - SPOT).with_y(0.4), heading + 0.6, 0.25, 3.6);
            shots.push(alone("kennel", DogFigure { position, heading, ..self.dog("down", 1.5) }, camera));
        }
        for (beats, effort, distance) in [(0.0, 1.0, 0.5), (0.75, 1.0, 0.5), (0.25, 0.0, 0.5), (0.0, 1.0, 3.0)] {
            let camera = orbit(Vec3::Y * 0.3, 0.6, 0.6, distance);
            let butterflies = vec![ButterflyFigure { place: camera.target, heading: 0.0, beats, effort }];
            let balls = vec![walk::on_ground(SPOT + Vec2::X * 0.5)];
            shots.push(Shot { caption: "Nabee".into(), view: View { butterflies, balls, ..empty(camera) } });
        }
        shots
    }

    fn lessons(&self, camera: Camera) -> View {
        let trainer = AvatarFigure { gesture: Some((Act::Hand(Hand::Click), 0.4)), ..person(1, vec2(0.0, 4.0), PI) };
        let pupil = DogFigure { look_at: Some(vec3(0.0, 1.4, 4.0)), ..self.dog("sit", 1.3) };
        let neighbour = DogFigure { id: 1, coat: 1, position: vec2(-3.2, 1.6), heading: -1.0, ..self.dog("beg", 1.0) };
        View {
            dogs: vec![pupil, neighbour],
            avatars: vec![trainer, person(2, vec2(-4.3, 2.3), PI - 1.0)],
            treats: vec![vec3(0.5, 0.0, 3.1)],
            ..empty(camera)
        }
    }

    /// A dog `seconds` after it was asked for a clip.
    pub fn dog(&self, clip: &str, seconds: f32) -> DogFigure {
        let graph = PoseGraph::puppy();
        let [clip, stand] = [clip, "stand"].map(|name| graph.clip(name).expect("the puppy has this clip"));
        let mut motor = Motor::new(graph);
        motor.play(clip);
        for _ in 0..(seconds / TICK_SECONDS).round() as usize {
            if motor.finished() {
                motor.play(stand);
            }
            motor.advance(TICK_SECONDS);
        }
        let (edge, phase) = motor.stance();
        let pose = self
            .rig
            .pose(Stance { edge, phase: (phase * 255.0) as u8, ..Stance::default() })
            .expect("the rig has every edge");
        DogFigure { position: SPOT, pose, ..DogFigure::default() }
    }
}

/// Shots of an avatar's strides, and then of everything that its arm does.
fn poses(is_fridge: bool) -> Vec<Shot> {
    let figure = |id| AvatarFigure { is_fridge, ..person(id, SPOT, 0.0) };
    let shot = |caption: &str, avatar, yaw| {
        let view = View { avatars: vec![avatar], ..empty(orbit(Vec3::Y * 0.85, yaw, 0.15, 2.6)) };
        Shot { caption: caption.into(), view }
    };
    let mut shots = Vec::new();
    for (id, speed) in (0..).zip([2.0, 2.0, 2.0, 2.0, 4.0, 4.0]) {
        shots.push(shot(&format!("{speed} m/s"), AvatarFigure { walked: 0.21 * id as f32, speed, ..figure(id) }, 1.3));
    }
    shots.extend([(6, 0.0), (7, 2.8)].map(|(id, yaw)| shot("", figure(id), yaw)));
    for (id, hand) in (8..).zip([Hand::Click, Hand::Treat, Hand::Pet, Hand::Scold]) {
        shots.push(shot(hand.name(), AvatarFigure { gesture: Some((Act::Hand(hand), 0.45)), ..figure(id) }, -0.9));
    }
    shots.extend(
        [0.18, 0.4].map(|share| shot("throw", AvatarFigure { gesture: Some((Act::Throw, share)), ..figure(1) }, -1.2)),
    );
    for (x, y) in [(0.0, 1.25), (0.3, 1.25), (-0.3, 1.55), (0.0, 0.95)] {
        let held = Some((Held::Signal(walk::on_ground(SPOT) + vec3(x, y, 0.45)), 1.0));
        shots.push(shot("gesture", AvatarFigure { held, ..figure(1) }, -0.6));
    }
    shots
}

fn person(id: u64, position: Vec2, heading: f32) -> AvatarFigure {
    AvatarFigure { id, position, heading, ..AvatarFigure::default() }
}

/// Returns a camera aimed at a point, which is given relative to `SPOT`.
pub fn orbit(target: Vec3, yaw: f32, pitch: f32, distance: f32) -> Camera {
    let target = walk::on_ground(SPOT) + target;
    let back = walk::on_ground(walk::facing(yaw)) * pitch.cos() + Vec3::Y * pitch.sin();
    Camera { eye: target + back * distance, target }
}

fn empty(camera: Camera) -> View {
    View { camera, ..View::default() }
}

pub fn alone(caption: &str, dog: DogFigure, camera: Camera) -> Shot {
    Shot { caption: caption.into(), view: View { dogs: vec![dog], ..empty(camera) } }
}
