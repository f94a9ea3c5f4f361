//! The messages that people say in institutions, the passwords in some of them, and the goods that a dog can eat.

use courtyard_call::Call;
use courtyard_institution::Draft;
use courtyard_protocol::limits::MESSAGE_BYTES;
use courtyard_protocol::{Id, name_key};

use super::{AcceptedDeed, Institutions};
use crate::context::Context;
use crate::ids::PersonId;
use crate::refusal::{Refusal, Refused};

/// A password that was typed into a message, for the server to check. The answer goes to [`crate::World::finish_password_check`].
#[non_exhaustive]
pub struct PasswordCheck {
    pub person: Id,
    pub ticket: u64,
    pub password: String,
}

/// The proof that a message with a password field comes from its sender.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authority {
    /// The person typed the message, so its password is checked.
    Password,
    /// The person's agent says the message, so no password is checked. Only somebody who had signed in could have given
    /// the agent its order.
    Agent,
}

/// One of a person's goods that a dog eats.
pub(crate) struct Food {
    pub good: String,
    /// How many plain treats this good is worth to a dog, as a reward.
    pub worth: u32,
}

impl Institutions {
    /// Makes the checks that come before reading a message or an order: its size, the rate limit, and that it would
    /// not pass on a password.
    pub fn screen(&mut self, person: PersonId, typed: &str, context: &Context) -> Result<(), Refused> {
        if typed.len() > MESSAGE_BYTES {
            return Err(Refusal::MessageTooLong.of_hidden_text());
        }
        if !self.members[person].message_limit.spend(context.now) {
            return Err(Refusal::TooManyMessages.of_hidden_text());
        }
        let Some(values) = Call::parse(typed).typed_so_far() else { return Ok(()) };
        self.check_for_password(context.people.name(person), values).map_err(Refusal::of_hidden_text)
    }

    /// Submits a parsed message to the institution's rules. If it holds a password that must be checked, it waits for
    /// [`Self::finish_password_check`].
    pub fn send(
        &mut self,
        person: PersonId,
        mut draft: Draft,
        authority: Authority,
        context: &Context,
    ) -> Result<(), Refused> {
        let member = &mut self.members[person];
        match draft.take_password() {
            None => {}
            Some(_) if authority == Authority::Agent || !member.has_password => draft.vouch(),
            Some(password) => {
                if member.awaited.is_some() || !member.password_limit.spend(context.now) {
                    return Err(Refusal::TooManyPasswords.of_hidden_text());
                }
                self.last_ticket += 1;
                member.awaited = Some((self.last_ticket, draft));
                self.password_checks.push(PasswordCheck { person: person.0, ticket: self.last_ticket, password });
                return Ok(());
            }
        }
        self.say(person, draft, context)
    }

    pub fn take_password_checks(&mut self) -> Vec<PasswordCheck> {
        std::mem::take(&mut self.password_checks)
    }

    /// Whether a person has a message that waits for the password check with this ticket.
    pub fn awaits_password_check(&self, person: PersonId, ticket: u64) -> bool {
        let awaited = self.members.get(person).and_then(|member| member.awaited.as_ref());
        awaited.is_some_and(|(awaited, _)| *awaited == ticket)
    }

    /// Submits the message that was waiting for its password to be checked. If `is_right` is an error, the check could
    /// not be made, and the message is refused for that reason.
    pub fn finish_password_check(
        &mut self,
        person: PersonId,
        is_right: Result<bool, String>,
        context: &Context,
    ) -> Result<(), Refused> {
        let Some((_, mut draft)) = self.members[person].awaited.take() else { return Ok(()) };
        if is_right.map_err(|cause| Refusal::PasswordUnchecked(cause).of_hidden_text())? {
            draft.vouch();
        }
        self.say(person, draft, context)
    }

    /// Finds the good of this name among a person's, or with no name the first that a dog eats.
    pub fn find_food(&mut self, person: &str, wanted: Option<&str>) -> Result<Food, Refusal> {
        let society = &*self.society_mut()?;
        let is_wanted = |good: &str| wanted.is_none_or(|wanted| name_key(wanted.trim()) == name_key(good));
        let mut goods = society.goods(person).map(|(good, _)| good).filter(|good| is_wanted(good));
        let food = goods.find_map(|good| Some(Food { good: good.into(), worth: society.treat(good)? }));
        food.ok_or(if wanted.is_some() { Refusal::NoSuchFood } else { Refusal::NoFood })
    }

    /// Takes a good that has been fed to a dog out of the books.
    pub fn use_up(&mut self, person: &str, food: &Food) -> Result<(), Refusal> {
        Ok(self.live.use_up(person, &food.good)?)
    }

    /// Refuses a text that looks like a message with a password, typed in the wrong place.
    pub(super) fn check_for_password(&self, sender: &str, text: &str) -> Result<(), Refusal> {
        let squeezed = |text: &str| name_key(text).replace(char::is_whitespace, "");
        let text = squeezed(text);
        let sender = squeezed(sender);
        for message in self.plans.iter().flat_map(|plan| &plan.secret_messages) {
            let name = squeezed(message);
            if text.contains(&format!("{name}(")) || text.contains(&format!("{name}{sender}")) {
                return Err(Refusal::WouldLeakPassword { message: message.clone() });
            }
        }
        Ok(())
    }

    /// Submits a message to the institution's rules. If they accept it, it is kept as a deed for the person's agent to
    /// learn from.
    fn say(&mut self, person: PersonId, draft: Draft, context: &Context) -> Result<(), Refused> {
        let name = context.people.name(person);
        let society = self.society_mut().map_err(Refusal::of_hidden_text)?;
        let (message, written) = draft.wording();
        let deed = society.visit(name).map(|visit| visit.saying(message));
        let accepted = deed.map(|deed| AcceptedDeed { deed, possible: society.deeds(name), written: written.into() });
        society.say(name, draft)?;
        self.members[person].deeds.extend(accepted);
        Ok(())
    }
}
