//! Derives the floor plan from a map: which place is on each side of each stretch of wall.

use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::{Area, Map};
use glam::Vec2;

/// The greatest length of one stretch of wall, in metres. A longer wall is built, and cut away, in parts.
const LONGEST_RUN: f32 = 16.0;
/// The most stretches of wall that are drawn. It is far more than any building has, and a map with more is drawn in
/// part.
const MAX_RUNS: usize = 4000;
const MAX_FLOORS: usize = 2000;
/// How far to each side of a wall the map is sampled to find which place lies there. It is also the length of the
/// shortest wall that is built.
const PROBE_METRES: f32 = 0.05;

/// A straight stretch of wall, or a doorway, that has one place all along each side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WallSegment {
    pub ends: [Vec2; 2],
    /// The indices of the places on the wall's two sides: first the one that [`Self::outward`] points into, then the
    /// one behind.
    pub sides: [u32; 2],
}

impl WallSegment {
    pub fn length(self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }

    pub fn along(self) -> Vec2 {
        (self.ends[1] - self.ends[0]).normalize_or(Vec2::X)
    }

    pub fn outward(self) -> Vec2 {
        self.along().perp()
    }

    pub fn area(self) -> Area {
        Area::spanning(self.ends)
    }

    /// This stretch of wall, as seen from each of its two sides.
    pub fn faces(self) -> [Self; 2] {
        let [start, end] = self.ends;
        let [front, back] = self.sides;
        [self, Self { ends: [end, start], sides: [back, front] }]
    }
}

/// Every floor that can be drawn, with the index of its place.
pub(super) fn floors(map: &Map) -> Vec<(u32, Area)> {
    let areas = (0..).zip(&map.places).flat_map(|(index, place)| place.floor.iter().map(move |area| (index, *area)));
    areas
        .filter(|(_, area)| is_valid([area.min, area.max]) && area.min.cmplt(area.max).all())
        .take(MAX_FLOORS)
        .collect()
}

pub(super) fn walls(map: &Map, floors: &[(u32, Area)]) -> Vec<WallSegment> {
    let whole = map.walls.iter().filter(|wall| is_valid(wall.ends)).take(MAX_RUNS);
    whole.flat_map(|wall| divide(wall.ends, floors)).flat_map(shorten).take(MAX_RUNS).collect()
}

/// Each door that can be drawn, with its index in the map.
pub(super) fn doorways(map: &Map) -> impl Iterator<Item = (usize, WallSegment)> {
    let sound = map.doors.iter().enumerate().filter(|(_, door)| is_valid(door.ends)).take(MAX_RUNS);
    sound.map(|(index, door)| {
        let run = WallSegment { ends: door.ends, sides: door.between };
        let [first, second] = door.between;
        (index, if run.outward().dot(door.through) > 0.0 { WallSegment { sides: [second, first], ..run } } else { run })
    })
}

fn is_valid(ends: [Vec2; 2]) -> bool {
    ends.iter().all(|end| end.abs().cmple(Vec2::splat(WORLD_HALF_WIDTH)).all())
        && ends[0].distance(ends[1]) > PROBE_METRES
}

/// Breaks a wall wherever the place on either side changes.
fn divide(ends: [Vec2; 2], floors: &[(u32, Area)]) -> Vec<WallSegment> {
    let whole = WallSegment { ends, sides: [0; 2] };
    let along = whole.along();
    let near = whole.area().grown(PROBE_METRES);
    let beside: Vec<_> = floors.iter().filter(|(_, area)| area.touches(near)).collect();
    let place_at = |spot| beside.iter().find(|(_, area)| area.contains(spot)).map_or(0, |(place, _)| *place);

    let corners = beside.iter().flat_map(|(_, area)| [area.min, area.max]);
    let mut breaks: Vec<f32> = corners.map(|corner| along.dot(corner - ends[0]).clamp(0.0, whole.length())).collect();
    breaks.extend([0.0, whole.length()]);
    breaks.sort_by(f32::total_cmp);
    breaks.dedup_by(|next, kept| *next - *kept < PROBE_METRES);

    let mut runs: Vec<WallSegment> = Vec::new();
    for pair in breaks.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|metres| ends[0] + along * metres);
        let sides = [PROBE_METRES, -PROBE_METRES].map(|out| place_at(from.midpoint(to) + whole.outward() * out));
        match runs.last_mut().filter(|last| last.sides == sides) {
            Some(last) => last.ends[1] = to,
            None => runs.push(WallSegment { ends: [from, to], sides }),
        }
    }
    runs
}

fn shorten(run: WallSegment) -> impl Iterator<Item = WallSegment> {
    let parts = (run.length() / LONGEST_RUN).ceil();
    let point = move |part: u16| run.ends[0].lerp(run.ends[1], f32::from(part) / parts);
    (0..parts as u16).map(move |part| WallSegment { ends: [point(part), point(part + 1)], ..run })
}
