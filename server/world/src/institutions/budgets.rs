//! Budgets for the work that rules do. Each building has its own, so a costly rule file never holds up the garden.

use courtyard_institution::internal::Cost;
use courtyard_protocol::Map;

use super::Institutions;
use crate::context::Context;
use crate::ids::{GARDEN, PersonId, PlaceId};
use crate::space::building_of;

/// Returns the index of a place's budget, in a list that has the garden's and then each building's.
pub(crate) fn budget_index(map: &Map, place: PlaceId) -> usize {
    building_of(map, place).map_or(0, |building| building as usize + 1)
}

impl Institutions {
    /// Whether a person's actions must wait for a later tick, because they or their building have used up the time
    /// allowed for running rules. In the garden, other people's use holds back only somebody whose agent has orders.
    pub fn is_over_budget(&self, person: PersonId, place: PlaceId, map: &Map, has_orders: impl Fn() -> bool) -> bool {
        let budget = &self.budgets[budget_index(map, place)];
        budget.holds_back(self.members[person].rest) || (budget.is_spent() && (place != GARDEN || has_orders()))
    }

    /// Charges the cost of what a person has done to the budget of their place, and to their own share of it.
    pub fn charge(&mut self, person: PersonId, place: PlaceId, cost: Cost, context: &Context) {
        let budget = &self.budgets[budget_index(context.map(), place)];
        budget.charge(cost, &mut self.members[person].rest, context.people.count());
    }
}
