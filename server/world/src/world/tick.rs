//! The tick: its phases, in order.

use courtyard_protocol::TICKS_PER_SECOND;

use super::World;
use super::intents::Urgency;
use crate::agents::{Action, Outcome, Turn};
use crate::creatures::Dog;
use crate::games::{AgentRound, is_at_arena};
use crate::ids::{GARDEN, PersonId};
use crate::institutions::Authority;
use crate::refusal::{Named, Refusal, Refused};

impl World {
    /// Moves the world on by 50 ms.
    pub fn tick(&mut self) {
        self.apply_inputs();
        self.context.now += 1;
        self.move_people();
        self.tick_games();
        self.tick_creatures();
        self.tick_institutions();
        self.agents.observe(self.institutions.society(), &self.context);
        self.replication.broadcast_events(&mut self.outbox, &self.avatars, self.context.now);
        self.remove_disconnected();
        self.replication.begin_tick(&self.context);
        self.collect_moves_and_learning(self.context.now.is_multiple_of(TICKS_PER_SECOND));
    }

    /// Applies what each client has sent since the last tick.
    fn apply_inputs(&mut self) {
        for person in self.context.people.turn_order().to_vec() {
            self.apply_inputs_of(person, Urgency::MayWait);
        }
    }

    /// Takes each avatar along its walk, lets its agent learn from that, and gives the agent its turn.
    fn move_people(&mut self) {
        for person in self.context.people.turn_order().to_vec() {
            let is_on_foot = self.games.is_on_foot(person, &self.avatars[person], self.context.map());
            let is_over_budget = self.is_over_budget(person);
            if !is_on_foot {
                self.drift_ashore(person);
            } else if !is_over_budget {
                self.on_budget(person, |world| world.advance_walk(person));
            }
            self.follow_avatar(person);
            if is_on_foot {
                self.record_demonstration(person);
            }
            self.seat_on_arrival(person);
            if !is_over_budget && self.agents.of(person).is_driving() {
                self.on_budget(person, |world| world.run_agent(person));
            }
        }
    }

    fn tick_games(&mut self) {
        let agent_game = |person| self.agents.of(person).game();
        for round in self.games.tick(&mut self.avatars, agent_game, &mut self.outbox) {
            self.finish_agent_round(round);
        }
        self.games.refresh_snapshots(self.context.now);
    }

    fn tick_creatures(&mut self) {
        let dogs_outdoors = self.dogs.iter().map(|(_, dog)| dog).filter(|dog| dog.place() == GARDEN);
        self.butterfly.tick(self.context.map(), dogs_outdoors.map(Dog::position));
        let is_speaking = |person| self.training.is_speaking(person, self.context.now);
        self.dogs.tick(&self.context, &self.avatars, self.butterfly.position(), is_speaking, &mut self.outbox);
        self.dogs.resolve_overlaps(self.context.map(), &self.avatars);
    }

    fn tick_institutions(&mut self) {
        self.institutions.tick(&self.context, &self.avatars, &self.dogs);
        self.follow_books();
    }

    /// Acts on what the rules have done: puts avatars where the books have them, and reports rules that have failed.
    pub(super) fn follow_books(&mut self) {
        if self.institutions.place_avatars(&self.context, &mut self.avatars) {
            self.replication.invalidate_snapshot();
        }
        self.institutions.report_faults(&mut self.outbox);
    }

    fn advance_walk(&mut self, person: PersonId) {
        let mut keeper = self.institutions.doorkeeper(person, &self.context, &mut self.outbox);
        self.avatars[person].advance(self.context.map(), &mut keeper);
    }

    /// Moves a person who has left a game on a pond toward the shore. It also restarts their agent's recording, since
    /// neither drifting nor playing is a walk to learn from.
    fn drift_ashore(&mut self, person: PersonId) {
        if !self.games.is_seated(person) {
            self.avatars[person].make_for_shore(self.context.map());
        }
        self.restart_recording(person);
    }

    /// Updates what depends on where an avatar is: its props, its lure, and the proximity indexes.
    fn follow_avatar(&mut self, person: PersonId) {
        let map = self.context.map();
        let avatar = &mut self.avatars[person];
        let position = avatar.position();
        avatar.hand_mut().keep_lure_by(map, position);
        self.dogs.collect_props(person, avatar, map, self.context.now);
        self.avatars.update_proximity(person);
        self.training.update_proximity(person, position);
    }

    /// Shows a person's agent the steps and deeds that they have made since it last looked.
    pub(super) fn record_demonstration(&mut self, person: PersonId) {
        let deeds = self.institutions.take_deeds(person);
        let (agents, view, _) = self.agents_with_view(person);
        agents.of_mut(person).record(&deeds, &view);
        self.avatars[person].clear_steps();
    }

    /// Adds a person to the game that they were walking to, once they reach its arena. If their walk ended short of it,
    /// they are told so.
    fn seat_on_arrival(&mut self, person: PersonId) {
        let Some(entry) = self.games.entry(person) else { return };
        let avatar = &self.avatars[person];
        let result = if is_at_arena(avatar, self.context.map(), entry.game) {
            self.enter_game(person, entry)
        } else if avatar.is_walking() {
            Ok(())
        } else {
            self.games.set_entry(person, None);
            Err(Refusal::DidNotReachGame { game: entry.game.name() })
        };
        if let Err(refusal) = result {
            self.outbox.refuse(person, refusal.of("play"));
        }
    }

    /// Runs an agent's turn: carries out each action that it asks for, and tells it the outcome.
    fn run_agent(&mut self, person: PersonId) {
        let (agents, view, outbox) = self.agents_with_view(person);
        let mut turn = agents.begin_turn(&view, outbox);
        while let Turn::Act(action, continuation) = turn {
            let result = self.carry_out(person, action);
            let outcome = Outcome { result, deeds: self.institutions.take_deeds(person) };
            let (agents, view, outbox) = self.agents_with_view(person);
            turn = agents.continue_turn(*continuation, outcome, &view, outbox);
        }
        self.hand_back_if_idle(person);
    }

    fn carry_out(&mut self, person: PersonId, action: Action) -> Result<(), Refused> {
        let mut result = Ok(());
        match action {
            Action::Intents(intents) => {
                for intent in intents {
                    if let Err(refused) = self.apply(person, intent, Authority::Agent) {
                        result = Err(refused);
                    }
                }
            }
            Action::KeepTake(game) => self.games.keep_take_under_way(person, game, &mut self.outbox),
            Action::Play { game, side } => {
                result =
                    self.games.hand_to_agent(person, game, side, &self.avatars[person], &mut self.outbox).named("play");
            }
            Action::LeaveGame => _ = self.games.leave(person, &mut self.outbox),
        }
        result
    }

    /// Ends an agent's order to play, now that its round is over. The agent leaves the game, unless its next order is
    /// for the same one.
    fn finish_agent_round(&mut self, AgentRound { person, result }: AgentRound) {
        let Some(game) = self.agents.of(person).game() else { return };
        self.agents.finish_playing(person, result, self.institutions.society(), &self.context);
        self.hand_back_if_idle(person);
        if self.agents.of(person).game() != Some(game) {
            self.games.leave(person, &mut self.outbox);
        }
    }
}
