//! The avatars of the institutions' scripted staff.

use courtyard_institution::Member;
use courtyard_protocol::{Footing, Id, Map};

use super::Institutions;
use super::doors::instance_at;
use crate::avatars::ScriptedAvatar;
use crate::ids::{Location, PersonId};
use crate::space::{building, building_of, place_named};

/// The lowest id of a member of staff. No account's id will reach it.
const FIRST_STAFF_ID: Id = 1 << 40;

/// A scripted member of staff, and where they stand.
pub(super) struct Post {
    id: PersonId,
    member: Member,
    footing: Footing,
}

impl Institutions {
    /// Returns the scripted staff of every instance of every room. A member of staff has the same id in each instance
    /// of their room.
    pub fn staff(&self) -> impl Iterator<Item = ScriptedAvatar<'_>> {
        self.staff.iter().flat_map(|(&location, posts)| {
            posts.iter().map(move |post| ScriptedAvatar {
                id: post.id,
                name: &post.member.name,
                role: &post.member.role,
                footing: post.footing,
                location,
            })
        })
    }

    /// Returns the staff that can be seen from a location: those of its building.
    pub fn staff_seen_from<'a>(&'a self, map: &'a Map, viewer: Location) -> impl Iterator<Item = ScriptedAvatar<'a>> {
        self.staff().filter(move |staff| {
            building_of(map, staff.location.place) == building_of(map, viewer.place)
                && staff.location.is_visible_from(viewer)
        })
    }

    /// Rebuilds the list of each room's scripted staff from the committed books, with the spot where each one stands.
    pub(super) fn post_staff(&mut self, map: &Map) {
        let scenes = self.plans.iter().flat_map(|plan| plan.scenes.iter().map(move |scene| (plan, scene)));
        for (plan, scene) in scenes {
            let Some(place) = place_named(map, &plan.name, &scene.name) else { continue };
            for room in (1..=scene.instances).map(|instance| Location { place, instance }) {
                let members = instance_at(map, room).map(|instance| self.committed.members(&instance));
                let posts = members.unwrap_or_default().into_iter().filter_map(|member| {
                    let script = member.script?;
                    let (position, heading) = building::staff_spot(map, place, script);
                    let id = PersonId(FIRST_STAFF_ID + (Id::from(place) << 8) + script as Id);
                    Some(Post { id, member, footing: Footing::new(position, heading) })
                });
                self.staff.insert(room, posts.collect());
            }
        }
    }
}
