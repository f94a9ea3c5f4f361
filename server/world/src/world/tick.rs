//! The tick: its phases, in order.

use courtyard_institution::internal::Cost;
use courtyard_protocol::{Id, TICKS_PER_SECOND};

use super::World;
use super::intents::Urgency;
use crate::space::proximity::Sighting;

impl World {
    /// Moves the world on by 50 ms.
    pub fn tick(&mut self) {
        self.order_by_name();
        self.apply_all_intents();
        self.state.tick += 1;
        self.move_people();
        self.tick_games();
        self.tick_butterfly();
        self.tick_dogs();
        self.resolve_overlaps();
        self.tick_institutions();
        self.show_records_to_agents();
        self.broadcast_events();
        self.remove_disconnected();
        self.begin_snapshot();
        self.note_changes(self.state.tick.is_multiple_of(TICKS_PER_SECOND));
    }

    /// Sets the order in which people take their turns. It goes by name, so that who wins a race for a door or a bid
    /// does not depend on who signed in first.
    fn order_by_name(&mut self) {
        if self.order.is_empty() {
            let mut names = Vec::from_iter(self.people.values().map(|person| &person.name).zip(0..));
            names.sort_unstable();
            self.order = names.into_iter().map(|(_, index)| index).collect();
        }
    }

    fn apply_all_intents(&mut self) {
        for turn in 0..self.order.len() {
            if let Some(person) = self.person_in_turn(turn) {
                self.apply_intents(person, Urgency::MayWait);
            }
        }
    }

    fn move_people(&mut self) {
        for turn in 0..self.order.len() {
            if let Some(person) = self.person_in_turn(turn) {
                self.move_person(person, self.order[turn]);
            }
        }
    }

    /// Takes one person along their walk, and gives their agent its turn. `index` is theirs in `people`.
    fn move_person(&mut self, id: Id, index: usize) {
        let map = self.garden.map();
        let Some(person) = self.people.get_mut(&id) else { return };
        let is_on_foot = !person.is_off_their_feet(map);
        let is_over_budget = self.institutions.holds_back(map, person);
        if !is_on_foot {
            person.make_for_shore(map);
            person.begin_leg_anew();
        } else if !is_over_budget {
            let ((), cost) = Cost::of(|| person.advance(map, &mut self.institutions.keeper(map, &person.name)));
            self.institutions.charge(map, person, self.order.len(), cost);
        }

        let position = person.avatar.position;
        person.ball.take_if(|ball| ball.is_put_away(map, person.place, position, self.state.tick));
        person.hand.keep_lure_by(map, position);
        let sighting = Sighting { id, position, spoke_until: person.voice.last_tick() };
        self.people_index.note(index, self.people.len(), sighting);

        if is_on_foot {
            self.record_demonstration(id);
        }
        self.seat_on_arrival(id);
        if !is_over_budget {
            self.on_budget(id, |world| world.drive(id));
        }
    }

    fn tick_butterfly(&mut self) {
        let dogs_outdoors = self.dogs.values().filter(|dog| dog.place() == 0);
        self.butterfly.tick(self.garden.map(), dogs_outdoors.map(|dog| dog.legs.position));
    }

    /// Chooses which clients get a frame in this tick. The snapshot itself is made when the first frame is asked for.
    fn begin_snapshot(&mut self) {
        let people = if self.limits_bandwidth { self.people.len() } else { 0 };
        self.snapshot.choose_shift(self.state.tick, people);
        self.snapshot.expire();
    }

    /// The person whose turn this is. It also prefetches the next two.
    fn person_in_turn(&self, turn: usize) -> Option<Id> {
        let [own, next, later] = [0, 1, 2].map(|ahead| self.order.get(turn + ahead).copied().unwrap_or(usize::MAX));
        self.people.look_ahead(next, later);
        self.people.get_index(own).map(|(id, _)| *id)
    }
}
