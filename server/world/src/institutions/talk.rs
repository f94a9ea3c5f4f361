//! What people say in institutions, what they chat about, and what they do with their goods.

use courtyard_institution::Draft;
use courtyard_protocol::limits::{CHAT_CHARS, MESSAGE_BYTES};
use courtyard_protocol::{Event, Hand, Id, clean_text, name_key};

use super::Institutions;
use super::doors::names_of;
use crate::World;
use crate::sight::SIGHT;

/// A password that was typed into a message. The answer goes to [`World::verdict`].
#[non_exhaustive]
pub struct PasswordCheck {
    pub person: Id,
    pub ticket: u64,
    pub password: String,
}

impl Institutions {
    /// Says why a text must not be passed on, if it looks like a message with a password that went to the wrong place.
    fn leak(&self, sender: &str, text: &str) -> Option<String> {
        let squeezed = |text: &str| name_key(text).replace(char::is_whitespace, "");
        let (text, sender) = (squeezed(text), squeezed(sender));
        let mut secrets = self.plans.iter().flat_map(|plan| &plan.secret_messages);
        let secret = secrets.find(|secret| {
            let called = squeezed(secret);
            text.contains(&format!("{called}(")) || text.contains(&format!("{called}{sender}"))
        })?;
        Some(format!("that looks like {secret}, which holds a password, so nobody was sent it"))
    }
}

impl World {
    /// The world keeps no password: it hands each one out at once, and waits to be told whether it was right.
    pub fn take_password_checks(&mut self) -> Vec<PasswordCheck> {
        std::mem::take(&mut self.institutions.checks)
    }

    /// Sends the message that was waiting for a password to be checked.
    pub fn verdict(&mut self, id: Id, ticket: u64, is_right: bool) {
        let awaited =
            self.people.get_mut(&id).and_then(|it| it.citizen.awaited.take_if(|(awaited, _)| *awaited == ticket));
        if let Some((_, mut draft)) = awaited {
            if is_right {
                draft.vouch();
            }
            self.send_draft(id, draft);
            self.settle_institutions();
        }
    }

    pub(crate) fn send_message(&mut self, id: Id, typed: &str) {
        let Some(person) = self.people.get_mut(&id) else { return };
        if typed.len() > MESSAGE_BYTES {
            return person.refuse("…", format!("a message is at most {MESSAGE_BYTES} bytes"));
        } else if !person.citizen.messages.spend(self.state.tick) {
            return person.refuse("…", "too many messages at once; slow down".into());
        }
        if let Some(reason) =
            typed.split_once(['(', '（']).and_then(|(_, values)| self.institutions.leak(&person.name, values))
        {
            return person.refuse("…", reason);
        }
        let mut draft = match self.institutions.live.read(&person.name, typed) {
            Ok(draft) => draft,
            Err(refusal) => return person.refuse(&refusal.message, refusal.reason),
        };
        match draft.take_password() {
            None => {}
            Some(_) if !person.citizen.has_password => draft.vouch(),
            Some(_) if person.citizen.awaited.is_some() || !person.citizen.guesses.spend(self.state.tick) => {
                return person.refuse("…", "too many passwords at once; wait a few seconds".into());
            }
            Some(password) => {
                self.institutions.last_ticket += 1;
                let ticket = self.institutions.last_ticket;
                person.citizen.awaited = Some((ticket, draft));
                return self.institutions.checks.push(PasswordCheck { person: id, ticket, password });
            }
        }
        self.send_draft(id, draft);
    }

    fn send_draft(&mut self, id: Id, draft: Draft) {
        let Some(person) = self.people.get_mut(&id) else { return };
        match self.institutions.acting().map(|society| society.say(&person.name, draft)) {
            Ok(Ok(())) => {}
            Ok(Err(refusal)) => person.refuse(&refusal.message, refusal.reason),
            Err(reason) => person.refuse("…", reason),
        }
    }

    /// Chat binds nobody, so it is neither checked by the rules nor kept.
    pub(crate) fn chat(&mut self, id: Id, typed: &str) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let (plans, here) = (&self.institutions.plans, names_of(self.garden.map(), person.place));
        let scene = here.and_then(|(institution, place)| {
            plans.iter().find(|it| it.name == institution)?.scenes.iter().find(|it| it.name == place)
        });
        if let Some(scene) = scene.filter(|scene| !scene.allows_chat) {
            return Err(format!("there is no chat in {}", scene.name));
        } else if let Some(reason) = self.institutions.leak(&person.name, typed) {
            return Err(reason);
        } else if !person.citizen.chat.spend(self.state.tick) {
            return Err("too many lines at once; slow down".into());
        }
        let text = clean_text(typed, CHAT_CHARS).map_err(|error| format!("that cannot be sent: {error}"))?;
        let (room, position) = ((person.place, person.instance), person.avatar.position);
        let event = Event::Chat { by: person.name.clone(), text };
        for other in self.people.values_mut() {
            let is_near = room.0 != 0 || other.avatar.position.distance(position) <= SIGHT;
            if ((other.place, other.instance) == room && is_near) || other.citizen.watching == Some(room) {
                other.viewer.tell(event.clone());
            }
        }
        Ok(())
    }

    /// The good is used up only if the dog can have it.
    pub(crate) fn feed(&mut self, id: Id, good: Option<&str>, seen: u64) -> Result<(), String> {
        let Some(name) = self.people.get(&id).map(|person| person.name.clone()) else { return Ok(()) };
        let society = &*self.institutions.acting()?;
        let mut held =
            society.goods(&name).filter(|(held, _)| good.is_none_or(|good| name_key(good.trim()) == name_key(held)));
        let found = held.find_map(|(good, _)| Some((good.to_owned(), society.treat(good)?)));
        drop(held);
        let (good, worth) = found.ok_or(match good {
            Some(_) => "you have none of that, or a dog does not eat it",
            None => "you have nothing that a dog eats; buy a fish first",
        })?;
        self.use_hand_with(id, Hand::Treat, seen, Some(worth))?;
        self.institutions.live.use_up(&name, &good).map_err(|refusal| refusal.reason)
    }
}
