//! A person's raised hand: it holds the lure, or is empty and makes gestures.

use courtyard_brain::Stimulus;
use courtyard_protocol::limits::HIGHEST_HAND;
use courtyard_protocol::walk::on_ground;
use courtyard_protocol::{Map, Thing, seconds};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Placement;
use crate::space::reach;

/// A raised hand that stays within this distance of one point counts as being at rest.
const STILL_METRES: f32 = 0.04;
/// How long a raised hand must be at rest for its gesture to end.
const STILL_TICKS: u64 = 12;
/// The longest that a gesture can last. Anything longer is only waving about.
const LONGEST_TICKS: u64 = 80;
const MAX_POINTS: usize = 200;
/// The metres short of a wall at which a lure stops, if it is held out through that wall.
const LURE_ROOM: f32 = 0.3;

/// The gesture that an empty hand is making.
struct Stroke {
    /// The hand's path so far, relative to where the person stands and faces.
    points: Vec<Vec3>,
    began: u64,
    /// The point at which the hand last came to rest, and the tick at which it did.
    rest: (Vec3, u64),
    has_moved: bool,
}

/// A person's hand, which is lowered, holds the lure at a point, or is empty and raised.
#[derive(Default)]
pub(crate) struct RaisedHand {
    held: Option<(Thing, Vec3)>,
    stroke: Option<Stroke>,
}

impl RaisedHand {
    pub fn held(&self) -> Option<(Thing, Vec3)> {
        self.held
    }

    pub fn holding(&self, kind: Thing) -> Option<Vec3> {
        self.held.filter(|(held, _)| *held == kind).map(|(_, point)| point)
    }

    pub fn is_gesturing(&self, now: u64) -> bool {
        self.stroke.as_ref().is_some_and(|stroke| now < stroke.began + LONGEST_TICKS)
    }

    pub fn hold_lure(&mut self, map: &Map, point: Vec3) {
        *self = Self { held: Some((Thing::Lure, clamped_to_world(map, point))), stroke: None };
    }

    /// Draws a lure back to its holder's side of any wall. They may have moved since they held it out.
    pub fn keep_lure_by(&mut self, map: &Map, holder: Vec2) {
        if let Some((Thing::Lure, lure)) = &mut self.held
            && reach::is_walled_off(map, holder, lure.xz())
        {
            *lure = on_ground(reach::resting_point(map, holder, lure.xz(), LURE_ROOM)).with_y(lure.y);
        }
    }

    /// Moves the empty hand to a point, and adds that point to the gesture under way, starting one if need be.
    pub fn signal(&mut self, map: &Map, point: Vec3, person: Placement, now: u64) {
        let own = |point: Vec3| Quat::from_rotation_y(-person.heading) * (point - on_ground(person.position));
        let before = self.holding(Thing::Hand);
        let point = clamped_to_world(map, point);
        self.held = Some((Thing::Hand, point));
        let points = before.map(own).into_iter().collect();
        let rest = (before.unwrap_or(point), now);
        let stroke = self.stroke.get_or_insert(Stroke { points, began: now, rest, has_moved: false });
        if stroke.rest.0.distance(point) > STILL_METRES {
            stroke.rest = (point, now);
            stroke.has_moved = true;
        }
        if stroke.points.len() < MAX_POINTS {
            stroke.points.push(own(point));
        }
    }

    /// Lowers the hand, and returns the gesture that this ends, if any.
    pub fn lower(&mut self, now: u64) -> Option<Stimulus> {
        self.held = None;
        self.end_stroke(now)
    }

    /// Returns a gesture once the hand has come to rest.
    pub fn tick(&mut self, now: u64) -> Option<Stimulus> {
        if now >= self.stroke.as_ref()?.rest.1 + STILL_TICKS { self.end_stroke(now) } else { None }
    }

    fn end_stroke(&mut self, now: u64) -> Option<Stimulus> {
        let is_brief = self.is_gesturing(now);
        let stroke = self.stroke.take()?;
        if !is_brief || !stroke.has_moved {
            return None;
        }
        Some(Stimulus::Gesture { hand: stroke.points, at: seconds(stroke.began) })
    }
}

fn clamped_to_world(map: &Map, point: Vec3) -> Vec3 {
    let corner = on_ground(map.half_size);
    point.clamp(-corner, corner.with_y(HIGHEST_HAND))
}
