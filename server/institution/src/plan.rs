//! The floor plan of an institution, for the program that builds its rooms.

use crate::{Rules, name};

/// The rooms of an institution and the ways between them, from which to lay out a building.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The name of the institution.
    pub name: String,
    /// A one-line description of the institution. It may be empty.
    pub about: String,
    /// The rooms of the institution.
    pub scenes: Vec<ScenePlan>,
    /// Index in `scenes` of the room behind the front door.
    pub entrance: usize,
    /// The corridors between the rooms.
    pub transitions: Vec<TransitionPlan>,
    /// The staff roles, which a host can give by [`Order::Appoint`](crate::Order::Appoint).
    pub staff_roles: Vec<String>,
    /// Names of the messages that have a password field.
    #[doc(hidden)]
    pub secret_messages: Vec<String>,
    /// Display names of the institution's scripted staff: the characters whose lines the rule file gives.
    #[doc(hidden)]
    pub scripts: Vec<String>,
}

/// The outline of a scene: a room in which messages can be said.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScenePlan {
    /// The scene's name, as [`Society::walk`](crate::Society::walk) takes it.
    pub name: String,
    /// A one-line description of the scene. It may be empty.
    pub about: String,
    /// Number of seats in one instance of the scene, for all roles together.
    pub seats: usize,
    /// How many copies of the scene can run at once.
    pub instances: u32,
    /// Whether the rule file lets people chat freely in this scene. The caller must enforce that.
    pub allows_chat: bool,
}

/// The outline of a transition: a corridor between scenes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TransitionPlan {
    /// The transition's name, as [`Society::walk`](crate::Society::walk) takes it.
    pub name: String,
    /// A one-line description of the transition. It may be empty.
    pub about: String,
    /// The scenes that this corridor has a door to, as indices in [`Plan::scenes`].
    pub scenes: Vec<usize>,
    /// How many people must gather in this corridor before they may go on together, or 0 if nobody waits.
    pub group: usize,
}

impl Rules {
    /// Returns the institution's rooms and corridors, from which to lay out a building.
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
