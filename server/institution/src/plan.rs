//! The outline of an institution, for whoever builds it or runs it.

use crate::{Rules, name};

/// The rooms of an institution and the ways between them, from which to lay out a building.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The institution's.
    pub name: String,
    /// A line about it, which may be empty.
    pub about: String,
    /// Its rooms.
    pub scenes: Vec<ScenePlan>,
    /// The scene behind the front door, as an index.
    pub entrance: usize,
    /// The corridors between them.
    pub transitions: Vec<TransitionPlan>,
    /// The roles that [`Order::Appoint`](crate::Order::Appoint) can give.
    pub staff_roles: Vec<String>,
    /// The messages that have a password field.
    #[doc(hidden)]
    pub secret_messages: Vec<String>,
    /// The names of its scripted staff, as they are shown.
    #[doc(hidden)]
    pub scripts: Vec<String>,
}

/// A room, in which messages can be said.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScenePlan {
    /// As [`Society::walk`](crate::Society::walk) takes it.
    pub name: String,
    /// A line about it, which may be empty.
    pub about: String,
    /// In one instance, for all roles together.
    pub seats: usize,
    /// How many copies of it can run at once.
    pub instances: u32,
    /// Whether the file lets people talk freely here. It is for you to enforce.
    pub allows_chat: bool,
}

/// A corridor between scenes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TransitionPlan {
    /// As [`Society::walk`](crate::Society::walk) takes it.
    pub name: String,
    /// A line about it, which may be empty.
    pub about: String,
    /// Those that it has a door to, as indices.
    pub scenes: Vec<usize>,
    /// The size of the group that it gathers, or 0.
    pub group: usize,
}

impl Rules {
    /// The institution's outline.
    pub fn plan(&self) -> Plan {
        let index = |name: &str| self.scenes.iter().position(|scene| scene.name == name);
        let scenes = self.scenes.iter().map(|scene| ScenePlan {
            name: scene.name.clone(),
            about: scene.about.clone(),
            seats: scene.seats.iter().map(|seat| seat.max).sum(),
            instances: scene.instances,
            allows_chat: scene.allows_chat,
        });
        let transitions = self.transitions.iter().map(|transition| TransitionPlan {
            name: transition.name.clone(),
            about: transition.about.clone(),
            scenes: transition.scenes().into_iter().filter_map(index).collect(),
            group: transition.gather.iter().map(|(_, size)| size).sum(),
        });
        Plan {
            name: self.name.clone(),
            about: self.about.clone(),
            scenes: scenes.collect(),
            entrance: index(&self.entrance).unwrap_or(0),
            transitions: transitions.collect(),
            secret_messages: self.messages.iter().filter(|it| it.has_password()).map(|it| it.name.clone()).collect(),
            scripts: self.scenes.iter().flat_map(|it| &it.staff).map(|it| name::shown(&it.name).into()).collect(),
            staff_roles: self.roles.iter().filter(|role| role.is_staff).map(|role| role.name.clone()).collect(),
        }
    }
}
