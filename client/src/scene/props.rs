//! The models of what a trainer puts on the ground: the mat, the three toys, and a treat for the dog to leave.

use std::f32::consts::TAU;

use courtyard_protocol::Thing;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::colour::rgb;
use super::figure::{BONES, Figure, GLOSSY, MATT, ModelId, Palette};
use super::flat_mesh::horizontal_direction;
use super::sculpt::{Part, Shape};

/// Half the width of the square mat, in metres.
const MAT_HALF_WIDTH: f32 = 0.52;
/// The height of the mat's top, in metres. It is low enough not to hide a treat or a paw.
const MAT_TOP: f32 = 0.02;
const FRISBEE_RADIUS: f32 = 0.125;
/// The offset from the middle of a ball in a dog's mouth to where its teeth grip a toy, which is thinner.
const GRIP: Vec3 = vec3(0.0, 0.012, -0.025);

/// How one kind of prop is modelled and coloured. A toy lies along X, which is across a dog's mouth.
struct Design {
    kind: Thing,
    sculpture: fn() -> Vec<Part>,
    /// The main colour, and that of the trim.
    colours: [u32; 2],
    finish: f32,
    /// The height of the model's origin when the prop lies on the ground.
    resting_height: f32,
    /// How far the model's origin is ahead of the grip when a dog carries it.
    overhang: f32,
    /// The radius of a sphere that holds the model.
    radius: f32,
}

const DESIGNS: [Design; 5] = [
    Design {
        kind: Thing::Mat,
        sculpture: mat,
        colours: [0x4a7fc1, 0xf6e7c4],
        finish: MATT,
        resting_height: 0.0,
        overhang: 0.0,
        radius: 0.85,
    },
    Design {
        kind: Thing::Bone,
        sculpture: bone,
        colours: [0xfaf5e8, 0xfaf5e8],
        finish: GLOSSY,
        resting_height: 0.036,
        overhang: 0.0,
        radius: 0.2,
    },
    Design {
        kind: Thing::Rope,
        sculpture: rope,
        colours: [0x8a4fc4, 0xfff4dc],
        finish: MATT,
        resting_height: 0.04,
        overhang: 0.0,
        radius: 0.27,
    },
    Design {
        kind: Thing::Frisbee,
        sculpture: frisbee,
        colours: [0xff8a1e, 0xffe066],
        finish: GLOSSY,
        resting_height: 0.024,
        overhang: 0.1,
        radius: 0.17,
    },
    Design {
        kind: Thing::Bait,
        sculpture: sausage,
        colours: [0xb5482f, 0xb5482f],
        finish: GLOSSY,
        resting_height: 0.028,
        overhang: 0.0,
        radius: 0.14,
    },
];

/// The model of each prop in [`DESIGNS`], in the same order.
pub(super) struct PropModels([ModelId; DESIGNS.len()]);

impl PropModels {
    pub fn new(mut add_model: impl FnMut(&[Part]) -> ModelId) -> Self {
        Self(DESIGNS.map(|design| add_model(&(design.sculpture)())))
    }

    /// Returns the figure of a prop that lies on the ground under `place`, or `None` if `kind` has no model here.
    pub fn lying(&self, kind: Thing, place: Vec3) -> Option<Figure> {
        // The angle comes from the position, so that toys lie every way and each keeps still.
        let angle = if kind == Thing::Mat { 0.0 } else { 2.0 * (place.x + place.z) };
        let turn = Quat::from_rotation_y(angle);
        self.figure(kind, |design| Affine3A::from_rotation_translation(turn, place.with_y(design.resting_height)))
    }

    /// Returns the figure of a toy in a dog's mouth, or `None` if `kind` has no model here.
    pub fn carried(&self, kind: Thing, mouth: Affine3A) -> Option<Figure> {
        self.figure(kind, |design| mouth * Affine3A::from_translation(GRIP + Vec3::Z * design.overhang))
    }

    fn figure(&self, kind: Thing, transform: impl Fn(&Design) -> Affine3A) -> Option<Figure> {
        let (design, model) = DESIGNS.iter().zip(self.0).find(|(design, _)| design.kind == kind)?;
        let transform = transform(design);
        let palette = Palette::of(&design.colours.map(|colour| rgb(colour).extend(design.finish)));
        let centre = transform.translation.into();
        Some(Figure { model, centre, radius: design.radius, bones: [transform; BONES], palette })
    }
}

/// Sculpts the mat, with piping round its edge. Most of it is underground, since a thin slab would vanish when it is
/// meshed coarsely.
fn mat() -> Vec<Part> {
    let half_size = vec3(MAT_HALF_WIDTH, 0.15, MAT_HALF_WIDTH);
    let pad = Shape::rounded_box(0, Vec3::Y * (MAT_TOP - half_size.y), half_size, 0.02);
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    let corners = corners.map(|(x, z)| (vec3(x, 0.0, z) * MAT_HALF_WIDTH, 0.045));
    let piping = corners.windows(2).map(|pair| Shape::capsule(0, pair[0], pair[1]));
    vec![Part::new(0, 0.04, [pad]), Part::new(1, 0.022, piping)]
}

fn bone() -> Vec<Part> {
    let shaft = Shape::capsule(0, (Vec3::X * -0.11, 0.024), (Vec3::X * 0.11, 0.024));
    let knobs = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        .map(|(x, z)| Shape::sphere(0, vec3(0.125 * x, 0.0, 0.028 * z), 0.036).blended(0.012));
    vec![Part::new(0, 0.011, [shaft].into_iter().chain(knobs))]
}

/// Sculpts a rope of two twisted strands, with a knot and a tassel at each end.
fn rope() -> Vec<Part> {
    const LINKS: u8 = 16;
    let strand = |side: f32| {
        let joint = move |index: u8| {
            let along = 0.26 * (f32::from(index) / f32::from(LINKS) - 0.5);
            (Quat::from_rotation_x(45.0 * along) * vec3(along, 0.011 * side, 0.0), 0.017)
        };
        (0..LINKS).map(move |index| Shape::capsule(0, joint(index), joint(index + 1)))
    };
    let ends = [Vec3::NEG_X, Vec3::X];
    let knots = ends.map(|end| Shape::sphere(0, end * 0.135, 0.042));
    let tassels = ends.map(|end| Shape::capsule(0, (end * 0.17, 0.016), (end * 0.215, 0.028)));
    vec![Part::new(0, 0.009, strand(1.0).chain(knots)), Part::new(1, 0.009, strand(-1.0).chain(tassels))]
}

fn frisbee() -> Vec<Part> {
    const LINKS: u8 = 20;
    let joint = |index: u8| (horizontal_direction(TAU * f32::from(index) / f32::from(LINKS)) * FRISBEE_RADIUS, 0.018);
    let rim = (0..LINKS).map(|index| Shape::capsule(0, joint(index), joint(index + 1)));
    let dome = Shape::ellipsoid(0, Vec3::Y * 0.006, vec3(FRISBEE_RADIUS, 0.022, FRISBEE_RADIUS)).blended(0.012);
    let hub = Shape::ellipsoid(0, Vec3::Y * 0.02, vec3(0.06, 0.016, 0.06));
    vec![Part::new(0, 0.011, rim.chain([dome])), Part::new(1, 0.009, [hub])]
}

/// Sculpts the treat that is put on the ground. It is a sausage, so that it is not taken for a tossed biscuit.
fn sausage() -> Vec<Part> {
    let joints = [(-0.075, 0.02), (-0.028, 0.0), (0.028, 0.0), (0.075, 0.02)].map(|(x, z)| (vec3(x, 0.0, z), 0.028));
    vec![Part::new(0, 0.01, joints.windows(2).map(|pair| Shape::capsule(0, pair[0], pair[1])))]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::sculpt::SkinnedMesh;

    #[test]
    fn every_prop_but_the_ball_has_a_model_that_fits_its_bounds_and_shows_above_the_ground() {
        for (kind, name) in Thing::PROPS.into_iter().filter(|(kind, _)| *kind != Thing::Ball) {
            let design = DESIGNS.iter().find(|design| design.kind == kind).expect(name);
            let vertices = SkinnedMesh::of(&(design.sculpture)(), 1.0).vertices;
            assert!(vertices.iter().all(|vertex| vertex.position.length() <= design.radius), "{name}");
            assert!(vertices.iter().any(|vertex| vertex.position.y + design.resting_height > MAT_TOP), "{name}");
        }
    }
}
