//! Choosing the deeds that lead to a goal, by the rules as they stand and by the learning graph.

use courtyard_imitation::{Choice, Graph};
use courtyard_institution::internal::{Deed, Goal, Opening};
use courtyard_protocol::Id;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::first_act;
use crate::World;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Plan {
    /// The next first. There are none if the goal is met already.
    pub steps: Vec<Opening>,
    /// The spots that this order has been through.
    passed: Vec<String>,
    /// Deeds that the rules allow, but that the ground leaves no way to.
    pub unreachable: Vec<Deed>,
}

impl World {
    /// Keeps what it can of the plan. An error says why there can be none.
    pub(super) fn revise(
        &self,
        id: Id,
        graph: &Graph,
        goal: &Goal,
        plan: &mut Plan,
        random: &mut impl Rng,
    ) -> Result<(), String> {
        let Some(me) = self.people.get(&id) else { return Ok(()) };
        let dog = me.avatar.dog.and_then(|dog| self.dogs.get(&dog)).map_or("", |dog| &dog.name);
        let habit = |deed: &Deed| graph.node(&first_act(deed)).map(|node| node.said.clone());
        let mut reachability = self.institutions.books().reachability(&me.name, goal, &[("dog", dog)], habit)?;
        if reachability.openings.is_empty() {
            plan.steps.clear();
            return Ok(());
        }
        reachability.openings.retain(|opening| !plan.unreachable.contains(&opening.deed));
        if !plan.passed.contains(&reachability.spot) {
            plan.passed.push(reachability.spot.clone());
        }
        let choices = reachability.openings.iter().map(|it| {
            let mut choice = Choice::new(first_act(&it.deed), it.from, it.to);
            choice.spot.clone_from(&it.spot);
            choice.is_shut = it.shut.is_some();
            choice
        });
        let choices = Vec::from_iter(choices);
        let intended = Vec::from_iter(plan.steps.iter().map(|it| first_act(&it.deed)));
        let mut route =
            graph.route(&choices, &plan.passed, &intended, random).ok_or("something blocks the way there")?;

        // Turning back is better than waiting, if that opens a way.
        let must_wait = |route: &[usize]| route.iter().any(|index| choices[*index].is_shut);
        let afresh = vec![reachability.spot];
        if let Some(back) = must_wait(&route).then(|| graph.route(&choices, &afresh, &[], random)).flatten()
            && !must_wait(&back)
        {
            route = back;
            plan.passed = afresh;
        }
        plan.steps = route.into_iter().map(|index| reachability.openings[index].clone()).collect();
        Ok(())
    }
}
