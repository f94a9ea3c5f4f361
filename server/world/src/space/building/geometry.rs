//! Turning a plan into a map's floors, walls and doors.

use std::collections::HashSet;

use courtyard_protocol::{Area, Building, Door, Map, Place, PlaceKind, Wall};
use glam::{IVec2, Vec2};

use super::Blueprint;
use super::plan::{Block, Cell, FloorPlan};
use super::site::{Site, VERGE};
use super::spots::main_area;

const DOOR_WIDTH: f32 = 2.0;

pub(super) fn build(map: &mut Map, blueprint: &Blueprint, plan: &FloorPlan, site: &Site) {
    let building = Some(map.buildings.len() as u32);
    let first_place = map.places.len();
    let bounds = site.area(plan.built());
    map.buildings.push(Building { name: blueprint.name.clone(), about: blueprint.about.clone(), bounds });
    map.half_size = map.half_size.max(bounds.min.abs().max(bounds.max.abs()) + VERGE);

    let mut add_place = |name: &str, about: &str, kind: PlaceKind, cell: Cell| {
        let floor: Vec<Area> = blocks(plan, cell).into_iter().map(|block| site.area(block)).collect();
        map.places.push(Place { name: name.into(), centre: Vec2::ZERO, kind, about: about.into(), building, floor });
    };
    for (index, room) in blueprint.rooms.iter().enumerate() {
        add_place(&room.name, &room.about, PlaceKind::Room, Cell::Room(index));
    }
    for (index, corridor) in blueprint.corridors.iter().enumerate() {
        add_place(&corridor.name, &corridor.about, PlaceKind::Corridor, Cell::Corridor(index));
    }

    let builder = WallBuilder { plan, site, first_place };
    for across in [IVec2::Y, IVec2::X] {
        for line in 0..=plan.grid.size().dot(across) {
            builder.build_line(map, across, line);
        }
    }
    for place in first_place..map.places.len() {
        map.places[place].centre = main_area(map, place as u32).unwrap_or(bounds).centre();
    }
}

/// Returns a place's cells as a few rectangles that do not overlap.
fn blocks(plan: &FloorPlan, place: Cell) -> Vec<Block> {
    let cells: Vec<IVec2> = plan.grid.cells().filter(|cell| plan.at(*cell).is_part_of(place)).collect();
    let mut left: HashSet<IVec2> = cells.iter().copied().collect();
    let mut blocks = Vec::new();
    for cell in cells {
        if !left.contains(&cell) {
            continue;
        }
        let mut block = Block::of(cell);
        for way in [IVec2::X, IVec2::Y] {
            while (Block { max: block.max + way, ..block }).cells().all(|cell| left.contains(&cell)) {
                block.max += way;
            }
        }
        for cell in block.cells() {
            left.remove(&cell);
        }
        blocks.push(block);
    }
    blocks
}

struct WallBuilder<'a> {
    plan: &'a FloorPlan,
    site: &'a Site,
    first_place: usize,
}

impl WallBuilder<'_> {
    /// Adds the walls and doors that stand on one line of the floor plan's grid. Adjoining pieces of wall are merged
    /// into one.
    fn build_line(&self, map: &mut Map, across: IVec2, line: i32) {
        let along = IVec2::ONE - across;
        let through = self.site.direction(across.as_vec2());
        let half_door = self.site.direction(along.as_vec2()) * DOOR_WIDTH / 2.0;
        let mut wall_start: Option<Vec2> = None;
        let mut end_wall = |start: &mut Option<Vec2>, end: Vec2| {
            map.walls.extend(start.take().map(|start| Wall { ends: [start, end] }));
        };
        // One step past the grid, where nothing is built, ends the last wall.
        for step in 0..=self.plan.grid.size().dot(along) {
            let after = across * line + along * step;
            let before = after - across;
            let edge = [after, after + along].map(|corner| self.site.point(corner.as_vec2()));
            let cells = [before, after].map(|cell| self.plan.at(cell));
            let between = cells.map(|cell| self.place(cell, across));
            if between[0] == between[1] {
                end_wall(&mut wall_start, edge[0]);
                let is_gate = cells.iter().any(|cell| matches!(cell, Cell::Crossing(..)));
                if is_gate {
                    map.doors.push(Door { ends: edge, between, through });
                }
                continue;
            }
            wall_start.get_or_insert(edge[0]);
            if self.has_door(before, after) {
                let middle = edge[0].midpoint(edge[1]);
                let ends = [middle - half_door, middle + half_door];
                end_wall(&mut wall_start, ends[0]);
                map.doors.push(Door { ends, between, through });
                wall_start = Some(ends[1]);
            }
        }
    }

    fn has_door(&self, before: IVec2, after: IVec2) -> bool {
        let is_front_door = after == self.plan.porch && before.y < 0;
        is_front_door || self.plan.doors.iter().any(|cells| *cells == [before, after] || *cells == [after, before])
    }

    fn place(&self, cell: Cell, way: IVec2) -> u32 {
        match cell.along(way) {
            Cell::Room(room) => (self.first_place + room) as u32,
            Cell::Corridor(corridor) => (self.first_place + self.plan.rooms.len() + corridor) as u32,
            _ => 0,
        }
    }
}
