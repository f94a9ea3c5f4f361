//! Giving corridors the cells that routing left over.

use std::cmp::Reverse;

use glam::IVec2;

use super::Blueprint;
use super::plan::{Block, Cell, FloorPlan, WAYS};

const PEOPLE_PER_CELL: usize = 12;
/// The most cells that a corridor is widened to. People do not collide, so no crowd needs more.
const MAX_WAITING_CELLS: usize = 24;

/// Makes each corridor large enough for its people, as far as there is space, and then fills every gap in the building.
/// If `snug` is set, corridors may not grow beyond the rooms' bounding box. Returns false if one would have to.
pub(super) fn widen(plan: &mut FloorPlan, blueprint: &Blueprint, snug: bool) -> bool {
    let rooms = plan.rooms.iter().copied().fold(Block::of(plan.porch), Block::joined);
    let limit = if snug { rooms } else { plan.grid };
    let cells_of = |corridor| plan.grid.cells().filter(|cell| plan.at(*cell) == Cell::Corridor(corridor)).collect();
    let mut corridors: Vec<Vec<IVec2>> = (0..blueprint.corridors.len()).map(cells_of).collect();
    // They take turns, so that none is walled in by a greedy neighbour.
    for size in 1..MAX_WAITING_CELLS {
        for (index, cells) in corridors.iter_mut().enumerate() {
            if cells.len() > size || size * PEOPLE_PER_CELL >= blueprint.corridors[index].waiting {
                continue;
            }
            let beside = cells.iter().flat_map(|cell| WAYS.map(|way| cell + way));
            let vacant = beside.filter(|cell| limit.contains(*cell) && plan.is_vacant(*cell));
            let shelter = |cell: &IVec2| WAYS.iter().filter(|way| plan.at(cell + *way) != Cell::Free).count();
            match vacant.min_by_key(|cell| Reverse(shelter(cell))) {
                Some(cell) => {
                    plan.set(cell, Cell::Corridor(index));
                    cells.push(cell);
                }
                None if snug => return false,
                None => {}
            }
        }
    }
    while close_gaps(plan) {}
    true
}

/// Grows corridors by one cell into whatever lies between two built cells. In the end the building is one mass,
/// with no yard in which somebody could be shut. Returns whether any grew.
fn close_gaps(plan: &mut FloorPlan) -> bool {
    let is_built_toward = |cell: IVec2, way: IVec2| {
        let ray = (1..).map(|steps| cell + way * steps).take_while(|cell| plan.grid.contains(*cell));
        ray.into_iter().any(|cell| plan.at(cell) != Cell::Free)
    };
    let claims = plan.grid.cells().filter(|cell| plan.is_vacant(*cell)).filter_map(|cell| {
        let corridor = WAYS.iter().map(|way| plan.at(cell + way)).find(|it| matches!(it, Cell::Corridor(_)))?;
        let is_gap = WAYS[..2].iter().any(|&way| is_built_toward(cell, way) && is_built_toward(cell, -way));
        is_gap.then_some((cell, corridor))
    });
    let claims: Vec<(IVec2, Cell)> = claims.collect();
    for &(cell, corridor) in &claims {
        plan.set(cell, corridor);
    }
    !claims.is_empty()
}
