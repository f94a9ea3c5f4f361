//! Reads a map as a builder would: which place is on each side of each stretch of wall.

use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::{Area, Map};
use glam::Vec2;

/// A longer wall is built, and cut away, in parts.
const LONGEST_RUN: f32 = 16.0;
/// Far more than any building has. A map with more is drawn in part.
const MOST_RUNS: usize = 4000;
const MOST_FLOORS: usize = 2000;
/// How far from a wall's line its two sides are looked for, and the least length worth building.
const PROBE_METRES: f32 = 0.05;

/// A straight stretch of wall, or a doorway, that has one place all along each side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Run {
    pub ends: [Vec2; 2],
    /// The place that [`Self::outward`] points to, and the other.
    pub sides: [u32; 2],
}

impl Run {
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

    /// The same run, as seen from each of its sides.
    pub fn faces(self) -> [Self; 2] {
        let [start, end] = self.ends;
        let [front, back] = self.sides;
        [self, Self { ends: [end, start], sides: [back, front] }]
    }
}

/// Every floor that can be drawn, with its place.
pub(super) fn floors(map: &Map) -> Vec<(u32, Area)> {
    let areas = (0..).zip(&map.places).flat_map(|(index, place)| place.floor.iter().map(move |area| (index, *area)));
    areas
        .filter(|(_, area)| is_sound([area.min, area.max]) && area.min.cmplt(area.max).all())
        .take(MOST_FLOORS)
        .collect()
}

pub(super) fn walls(map: &Map, floors: &[(u32, Area)]) -> Vec<Run> {
    let whole = map.walls.iter().filter(|wall| is_sound(wall.ends)).take(MOST_RUNS);
    whole.flat_map(|wall| divide(wall.ends, floors)).flat_map(shorten).take(MOST_RUNS).collect()
}

/// Each door that can be drawn, with its index in the map.
pub(super) fn doorways(map: &Map) -> impl Iterator<Item = (usize, Run)> {
    let sound = map.doors.iter().enumerate().filter(|(_, door)| is_sound(door.ends)).take(MOST_RUNS);
    sound.map(|(index, door)| {
        let run = Run { ends: door.ends, sides: door.between };
        let [first, second] = door.between;
        (index, if run.outward().dot(door.through) > 0.0 { Run { sides: [second, first], ..run } } else { run })
    })
}

fn is_sound(ends: [Vec2; 2]) -> bool {
    ends.iter().all(|end| end.abs().cmple(Vec2::splat(WORLD_HALF_WIDTH)).all())
        && ends[0].distance(ends[1]) > PROBE_METRES
}

/// Breaks a wall wherever the place on either side changes.
fn divide(ends: [Vec2; 2], floors: &[(u32, Area)]) -> Vec<Run> {
    let whole = Run { ends, sides: [0; 2] };
    let along = whole.along();
    let near = whole.area().grown(PROBE_METRES);
    let beside: Vec<_> = floors.iter().filter(|(_, area)| area.touches(near)).collect();
    let place_at = |spot| beside.iter().find(|(_, area)| area.contains(spot)).map_or(0, |(place, _)| *place);

    let corners = beside.iter().flat_map(|(_, area)| [area.min, area.max]);
    let mut breaks: Vec<f32> = corners.map(|corner| along.dot(corner - ends[0]).clamp(0.0, whole.length())).collect();
    breaks.extend([0.0, whole.length()]);
    breaks.sort_by(f32::total_cmp);
    breaks.dedup_by(|next, kept| *next - *kept < PROBE_METRES);

    let mut runs: Vec<Run> = Vec::new();
    for pair in breaks.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|metres| ends[0] + along * metres);
        let sides = [PROBE_METRES, -PROBE_METRES].map(|out| place_at(from.midpoint(to) + whole.outward() * out));
        match runs.last_mut().filter(|last| last.sides == sides) {
            Some(last) => last.ends[1] = to,
            None => runs.push(Run { ends: [from, to], sides }),
        }
    }
    runs
}

fn shorten(run: Run) -> impl Iterator<Item = Run> {
    let parts = (run.length() / LONGEST_RUN).ceil();
    let point = move |part: u16| run.ends[0].lerp(run.ends[1], f32::from(part) / parts);
    (0..parts as u16).map(move |part| Run { ends: [point(part), point(part + 1)], ..run })
}
