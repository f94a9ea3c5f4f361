//! The models of the pieces that games are played with. Each has a radius of 1, except the flag and the submarine.

use std::f32::consts::TAU;

use courtyard_protocol::PieceKind;
use courtyard_protocol::walk::on_ground;
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3};

use super::colour::rgb;
use super::figure::{BONES, Figure, GLOSSY, GLOWING, MATT, ModelId, Palette};
use super::flat_mesh::horizontal_direction;
use super::sculpt::{Part, Shape};

/// The colours of game pieces, in the order of [`courtyard_protocol::Piece::COLOURS`].
pub const PIECE_COLOURS: [Vec3; 4] = [rgb(0xdc4634), rgb(0x3478d8), rgb(0xf6c83c), rgb(0x44a854)];
// No part is thinner than the facets of a distant figure, or it would vanish.

/// The height at which a glowing ring under a player or round a goal is drawn, in metres. It is just above a pond's
/// water.
const RING_HEIGHT: f32 = 0.05;
const POLE_METRES: f32 = 2.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct PieceFigure {
    pub kind: PieceKind,
    /// The position of the middle of the piece's underside.
    pub place: Vec3,
    pub heading: f32,
    pub radius: f32,
    pub colour: Vec3,
}

/// A glowing ring on the ground, under a player or round a goal.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub centre: Vec2,
    pub radius: f32,
    pub colour: Vec3,
}

pub(super) struct PieceModels {
    rock: ModelId,
    flag: ModelId,
    ring: ModelId,
    block: ModelId,
    frame: ModelId,
    submarine: ModelId,
}

impl PieceModels {
    pub fn new(mut add_model: impl FnMut(&[Part]) -> ModelId) -> Self {
        let [rock, flag, ring, block, frame, submarine] =
            [rock, flag, ring, block, frame, submarine].map(|sculpture| add_model(&sculpture()));
        Self { rock, flag, ring, block, frame, submarine }
    }

    pub fn piece(&self, &PieceFigure { kind, place, heading, radius, colour }: &PieceFigure) -> Option<Figure> {
        let (model, scale, paint) = match kind {
            PieceKind::Rock => (self.rock, radius, rgb(0xa5a29c).extend(MATT)),
            PieceKind::Flag => (self.flag, 1.0, colour.extend(MATT)),
            PieceKind::Base => return Some(self.ring(&Ring { centre: Vec2::new(place.x, place.z), radius, colour })),
            PieceKind::Box => (self.block, radius, colour.extend(MATT)),
            PieceKind::Slot => (self.frame, radius, rgb(0x68523c).extend(GLOWING)),
            _ => return None,
        };
        Some(figure(model, place, heading, Vec3::splat(scale), paint))
    }

    pub fn ring(&self, &Ring { centre, radius, colour }: &Ring) -> Figure {
        figure(self.ring, on_ground(centre).with_y(RING_HEIGHT), 0.0, vec3(radius, 0.1, radius), colour.extend(GLOWING))
    }

    pub fn submarine(&self, position: Vec2, heading: f32, colour: Vec3) -> Figure {
        figure(self.submarine, on_ground(position), heading, Vec3::ONE, colour.extend(GLOSSY))
    }
}

fn figure(model: ModelId, place: Vec3, heading: f32, scale: Vec3, paint: Vec4) -> Figure {
    let transform = Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_y(heading), place);
    let mut palette = Palette::of(&[paint, rgb(0xf2ead8).extend(MATT), rgb(0x3c4652).extend(GLOSSY)]);
    palette.markings[0] = rgb(0x302116).extend(0.3);
    let size = scale.max_element();
    Figure { model, centre: place + Vec3::Y * scale.y, radius: 1.8 * size, bones: [transform; BONES], palette }
}

fn rock() -> Vec<Part> {
    let lumps = [
        (vec3(0.0, 0.2, 0.0), vec3(1.0, 0.75, 0.95)),
        (vec3(0.2, 0.7, -0.1), vec3(0.65, 0.7, 0.6)),
        (vec3(-0.4, 0.5, 0.25), vec3(0.45, 0.5, 0.5)),
    ];
    vec![Part::new(0, 0.14, lumps.map(|(centre, radii)| Shape::ellipsoid(0, centre, radii).blended(0.12)))]
}

fn flag() -> Vec<Part> {
    let top = Vec3::Y * POLE_METRES;
    vec![
        Part::new(0, 0.04, [Shape::rounded_box(0, top + vec3(0.5, -0.35, 0.0), vec3(0.5, 0.32, 0.06), 0.03)]),
        Part::new(1, 0.03, [Shape::capsule(0, (Vec3::ZERO, 0.045), (top, 0.04)), Shape::sphere(0, top, 0.07)]),
    ]
}

fn ring() -> Vec<Part> {
    const LINKS: u8 = 24;
    let joint = |index: u8| (horizontal_direction(TAU * f32::from(index) / f32::from(LINKS)) * 0.9, 0.11);
    vec![Part::new(0, 0.05, (0..LINKS).map(|index| Shape::capsule(0, joint(index), joint(index + 1))))]
}

/// Sculpts a box. The darker band along its edges tells it from a neighbour of the same colour.
fn block() -> Vec<Part> {
    let edges = |point: Vec3| {
        let out = (point - Vec3::Y).abs();
        Vec4::NEG_ONE.with_x(0.2 * (out.element_sum() - out.max_element() - out.min_element() - 0.8))
    };
    vec![Part::new(0, 0.11, [Shape::rounded_box(0, Vec3::Y, Vec3::splat(0.99), 0.1)]).marked(edges)]
}

/// Sculpts the marker of a slot in a game: the outline of the square on which a box should stand.
fn frame() -> Vec<Part> {
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    let corners = corners.map(|(x, z)| (vec3(0.85 * x, 0.12, 0.85 * z), 0.12));
    vec![Part::new(0, 0.09, corners.windows(2).map(|pair| Shape::capsule(0, pair[0], pair[1])))]
}

/// Sculpts a submarine, whose pilot stands in the hatch.
fn submarine() -> Vec<Part> {
    let hull = [
        Shape::ellipsoid(0, vec3(0.0, 0.08, 0.0), vec3(0.4, 0.34, 0.8)),
        Shape::rounded_box(0, vec3(0.0, 0.3, 0.0), vec3(0.27, 0.2, 0.29), 0.16).blended(0.08),
        Shape::rounded_box(0, vec3(0.0, 0.27, -0.72), vec3(0.04, 0.24, 0.13), 0.04).blended(0.05),
    ];
    let bend = (vec3(0.0, 0.8, 0.42), 0.04);
    let periscope =
        [Shape::capsule(0, (vec3(0.0, 0.3, 0.42), 0.04), bend), Shape::capsule(0, bend, (vec3(0.0, 0.8, 0.56), 0.055))];
    vec![Part::new(0, 0.045, hull), Part::new(2, 0.03, periscope)]
}
