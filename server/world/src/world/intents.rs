//! The one door by which people and their agents act: each intent is checked, and then carried out or refused.

use courtyard_brain::Stimulus;
use courtyard_protocol::limits::BACKDATE_TICKS;
use courtyard_protocol::{AVATARS, Event, Hand, Id, Intent, OrderReport, Thing, clean_name, name_key, seconds};

use crate::World;
use crate::creatures::attention::AttentionClaim;
use crate::institutions::Authority;
use crate::world::person::{Input, Person};

/// The command that was refused, and why.
pub(crate) type Refusal = (&'static str, String);

/// Whether what a person has sent may be left for a later tick. It is when the rules round them are over their
/// budget, and when it is their second heavy input of this tick.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    MayWait,
    /// They are about to go.
    Now,
}

impl World {
    pub(crate) fn apply_intents(&mut self, id: Id, urgency: Urgency) {
        let mut refusals = Vec::<Refusal>::new();
        let mut was_heavy = false;
        while let Some(input) = self.next_input(id, urgency, was_heavy) {
            was_heavy |= input.is_heavy();
            let outcome = self.on_budget(id, |world| match input {
                Input::Intent(intent) if world.settle_who_drives(id, &intent) => world.apply(id, intent),
                Input::Intent(_) => Ok(()),
                Input::Import(import) => world.apply_import(*import),
            });
            refusals.extend(outcome.err());
        }
        if let Some(gesture) = self.people.get_mut(&id).and_then(|person| person.hand.tick(self.state.tick)) {
            refusals.extend(self.gesture(id, gesture).err());
        }
        // A lure keeps asking for as long as it is held out.
        if self.people.get(&id).is_some_and(|person| person.hand.holding(Thing::Lure).is_some()) {
            self.attentive_dog(id, AttentionClaim::Signal).ok();
        }
        if let Some(person) = self.people.get_mut(&id) {
            for (command, reason) in refusals {
                person.refuse(command, reason);
            }
        }
    }

    fn next_input(&mut self, id: Id, urgency: Urgency, was_heavy: bool) -> Option<Input> {
        let person = self.people.get_mut(&id)?;
        let is_too_much =
            (was_heavy && person.has_heavy_input_next()) || self.institutions.holds_back(self.garden.map(), person);
        if is_too_much && urgency == Urgency::MayWait { None } else { person.next_input() }
    }

    /// Any movement takes the avatar back from the agent. Returns whether the person's intent is to be applied.
    fn settle_who_drives(&mut self, id: Id, intent: &Intent) -> bool {
        match intent {
            Intent::Step { .. } | Intent::WalkTo { .. } | Intent::GoTo { .. } | Intent::Jump => {
                if !matches!(intent, Intent::GoTo { .. }) {
                    self.take_over_game(id);
                }
                self.end_orders(id, OrderReport::TAKEN_OVER);
            }
            Intent::Stop => self.end_orders(id, OrderReport::STOPPED),
            Intent::Glance(_) => return self.people.get(&id).is_some_and(|person| !person.agent.is_driving()),
            // Whoever plays with a dog in the garden is not on their way to a door.
            Intent::Click { .. } | Intent::Treat { .. } | Intent::Lure { .. } | Intent::Throw { .. } => {
                self.people.get_mut(&id).into_iter().filter(|it| it.place == 0).for_each(Person::begin_leg_anew);
            }
            _ => {}
        }
        true
    }

    pub(crate) fn apply(&mut self, id: Id, intent: Intent) -> Result<(), Refusal> {
        let map = self.garden.map();
        let now = self.state.tick;
        let Some(person) = self.people.get_mut(&id) else { return Ok(()) };
        let dated = |seen: u64| seen.clamp(now.saturating_sub(BACKDATE_TICKS), now);
        let of = |command: &'static str| move |reason: String| (command, reason);
        match intent {
            Intent::Step { direction, run } if person.steps.spend(now) => {
                person.step(map, &mut self.institutions.keeper(map, &person.name), direction, run);
                person.steps_taken.push((person.avatar.position, person.avatar.heading));
            }
            Intent::WalkTo { point } => person.walk_to(point),
            Intent::GoTo { place } => self.go_to(id, &place).map_err(of("goto"))?,
            Intent::Stop => person.stop(),
            Intent::Jump if !person.jumps.spend(now) => return Err(("jump", "you have not landed yet".into())),
            Intent::Jump => {
                person.jumped = Some(now);
                let position = person.avatar.position;
                self.announce(id, position, Event::Jumped { by: id });
            }
            Intent::Glance(glance) => person.glance = glance,
            Intent::Agent(instruction) => self.instruct_agent(id, instruction).map_err(of("agent"))?,
            Intent::Game(order) => self.obey_player(id, order)?,
            Intent::Wear { avatar } => {
                let known = AVATARS.into_iter().find(|known| *known == avatar);
                person.avatar.wears = known.ok_or(("avatar", format!("the avatars are: {}", AVATARS.join(", "))))?;
            }

            Intent::Address { dog, owner } => self.address(id, &dog, owner.as_deref()).map_err(of("dog"))?,
            Intent::Click { seen } => self.use_hand(id, Hand::Click, dated(seen)).map_err(of("click"))?,
            Intent::Treat { seen } => self.use_hand(id, Hand::Treat, dated(seen)).map_err(of("treat"))?,
            Intent::Pet { seen } => self.use_hand(id, Hand::Pet, dated(seen)).map_err(of("pet"))?,
            Intent::Scold { seen } => self.use_hand(id, Hand::Scold, dated(seen)).map_err(of("scold"))?,
            Intent::Throw { point } => self.throw(id, point).map_err(of("throw"))?,
            Intent::Lure { point } => person.hand.hold_lure(map, point),
            Intent::Signal { point } => person.hand.signal(map, point, person.avatar, now),
            Intent::LowerHand => person.hand.lower(now).map_or(Ok(()), |gesture| self.gesture(id, gesture))?,

            Intent::TypeWord { word, seen } => {
                let word = clean_name(&word).map_err(|error| ("type", format!("that word cannot be used: {error}")))?;
                let word = Stimulus::TypedWord { word: name_key(&word), at: seconds(dated(seen)) };
                self.say(id, |_| Some(word)).map_err(of("type"))?;
            }
            Intent::WordBegins { noise, seen } => person.voice.begin(noise, dated(seen)),
            Intent::WordContinues { cepstra } => person.voice.extend(&cepstra).map_err(of("say"))?,
            Intent::WordIntonation { hertz } => person.voice.set_intonation(hertz),
            Intent::WordPitch { hertz } => person.voice.set_pitch(hertz),
            Intent::WordClipped => person.voice.mark_clipped(),
            Intent::WordAbandoned => {
                let was_heard = person.voice.end(now).is_some();
                let dog = person.avatar.dog.and_then(|dog| self.dogs.get_mut(&dog));
                if let Some(dog) = dog.filter(|dog| was_heard && dog.attention.trainer == id) {
                    dog.overhear(person.avatar.position);
                }
            }
            Intent::WordEnds => {
                // Somebody with no dog may talk all they like.
                if let Some(speech) = person.voice.end(now).filter(|_| person.avatar.dog.is_some()) {
                    self.say(id, |world| world.spoken_word(id, &speech)).map_err(of("say"))?;
                }
            }

            Intent::Adopt { name } => self.adopt(id, &name, None).map_err(of("adopt"))?,
            Intent::Allow { person, allowed } => {
                self.allow(id, &person, allowed).map_err(of(if allowed { "allow" } else { "disallow" }))?;
            }
            Intent::NameTrick { trick, name } => self.name_trick(id, &trick, &name).map_err(of("name"))?,
            Intent::LabelCue { cue, label } => {
                let command = if label.is_some() { "name" } else { "forget" };
                self.label_cue(id, cue, label.as_deref()).map_err(of(command))?;
            }
            Intent::ForgetTrick { trick } => self.forget_trick(id, &trick).map_err(of("forget"))?,
            Intent::ForgetCue { cue } => self.forget_cue(id, cue).map_err(of("forget"))?,

            Intent::Say { text } => {
                let sent = self.send_message(id, &text, Authority::Password);
                self.tell_refusal(id, sent);
            }
            Intent::Chat { text } => self.chat(id, &text).map_err(of("chat"))?,
            Intent::Feed { good, seen } => self.feed(id, good.as_deref(), dated(seen)).map_err(of("feed"))?,
            Intent::Host(order) => self.obey_host(id, order).map_err(of("host"))?,
            _ => {}
        }
        Ok(())
    }

    /// Somebody with no dog may wave all they like.
    fn gesture(&mut self, id: Id, gesture: Stimulus) -> Result<(), Refusal> {
        if self.people.get(&id).is_none_or(|person| person.avatar.dog.is_none()) {
            return Ok(());
        }
        self.say(id, |_| Some(gesture)).map_err(|reason| ("hand", reason))
    }
}
