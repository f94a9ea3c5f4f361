//! Reachability analysis: which places people can get to from the front door, and in which roles.
//!
//! The graph leaves out turning back in a transition, since that only returns somebody to where they were.

use std::collections::VecDeque;

use super::bit_set::BitSet;
use super::hierarchy::RoleHierarchy;
use super::protocol::{Protocol, Reachable};
use super::{always_hold, may_hold};
use crate::rules::Way;

/// A node of the graph of where people can get to: a role in a place. Places are numbered with the scenes first, and
/// then the transitions.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub place: usize,
    pub role: usize,
}

/// An edge of the graph of where people can get to: one passage through a door.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Position,
    /// Whether this passage through a door may be impossible in practice: an earlier, unguarded way into the same scene
    /// already takes the role, or the door's guard mentions roles.
    pub is_doubtful: bool,
}

/// The graph of places and roles that can be reached from the front door.
pub(super) struct Reachability<'a> {
    pub hierarchy: &'a RoleHierarchy<'a>,
    pub protocols: &'a [Protocol<'a>],
    pub entrance: usize,
    /// For each scene, the states that it can reach and the roles in which people can get into it.
    pub reachable_in: Vec<Reachable>,
    /// For each place, the roles that can get as far as its door.
    pub at_door: Vec<BitSet>,
    /// The possible passages through doors, indexed by the place and then the role that they start from.
    moves: Vec<Vec<Vec<Move>>>,
}

impl<'a> Reachability<'a> {
    pub fn of(hierarchy: &'a RoleHierarchy<'a>, protocols: &'a [Protocol<'a>]) -> Self {
        let rules = hierarchy.rules;
        let places = rules.scenes.len() + rules.transitions.len();
        let mut reach = Self {
            hierarchy,
            protocols,
            entrance: 0,
            reachable_in: vec![Reachable::default(); rules.scenes.len()],
            at_door: vec![BitSet::EMPTY; places],
            moves: vec![vec![Vec::new(); rules.roles.len()]; places],
        };
        reach.entrance = reach.scene_number(&rules.entrance);
        reach.add_moves();
        reach.explore();
        reach
    }

    pub fn scene_number(&self, name: &str) -> usize {
        self.protocols.iter().position(|it| it.scene.name == name).unwrap_or_default()
    }

    /// Converts a transition's index to its index among all places, where the scenes come first.
    pub fn transition_place(&self, transition: usize) -> usize {
        self.protocols.len() + transition
    }

    pub fn place_names(&self) -> impl Iterator<Item = &'a String> {
        let rules = self.hierarchy.rules;
        rules.scenes.iter().map(|it| &it.name).chain(rules.transitions.iter().map(|it| &it.name))
    }

    /// Returns the roles in which people can be inside a place.
    pub fn inside(&self, place: usize) -> BitSet {
        self.reachable_in.get(place).map_or(self.at_door[place], |reachable| reachable.people)
    }

    /// Returns the roles in which a visit can begin: the newcomer's, and every staff role.
    pub fn first_roles(&self) -> BitSet {
        self.hierarchy.staff | BitSet::singleton(self.hierarchy.number(&self.hierarchy.rules.newcomer))
    }

    /// Returns each pair of place and role that somebody can have just after coming in by the front door.
    pub fn starts(&self) -> Vec<Position> {
        positions(self.entrance, self.first_roles() & self.inside(self.entrance)).collect()
    }

    pub fn moves_from(&self, position: Position) -> &[Move] {
        &self.moves[position.place][position.role]
    }

    /// Returns, for each place, the roles that can get there from `starts` by moves that `allows` accepts.
    pub fn walk(&self, starts: Vec<Position>, allows: impl Fn(&Move) -> bool) -> Vec<BitSet> {
        self.flood_fill(starts, |position, next| {
            next.extend(self.moves_from(position).iter().filter(|it| allows(it)).map(|it| it.to))
        })
    }

    /// Returns, for each place, the roles that can get from there back to the front door.
    pub fn can_reach_exit(&self) -> Vec<BitSet> {
        self.can_reach(positions(self.entrance, self.inside(self.entrance)).collect(), |_| true)
    }

    /// Returns, for each place, the roles that can get from there to one of `goals` by moves that `allows` accepts.
    pub fn can_reach(&self, goals: Vec<Position>, allows: impl Fn(&Move) -> bool) -> Vec<BitSet> {
        let mut sources = vec![vec![Vec::new(); self.hierarchy.rules.roles.len()]; self.moves.len()];
        for from in (0..self.moves.len()).flat_map(|place| positions(place, self.inside(place))) {
            let moves = self.moves_from(from).iter().filter(|it| allows(it));
            for it in moves {
                sources[it.to.place][it.to.role].push(from);
            }
        }
        self.flood_fill(goals, |position, next| next.extend(&sources[position.place][position.role]))
    }

    fn flood_fill(
        &self,
        mut next: Vec<Position>,
        add_neighbours: impl Fn(Position, &mut Vec<Position>),
    ) -> Vec<BitSet> {
        let mut seen = vec![BitSet::EMPTY; self.moves.len()];
        while let Some(position) = next.pop() {
            if !seen[position.place].contains(position.role) {
                seen[position.place] |= BitSet::singleton(position.role);
                add_neighbours(position, &mut next);
            }
        }
        seen
    }

    fn add_moves(&mut self) {
        let hierarchy = self.hierarchy;
        let asks_about_roles = |way: &Way| way.guards.iter().any(|guard| guard.test.source.contains("role"));
        for (index, transition) in hierarchy.rules.transitions.iter().enumerate() {
            let transition_place = self.transition_place(index);
            for way in transition.from.iter().filter(|way| may_hold(&way.guards)) {
                let scene = self.scene_number(&way.scene);
                let is_doubtful = asks_about_roles(way);
                for to in positions(transition_place, hierarchy.passing(way)) {
                    self.moves[scene][to.role].push(Move { to, is_doubtful });
                }
            }
            let mut served = vec![BitSet::EMPTY; self.protocols.len()];
            for way in transition.to.iter().filter(|way| may_hold(&way.guards)) {
                let place = self.scene_number(&way.scene);
                let is_picky = asks_about_roles(way);
                for (before, role) in hierarchy.through(way) {
                    let is_doubtful = is_picky || served[place].contains(before);
                    self.moves[transition_place][before].push(Move { to: Position { place, role }, is_doubtful });
                    if always_hold(&way.guards) && self.protocols[place].seated.contains(role) {
                        served[place] |= BitSet::singleton(before);
                    }
                }
            }
        }
    }

    /// Computes which roles reach which places, and drops the moves that nobody can make.
    fn explore(&mut self) {
        let hierarchy = self.hierarchy;
        // For each position, the roles that everybody who gets there has played on the way. Tracking each history
        // separately would take exponential time, and only what all of them share can shut a door for good.
        let mut played: Vec<Vec<Option<BitSet>>> = vec![vec![None; hierarchy.rules.roles.len()]; self.moves.len()];
        let mut queue: VecDeque<Position> = positions(self.entrance, self.first_roles()).collect();
        for position in &queue {
            played[position.place][position.role] = Some(BitSet::singleton(position.role));
        }
        let mut queued = vec![BitSet::EMPTY; self.moves.len()];
        while let Some(position) = queue.pop_front() {
            queued[position.place] = queued[position.place] - BitSet::singleton(position.role);
            queue.extend(positions(position.place, self.arrive_at_door(position) - BitSet::singleton(position.role)));
            let Some(history) = played[position.place][position.role] else { continue };
            if !self.inside(position.place).contains(position.role) {
                continue;
            }
            for &Move { to, .. } in
                self.moves_from(position).iter().filter(|it| !hierarchy.incompatible[it.to.role].intersects(history))
            {
                let known = &mut played[to.place][to.role];
                let longer = history | BitSet::singleton(to.role);
                let shared = Some(known.map_or(longer, |known| known & longer));
                let has_changed = *known != shared;
                *known = shared;
                if has_changed && !queued[to.place].contains(to.role) {
                    queued[to.place] |= BitSet::singleton(to.role);
                    queue.push_back(to);
                }
            }
        }
        let inside: Vec<BitSet> = (0..self.moves.len()).map(|place| self.inside(place)).collect();
        for (moves, history) in self.moves.iter_mut().flatten().zip(played.into_iter().flatten()) {
            let is_compatible =
                |role: usize| history.is_some_and(|history| !hierarchy.incompatible[role].intersects(history));
            moves.retain(|Move { to, .. }| inside[to.place].contains(to.role) && is_compatible(to.role));
        }
    }

    /// Records that a role can reach a place's door, and returns the roles that the place now lets in for the first
    /// time.
    fn arrive_at_door(&mut self, Position { place, role }: Position) -> BitSet {
        let before = self.inside(place);
        if !self.at_door[place].contains(role) {
            self.at_door[place] |= BitSet::singleton(role);
            if let Some(reachable) = self.reachable_in.get_mut(place) {
                *reachable = self.protocols[place].grow(*reachable, self.at_door[place]);
            }
        }
        self.inside(place) - before
    }
}

pub(super) fn positions(place: usize, roles: BitSet) -> impl Iterator<Item = Position> {
    roles.iter().map(move |role| Position { place, role })
}
