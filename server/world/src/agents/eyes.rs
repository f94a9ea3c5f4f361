//! What an avatar sees ahead of it. Walls and tall landmarks hide things, and doorways, rocks and ponds do not.

use courtyard_imitation::{SeenAvatar, View};
use courtyard_protocol::internal::Barrier;
use courtyard_protocol::walk::facing;
use courtyard_protocol::{Area, Id, Map};
use glam::Vec2;

use super::ground::Disc;
use crate::World;
use crate::replication::VIEW_METRES;

/// In a large world, an avatar looks at so many of the nearest people.
pub(super) const MOST_LOOKED_AT: usize = 32;

/// Somebody else, in the flesh.
#[derive(Clone, Copy)]
pub(super) struct Other<'a> {
    pub id: Id,
    pub name: &'a str,
    /// Only a member of staff brings theirs. [`World::role_of`] finds anybody's.
    role: Option<&'a str>,
    pub place: u32,
    pub position: Vec2,
}

enum Object {
    Landmark(usize),
    Door(usize),
}

impl World {
    pub(super) fn view_from(&self, id: Id, eye: Vec2, heading: f32) -> View {
        let map = self.garden.map();
        let around = Area::spanning([eye; 2]).grown(VIEW_METRES);
        let walls = Barrier::within(map, around, |_| true);
        let tall = map
            .landmarks
            .iter()
            .filter(|it| !["rock", "pond"].contains(&it.kind.as_str()) && around.contains(it.position));
        let tall = Vec::from_iter(tall.map(|it| Disc { centre: it.position, radius: it.radius }));
        let is_hidden = |point: Vec2| {
            walls.iter().any(|wall| wall.crossing(eye, point).is_some())
                || tall.iter().any(|disc| disc.centre != point && disc.is_crossed(eye, point))
        };
        let landmarks = map.landmarks.iter().enumerate().map(|(index, it)| (Object::Landmark(index), it.position));
        let doors = map.doors.iter().enumerate().filter(|(_, door)| !door.is_gate());
        let objects = landmarks.chain(doors.map(|(index, door)| (Object::Door(index), door.centre())));
        let objects = View::in_sight(eye, heading, objects, is_hidden);
        let ahead = facing(heading);
        let others = self.others(id, MOST_LOOKED_AT, |it| (it - eye).dot(ahead) > 0.0);
        let avatars = View::in_sight(eye, heading, others.map(|it| (it, it.position)), is_hidden);
        View::new(
            objects.map(|(object, distance)| (object.name(map), distance)),
            avatars.map(|(it, distance)| SeenAvatar::new(it.name, self.role_of(it), distance)),
        )
    }

    /// The people and the scripted staff who share a person's instance of the world. In a large one, only the `most`
    /// nearest people at wanted positions are sure to be among them.
    pub(super) fn others(
        &self,
        id: Id,
        most: usize,
        is_wanted: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = Other<'_>> {
        let (place, instance, position) =
            self.people.get(&id).map_or((0, 1, Vec2::ZERO), |me| (me.place, me.instance, me.avatar.position));
        let people = self.people_index.near(&self.people, position, most, move |it| is_wanted(it.position));
        let people = people.filter(move |(other, it)| **other != id && it.is_manifest_from(place, instance));
        let people = people.map(|(&id, it)| Other {
            id,
            name: &it.name,
            role: None,
            place: it.place,
            position: it.avatar.position,
        });
        let staff = self.institutions.staff_seen_from(self.garden.map(), place, instance).map(|(id, it)| Other {
            id,
            name: it.name,
            role: it.role,
            place: it.place,
            position: it.footing.position(),
        });
        people.chain(staff)
    }

    fn role_of<'a>(&'a self, other: Other<'a>) -> &'a str {
        other.role.or_else(|| Some(&self.institutions.books().visit(other.name)?.role)).unwrap_or_default()
    }

    /// Where the nearest member of staff in a person's room stands.
    pub(super) fn partner_of(&self, id: Id) -> Option<Vec2> {
        let me = self.people.get(&id)?;
        let staff_roles = &self.institutions.plan_at(self.garden.map(), me.place)?.staff_roles;
        let staff = self
            .others(id, usize::MAX, |_| true)
            .filter(|it| it.place == me.place && staff_roles.iter().any(|role| role == self.role_of(*it)));
        let distance = |spot: &Vec2| spot.distance(me.avatar.position);
        staff.map(|it| it.position).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

impl Object {
    /// A landmark is named by where it stands, so that adding another to the garden renames none.
    fn name(&self, map: &Map) -> String {
        match *self {
            Self::Landmark(index) => {
                let kind = &map.landmarks[index].kind;
                let at = map.landmarks[index].position;
                format!("{kind} ({}, {})", at.x, at.y)
            }
            Self::Door(index) => {
                let [a, b] = map.doors[index].between.map(|place| &map.places[place as usize].name);
                format!("door of {a} and {b}")
            }
        }
    }
}
