//! An independent check of where an avatar can walk, by flood fill on a grid. It shares no code with the agent's
//! pathfinding.

use courtyard_protocol::Map;
use courtyard_protocol::walk::{self, AVATAR_RADIUS};
use glam::{IVec2, Vec2};

/// The side of a grid cell, in metres.
const CELL: f32 = 0.15;

/// The ground that can be walked to from one point, with every door open.
pub struct ReachableArea {
    half: IVec2,
    is_reached: Vec<bool>,
}

impl ReachableArea {
    pub fn flood_from(map: &Map, point: Vec2) -> Self {
        let half = (map.half_size / CELL).ceil().as_ivec2() + 1;
        let mut reach = Self { half, is_reached: vec![false; (2 * half + 1).element_product() as usize] };
        let mut edge = vec![(point / CELL).round().as_ivec2()];
        while let Some(cell) = edge.pop() {
            let index = reach.index(cell);
            if !reach.is_reached[index] && walk::is_clear(map, cell.as_vec2() * CELL, AVATAR_RADIUS) {
                reach.is_reached[index] = true;
                edge.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| cell + way));
            }
        }
        reach
    }

    pub fn contains(&self, point: Vec2) -> bool {
        let corner = (point / CELL).floor().as_ivec2();
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].iter().any(|way| self.is_reached[self.index(corner + way)])
    }

    fn index(&self, cell: IVec2) -> usize {
        let cell = cell.clamp(-self.half, self.half) + self.half;
        (cell.y * (2 * self.half.x + 1) + cell.x) as usize
    }
}
