//! The cutaway view: decides which walls and roofs must get out of the camera's way, so that the camera never has to
//! move.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Area, Map, PlaceKind};
use glam::{Vec2, Vec3, vec3};

use super::style;
use crate::scene::Subject;
use crate::scene::bounds::Aabb;

/// The half extents of the box round a person that no wall may hide, in metres. The box is narrower than the distance
/// that people keep from walls, so a wall right behind them is not cut away.
const HALF_PERSON: Vec3 = vec3(0.22, 0.7, 0.22);
/// The width of the strip of floor along each wall that may stay hidden from the camera, in metres. Without it, every
/// wall would be cut away for hiding the floor at its own foot.
const MARGIN: f32 = 0.45;
/// How far along a corridor the floor is kept in view, each way from the person.
const CORRIDOR_METRES: f32 = 3.0;
/// How far the camera's box reaches each way, in metres, when testing which walls are in its way. It keeps walls clear
/// of the camera itself.
const EYE_ROOM: f32 = 0.5;

/// The lines of sight, from the camera to the person and to their room's floor, that no wall or roof may block in this
/// frame.
pub(super) struct Cutaway {
    eye: Aabb,
    kept_in_view: Vec<Aabb>,
    /// The index of the building that holds the place being shown, or `None` outdoors. Its roof is always removed.
    pub entered: Option<u32>,
}

impl Cutaway {
    pub fn new(map: &Map, eye: Vec3, Subject { place, person }: Subject) -> Self {
        let body = person.map(|spot| Aabb::at(on_ground(spot).with_y(0.9)).grown(HALF_PERSON));
        let floors = map.places.get(place as usize).into_iter().flat_map(|place| {
            let near = if place.kind == PlaceKind::Corridor { person } else { None };
            let areas = place.floor.iter().filter(move |area| near.is_none_or(|spot| area.contains(spot)));
            areas.map(move |area| floor_in_view(*area, near))
        });
        Self {
            eye: Aabb::at(eye).grown(Vec3::splat(EYE_ROOM)),
            kept_in_view: body.into_iter().chain(floors).collect(),
            entered: style::building_of(map, place),
        }
    }

    pub fn is_in_the_way(&self, solid: Aabb) -> bool {
        self.kept_in_view.iter().any(|seen| solid.is_between(self.eye, *seen))
    }
}

fn floor_in_view(area: Area, near: Option<Vec2>) -> Aabb {
    let Area { mut min, mut max } = area.grown(-MARGIN);
    if let Some(spot) = near {
        min = min.max(spot - CORRIDOR_METRES);
        max = max.min(spot + CORRIDOR_METRES);
    }
    Aabb::over(Area { min, max }, 0.3, 1.0)
}
