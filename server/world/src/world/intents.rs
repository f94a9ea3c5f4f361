//! The dispatch of intents. An agent's intents come through here too, and pass the same checks as a person's.

use courtyard_arena::Game;
use courtyard_protocol::limits::BACKDATE_TICKS;
use courtyard_protocol::{AgentOrder, Event, GameOrder, Glance, Hand, Intent, OrderReport, Thing};
use glam::Vec2;

use super::World;
use crate::agents::Failure;
use crate::clients::{Contents, Import, Input};
use crate::creatures::AttentionClaim;
use crate::games::{Entry, is_at_arena};
use crate::ids::{GARDEN, PersonId, PlaceId};
use crate::institutions::Authority;
use crate::refusal::{Named, Refusal, Refused};
use crate::space::arenas::{arena_of, game_called};
use crate::training::{TrainerContext, Training};

/// Whether some of a person's inputs may be left for a later tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    /// Inputs wait for a later tick if the person's building has spent its budget for running rules. So does a second
    /// costly input, such as an import, in one tick.
    MayWait,
    /// Every input is applied at once, since the person is about to leave the world.
    Now,
}

impl World {
    /// Applies a person's queued inputs in order. It then passes any gesture that their hand has finished to their dog,
    /// and lets a held lure keep the dog's attention.
    pub(super) fn apply_inputs_of(&mut self, person: PersonId, urgency: Urgency) {
        let mut refusals = Vec::new();
        let mut was_heavy = false;
        loop {
            let is_heavy = self.clients.peek_input(person).is_some_and(Input::is_heavy);
            if urgency == Urgency::MayWait && ((was_heavy && is_heavy) || self.is_over_budget(person)) {
                break;
            }
            let Some(input) = self.clients.take_input(person) else { break };
            was_heavy |= is_heavy;
            let result = self.on_budget(person, |world| match input {
                Input::Intent(intent) => world.apply_own(person, intent),
                Input::Import(import) => world.import(person, *import),
            });
            if let Err(refused) = result {
                refusals.push(refused);
            }
        }
        let hand = self.avatars[person].hand_mut();
        let holds_lure = hand.holding(Thing::Lure).is_some();
        if let Some(gesture) = hand.tick(self.context.now)
            && let Err(refused) = self.train(person, "hand", |training, trainer| training.gesture(trainer, gesture))
        {
            refusals.push(refused);
        }
        // A lure asks for the dog's attention for as long as it is held out.
        if holds_lure {
            _ = self.dogs.claim_attention(person, AttentionClaim::Signal, &self.context);
        }
        for refused in refusals {
            self.outbox.refuse(person, refused);
        }
    }

    /// Applies an intent from the person's own client. Any movement takes the avatar back from their agent.
    fn apply_own(&mut self, person: PersonId, intent: Intent) -> Result<(), Refused> {
        match intent {
            Intent::Step { .. } | Intent::WalkTo { .. } | Intent::Jump => self.take_over(person),
            Intent::GoTo { .. } => self.end_orders(person, &Failure::TakenOver),
            Intent::Stop => self.end_orders(person, &Failure::Stopped),
            Intent::Glance(_) if self.agents.of(person).is_driving() => return Ok(()),
            // Somebody who plays with a dog in the garden is not on their way to a door.
            Intent::Click { .. }
            | Intent::Treat { .. }
            | Intent::Lure { .. }
            | Intent::Throw { .. }
            | Intent::Put { .. }
                if self.avatars[person].place() == GARDEN =>
            {
                self.restart_recording(person);
            }
            // The refusal of a message is told at once, in its place among the events of the others.
            Intent::Say { .. } => {
                if let Err(refused) = self.apply(person, intent, Authority::Password) {
                    self.outbox.refuse(person, refused);
                }
                return Ok(());
            }
            _ => {}
        }
        self.apply(person, intent, Authority::Password)
    }

    /// Hands an intent to the subsystem that carries it out. The match has no wildcard, so that the compiler catches an
    /// intent that nobody handles.
    pub(super) fn apply(&mut self, person: PersonId, intent: Intent, authority: Authority) -> Result<(), Refused> {
        let context = &self.context;
        let now = context.now;
        // A client says which tick was on its screen, and is believed within a limit.
        let dated = |seen: u64| seen.clamp(now.saturating_sub(BACKDATE_TICKS), now);
        let avatar = &mut self.avatars[person];
        match intent {
            // The avatar.
            Intent::Step { direction, run } => self.step(person, direction, run),
            Intent::WalkTo { point } => self.walk_to(person, point),
            Intent::GoTo { place } => self.go_to(person, &place).named("goto")?,
            Intent::Stop => self.stop(person),
            Intent::Jump => {
                avatar.jump(now).named("jump")?;
                self.outbox.announce(person, avatar.position(), Event::Jumped { by: person.0 });
            }
            Intent::Glance(glance) => avatar.set_glance(glance),
            Intent::Wear { avatar: look } => avatar.set_look(&look).named("avatar")?,

            // A trainer's hands.
            Intent::Address { dog, owner } => {
                self.dogs.address(person, &dog, owner.as_deref(), context).named("dog")?
            }
            Intent::Click { seen } => self.use_hand(person, "click", Hand::Click, dated(seen))?,
            Intent::Treat { seen } => self.use_hand(person, "treat", Hand::Treat, dated(seen))?,
            Intent::Pet { seen } => self.use_hand(person, "pet", Hand::Pet, dated(seen))?,
            Intent::Scold { seen } => self.use_hand(person, "scold", Hand::Scold, dated(seen))?,
            Intent::Feed { good, seen } => self.feed(person, good.as_deref(), dated(seen))?,
            Intent::Throw { point } => {
                self.train(person, "throw", |training, trainer| training.throw(trainer, point))?
            }
            Intent::Put { thing, point } => {
                self.train(person, "put", |training, trainer| training.put(trainer, thing, point))?
            }
            Intent::PutAway { thing } => self.dogs.put_prop_away(person, thing),
            Intent::Lure { point } => avatar.hand_mut().hold_lure(context.map(), point),
            Intent::Signal { point } => {
                let placement = avatar.placement();
                avatar.hand_mut().signal(context.map(), point, placement, now);
            }
            Intent::LowerHand => {
                if let Some(gesture) = avatar.hand_mut().lower(now) {
                    self.train(person, "hand", |training, trainer| training.gesture(trainer, gesture))?;
                }
            }

            // A trainer's words.
            Intent::TypeWord { word, seen } => {
                self.train(person, "type", |training, trainer| training.type_word(trainer, &word, dated(seen)))?;
            }
            Intent::WordBegins { noise, seen } => self.training.voice(person).begin(noise, dated(seen)),
            Intent::WordContinues { cepstra } => self.training.voice(person).extend(&cepstra).named("say")?,
            Intent::WordIntonation { hertz } => self.training.voice(person).set_intonation(hertz),
            Intent::WordPitch { hertz } => self.training.voice(person).set_pitch(hertz),
            Intent::WordClipped => self.training.voice(person).mark_clipped(),
            Intent::WordEnds => self.train(person, "say", Training::end_word)?,
            Intent::WordAbandoned => {
                let (training, trainer) = self.training_with_context(person);
                training.abandon_word(trainer);
            }

            // Owning a dog.
            Intent::Adopt { name } => {
                self.dogs.adopt(person, avatar.placement(), &name, None, context).named("adopt")?
            }
            Intent::Allow { person: guest, allowed } => {
                let command = if allowed { "allow" } else { "disallow" };
                self.dogs.allow(person, &guest, allowed, &context.people).named(command)?;
            }
            Intent::NameTrick { trick, name } => self.dogs.name_trick(person, &trick, &name).named("name")?,
            Intent::LabelCue { cue, label } => {
                let command = if label.is_some() { "name" } else { "forget" };
                self.dogs.label_cue(person, cue, label.as_deref()).named(command)?;
            }
            Intent::ForgetTrick { trick } => self.dogs.forget_trick(person, &trick).named("forget")?,
            Intent::ForgetCue { cue } => self.dogs.forget_cue(person, cue).named("forget")?,

            // Institutions, games and the agent.
            Intent::Say { text } => self.say(person, &text, authority)?,
            Intent::Chat { text } => {
                self.institutions.chat(person, &text, context, &self.avatars, &mut self.outbox).named("chat")?;
            }
            Intent::Host(order) => self.institutions.obey_host(person, order, context).named("host")?,
            Intent::Game(order) => self.apply_game_order(person, order)?,
            Intent::Agent(order) => self.apply_agent_order(person, order).named("agent")?,

            // `Clients::receive` gathers files, and they come back as imports.
            Intent::ImportPart { .. } | Intent::Import { .. } => {}
        }
        Ok(())
    }

    fn apply_game_order(&mut self, person: PersonId, order: GameOrder) -> Result<(), Refused> {
        match order {
            GameOrder::Play { game, side, records } => {
                let command = if records { "record" } else { "play" };
                self.go_and_play(person, &game, side.as_deref(), records).named(command)
            }
            GameOrder::Leave => self.stop_playing(person).named("play"),
            GameOrder::Use => {
                if !self.games.is_seated(person) {
                    return Err(Refusal::NotPlaying.of("use"));
                }
                self.take_over(person);
                self.games.use_hands(person);
                Ok(())
            }
            GameOrder::EndTake { keeps } => self.games.end_take(person, keeps, &mut self.outbox).named("record"),
            GameOrder::Trim { take, from, to } => self.edit_take(person, take, Some((from, to))).named("take"),
            GameOrder::Delete { take } => self.edit_take(person, take, None).named("take"),
            GameOrder::Import => Ok(()),
        }
    }

    fn apply_agent_order(&mut self, person: PersonId, order: AgentOrder) -> Result<(), Refusal> {
        match order {
            AgentOrder::Do { goal } => self.give_order(person, &goal),
            AgentOrder::Cancel { number } => {
                self.agents.cancel_order(person, number, self.institutions.society(), &self.context)?;
                self.hand_back_if_idle(person);
            }
            AgentOrder::Pause { is_paused } => {
                self.agents.of_mut(person).set_paused(is_paused);
                self.restart_recording(person);
            }
            AgentOrder::Forget { recording } => self.agents.of_mut(person).forget_recording(recording)?,
            AgentOrder::ForgetAll => {
                self.agents.of_mut(person).forget_all();
                self.restart_recording(person);
            }
            AgentOrder::Import => {}
        }
        Ok(())
    }

    /// Gives a person the dog, learning graph or take from a file that they have uploaded.
    fn import(&mut self, person: PersonId, Import { command, contents, .. }: Import) -> Result<(), Refused> {
        match contents.named(command)? {
            Contents::Dog(name, dog) => {
                let name = name.unwrap_or_else(|| self.dogs.free_name(person, &dog));
                self.dogs
                    .adopt(person, self.avatars[person].placement(), &name, Some(*dog), &self.context)
                    .named(command)?;
            }
            Contents::Graph(graph) => self.agents.of_mut(person).import_graph(person, &graph, &mut self.outbox),
            Contents::Pedestrians(take) => {
                self.games.takes(person).check_room(Game::Crowd, 0).named(command)?;
                self.games.keep_take(person, take, &mut self.outbox);
            }
        }
        Ok(())
    }

    // Walking. In a game the arena moves the avatar, so steps and walks go there.

    fn step(&mut self, person: PersonId, direction: Vec2, run: bool) {
        let map = self.context.map();
        let avatar = &mut self.avatars[person];
        if !avatar.allow_step(self.context.now) {
            return;
        }
        if self.games.is_seated(person) {
            self.games.step(person, direction, run);
        } else if !map.floats(avatar.position()) {
            self.games.stop(person);
            avatar.step(
                map,
                &mut self.institutions.doorkeeper(person, &self.context, &mut self.outbox),
                direction,
                run,
            );
        }
        avatar.note_step();
    }

    fn walk_to(&mut self, person: PersonId, point: Vec2) {
        self.stop(person);
        if self.games.is_seated(person) {
            self.games.walk_to(person, point);
        } else {
            self.avatars[person].walk_to(point);
        }
    }

    fn stop(&mut self, person: PersonId) {
        self.avatars[person].stop();
        self.games.stop(person);
    }

    /// Sets off for the room, building or arena that the person has typed.
    fn go_to(&mut self, person: PersonId, typed: &str) -> Result<(), Refusal> {
        let map = self.context.map();
        if let Some(place) = self.institutions.find_place(map, self.avatars[person].place(), typed) {
            return self.set_off(person, place, None);
        }
        let arena = map.arenas.iter().find(|arena| arena.is_called(typed)).ok_or(Refusal::NoSuchPlace)?;
        self.set_off(person, GARDEN, Some(arena.gate))
    }

    /// Leaves any game, and sets off through the doors that lead to a place. `end` is the point in it to stop at.
    fn set_off(&mut self, person: PersonId, goal: PlaceId, end: Option<Vec2>) -> Result<(), Refusal> {
        self.games.leave(person, &mut self.outbox);
        let name = self.context.people.name(person);
        let avatar = &mut self.avatars[person];
        let route = self.institutions.route(self.context.map(), name, avatar.place(), goal)?;
        avatar.walk_route(self.context.map(), route, name, end);
        Ok(())
    }

    // Training.

    /// Carries out one of a person's acts as a trainer. `command` is what a refusal calls it.
    fn train(
        &mut self,
        person: PersonId,
        command: &str,
        act: impl FnOnce(&mut Training, TrainerContext) -> Result<(), Refusal>,
    ) -> Result<(), Refused> {
        let (training, trainer) = self.training_with_context(person);
        act(training, trainer).named(command)
    }

    fn use_hand(&mut self, person: PersonId, command: &str, hand: Hand, seen: u64) -> Result<(), Refused> {
        self.train(person, command, |training, trainer| training.use_hand(trainer, hand, seen))
    }

    /// Tosses one of a person's goods to the dog. The good is used up only if the dog can have it.
    fn feed(&mut self, person: PersonId, good: Option<&str>, seen: u64) -> Result<(), Refused> {
        let food = self.institutions.find_food(self.context.people.name(person), good).named("feed")?;
        self.train(person, "feed", |training, trainer| training.toss_delicacy(trainer, food.worth, seen))?;
        self.institutions.use_up(self.context.people.name(person), &food).named("feed")
    }

    // Institutions.

    fn say(&mut self, person: PersonId, typed: &str, authority: Authority) -> Result<(), Refused> {
        self.institutions.screen(person, typed, &self.context)?;
        match self.institutions.society().read(self.context.people.name(person), typed) {
            Ok(draft) => self.institutions.send(person, draft, authority, &self.context),
            Err(refusal) if self.avatars[person].place() == GARDEN && self.agents.is_order(typed) => {
                Err(Refusal::MeantForAgent.of(&refusal.message))
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    // Games.

    /// Joins a game, or sets off to its arena in order to.
    fn go_and_play(&mut self, person: PersonId, game: &str, side: Option<&str>, records: bool) -> Result<(), Refusal> {
        let game = game_called(self.context.map(), game)?;
        let side = side.map(|side| game.side(side)).transpose().map_err(Refusal::UnknownSide)?;
        let entry = Entry { game, side, records };
        self.end_orders(person, &Failure::TakenOver);
        let map = self.context.map();
        if is_at_arena(&self.avatars[person], map, game) {
            return self.enter_game(person, entry);
        }
        self.set_off(person, GARDEN, arena_of(map, game).map(|arena| arena.gate))?;
        self.games.set_entry(person, Some(entry));
        Ok(())
    }

    /// Seats a person who is at a game's arena.
    pub(super) fn enter_game(&mut self, person: PersonId, entry: Entry) -> Result<(), Refusal> {
        self.stop(person);
        self.games.enter(person, entry, &self.avatars[person], &mut self.outbox)
    }

    /// Leaves a game, or gives up going to one.
    fn stop_playing(&mut self, person: PersonId) -> Result<(), Refusal> {
        let was_on_the_way = self.games.entry(person).is_some() || self.agents.of(person).game().is_some();
        if was_on_the_way {
            self.stop(person);
            self.end_orders(person, &Failure::Stopped);
        }
        let was_seated = self.games.leave(person, &mut self.outbox);
        if was_seated || was_on_the_way { Ok(()) } else { Err(Refusal::NoGameToLeave) }
    }

    /// Trims a take to the ticks that are `kept`, or with None deletes it.
    fn edit_take(&mut self, person: PersonId, number: u32, kept: Option<(u32, u32)>) -> Result<(), Refusal> {
        let take = self.games.takes(person).get(number)?;
        let trimmed = kept.map(|(from, to)| take.trimmed(from, to)).transpose();
        let trimmed = trimmed.map_err(|cause| Refusal::BadTrim { number, cause })?;
        if !self.clients.allow_file(person, self.context.now) {
            return Err(Refusal::TooManyEdits);
        }
        self.games.replace_take(person, number, trimmed, &mut self.outbox);
        Ok(())
    }

    // Passing the avatar between a person and their agent.

    /// Gives a person's agent a typed order. If the order is refused, the person gets a report of its failure.
    fn give_order(&mut self, person: PersonId, typed: &str) {
        let screened = self.institutions.screen(person, typed, &self.context);
        match screened.and_then(|()| self.agents.give_order(person, typed, self.institutions.society(), &self.context))
        {
            Ok(()) => self.stop(person),
            Err(Refused { command, reason }) => {
                let report = OrderReport { order: command, failure: Some(reason.to_string()), lines: Vec::new() };
                self.outbox.tell(person, Event::OrderEnded(report));
            }
        }
    }

    /// Takes the avatar, and the controls of any game, back from the agent.
    fn take_over(&mut self, person: PersonId) {
        self.games.take_from_agent(person, || !self.agents.of(person).is_paused(), &mut self.outbox);
        self.end_orders(person, &Failure::TakenOver);
    }

    pub(super) fn end_orders(&mut self, person: PersonId, failure: &Failure) {
        if self.agents.of(person).is_driving() {
            self.agents.end_orders(person, failure, self.institutions.society(), &self.context);
            self.hand_back_if_idle(person);
        }
    }

    /// Gives a person their avatar back, if their agent has just ended its last order.
    pub(super) fn hand_back_if_idle(&mut self, person: PersonId) {
        if !self.agents.of(person).is_driving() {
            self.avatars[person].set_glance(Glance::default());
            self.restart_recording(person);
        }
    }

    /// Makes the agent forget the walk so far, which was not the way to the person's next deed.
    pub(super) fn restart_recording(&mut self, person: PersonId) {
        let avatar = &mut self.avatars[person];
        avatar.clear_steps();
        self.agents.of_mut(person).restart_recording(avatar);
    }
}
