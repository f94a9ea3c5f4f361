//! Chat between people. It binds nobody, so the rules do not check it and the audit log does not keep it.

use courtyard_protocol::limits::CHAT_CHARS;
use courtyard_protocol::{Event, clean_text};

use super::Institutions;
use crate::avatars::Avatars;
use crate::context::Context;
use crate::ids::{GARDEN, PersonId};
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::space::{VIEW_METRES, place_names};

impl Institutions {
    /// Sends a line to everybody in the speaker's room and to hosts who watch it, or in the garden to those in sight.
    pub fn chat(
        &mut self,
        person: PersonId,
        typed: &str,
        context: &Context,
        avatars: &Avatars,
        outbox: &mut Outbox,
    ) -> Result<(), Refusal> {
        let name = context.people.name(person);
        let speaker = &avatars[person];
        let room = speaker.location();
        if self.members[person].is_muted {
            return Err(Refusal::Muted);
        }
        if let Some(plan) = self.plan_at(context.map(), room.place)
            && let Some((_, place)) = place_names(context.map(), room.place)
            && plan.scenes.iter().any(|scene| scene.name == place && !scene.allows_chat)
        {
            return Err(Refusal::NoChat { scene: place.into() });
        }
        self.check_for_password(name, typed)?;
        if !self.members[person].chat_limit.spend(context.now) {
            return Err(Refusal::TooManyChatLines);
        }
        let text = clean_text(typed, CHAT_CHARS).map_err(Refusal::BadChat)?;
        for (listener, avatar) in avatars.iter() {
            let is_near = room.place != GARDEN || avatar.position().distance(speaker.position()) <= VIEW_METRES;
            if (avatar.location() == room && is_near) || self.members[listener].watching == Some(room) {
                outbox.tell(listener, Event::Chat { by: name.into(), text: text.clone() });
            }
        }
        Ok(())
    }

    /// Stops a person from chatting, or lets them again, and tells them if that is a change.
    pub fn mute(&mut self, person: PersonId, is_muted: bool, outbox: &mut Outbox) {
        if let Some(member) = self.members.get_mut(person)
            && member.is_muted != is_muted
        {
            member.is_muted = is_muted;
            outbox.notify(person, if is_muted { "A host has muted your chat" } else { "You may chat again" });
        }
    }
}
