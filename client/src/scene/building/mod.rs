//! The buildings that a map describes. They are shown as a doll's house is: whatever would hide the
//! person or their room folds down to knee height.

mod cutaway;
mod door;
mod face;
mod fittings;
mod floor;
mod plan;
mod roof;
mod style;
#[cfg(test)]
mod tests;
mod wall;

use std::ops::Range;

use courtyard_protocol::{Map, WALL_THICKNESS};
use glam::{FloatExt, Mat4, Vec3, vec3};

use super::bounds::Aabb;
use super::flat_mesh::FlatMesh;
use super::{Light, SignMount, View};
use cutaway::Cutaway;
use plan::WallSegment;
use style::{EAVES, LINTEL, STUB};

const FOLDING_SECONDS: f32 = 0.3;
const SLIDING_SECONDS: f32 = 0.6;
/// How long a wall that was folded out of the camera's way waits before it rises again, so that one at the edge of a
/// sight line does not flap.
const LINGER_SECONDS: f32 = 0.35;
/// The vertex budget for all buildings. A map that needs more is drawn in part.
const MAX_VERTICES: usize = 4_000_000;

pub(super) struct Buildings {
    map: Map,
    /// The triangles of all the buildings' floors, walls, roofs and door frames, with nothing folded away.
    pub facets: FlatMesh,
    pieces: Vec<Piece>,
    last_seconds: Option<f32>,
}

/// A part of a building, such as a wall or a roof, that stands or folds out of the camera's way as a whole.
struct Piece {
    kind: Kind,
    building: Option<u32>,
    vertices: Range<usize>,
    bounds: Aabb,
    /// The box used to test whether this piece blocks a line of sight. It leaves out what sticks out, such as sills and
    /// lamps.
    solid: Aabb,
    /// How far the piece is standing, from 0 when folded away to 1 when whole.
    standing: f32,
    /// For how many more seconds the piece stays folded out of the camera's way.
    away_seconds: f32,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A floor, or the knee-high base of a wall or a doorway. It is never folded away.
    Footing,
    Wall,
    Roof,
    /// The frame of a door, by its index in the map.
    Doorway {
        door: usize,
        run: WallSegment,
        openness: f32,
    },
    /// The knee-high base (`is_stub`) or the upper part of a gate: the wall that shuts off one corridor where another
    /// crosses it.
    Gate {
        door: usize,
        is_stub: bool,
    },
}

/// The parts of the buildings to draw in one frame.
#[derive(Default)]
pub(super) struct DrawList {
    /// The vertex ranges of [`Buildings::facets`] for the pieces that stand whole.
    pub whole: Vec<Range<u32>>,
    /// The triangles that are built afresh for this frame: door leaves, and pieces that are folding.
    pub moving: FlatMesh,
    /// The vertex ranges of [`Buildings::facets`] that cast shadows. A building whose roof is folded away casts none,
    /// or its rooms would lie in shade.
    pub casters: Vec<Range<u32>>,
}

impl Buildings {
    pub fn new(map: &Map) -> Self {
        let mut all = Self { map: map.clone(), facets: FlatMesh::default(), pieces: Vec::new(), last_seconds: None };
        let floors = plan::floors(map);
        let walls = plan::walls(map, &floors);
        let doorways = Vec::from_iter(plan::doorways(map));
        // Pieces that tend to stand together are stored together, so that few draw calls cover them.
        for &(door, run) in &doorways {
            if run.sides[0] == run.sides[1] {
                all.add_run(Kind::Gate { door, is_stub: true }, run, |facets| wall::stub(facets, map, run));
                all.add_run(Kind::Gate { door, is_stub: false }, run, |facets| wall::plaster(facets, map, run, STUB));
            } else {
                all.add_run(Kind::Doorway { door, run, openness: 0.0 }, run, |facets| door::frame(facets, map, run));
                all.add_run(Kind::Footing, run, |facets| door::foot(facets, map, run));
            }
        }
        for outer in doorways.iter().flat_map(|(_, run)| door::outer_faces(map, *run)) {
            all.add(Kind::Roof, outer.sides, None, |facets| door::porch(facets, map, outer));
        }
        for &(place, area) in &floors {
            all.add(Kind::Roof, [place; 2], None, |facets| roof::add(facets, map, place, area));
        }
        for &run in &walls {
            all.add_run(Kind::Wall, run, |facets| wall::upper(facets, map, run));
        }
        for &run in &walls {
            all.add_run(Kind::Footing, run, |facets| wall::stub(facets, map, run));
        }
        for &(place, area) in &floors {
            all.add(Kind::Footing, [place; 2], None, |facets| floor::add(facets, map, place, area));
        }
        all
    }

    fn add_run(&mut self, kind: Kind, run: WallSegment, build: impl FnOnce(&mut FlatMesh)) {
        let solid = Aabb::over(run.area(), STUB, EAVES).grown(vec3(1.0, 0.0, 1.0) * WALL_THICKNESS / 2.0);
        self.add(kind, run.sides, Some(solid), build);
    }

    fn add(&mut self, kind: Kind, places: [u32; 2], solid: Option<Aabb>, build: impl FnOnce(&mut FlatMesh)) {
        let first = self.facets.vertices.len();
        if first < MAX_VERTICES {
            build(&mut self.facets);
            let bounds = Aabb::of(self.facets.vertices[first..].iter().map(|vertex| vertex.position));
            self.pieces.push(Piece {
                kind,
                building: places.into_iter().find_map(|place| style::building_of(&self.map, place)),
                vertices: first..self.facets.vertices.len(),
                bounds,
                solid: solid.unwrap_or(bounds),
                standing: 1.0,
                away_seconds: 0.0,
            });
        }
    }

    /// Advances the buildings' animation by one frame: walls and roofs fold out of the camera's way or rise again, and
    /// doors slide to match their lamps. If the view's time has not advanced, they jump to their final positions.
    pub fn follow(&mut self, view: &View) {
        let passed = self.last_seconds.replace(view.seconds).map(|last| view.seconds - last);
        let seconds = passed.filter(|passed| *passed > 0.0).unwrap_or(f32::MAX);
        let cutaway = Cutaway::new(&self.map, view.camera.eye, view.subject);
        let roofs = self.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Roof));
        let hiding = roofs.filter(|roof| cutaway.is_in_the_way(roof.solid)).map(|roof| roof.building);
        let mut opened: Vec<Option<u32>> = hiding.chain(cutaway.entered.map(Some)).collect();
        opened.dedup();
        for piece in &mut self.pieces {
            let is_open = |door| light_of(view, door) == Light::Green;
            let must_go = match &mut piece.kind {
                Kind::Footing => false,
                Kind::Roof => opened.contains(&piece.building),
                Kind::Wall => cutaway.is_in_the_way(piece.solid),
                Kind::Gate { door, is_stub } => is_open(*door) || !*is_stub && cutaway.is_in_the_way(piece.solid),
                Kind::Doorway { door, openness, .. } => {
                    *openness = toward(*openness, is_open(*door), seconds / SLIDING_SECONDS);
                    cutaway.is_in_the_way(piece.solid)
                }
            };
            piece.away_seconds = if must_go { LINGER_SECONDS } else { (piece.away_seconds - seconds).max(0.0) };
            piece.standing = toward(piece.standing, piece.away_seconds == 0.0, seconds / FOLDING_SECONDS);
        }
    }

    pub fn draw_list(&self, view: &View, world_to_clip: Mat4) -> DrawList {
        let mut draw_list = DrawList::default();
        let lifted = self.pieces.iter().filter(|piece| matches!(piece.kind, Kind::Roof) && piece.standing < 1.0);
        let mut opened: Vec<Option<u32>> = lifted.map(|roof| roof.building).collect();
        opened.dedup();
        for piece in &self.pieces {
            if !opened.contains(&piece.building) && !matches!(piece.kind, Kind::Footing | Kind::Gate { .. }) {
                join(&mut draw_list.casters, &piece.vertices);
            }
            if piece.bounds.grown(Vec3::Y * STUB).is_in_view(world_to_clip) {
                self.show(piece, view, &mut draw_list);
            }
        }
        draw_list
    }

    fn show(&self, piece: &Piece, view: &View, DrawList { whole, moving, .. }: &mut DrawList) {
        let mut first_folded = moving.vertices.len();
        if let Kind::Doorway { door, run, openness } = piece.kind {
            door::lower_leaves(moving, run, eased(openness), light_of(view, door));
            first_folded = moving.vertices.len();
            if piece.standing > 0.0 {
                door::upper_leaves(moving, run, eased(openness), light_of(view, door));
            }
        }
        if piece.standing == 1.0 {
            join(whole, &piece.vertices);
        } else if piece.standing > 0.0 {
            moving.vertices.extend_from_slice(&self.facets.vertices[piece.vertices.clone()]);
            for vertex in &mut moving.vertices[first_folded..] {
                vertex.position = piece.fold(vertex.position);
            }
        }
    }

    /// Returns whether `point` is hidden from `eye` by a wall, a roof or a shut door that is not folded away.
    pub fn hides(&self, eye: Vec3, point: Vec3) -> bool {
        self.pieces.iter().filter(|piece| piece.standing > 0.5).any(|piece| {
            let Aabb { min, max } = piece.solid;
            let solid = match piece.kind {
                Kind::Footing | Kind::Gate { is_stub: true, .. } => return false,
                Kind::Doorway { openness, .. } if openness > 0.5 => Aabb { min: min.with_y(LINTEL), max },
                // Most of the box round a roof is air.
                Kind::Roof => Aabb { min, max: max.with_y(min.y.midpoint(max.y)) },
                _ => piece.solid,
            };
            solid.is_between(Aabb::at(eye), Aabb::at(point))
        })
    }

    pub fn sign_mount(&self, door: usize) -> SignMount {
        let is_its = |piece: &&Piece| matches!(piece.kind, Kind::Doorway { door: its, .. } if its == door);
        let standing = self.pieces.iter().find(is_its).map_or(1.0, |piece| eased(piece.standing));
        SignMount { height: STUB.lerp(LINTEL + 0.22, standing), share_below: 1.0 - standing }
    }
}

impl Piece {
    /// Moves a point of this piece to where it is at the present stage of folding.
    fn fold(&self, point: Vec3) -> Vec3 {
        let Aabb { min, max } = self.bounds;
        let folded = if matches!(self.kind, Kind::Roof) { min.midpoint(max) } else { point.with_y(min.y) };
        folded.lerp(point, eased(self.standing))
    }
}

fn light_of(view: &View, door: usize) -> Light {
    view.doors.get(door).copied().unwrap_or_default()
}

fn toward(share: f32, is_rising: bool, step: f32) -> f32 {
    (if is_rising { share + step } else { share - step }).clamp(0.0, 1.0)
}

fn eased(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

fn join(ranges: &mut Vec<Range<u32>>, next: &Range<usize>) {
    let next = next.start as u32..next.end as u32;
    match ranges.last_mut().filter(|last| last.end == next.start) {
        Some(last) => last.end = next.end,
        None => ranges.push(next),
    }
}
