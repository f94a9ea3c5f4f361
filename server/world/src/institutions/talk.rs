//! What people say in institutions, what they chat about, and what they do with their goods.

use courtyard_institution::Draft;
use courtyard_protocol::limits::{CHAT_CHARS, MESSAGE_BYTES};
use courtyard_protocol::{Event, Hand, Id, clean_text, name_key};

use super::Institutions;
use super::doors::names_of;
use crate::World;
use crate::agents::Done;
use crate::avatars::doorkeeper::Barred;
use crate::replication::VIEW_METRES;
use crate::world::person::Person;

/// A password that was typed into a message. The answer goes to [`World::verdict`].
#[non_exhaustive]
pub struct PasswordCheck {
    pub person: Id,
    pub ticket: u64,
    pub password: String,
}

/// What shows that a message with a password field comes from its sender.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authority {
    Password,
    /// Only somebody who had signed in could have given their agent the order.
    Agent,
}

/// The refusal of something that may hold a password anywhere.
fn unread(reason: String, may_open: bool) -> Barred {
    Barred { message: "…".into(), reason, may_open }
}

impl Institutions {
    /// Says why a text must not be passed on, if it looks like a message with a password that went to the wrong place.
    fn leak(&self, sender: &str, text: &str) -> Option<String> {
        let squeezed = |text: &str| name_key(text).replace(char::is_whitespace, "");
        let text = squeezed(text);
        let sender = squeezed(sender);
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

    /// Sends the message that was waiting for a password to be checked. An error is why it was not checked.
    pub fn verdict(&mut self, id: Id, ticket: u64, is_right: Result<bool, String>) {
        let awaited =
            self.people.get_mut(&id).and_then(|it| it.membership.awaited.take_if(|(awaited, _)| *awaited == ticket));
        if let Some((_, mut draft)) = awaited {
            if is_right == Ok(true) {
                draft.vouch();
            }
            let sent = is_right
                .map_err(|reason| unread(reason, true))
                .and_then(|_| self.on_budget(id, |world| world.send_draft(id, draft)));
            self.tell_refusal(id, sent);
            self.settle_institutions();
        }
    }

    /// The checks on a message or an order that come before reading it.
    pub(crate) fn screen(&mut self, id: Id, typed: &str) -> Result<(), Barred> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        if typed.len() > MESSAGE_BYTES {
            return Err(unread(format!("a message is at most {MESSAGE_BYTES} bytes"), false));
        } else if !person.membership.messages.spend(self.state.tick) {
            return Err(unread("too many messages at once; slow down".into(), true));
        }
        let leak = typed.split_once(['(', '（']).and_then(|(_, values)| self.institutions.leak(&person.name, values));
        leak.map_or(Ok(()), |reason| Err(unread(reason, false)))
    }

    pub(crate) fn send_message(&mut self, id: Id, typed: &str, authority: Authority) -> Result<(), Barred> {
        self.screen(id, typed)?;
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let mut draft = self.institutions.live.read(&person.name, typed).map_err(|refusal| {
            let mut barred = Barred::from(refusal);
            let called = |text: &str| text.split('(').next().map(name_key);
            let mut orders = self.goals.iter().filter(|goal| goal.is_errand || goal.text.starts_with("Play("));
            if person.place == 0 && orders.any(|goal| called(&goal.text) == called(typed)) {
                barred.reason = "that is an order for your agent, so put Do: before it".into();
            }
            barred
        })?;
        match draft.take_password() {
            None => {}
            Some(_) if authority == Authority::Agent || !person.membership.has_password => draft.vouch(),
            Some(_) if person.membership.awaited.is_some() || !person.membership.guesses.spend(self.state.tick) => {
                return Err(unread("too many passwords at once; wait a few seconds".into(), true));
            }
            Some(password) => {
                self.institutions.last_ticket += 1;
                let ticket = self.institutions.last_ticket;
                person.membership.awaited = Some((ticket, draft));
                self.institutions.checks.push(PasswordCheck { person: id, ticket, password });
                return Ok(());
            }
        }
        self.send_draft(id, draft)
    }

    pub(crate) fn tell_refusal(&mut self, id: Id, sent: Result<(), Barred>) {
        if let (Err(Barred { message, reason, .. }), Some(person)) = (sent, self.people.get_mut(&id)) {
            person.refuse(&message, reason);
        }
    }

    fn send_draft(&mut self, id: Id, draft: Draft) -> Result<(), Barred> {
        let Some(Person { name, .. }) = self.people.get(&id) else { return Ok(()) };
        let society = self.institutions.acting().map_err(|reason| unread(reason, true))?;
        let (message, written) = draft.wording();
        let deed = society.visit(name).map(|visit| visit.saying(message));
        let done = deed.map(|deed| Done { deed, possible: society.deeds(name), written: written.into() });
        society.say(name, draft)?;
        self.institutions.done.entry(name.clone()).or_default().extend(done);
        Ok(())
    }

    /// Chat binds nobody, so it is neither checked by the rules nor kept.
    pub(crate) fn chat(&mut self, id: Id, typed: &str) -> Result<(), String> {
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let map = self.garden.map();
        let here = self.institutions.plan_at(map, person.place).zip(names_of(map, person.place));
        let scene = here.and_then(|(plan, (_, place))| plan.scenes.iter().find(|it| it.name == place));
        if person.is_muted {
            return Err("a host has muted your chat".into());
        } else if let Some(scene) = scene.filter(|scene| !scene.allows_chat) {
            return Err(format!("there is no chat in {}", scene.name));
        } else if let Some(reason) = self.institutions.leak(&person.name, typed) {
            return Err(reason);
        } else if !person.membership.chat.spend(self.state.tick) {
            return Err("too many lines at once; slow down".into());
        }
        let text = clean_text(typed, CHAT_CHARS).map_err(|error| format!("that cannot be sent: {error}"))?;
        let room = (person.place, person.instance);
        let position = person.avatar.position;
        let event = Event::Chat { by: person.name.clone(), text };
        for other in self.people.values_mut() {
            let is_near = room.0 != 0 || other.avatar.position.distance(position) <= VIEW_METRES;
            if ((other.place, other.instance) == room && is_near) || other.membership.watching == Some(room) {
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
