//! Laying corridors one cell wide, as tracks are laid on a circuit board.

use glam::IVec2;
use pathfinding::prelude::astar;

use super::Blueprint;
use super::plan::{Block, Cell, FloorPlan, WAYS};

const STEP_COST: i32 = 10;
/// The extra cost of a bend in a corridor. Nothing can cross at a bend, so bends are in the way of later corridors.
const BEND_COST: i32 = 15;
const CROSSING_COST: i32 = 10;
/// The extra cost of routing a corridor through a cell beside a room, where it would block other corridors' doors.
const HUGGING_COST: i32 = 30;
/// The cost of each half cell that a door is from the middle of its wall.
const OFF_CENTRE_COST: i32 = 2;
/// How many times the corridors are routed, each time with the one that got stuck going first.
const TRIES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Start,
    /// A cell, and the direction in which it was entered.
    At(IVec2, IVec2),
    Door,
}

/// Returns the plan `rooms` with every corridor laid, the shortest first. Returns None if one finds no way.
pub(super) fn route_all(rooms: &FloorPlan, blueprint: &Blueprint) -> Option<FloorPlan> {
    let mut order: Vec<usize> = (0..blueprint.corridors.len()).collect();
    order.sort_by_key(|&corridor| {
        let corners = blueprint.corridors[corridor].rooms.iter().map(|room| Block::of(rooms.rooms[*room].min));
        corners.reduce(Block::joined).map(|span| span.size().element_sum())
    });
    for _ in 0..TRIES {
        let mut plan = rooms.clone();
        let stuck =
            order.iter().position(|&index| route(&mut plan, index, &blueprint.corridors[index].rooms).is_none());
        let Some(stuck) = stuck else { return Some(plan) };
        order[..=stuck].rotate_right(1);
    }
    None
}

/// Lays one corridor: from its first room to the nearest, and then a branch to each of the others.
fn route(plan: &mut FloorPlan, corridor: usize, rooms: &[usize]) -> Option<()> {
    let mut rooms: Vec<Block> = rooms.iter().map(|room| plan.rooms[*room]).collect();
    let first = *rooms.first()?;
    rooms.sort_by_key(|room| room.min.manhattan_distance(first.min));

    let beside_first = plan
        .grid
        .cells()
        .filter(|cell| plan.is_vacant(*cell))
        .filter_map(|cell| Some((Node::At(cell, -first.offset_from(cell)), door_cost(first, cell)?)));
    let trunk = find_way(plan, corridor, &beside_first.collect::<Vec<_>>(), *rooms.get(1).unwrap_or(&first))?;
    let mut laid = trunk.clone();
    lay(plan, corridor, &trunk);
    for (room, cell) in rooms.iter().zip([trunk.first()?.0, trunk.last()?.0]) {
        plan.doors.push([cell, cell + room.offset_from(cell)]);
    }
    for &room in rooms.iter().skip(2) {
        let forks = laid.iter().filter(|(cell, _)| plan.at(*cell) == Cell::Corridor(corridor));
        let forks: Vec<_> = forks.map(|&(cell, _)| (Node::At(cell, IVec2::ZERO), 0)).collect();
        let branch = find_way(plan, corridor, &forks, room)?;
        lay(plan, corridor, &branch);
        let (end, _) = *branch.last()?;
        plan.doors.push([end, end + room.offset_from(end)]);
        laid.extend(branch);
    }
    Some(())
}

/// Returns the cheapest run of cells from one of `starts` to a cell beside `room`, each with the direction in which it
/// is entered.
fn find_way(plan: &FloorPlan, corridor: usize, starts: &[(Node, i32)], room: Block) -> Option<Vec<(IVec2, IVec2)>> {
    let onward = |node: &Node| {
        let Node::At(cell, came) = *node else { return starts.to_vec() };
        let is_crossing = !plan.is_vacant(cell) && plan.at(cell) != Cell::Corridor(corridor);
        let ways = WAYS.into_iter().filter(|way| if is_crossing { *way == came } else { *way != -came });
        let steps = ways.filter_map(|way| {
            let bend = if way == came { 0 } else { BEND_COST };
            Some((Node::At(cell + way, way), bend + entry_cost(plan, corridor, cell + way, way)?))
        });
        let door = if is_crossing { None } else { door_cost(room, cell) };
        steps.chain(door.map(|cost| (Node::Door, cost))).collect()
    };
    let least_left = |node: &Node| match node {
        Node::At(cell, _) => STEP_COST * (room.offset_from(*cell).abs().element_sum() - 1),
        _ => 0,
    };
    let (nodes, _) = astar(&Node::Start, onward, least_left, |node| *node == Node::Door)?;
    Some(
        nodes
            .into_iter()
            .filter_map(|node| if let Node::At(cell, way) = node { Some((cell, way)) } else { None })
            .collect(),
    )
}

/// Returns the cost of a door from a cell into a room, or None if the cell is not beside the room.
fn door_cost(room: Block, cell: IVec2) -> Option<i32> {
    let inward = room.offset_from(cell);
    (inward.abs().element_sum() == 1).then(|| OFF_CENTRE_COST * (2 * cell - room.min - room.max).perp_dot(inward).abs())
}

/// Returns the cost of laying a corridor on a cell, or None if the cell is taken and cannot be crossed in this
/// direction.
fn entry_cost(plan: &FloorPlan, corridor: usize, cell: IVec2, way: IVec2) -> Option<i32> {
    if plan.is_vacant(cell) {
        let hugs = WAYS.iter().any(|side| matches!(plan.at(cell + side), Cell::Room(_)));
        return Some(STEP_COST + if hugs { HUGGING_COST } else { 0 });
    }
    let other = plan.at(cell);
    let own = Cell::Corridor(corridor);
    let across = way.perp();
    // The other must run straight across. Nor may two crossings of one pair adjoin, since then a wall would
    // part two cells of one corridor, and paths are found from floors.
    let runs_on = |side: IVec2| plan.at(cell + side).along(side) == other && !plan.at(cell + side).is_part_of(own);
    let is_crossable = matches!(other, Cell::Corridor(_))
        && [across, -across].into_iter().all(runs_on)
        && [way, -way].iter().all(|end| !plan.at(cell + end).is_part_of(other));
    is_crossable.then_some(STEP_COST + CROSSING_COST)
}

fn lay(plan: &mut FloorPlan, corridor: usize, cells: &[(IVec2, IVec2)]) {
    for &(cell, way) in cells {
        let laid = match plan.at(cell) {
            Cell::Corridor(other) if other != corridor && way.x == 0 => Cell::Crossing(other, corridor),
            Cell::Corridor(other) if other != corridor => Cell::Crossing(corridor, other),
            _ => Cell::Corridor(corridor),
        };
        plan.set(cell, laid);
    }
}
