//! What the rules may cost for the people in each building, so that a costly one never holds up the garden.

use courtyard_institution::internal::{Budget, Cost};
use courtyard_protocol::{Id, Map};

use crate::World;
use crate::world::person::Person;

/// Those of one building, or of the garden. Its scenes' clocks have a third, in the society.
#[derive(Clone, Default)]
pub(super) struct Budgets {
    /// For what people and their agents do.
    pub acts: Budget,
    /// For what they are shown.
    pub panels: Budget,
}

impl super::Institutions {
    pub(super) fn budgets_at(&self, map: &Map, place: u32) -> &Budgets {
        let building = map.places.get(place as usize).and_then(|place| place.building);
        &self.budgets[building.map_or(0, |building| building as usize + 1)]
    }

    pub(super) fn tick_budgets(&mut self) {
        self.budgets.iter_mut().flat_map(|it| [&mut it.acts, &mut it.panels]).for_each(Budget::tick);
    }

    /// Whether all that a person does must wait for a later tick. In the garden, nobody waits for another's rules,
    /// unless their agent has plans to make.
    pub fn holds_back(&self, map: &Map, person: &Person) -> bool {
        let budget = &self.budgets_at(map, person.place).acts;
        budget.holds_back(person.membership.rest)
            || (budget.is_spent() && (person.place != 0 || person.agent.is_driving()))
    }

    /// Counts what one of so many people has done.
    pub fn charge(&self, map: &Map, person: &mut Person, people: usize, cost: Cost) {
        self.budgets_at(map, person.place).acts.charge(cost, &mut person.membership.rest, people);
    }
}

impl World {
    /// Does something for a person within the limit on cost, and charges them for it.
    pub(crate) fn on_budget<T>(&mut self, id: Id, task: impl FnOnce(&mut Self) -> T) -> T {
        let (done, cost) = Cost::of(|| task(self));
        let people = self.people.len();
        if !cost.is_nothing() {
            self.people.edit(id, |person| self.institutions.charge(self.garden.map(), person, people, cost));
        }
        done
    }
}
