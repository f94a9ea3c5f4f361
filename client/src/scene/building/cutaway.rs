//! Decides which walls and roofs must get out of the way. The camera never has to.

use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Area, Map, PlaceKind};
use glam::{Vec2, Vec3, vec3};

use super::style;
use crate::scene::Subject;
use crate::scene::bounds::Bounds;

/// Half the size of a person. It is less than they keep from a wall, so a wall behind them stands.
const HALF_PERSON: Vec3 = vec3(0.22, 0.7, 0.22);
/// The floor this near a wall's line may be hidden, or each wall would be in the way of its own foot.
const MARGIN: f32 = 0.45;
/// A corridor is kept in view this far each way.
const CORRIDOR_METRES: f32 = 3.0;
/// Nothing stands this near the eye.
const EYE_ROOM: f32 = 0.5;

/// The lines of sight that are kept clear in one frame.
pub(super) struct Cutaway {
    eye: Bounds,
    kept_in_view: Vec<Bounds>,
    /// The building that the subject is in.
    pub entered: Option<u32>,
}

impl Cutaway {
    pub fn new(map: &Map, eye: Vec3, Subject { place, person }: Subject) -> Self {
        let body = person.map(|spot| Bounds::at(on_ground(spot).with_y(0.9)).grown(HALF_PERSON));
        let floors = map.places.get(place as usize).into_iter().flat_map(|place| {
            let near = person.filter(|_| place.kind == PlaceKind::Corridor);
            let areas = place.floor.iter().filter(move |area| near.is_none_or(|spot| area.contains(spot)));
            areas.map(move |area| floor_in_view(*area, near))
        });
        Self {
            eye: Bounds::at(eye).grown(Vec3::splat(EYE_ROOM)),
            kept_in_view: body.into_iter().chain(floors).collect(),
            entered: style::building_of(map, place),
        }
    }

    pub fn is_in_the_way(&self, solid: Bounds) -> bool {
        self.kept_in_view.iter().any(|seen| solid.is_between(self.eye, *seen))
    }
}

fn floor_in_view(area: Area, near: Option<Vec2>) -> Bounds {
    let Area { mut min, mut max } = area.grown(-MARGIN);
    if let Some(spot) = near {
        min = min.max(spot - CORRIDOR_METRES);
        max = max.min(spot + CORRIDOR_METRES);
    }
    Bounds::over(Area { min, max }, 0.3, 1.0)
}
