//! A wall, in two parts: the stub that always stands, and the rest, which can be cut away.

use std::f32::consts::{FRAC_PI_4, SQRT_2};

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Map, PlaceKind};

use super::face::{Face, either_side};
use super::fittings;
use super::plan::WallSegment;
use super::style::{self, EAVES, STUB, TRIM};
use crate::scene::flat_mesh::FlatMesh;

/// Half the width, in metres, of the post at each end of a stretch of wall. The post hides the joint with the next
/// stretch.
pub(super) const POST: f32 = 0.16;
/// The usual width, in metres, of a bay: the part of a wall that holds one window, picture or lantern.
const BAY: f32 = 2.2;
const NARROWEST_BAY: f32 = 1.0;
/// The length at each end of a wall, in metres, that is kept free of windows, pictures and lanterns, since a porch may
/// be there.
const END: f32 = 0.65;
const CORNICE: f32 = 0.2;

pub(super) fn stub(facets: &mut FlatMesh, map: &Map, run: WallSegment) {
    let across = either_side(run.length() / 2.0);
    for side in run.faces() {
        let mut face = Face::new(facets, side);
        let base = style::finish(map, side.sides).base;
        face.patch(across, [0.0, 0.1], 0.025, base * 0.8);
        face.patch(across, [0.1, STUB - 0.06], 0.025, base);
        face.block(across, [STUB - 0.06, STUB], 0.04, TRIM * 0.96);
    }
    posts(facets, run, [0.0, STUB + 0.03]);
}

pub(super) fn upper(facets: &mut FlatMesh, map: &Map, run: WallSegment) {
    plaster(facets, map, run, STUB);
    let finishes = run.faces().map(|side| style::finish(map, side.sides));
    let is_outer = finishes.iter().any(|finish| finish.kind == PlaceKind::Garden);
    let span = run.length() - 2.0 * END;
    let least_bays = if span >= NARROWEST_BAY { 1.0 } else { 0.0 };
    let bays = (span / BAY).floor().max(least_bays) as u16;
    for (side, finish) in run.faces().into_iter().zip(finishes) {
        let mut whole = Face::new(facets, side);
        for bay in 0..bays {
            let mut face = whole.shifted(span * ((f32::from(bay) + 0.5) / f32::from(bays) - 0.5));
            // Bays are counted from the nearer end, so that a window is in the same bay from both sides.
            let is_main = bay.min(bays - 1 - bay).is_multiple_of(2);
            match (finish.kind, is_main && is_outer) {
                (PlaceKind::Garden, true) => fittings::shuttered_window(&mut face, finish.accent),
                (PlaceKind::Garden, false) => {}
                (_, true) => fittings::curtained_window(&mut face, finish.accent),
                (_, false) if !is_main && (!is_outer || finish.kind == PlaceKind::Corridor) => {
                    fittings::lantern(&mut face)
                }
                (_, false) => fittings::picture(&mut face),
            }
        }
    }
}

/// Builds both sides of a bare wall from the height `from` upward, with its cornice and end posts.
pub(super) fn plaster(facets: &mut FlatMesh, map: &Map, run: WallSegment, from: f32) {
    let across = either_side(run.length() / 2.0);
    for side in run.faces() {
        let mut face = Face::new(facets, side);
        face.patch(across, [from, EAVES - CORNICE], 0.0, style::finish(map, side.sides).plaster);
        face.block(across, [EAVES - CORNICE, EAVES], 0.05, TRIM);
    }
    posts(facets, run, [STUB, EAVES + 0.02]);
}

pub(super) fn posts(facets: &mut FlatMesh, run: WallSegment, [low, high]: [f32; 2]) {
    for end in run.ends {
        facets.lathe(on_ground(end), &[(POST * SQRT_2, low), (POST * SQRT_2, high), (0.0, high)], 4, FRAC_PI_4, TRIM);
    }
}
