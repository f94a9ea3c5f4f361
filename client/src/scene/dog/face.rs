//! The parts of a dog's head that are modelled apart from its skin: ears, eyes, nose, jaw and tongue.

use glam::{EulerRot, Quat, Vec3, Vec4, vec3};

use super::coat::{self, Paint};
use super::{EYES_BONE, SIDES, TONGUE_BONE};
use crate::scene::figure::Armature;
use crate::scene::sculpt::{Part, Shape};

/// The offset from the head's joint to the point inside the head between the eyes.
pub(super) const EYE_LEVEL: Vec3 = vec3(0.0, 0.094, 0.04);

pub(super) fn parts(armature: &Armature, skin: &Part) -> Vec<Part> {
    let mut parts = vec![nose(armature)];
    parts.extend(mouth(armature));
    for (side, sign) in SIDES {
        parts.push(ear(armature, side, sign));
        parts.extend(eye(armature, skin, sign));
        parts.push(smile(armature, skin, sign));
    }
    parts
}

/// The tongue's offset when the mouth is `gape` radians open. It lolls out of a panting mouth, but not out of a bark.
pub(super) fn tongue_shift(gape: f32, seconds: f32) -> Vec3 {
    let out = ((gape - 0.06) / 0.16).min((0.62 - gape) / 0.2).clamp(0.0, 1.0);
    let pant = 1.0 + 0.07 * (seconds * 16.0).sin();
    vec3(0.0, 0.004, 0.032 * pant) * out
}

fn ear(armature: &Armature, side: &str, sign: f32) -> Part {
    let [root, tip] = [format!("ear_{side}"), format!("ear_tip_{side}")];
    let flap = |joint: &str, offset: Vec3, radii: Vec3, splay: f32| {
        let turn = Quat::from_euler(EulerRot::YXZ, -0.35 * sign, 0.0, splay * sign);
        Shape::rotated_ellipsoid(
            armature.bone(joint),
            armature.place(joint) + offset * vec3(sign, 1.0, 1.0),
            radii,
            turn,
        )
    };
    let shapes = [
        flap(&root, vec3(0.018, -0.026, 0.008), vec3(0.023, 0.054, 0.046), 0.85),
        flap(&tip, vec3(-0.002, -0.036, 0.008), vec3(0.02, 0.076, 0.06), 0.14).blended(0.022),
    ];
    Part::new(Paint::Ear as u8, 0.0085, shapes)
}

fn eye(armature: &Armature, skin: &Part, sign: f32) -> [Part; 4] {
    let facing = Quat::from_rotation_y(0.42 * sign);
    let socket = skin.surface_from(armature.place("head") + EYE_LEVEL, vec3(0.55 * sign, 0.0, 1.0));
    let disc = |offset: Vec3, radii: Vec3| Shape::rotated_ellipsoid(EYES_BONE, socket + facing * offset, radii, facing);
    let glints = [
        disc(vec3(0.007, 0.01, 0.0085), vec3(0.0068, 0.0068, 0.004)),
        disc(vec3(-0.008, -0.009, 0.009), vec3(0.0034, 0.0034, 0.003)),
    ];
    [
        Part::new(Paint::EyeWhite as u8, 0.006, [disc(vec3(0.001 * sign, 0.0, -0.006), vec3(0.0275, 0.029, 0.011))]),
        Part::new(Paint::Iris as u8, 0.0055, [disc(vec3(-0.001 * sign, 0.0, -0.004), vec3(0.0265, 0.0295, 0.0135))]),
        Part::new(Paint::Nose as u8, 0.0055, [disc(vec3(-0.002 * sign, 0.001, 0.0), vec3(0.0205, 0.023, 0.0112))]),
        Part::new(Paint::Glint as u8, 0.0025, glints),
    ]
}

/// Sculpts the upturned crease at one corner of the dog's mouth. `sign` is 1 for the left and -1 for the right.
fn smile(armature: &Armature, skin: &Part, sign: f32) -> Part {
    let crease = [(0.75, -0.004, 0.0045), (0.92, -0.002, 0.0042), (1.05, 0.003, 0.0036), (1.13, 0.01, 0.0028)].map(
        |(outward, rise, radius)| {
            let inside = armature.place("head") + vec3(0.0, rise, 0.08);
            (skin.surface_from(inside, vec3(outward * sign, 0.0, 1.0)), radius)
        },
    );
    let strokes = crease.windows(2).map(|ends| Shape::capsule(armature.bone("head"), ends[0], ends[1]));
    Part::new(Paint::Mouth as u8, 0.003, strokes)
}

fn nose(armature: &Armature) -> Part {
    let bone = armature.bone("head");
    let tip = armature.place("nose");
    let shapes = [
        Shape::ellipsoid(bone, tip + vec3(0.0, 0.006, -0.009), vec3(0.028, 0.016, 0.019)),
        Shape::ellipsoid(bone, tip + vec3(0.0, -0.005, -0.005), vec3(0.014, 0.014, 0.013)).blended(0.01),
    ];
    Part::new(Paint::Nose as u8, 0.005, shapes)
}

fn mouth(armature: &Armature) -> [Part; 3] {
    let jaw = armature.bone("jaw");
    let head = armature.bone("head");
    let hinge = armature.place("jaw");
    let chin = [Shape::ellipsoid(jaw, hinge + vec3(0.0, -0.014, 0.042), vec3(0.046, 0.022, 0.068))];
    let lining = [
        Shape::ellipsoid(jaw, hinge + vec3(0.0, -0.001, 0.044), vec3(0.039, 0.012, 0.059)),
        Shape::ellipsoid(head, hinge + vec3(0.0, -0.002, 0.035), vec3(0.046, 0.024, 0.05)).blended(0.005),
    ];
    let tongue = SIDES.map(|(_, sign)| {
        let place = hinge + vec3(0.008 * sign, 0.008, 0.068);
        let droop = Quat::from_rotation_x(0.2);
        Shape::rotated_ellipsoid(TONGUE_BONE, place, vec3(0.016, 0.008, 0.038), droop)
    });
    [
        Part::new(Paint::Fur as u8, 0.008, chin).marked(|_| Vec4::from(coat::ALL_PALE)),
        Part::new(Paint::Mouth as u8, 0.008, lining),
        Part::new(Paint::Tongue as u8, 0.005, tongue),
    ]
}
