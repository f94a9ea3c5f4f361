//! Where in the garden a building stands.

use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::{Area, Map};
use glam::{IVec2, Vec2};

use super::plan::{Block, CELL, FloorPlan};

/// The metres of open ground between a building and the garden's landmarks.
const LANDMARK_GAP: f32 = 2.5;
/// The metres of open ground between a building and another building or the fence.
pub(super) const VERGE: f32 = 4.0;
/// The metres round the spawn point that are kept free of buildings, for training dogs.
const LAWN: f32 = 8.0;
/// The sides of the garden on which a building can stand. North comes first, since a newcomer faces it.
const SIDES: [Vec2; 4] = [Vec2::NEG_Y, Vec2::X, Vec2::NEG_X, Vec2::Y];

/// Where a floor plan lies on the ground, and how it is turned.
#[derive(Clone, Copy)]
pub(super) struct Site {
    origin: Vec2,
    /// The direction of walking in by the building's front door, which is away from the spawn point.
    inward: Vec2,
}

impl Site {
    /// Finds the free site nearest to the spawn point, on a side with the fewest buildings. The first building goes to
    /// the north if it can.
    pub fn find(map: &Map, plan: &FloorPlan) -> Option<Self> {
        let landmarks = map.landmarks.iter().map(|it| Area::spanning([it.position; 2]).grown(it.radius + LANDMARK_GAP));
        let planted = landmarks.fold(Area::spanning([map.spawn; 2]).grown(LAWN), Area::joined);
        let built = plan.built();
        let is_free = |site: &Self| {
            let bounds = site.area(built);
            let grounds = site.area(built).grown(VERGE);
            grounds.min.abs().max(grounds.max.abs()).max_element() <= WORLD_HALF_WIDTH
                && !bounds.touches(planted)
                && !map.is_built_on(grounds)
        };
        let porch = plan.porch.as_vec2() + Vec2::X / 2.0;
        let reach = 2 * WORLD_HALF_WIDTH as i32;
        let nearest_on = |inward: Vec2| {
            // Whole metres keep every corner exact, so that walls meet and floors adjoin.
            let at_spawn = map.spawn.round() - Self { origin: Vec2::ZERO, inward }.point(porch);
            let in_line = |aside: i32| {
                let site =
                    |out: i32| Self { origin: at_spawn + inward.rotate(IVec2::new(out, aside).as_vec2()), inward };
                let out = (1..reach).find(|out| is_free(&site(*out)))?;
                Some((out + aside.abs(), site(out)))
            };
            (-reach..=reach).step_by(3).filter_map(in_line).min_by_key(|(walk, _)| *walk)
        };
        let crowding = |inward: Vec2| match map.buildings.len() {
            0 => usize::from(inward != SIDES[0]),
            _ => map.doors.iter().filter(|door| door.between[0] == 0 && door.through == inward).count(),
        };
        let sites = SIDES.into_iter().filter_map(nearest_on);
        sites.min_by_key(|(walk, site)| (crowding(site.inward), *walk)).map(|(_, site)| site)
    }

    /// Converts a direction on the floor plan to one on the ground.
    pub fn direction(&self, way: Vec2) -> Vec2 {
        self.inward.perp() * way.x + self.inward * way.y
    }

    /// Converts a point on the floor plan, in cells from its corner, to one on the ground.
    pub fn point(&self, point: Vec2) -> Vec2 {
        self.origin + self.direction(point) * CELL
    }

    pub fn area(&self, block: Block) -> Area {
        Area::spanning([block.min, block.max + 1].map(|corner| self.point(corner.as_vec2())))
    }
}
