//! Laying out a building from a structure of rooms and corridors.
//!
//! The plan is a grid of square cells. Rooms are arranged in rows so that those which share a corridor are near,
//! corridors are routed through the gutters between them, and what is left over widens the corridors. If some
//! corridor finds no way, it all starts again with wider gutters.

mod arrangement;
mod geometry;
mod plan;
mod routing;
mod site;
mod spots;
#[cfg(test)]
pub(crate) mod tests;
mod widening;

use courtyard_protocol::Map;

use arrangement::Arrangement;
use plan::FloorPlan;
use site::Site;
pub(crate) use spots::{scatter, spot_before, staff_spot, visitor_spot};

const MAX_BUILDINGS: usize = 8;
const MAX_ROOMS: usize = 32;
const MAX_CORRIDORS: usize = 64;
/// The most inner doors in one building. Many more would need more land than a world has.
const MAX_DOORS: usize = 320;
/// The widths to try, in cells, for the gutters: the gaps between rooms that corridors run through.
const GUTTERS: [i32; 15] = [1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 44, 64];
/// With gaps between rooms of up to this many cells, a layout is rejected for a wider one if a corridor cannot hold its
/// people. With wider gaps, corridors may grow beyond the rooms instead.
const SNUG_GUTTER: i32 = 2;

/// What a building must hold: its rooms, and the corridors that join them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blueprint {
    pub name: String,
    pub about: String,
    pub rooms: Vec<RoomPlan>,
    /// The index of the room that has the front door.
    pub entrance: usize,
    pub corridors: Vec<CorridorPlan>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RoomPlan {
    pub name: String,
    pub about: String,
    pub seats: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CorridorPlan {
    pub name: String,
    pub about: String,
    /// The indices of the rooms that the corridor joins: one or more, and none twice.
    pub rooms: Vec<usize>,
    /// How many people the corridor must hold at once.
    pub waiting: usize,
}

/// Adds a building to the map: its rooms in order and then its corridors as places, and its walls and doors.
/// The fence moves out to enclose it. After an error the map is as it was.
pub(crate) fn raise(map: &mut Map, blueprint: &Blueprint) -> Result<(), String> {
    if map.buildings.len() >= MAX_BUILDINGS {
        return Err(format!("a garden holds at most {MAX_BUILDINGS} buildings"));
    }
    blueprint.check()?;
    let plan = draw(blueprint).ok_or("its corridors are too tangled to lay out; let them join fewer rooms")?;
    let site = Site::find(map, &plan).ok_or_else(|| {
        let size = plan.built().size().as_vec2() * plan::CELL;
        format!("the garden has no space left for a building of {} by {} m", size.x, size.y)
    })?;
    geometry::build(map, blueprint, &plan, &site);
    Ok(())
}

fn draw(blueprint: &Blueprint) -> Option<FloorPlan> {
    let arrangement = Arrangement::new(blueprint);
    GUTTERS.into_iter().find_map(|gutter| {
        let mut plan = routing::route_all(&arrangement.plan(gutter), blueprint)?;
        widening::widen(&mut plan, blueprint, gutter <= SNUG_GUTTER).then_some(plan)
    })
}

impl Blueprint {
    fn check(&self) -> Result<(), String> {
        let doors: usize = self.corridors.iter().map(|corridor| corridor.rooms.len()).sum();
        if self.rooms.len() > MAX_ROOMS || self.corridors.len() > MAX_CORRIDORS || doors > MAX_DOORS {
            return Err(format!(
                "a building has at most {MAX_ROOMS} rooms, {MAX_CORRIDORS} corridors and {MAX_DOORS} doors between them"
            ));
        }
        if self.entrance >= self.rooms.len() {
            return Err("its entrance is not one of its rooms".into());
        }
        let is_sound = |rooms: &[usize]| {
            let is_new_room =
                |(index, room): (usize, &usize)| *room < self.rooms.len() && !rooms[..index].contains(room);
            !rooms.is_empty() && rooms.iter().enumerate().all(is_new_room)
        };
        match self.corridors.iter().find(|corridor| !is_sound(&corridor.rooms)) {
            Some(corridor) => Err(format!("the corridor {} must join one or more rooms, each once", corridor.name)),
            None => Ok(()),
        }
    }
}
