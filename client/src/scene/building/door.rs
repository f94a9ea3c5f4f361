//! A doorway: its frame, which stays put, and the sliding leaves and lamps, which are made afresh each frame.

use courtyard_protocol::{Map, PlaceKind, WALL_THICKNESS};
use glam::{Vec3, vec2};

use super::face::{Face, either_side};
use super::floor::MAT_LIFT;
use super::plan::WallSegment;
use super::style::{self, BRASS, EAVES, GLASS, IRON, LINTEL, STONE, STUB, TRIM, WOOD};
use super::wall::{self, POST};
use super::{Light, fittings};
use crate::scene::colour::rgb;
use crate::scene::flat_mesh::FlatMesh;

/// How far a sliding door's leaf stands out from the wall's surface, in metres. It is negative, since a leaf is thinner
/// than the wall that it slides into.
const LEAF: f32 = 0.035 - WALL_THICKNESS / 2.0;
/// How much of a sliding door's leaf still shows when it is fully open, in metres.
const LEAF_EDGE: f32 = 0.08;
const PORCH_DEPTH: f32 = 0.95;
/// How far a porch reaches past its door on each side, in metres.
const PORCH_WING: f32 = 0.95;
const PORCH_FOOT: f32 = EAVES - 0.32;
const LAMP_HEIGHT: f32 = LINTEL + 0.09;

/// Builds what is left of a doorway when its frame is cut away: the feet of the posts, and any doorstep.
pub(super) fn foot(facets: &mut FlatMesh, map: &Map, run: WallSegment) {
    wall::posts(facets, run, [0.0, STUB + 0.03]);
    let half = run.length() / 2.0;
    for side in outer_faces(map, run) {
        let mut face = Face::new(facets, side);
        face.mat(either_side(half + 0.9), [0.0, 1.9], MAT_LIFT - 0.002, STONE);
        face.mat(either_side(half + 0.75), [0.0, 1.75], MAT_LIFT - 0.001, rgb(0xe2d6bc));
    }
}

pub(super) fn frame(facets: &mut FlatMesh, map: &Map, run: WallSegment) {
    wall::plaster(facets, map, run, LINTEL);
    let half = run.length() / 2.0;
    for side in run.faces() {
        Face::new(facets, side).block(either_side(half + POST + 0.05), [LINTEL, LINTEL + 0.18], 0.09, TRIM);
    }
    for side in outer_faces(map, run) {
        let mut face = Face::new(facets, side);
        for side in [-1.0, 1.0] {
            let mut pilaster = face.shifted(side * (half + PORCH_WING - 0.22));
            pilaster.block(either_side(0.15), [STUB, PORCH_FOOT], 0.14, TRIM);
            pilaster.block(either_side(0.12), [PORCH_FOOT - 0.22, PORCH_FOOT], 0.7, TRIM);
            pilaster.block(either_side(0.12), [PORCH_FOOT - 0.46, PORCH_FOOT - 0.22], 0.38, TRIM);
            fittings::lantern(&mut face.shifted(side * (half + 0.36)));
        }
    }
}

pub(super) fn outer_faces(map: &Map, run: WallSegment) -> impl Iterator<Item = WallSegment> {
    run.faces().into_iter().filter(|side| style::finish(map, side.sides).kind == PlaceKind::Garden)
}

/// Builds the porch over an outside door, as a pediment on brackets. It has no columns, since people would walk through
/// them.
pub(super) fn porch(facets: &mut FlatMesh, map: &Map, outer: WallSegment) {
    let mut face = Face::new(facets, outer);
    let tiles = style::tiles(map, outer.sides[1]);
    let half = outer.length() / 2.0 + PORCH_WING;
    let low = PORCH_FOOT + 0.2;
    let peak = EAVES + 1.2;
    face.block(either_side(half), [PORCH_FOOT, low], PORCH_DEPTH, TRIM);
    face.relief(&[vec2(-half, low), vec2(half, low), vec2(0.0, peak)], PORCH_DEPTH - 0.08, TRIM * 0.93);
    face.shape(&fittings::disc(vec2(0.0, low + 0.55), 0.27), PORCH_DEPTH - 0.07, BRASS);
    face.shape(&fittings::disc(vec2(0.0, low + 0.55), 0.2), PORCH_DEPTH - 0.06, GLASS * 0.8);
    for side in [-1.0, 1.0] {
        let eave = vec2(side * (half + 0.25), low - 0.12);
        let ridge = vec2(0.0, peak);
        let mut slope = [ridge, eave, eave + vec2(0.0, 0.17), ridge + vec2(0.0, 0.17)];
        if side < 0.0 {
            slope.reverse();
        }
        // The porch's roof runs back into the main roof.
        let front = slope.map(|point| face.at(point, PORCH_DEPTH + 0.12));
        let depth = face.at(ridge, -1.7) - face.at(ridge, PORCH_DEPTH + 0.12);
        face.facets.prism(&front, depth, tiles);
    }
}

/// Builds the feet of the door leaves and the lit threshold, which show whether a door is open even when it is cut
/// away.
pub(super) fn lower_leaves(facets: &mut FlatMesh, run: WallSegment, openness: f32, light: Light) {
    for side in run.faces() {
        let mut face = Face::new(facets, side);
        leaves(&mut face, run, openness, |leaf| {
            leaf([0.0, 1.0], [0.0, STUB], 0.0, WOOD);
            leaf([0.01, 1.0], [0.03, 0.2], 0.005, BRASS * 0.85);
        });
    }
    facets.glowing(|facets| {
        for side in run.faces() {
            let across = either_side(run.length() / 2.0 - POST);
            Face::new(facets, side).mat(across, [-WALL_THICKNESS / 2.0, 0.14], MAT_LIFT, colour_of(light) * 0.85);
        }
    });
}

pub(super) fn upper_leaves(facets: &mut FlatMesh, run: WallSegment, openness: f32, light: Light) {
    for side in run.faces() {
        let mut face = Face::new(facets, side);
        leaves(&mut face, run, openness, |leaf| {
            leaf([0.0, 1.0], [STUB, LINTEL], 0.0, WOOD);
            leaf([0.004, 0.02], [STUB + 0.01, LINTEL], 0.005, WOOD * 0.55);
            leaf([0.22, 0.8], [STUB + 0.08, 1.05], 0.005, WOOD * 0.84);
            leaf([0.22, 0.8], [1.25, LINTEL - 0.18], 0.005, WOOD * 0.84);
            leaf([0.07, 0.12], [0.98, 1.3], 0.03, BRASS);
        });
        face.block(either_side(0.36), [LAMP_HEIGHT - 0.08, LAMP_HEIGHT + 0.1], 0.11, IRON);
        let across = either_side(0.32);
        let heights = [LAMP_HEIGHT - 0.06, LAMP_HEIGHT + 0.07];
        facets.glowing(|facets| Face::new(facets, side).block(across, heights, 0.13, colour_of(light)));
    }
}

/// Builds both leaves of a sliding door, mirrored and slid apart by `openness`. `draw` is given a function that adds
/// one block to each leaf, from its span across, its heights, how far it stands out, and its colour. The span is in
/// shares of a leaf's width, from the edge where the leaves meet.
fn leaves(
    face: &mut Face,
    run: WallSegment,
    openness: f32,
    draw: impl Fn(&mut dyn FnMut([f32; 2], [f32; 2], f32, Vec3)),
) {
    let width = (run.length() / 2.0 - POST).max(LEAF_EDGE);
    draw(&mut |shares, heights, proud, colour| {
        let [near, far] = shares.map(|share| (share * width + openness * (width - LEAF_EDGE)).min(width));
        if near < far {
            face.block([near, far], heights, LEAF + proud, colour);
            face.block([-far, -near], heights, LEAF + proud, colour);
        }
    });
}

fn colour_of(light: Light) -> Vec3 {
    match light {
        Light::Green => rgb(0x5fdc6e),
        Light::Red => rgb(0xf5503c),
        Light::Off => rgb(0x9a958c),
    }
}
