//! Choosing the acts that lead to a goal.

use std::collections::{BTreeMap, BTreeSet};

use pathfinding::prelude::dijkstra;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Act, Graph, Node};

/// A way that needs no waiting beats any that does, and then one that has been shown beats any that has not.
const WAIT: u64 = 1 << 40;
const UNSHOWN: u64 = 1 << 20;

/// An act that the rules allow in some state. State 0 is the present.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// What would be done.
    pub act: Act,
    /// The state in which it can be. Number the states as you like.
    pub from: usize,
    /// The state that it leads to. None if it is the goal.
    pub to: Option<usize>,
    /// Where that state is. A route does not come to one spot twice, unless there is no other.
    pub spot: String,
    /// Whether it must be waited for.
    pub is_shut: bool,
}

impl Choice {
    /// One that need not be waited for, and whose spot is the place that the act leads to.
    pub fn new(act: Act, from: usize, to: Option<usize>) -> Self {
        Self { spot: act.to.clone(), act, from, to, is_shut: false }
    }
}

impl Graph {
    /// The indices of the choices that make a route to the goal. Each is drawn by P(node) from those that lead there
    /// without passing a spot twice, though one that is `intended` already is kept. None if there is no route.
    ///
    /// `passed` holds the spots that this journey has been through, and `intended` the rest of an earlier route. Both
    /// are empty at the start.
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
            1 + WAIT * u64::from(choices[index].is_shut) + UNSHOWN * u64::from(probabilities[index] == 0.0)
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
            let Some(least) = leading.iter().map(|(_, cost)| *cost).min() else {
                let anyhow = next(state, &BTreeSet::new()).into_iter().filter_map(|it| cheapest(it, &BTreeSet::new()));
                route.extend(anyhow.min_by_key(|(_, cost)| *cost)?.0);
                break;
            };
            leading.retain(|(_, cost)| cost / UNSHOWN == least / UNSHOWN);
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
