//! Fridge, the walking refrigerator, with its box of treats.

use glam::{Vec3, vec3};

use super::limbs::Limbs;
use super::skeleton::{BodyPlan, SIDES};
use super::{BOX_BONE, EYES_BONE};
use crate::scene::colour::{pick, rgb};
use crate::scene::figure::{Armature, GLOSSY, GLOWING, MATT, Palette};
use crate::scene::sculpt::{Part, Shape};

pub(super) const BUILD: BodyPlan = BodyPlan {
    half_leg: 0.17,
    hip_width: 0.26,
    shoulder: vec3(0.32, 0.45, 0.1),
    eye_height: 1.345,
    face: "chest",
    stride_metres: 1.15,
    suppleness: 0.55,
    signal_twist: 0.6,
    resting_twist: -0.4,
    is_laden: true,
};

const ENAMELS: [u32; 5] = [0xf6b6c2, 0x9fdcd8, 0xf7dd8c, 0xa9cdf2, 0xf4f0e6];
/// The Z coordinate of the front of the refrigerator avatar's doors, in metres.
const FRONT: f32 = 0.255;

/// The materials of Fridge, the refrigerator avatar, as indices into its palette.
enum Paint {
    Enamel,
    Door,
    Chrome,
    Rubber,
    White,
    Pupil,
    Red,
    Biscuit,
    Blush,
    Glint,
}

pub(super) fn palette(id: u64) -> Palette {
    let enamel = rgb(pick(&ENAMELS, id));
    Palette::of(&[
        (enamel * 0.94).extend(GLOSSY),
        enamel.lerp(Vec3::ONE, 0.25).extend(GLOSSY),
        rgb(0xc4ccd4).extend(GLOSSY),
        rgb(0x4a5260).extend(MATT),
        rgb(0xfdfaf2).extend(MATT),
        rgb(0x241c1c).extend(GLOSSY),
        rgb(0xdc4a3c).extend(MATT),
        rgb(0xf0c07a).extend(MATT),
        rgb(0xf59a94).extend(MATT),
        Vec3::ONE.extend(GLOWING),
    ])
}

pub(super) fn sculpture(armature: &Armature) -> Vec<Part> {
    let chest = armature.bone("chest");
    let mut parts = cabinet(chest);
    parts.extend(face(chest));
    parts.extend(treat_box());
    for (side, sign) in SIDES {
        let limbs = Limbs { armature, side, sign };
        let arm = [limbs.segment("shoulder", 0.04, "elbow", 0.03), limbs.segment("elbow", 0.03, "wrist", 0.03)];
        let leg = [limbs.segment("hip", 0.04, "knee", 0.036), limbs.segment("knee", 0.036, "ankle", 0.036)];
        parts.extend([
            Part::new(Paint::Rubber as u8, 0.016, arm),
            Part::new(Paint::Rubber as u8, 0.018, leg),
            Part::new(Paint::White as u8, 0.016, limbs.hand(0.056)),
            Part::new(Paint::Red as u8, 0.022, [limbs.shoe(vec3(0.08, 0.068, 0.14))]),
        ]);
    }
    parts
}

fn cabinet(bone: u8) -> Vec<Part> {
    let door = |low: f32, high: f32| {
        let centre = vec3(0.0, (low + high) / 2.0, FRONT - 0.05);
        let half_size = vec3(0.275, (high - low) / 2.0, 0.05);
        Part::new(Paint::Door as u8, 0.024, [Shape::rounded_box(bone, centre, half_size, 0.048)])
    };
    let handle = |low: f32, high: f32| {
        let corners = [(low, 0.0), (low, 0.04), (high, 0.04), (high, 0.0)].map(|(y, out)| vec3(-0.215, y, FRONT + out));
        let bars = corners.windows(2).map(|ends| Shape::capsule(bone, (ends[0], 0.014), (ends[1], 0.014)));
        Part::new(Paint::Chrome as u8, 0.009, bars)
    };
    let magnet = |paint: Paint, x: f32, y: f32| {
        Part::new(paint as u8, 0.009, [Shape::ellipsoid(bone, vec3(x, y, FRONT + 0.008), vec3(0.024, 0.024, 0.014))])
    };
    let note = Shape::rounded_box(bone, vec3(0.09, 0.86, FRONT - 0.008), vec3(0.075, 0.09, 0.016), 0.008);
    let coil = |rung: u8| {
        let end = |x: f32| (vec3(x, 0.6 + 0.11 * f32::from(rung), -0.235), 0.016);
        Shape::capsule(bone, end(-0.17), end(0.17))
    };
    vec![
        Part::new(
            Paint::Enamel as u8,
            0.036,
            [Shape::rounded_box(bone, vec3(0.0, 0.96, -0.01), vec3(0.295, 0.57, 0.22), 0.09)],
        ),
        door(0.43, 1.11),
        door(1.125, 1.495),
        handle(0.8, 1.03),
        handle(1.19, 1.29),
        Part::new(Paint::White as u8, 0.011, [note]),
        magnet(Paint::Red, 0.09, 0.93),
        magnet(Paint::Biscuit, -0.04, 0.68),
        Part::new(Paint::Chrome as u8, 0.014, (0..5).map(coil)),
    ]
}

fn face(bone: u8) -> Vec<Part> {
    let pair = |paint: Paint, grain: f32, bone: u8, place: Vec3, radii: Vec3| {
        let at = |sign: f32| vec3(place.x * sign, BUILD.eye_height + place.y, FRONT + place.z);
        Part::new(paint as u8, grain, SIDES.map(|(_, sign)| Shape::ellipsoid(bone, at(sign), radii)))
    };
    let lip = |step: i8| (vec3(0.018 * f32::from(step), 1.215 + 0.0036 * f32::from(step * step), FRONT), 0.009);
    vec![
        pair(Paint::White, 0.01, EYES_BONE, vec3(0.088, 0.0, 0.0), vec3(0.056, 0.066, 0.02)),
        pair(Paint::Pupil, 0.007, EYES_BONE, vec3(0.082, -0.008, 0.013), vec3(0.033, 0.041, 0.014)),
        pair(Paint::Glint, 0.004, EYES_BONE, vec3(0.074, 0.01, 0.024), vec3(0.01, 0.01, 0.006)),
        pair(Paint::Blush, 0.008, bone, vec3(0.14, -0.098, -0.002), vec3(0.034, 0.022, 0.011)),
        Part::new(Paint::Pupil as u8, 0.006, (-3..3).map(|step| Shape::capsule(bone, lip(step), lip(step + 1)))),
    ]
}

/// Sculpts the box of treats that the refrigerator avatar carries. It is modelled standing on the origin, and its bone
/// moves it to the left palm.
fn treat_box() -> [Part; 2] {
    let carton = Shape::rounded_box(BOX_BONE, vec3(0.0, 0.14, 0.02), vec3(0.085, 0.11, 0.04), 0.012);
    let emblem = [-0.02, 0.06].into_iter().flat_map(|z| {
        let knobs = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
            .map(|(x, y)| Shape::ellipsoid(BOX_BONE, vec3(0.042 * x, 0.15 + 0.014 * y, z), vec3(0.018, 0.018, 0.01)));
        knobs.into_iter().chain([Shape::ellipsoid(BOX_BONE, vec3(0.0, 0.15, z), vec3(0.055, 0.016, 0.01))])
    });
    let peeping = [-0.035, 0.0, 0.04].map(|x| Shape::sphere(BOX_BONE, vec3(x, 0.255 - 0.2 * x.abs(), 0.02), 0.022));
    [Part::new(Paint::Red as u8, 0.014, [carton]), Part::new(Paint::Biscuit as u8, 0.007, emblem.chain(peeping))]
}
