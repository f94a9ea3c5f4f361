//! Planning: choosing the deeds that lead to a goal, by the rules as they stand and by the learning graph.

use courtyard_imitation::{Choice, Graph};
use courtyard_institution::internal::{Deed, Goal, Opening};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{AgentView, Failure, first_act};
use crate::creatures::Dog;

/// The deeds by which an agent means to reach its goal.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct DeedPlan {
    /// The steps that are left, the next first. There are none if the goal is met already.
    pub steps: Vec<Opening>,
    /// Keys for the states that this order has already been in, each a place with the visit's variables. Planning
    /// avoids them, so that the agent does not go in circles.
    passed: Vec<String>,
    /// The deeds that the rules allow, but that the ground leaves no way to.
    pub unreachable: Vec<Deed>,
}

impl DeedPlan {
    pub fn deeds(&self) -> Vec<Deed> {
        self.steps.iter().map(|step| step.deed.clone()).collect()
    }

    /// Plans again from where the avatar is now, and keeps as much of the old plan as still holds.
    pub fn revise(
        &mut self,
        view: &AgentView,
        graph: &Graph,
        goal: &Goal,
        random: &mut impl Rng,
    ) -> Result<(), Failure> {
        let dog = view.dogs.addressed(view.person).map_or("", Dog::name);
        let habit = |deed: &Deed| graph.node(&first_act(deed)).map(|node| node.said.clone());
        let mut reachable =
            view.society().reachability(view.name(), goal, &[("dog", dog)], habit).map_err(Failure::Rules)?;
        if reachable.openings.is_empty() {
            self.steps.clear();
            return Ok(());
        }
        reachable.openings.retain(|opening| !self.unreachable.contains(&opening.deed));
        if !self.passed.contains(&reachable.spot) {
            self.passed.push(reachable.spot.clone());
        }
        let choices = Vec::from_iter(reachable.openings.iter().map(choice));
        let intended = Vec::from_iter(self.steps.iter().map(|step| first_act(&step.deed)));
        let mut route = graph.route(&choices, &self.passed, &intended, random).ok_or(Failure::Blocked)?;

        // Turning back is better than waiting, if that opens a way.
        let must_wait = |route: &[usize]| route.iter().any(|index| choices[*index].is_shut);
        let only_here = vec![reachable.spot];
        if must_wait(&route)
            && let Some(back) = graph.route(&choices, &only_here, &[], random)
            && !must_wait(&back)
        {
            route = back;
            self.passed = only_here;
        }
        self.steps = route.into_iter().map(|index| reachable.openings[index].clone()).collect();
        Ok(())
    }
}

/// Converts a deed that the rules allow into a choice for the learning graph's route search.
fn choice(opening: &Opening) -> Choice {
    let mut choice = Choice::new(first_act(&opening.deed), opening.from, opening.to);
    choice.spot.clone_from(&opening.spot);
    choice.is_shut = opening.shut.is_some();
    choice
}
