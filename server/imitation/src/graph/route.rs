//! Route planning: choosing the sequence of acts that leads to a goal.

use std::collections::{BTreeMap, BTreeSet};

use pathfinding::prelude::dijkstra;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Act, Graph, Node};

/// Route-planning cost of an act that is refused for now, so that the agent would have to wait. It is so large that any
/// route with no waiting is cheaper.
const WAIT_COST: u64 = 1 << 40;
/// Route-planning cost of an act that the person has never taken. It outweighs any difference in the number of acts.
const UNTAKEN_COST: u64 = 1 << 20;

/// An edge for route planning: an act that the rules allow in some state. State 0 is the present one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The act that would be taken.
    pub act: Act,
    /// The number of the planning state in which the act can be taken. 0 is the present state, and the caller numbers
    /// the others as it likes.
    pub from: usize,
    /// The state that the act leads to, or `None` if it reaches the goal.
    pub to: Option<usize>,
    /// A name for where the person is after the act. A route visits no such location twice, unless there is no other
    /// route.
    pub spot: String,
    /// Whether the act is refused for now, so that it must be waited for.
    pub is_shut: bool,
}

impl Choice {
    /// Creates a choice of an act that can be taken without waiting. Its location, by which routes avoid loops, is the
    /// place that the act leads to.
    pub fn new(act: Act, from: usize, to: Option<usize>) -> Self {
        Self { spot: act.to.clone(), act, from, to, is_shut: false }
    }
}

impl Graph {
    /// Plans a route to the goal, as indices into `choices`. Returns `None` if there is no route.
    ///
    /// Each step is drawn at random, weighted by [`Node::probability`], from the choices that reach the goal without
    /// visiting a location ([`Choice::spot`]) twice. A step that is already `intended` is kept. `passed` holds the
    /// locations that this journey has visited, and `intended` the rest of an earlier route. Both are empty at the
    /// start.
    pub fn route(
        &self,
        choices: &[Choice],
        passed: &[String],
        intended: &[Act],
        random: &mut impl Rng,
    ) -> Option<Vec<usize>> {
        let mut onward: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, choice) in choices.iter().enumerate() {
            onward.entry(choice.from).or_default().push(index);
        }
        let probabilities = Vec::from_iter(choices.iter().map(|it| self.node(&it.act).map_or(0.0, Node::probability)));
        let cost = |index: usize| {
            let wait = if choices[index].is_shut { WAIT_COST } else { 0 };
            let untaken = if probabilities[index] == 0.0 { UNTAKEN_COST } else { 0 };
            1 + wait + untaken
        };
        let next = |state: Option<usize>, passed: &BTreeSet<&str>| {
            let all = state.and_then(|state| onward.get(&state)).into_iter().flatten().copied();
            Vec::from_iter(all.filter(|&it| choices[it].to.is_none() || !passed.contains(choices[it].spot.as_str())))
        };
        let cheapest = |first: usize, passed: &BTreeSet<&str>| {
            let successors = |last: &usize| next(choices[*last].to, passed).into_iter().map(|it| (it, cost(it)));
            dijkstra(&first, successors, |last| choices[*last].to.is_none())
                .map(|(route, rest)| (route, cost(first) + rest))
        };

        let mut route = Vec::new();
        let mut state = Some(0);
        let mut passed = BTreeSet::from_iter(passed.iter().map(String::as_str));
        while state.is_some() {
            let mut leading = Vec::from_iter(next(state, &passed).into_iter().filter_map(|it| cheapest(it, &passed)));
            let Some(min_cost) = leading.iter().map(|(_, cost)| *cost).min() else {
                // Every route revisits a spot, so take the cheapest of them.
                let revisiting =
                    next(state, &BTreeSet::new()).into_iter().filter_map(|it| cheapest(it, &BTreeSet::new()));
                route.extend(revisiting.min_by_key(|(_, cost)| *cost)?.0);
                break;
            };
            // Keep the routes that tie on waiting and on acts never taken, whatever their length.
            leading.retain(|(_, cost)| cost / UNTAKEN_COST == min_cost / UNTAKEN_COST);
            leading.sort_by_key(|(_, cost)| *cost);
            let firsts = Vec::from_iter(leading.iter().map(|(route, _)| route[0]));
            let kept = firsts.iter().find(|it| intended.get(route.len()) == Some(&choices[**it].act));
            let drawn = kept.or_else(|| firsts.choose_weighted(random, |it| probabilities[*it]).ok());
            let chosen = *drawn.unwrap_or(&firsts[0]);
            route.push(chosen);
            passed.insert(&choices[chosen].spot);
            state = choices[chosen].to;
        }
        Some(route)
    }
}
