//! Which room stands where, and how large it is.

use glam::IVec2;

use super::Blueprint;
use super::plan::{Block, CELL, FloorPlan};

/// The length in metres of a square room's side: with no seats, and with `MAX_SEATS` or more.
const SIDES: (f32, f32) = (6.5, 24.5);
const MAX_SEATS: usize = 1000;

/// Square rooms in rows and columns. The entrance is in the front row.
pub(super) struct Arrangement {
    /// Each room's column and row.
    slots: Vec<IVec2>,
    /// Each room's side, in cells.
    sides: Vec<i32>,
    entrance: usize,
}

impl Arrangement {
    pub fn new(blueprint: &Blueprint) -> Self {
        let sides = blueprint.rooms.iter().enumerate().map(|(index, room)| {
            let fullness = room.seats.min(MAX_SEATS) as f32 / MAX_SEATS as f32;
            let for_seats = ((SIDES.0 + (SIDES.1 - SIDES.0) * fullness.sqrt()) / CELL).ceil() as i32;
            // Half of its wall stays free, so that the last corridor still finds somewhere for a door.
            let doors = blueprint.corridors.iter().filter(|corridor| corridor.rooms.contains(&index)).count();
            for_seats.max(doors.div_ceil(2) as i32)
        });
        Self { slots: slots(blueprint), sides: sides.collect(), entrance: blueprint.entrance }
    }

    /// Returns a floor plan of the rooms alone. It leaves gaps of `gutter` cells between them for corridors, and
    /// margins behind and to either side.
    pub fn plan(&self, gutter: i32) -> FloorPlan {
        let rooms = || self.slots.iter().zip(&self.sides);
        let breadth = |axis: usize, line: i32| {
            rooms().filter(|(slot, _)| slot[axis] == line).map(|(_, side)| *side).max().unwrap_or(0)
        };
        let margin = IVec2::new(gutter.min(gutter / 2 + 2), 0);
        let start = |axis: usize, line: i32| {
            let used = (0..line).map(|earlier| breadth(axis, earlier)).filter(|breadth| *breadth > 0);
            margin[axis] + used.map(|breadth| breadth + gutter).sum::<i32>()
        };
        let blocks = rooms().map(|(slot, &side)| {
            let [x, y] = [0, 1].map(|axis| start(axis, slot[axis]) + (breadth(axis, slot[axis]) - side) / 2);
            // The front is one straight wall, so nothing can stand before the front door.
            let min = IVec2::new(x, if slot.y == 0 { 0 } else { y });
            Block { min, max: min + side - 1 }
        });
        let blocks: Vec<Block> = blocks.collect();
        let far_corner = blocks.iter().fold(IVec2::ZERO, |corner, block| corner.max(block.max));
        let porch = blocks[self.entrance].min + IVec2::X * (self.sides[self.entrance] / 2);
        FloorPlan::new(far_corner + 1 + margin.x, blocks, porch)
    }
}

/// Returns each room's column and row. Rooms are swapped for as long as that shortens the corridors.
fn slots(blueprint: &Blueprint) -> Vec<IVec2> {
    let count = blueprint.rooms.len();
    // A world has more space along a large building's front than behind it.
    let columns = (count as f32 * if count > 9 { 1.5 } else { 1.0 }).sqrt().ceil() as usize;
    // The slots after the rooms' own are empty.
    let all = 0..count.next_multiple_of(columns);
    let mut slots: Vec<IVec2> =
        all.map(|index| IVec2::new((index % columns) as i32, (index / columns) as i32)).collect();
    slots.swap(0, blueprint.entrance);

    let length = |slots: &[IVec2]| -> i32 {
        let spans = blueprint.corridors.iter().filter_map(|corridor| {
            let span = corridor.rooms.iter().map(|room| Block::of(slots[*room])).reduce(Block::joined)?;
            Some((span.max - span.min).element_sum().pow(2))
        });
        // Earlier corridors count for a little more, since a file tends to list the main way first.
        spans.zip((0..256).rev()).map(|(span, weight)| span * weight).sum()
    };
    let mut shortest = length(&slots);
    loop {
        let before = shortest;
        for room in 0..count {
            for other in room + 1..slots.len() {
                slots.swap(room, other);
                match length(&slots) {
                    swapped if swapped < shortest && slots[blueprint.entrance].y == 0 => shortest = swapped,
                    _ => slots.swap(room, other),
                }
            }
        }
        if shortest == before {
            slots.truncate(count);
            return slots;
        }
    }
}
