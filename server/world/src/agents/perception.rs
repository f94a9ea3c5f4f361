//! What an agent perceives round its avatar. Walls and tall landmarks hide things, and doorways, rocks and ponds do not.

use courtyard_imitation::{SeenAvatar, View};
use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::facing;
use courtyard_protocol::{Area, Landmark, LandmarkKind, Map};
use glam::Vec2;

use super::AgentView;
use super::ground::Disc;
use crate::ids::{PersonId, PlaceId};
use crate::space::VIEW_METRES;

/// In a large world, an agent looks at only this many of the nearest people.
pub(super) const MAX_LOOKED_AT: usize = 32;

/// Another avatar: a person's, or a scripted member of staff's.
#[derive(Clone, Copy)]
pub(super) struct Other<'a> {
    pub id: PersonId,
    name: &'a str,
    /// The avatar's role, if it is a scripted member of staff. A real person's role is looked up in the books when it
    /// is needed.
    scripted_role: Option<&'a str>,
    pub place: PlaceId,
    pub position: Vec2,
}

/// A landmark or a door that an agent can see, by its index in the map. A recorded walk notes which of these were in
/// view.
enum Object {
    Landmark(usize),
    Door(usize),
}

impl AgentView<'_> {
    /// Returns the objects and avatars that can be seen from a point, looking in one direction.
    pub(super) fn seen_from(&self, eye: Vec2, heading: f32) -> View {
        let map = self.map();
        let around = Area::spanning([eye; 2]).grown(VIEW_METRES);
        let walls = Barrier::within(map, around, |_| true);
        let tall = map.landmarks.iter().filter(|landmark| is_tall(landmark) && around.contains(landmark.position));
        let tall = Vec::from_iter(tall.map(|landmark| Disc { centre: landmark.position, radius: landmark.radius }));
        let is_hidden = |point: Vec2| {
            walls.iter().any(|wall| wall.crossing(eye, point).is_some())
                || tall.iter().any(|disc| disc.centre != point && disc.is_crossed(eye, point))
        };
        let landmarks = map.landmarks.iter().enumerate().map(|(index, it)| (Object::Landmark(index), it.position));
        let doors = map.doors.iter().enumerate().filter(|(_, door)| !door.is_gate());
        let objects = landmarks.chain(doors.map(|(index, door)| (Object::Door(index), door.centre())));
        let objects = View::in_sight(eye, heading, objects, is_hidden);
        let ahead = facing(heading);
        let others = self.others(MAX_LOOKED_AT, |position| (position - eye).dot(ahead) > 0.0);
        let avatars = View::in_sight(eye, heading, others.map(|other| (other, other.position)), is_hidden);
        View::new(
            objects.map(|(object, distance)| (object.name(map), distance)),
            avatars.map(|(other, distance)| SeenAvatar::new(other.name, self.role_of(other), distance)),
        )
    }

    /// Returns the other people and the staff who are not hidden from the avatar by being in another instance of a
    /// scene. In a large world, only the `most` nearest people whose positions pass `is_wanted` are sure to be
    /// included.
    pub(super) fn others(&self, most: usize, is_wanted: impl Fn(Vec2) -> bool) -> impl Iterator<Item = Other<'_>> {
        let here = self.avatar().location();
        let people = self.avatars.near(self.avatar().position(), most, is_wanted);
        let people = people.filter(move |(id, avatar)| *id != self.person && avatar.location().is_visible_from(here));
        let people = people.map(|(id, avatar)| Other {
            id,
            name: self.context.people.name(id),
            scripted_role: None,
            place: avatar.place(),
            position: avatar.position(),
        });
        let staff = self.institutions.staff_seen_from(self.map(), here).map(|staff| Other {
            id: staff.id,
            name: staff.name,
            scripted_role: Some(staff.role),
            place: staff.location.place,
            position: staff.footing.position(),
        });
        people.chain(staff)
    }

    /// Returns the position of the nearest member of staff in the avatar's room, who is the one that it would speak to.
    pub(super) fn nearest_staff(&self) -> Option<Vec2> {
        let avatar = self.avatar();
        let staff_roles = &self.institutions.plan_at(self.map(), avatar.place())?.staff_roles;
        let is_staff = |other: &Other| staff_roles.iter().any(|role| role == self.role_of(*other));
        let staff = self.others(usize::MAX, |_| true).filter(|other| other.place == avatar.place() && is_staff(other));
        let distance = |spot: &Vec2| spot.distance(avatar.position());
        staff.map(|other| other.position).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Returns somebody's role. It is empty outside an institution.
    fn role_of<'a>(&'a self, other: Other<'a>) -> &'a str {
        other.scripted_role.or_else(|| Some(&self.society().visit(other.name)?.role)).unwrap_or_default()
    }
}

fn is_tall(landmark: &Landmark) -> bool {
    !matches!(landmark.kind(), Some(LandmarkKind::Rock | LandmarkKind::Pond))
}

impl Object {
    /// Returns the object's name. A landmark is named by where it stands, so that adding another renames none.
    fn name(&self, map: &Map) -> String {
        match *self {
            Self::Landmark(index) => {
                let Landmark { kind, position, .. } = &map.landmarks[index];
                format!("{kind} ({}, {})", position.x, position.y)
            }
            Self::Door(index) => {
                let [a, b] = map.doors[index].between.map(|place| &map.places[place as usize].name);
                format!("door of {a} and {b}")
            }
        }
    }
}
