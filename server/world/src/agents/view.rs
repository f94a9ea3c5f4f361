//! The view of the world that an agent reads.

use courtyard_institution::Society;
use courtyard_protocol::Map;

use crate::avatars::{Avatar, Avatars};
use crate::context::Context;
use crate::creatures::Dogs;
use crate::games::Games;
use crate::ids::PersonId;
use crate::institutions::Institutions;

/// What one person's agent may read. Nothing can be changed through it.
pub(crate) struct AgentView<'a> {
    pub person: PersonId,
    pub context: &'a Context,
    pub avatars: &'a Avatars,
    pub dogs: &'a Dogs,
    pub institutions: &'a Institutions,
    pub games: &'a Games,
}

impl<'a> AgentView<'a> {
    /// Returns the avatar of the agent's person.
    pub(super) fn avatar(&self) -> &'a Avatar {
        &self.avatars[self.person]
    }

    /// Returns the name of the agent's person.
    pub(super) fn name(&self) -> &'a str {
        self.context.people.name(self.person)
    }

    pub(super) fn map(&self) -> &'a Map {
        self.context.map()
    }

    pub(super) fn now(&self) -> u64 {
        self.context.now
    }

    /// Returns the live society, which runs the institutions.
    pub(super) fn society(&self) -> &'a Society {
        self.institutions.society()
    }
}
