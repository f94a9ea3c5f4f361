//! Where people can get to from the front door, and in which roles.
//!
//! Turning back is left out of the graph, since it only returns somebody to where they were.

use std::collections::VecDeque;

use super::cast::Cast;
use super::protocol::{Life, Protocol};
use super::set::Set;
use super::{always_hold, may_hold};
use crate::rules::Way;

/// Somebody in a place. The scenes are numbered first, and then the transitions.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub place: usize,
    pub role: usize,
}

/// One passage through a door.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Spot,
    /// Whether it may well never be made: an earlier way takes the role, or its guard asks about roles.
    pub is_doubtful: bool,
}

pub(super) struct Reach<'a> {
    pub cast: &'a Cast<'a>,
    pub protocols: &'a [Protocol<'a>],
    pub entrance: usize,
    /// For each scene.
    pub lives: Vec<Life>,
    /// For each place, the roles that come to its door.
    pub at_door: Vec<Set>,
    /// The moves that can be made, by place and role.
    moves: Vec<Vec<Vec<Move>>>,
}

impl<'a> Reach<'a> {
    pub fn of(cast: &'a Cast<'a>, protocols: &'a [Protocol<'a>]) -> Self {
        let rules = cast.rules;
        let places = rules.scenes.len() + rules.transitions.len();
        let mut reach = Self {
            cast,
            protocols,
            entrance: 0,
            lives: vec![Life::default(); rules.scenes.len()],
            at_door: vec![Set::EMPTY; places],
            moves: vec![vec![Vec::new(); rules.roles.len()]; places],
        };
        reach.entrance = reach.scene_number(&rules.entrance);
        reach.lay_out_doors();
        reach.explore();
        reach
    }

    pub fn scene_number(&self, name: &str) -> usize {
        self.protocols.iter().position(|it| it.scene.name == name).unwrap_or_default()
    }

    /// The place of the transition with this number.
    pub fn corridor(&self, transition: usize) -> usize {
        self.protocols.len() + transition
    }

    pub fn place_names(&self) -> impl Iterator<Item = &'a String> {
        let rules = self.cast.rules;
        rules.scenes.iter().map(|it| &it.name).chain(rules.transitions.iter().map(|it| &it.name))
    }

    /// The roles in which people can be in a place.
    pub fn inside(&self, place: usize) -> Set {
        self.lives.get(place).map_or(self.at_door[place], |life| life.people)
    }

    /// The roles in which a visit can begin.
    pub fn first_roles(&self) -> Set {
        self.cast.staff | Set::only(self.cast.number(&self.cast.rules.newcomer))
    }

    /// Everybody who has just come in by the front door.
    pub fn starts(&self) -> Vec<Spot> {
        spots(self.entrance, self.first_roles() & self.inside(self.entrance)).collect()
    }

    pub fn moves_from(&self, spot: Spot) -> &[Move] {
        &self.moves[spot.place][spot.role]
    }

    /// For each place, the roles that get there from the starts by the moves that are allowed.
    pub fn walk(&self, starts: Vec<Spot>, allows: impl Fn(&Move) -> bool) -> Vec<Set> {
        self.flood(starts, |spot, next| {
            next.extend(self.moves_from(spot).iter().filter(|it| allows(it)).map(|it| it.to))
        })
    }

    /// For each place, the roles that can get from there to the front door.
    pub fn ways_home(&self) -> Vec<Set> {
        self.ways_to(spots(self.entrance, self.inside(self.entrance)).collect(), |_| true)
    }

    /// For each place, the roles that can get from there to one of the goals by the moves that are allowed.
    pub fn ways_to(&self, goals: Vec<Spot>, allows: impl Fn(&Move) -> bool) -> Vec<Set> {
        let mut sources = vec![vec![Vec::new(); self.cast.rules.roles.len()]; self.moves.len()];
        for from in (0..self.moves.len()).flat_map(|place| spots(place, self.inside(place))) {
            let moves = self.moves_from(from).iter().filter(|it| allows(it));
            for it in moves {
                sources[it.to.place][it.to.role].push(from);
            }
        }
        self.flood(goals, |spot, next| next.extend(&sources[spot.place][spot.role]))
    }

    fn flood(&self, mut next: Vec<Spot>, add_neighbours: impl Fn(Spot, &mut Vec<Spot>)) -> Vec<Set> {
        let mut seen = vec![Set::EMPTY; self.moves.len()];
        while let Some(spot) = next.pop() {
            if !seen[spot.place].has(spot.role) {
                seen[spot.place] |= Set::only(spot.role);
                add_neighbours(spot, &mut next);
            }
        }
        seen
    }

    fn lay_out_doors(&mut self) {
        let cast = self.cast;
        let asks_about_roles = |way: &Way| way.guards.iter().any(|guard| guard.test.source.contains("role"));
        for (index, transition) in cast.rules.transitions.iter().enumerate() {
            let corridor = self.corridor(index);
            for way in transition.from.iter().filter(|way| may_hold(&way.guards)) {
                let scene = self.scene_number(&way.scene);
                let is_doubtful = asks_about_roles(way);
                for to in spots(corridor, cast.passing(way)) {
                    self.moves[scene][to.role].push(Move { to, is_doubtful });
                }
            }
            let mut served = vec![Set::EMPTY; self.protocols.len()];
            for way in transition.to.iter().filter(|way| may_hold(&way.guards)) {
                let place = self.scene_number(&way.scene);
                let is_picky = asks_about_roles(way);
                for (before, role) in cast.through(way) {
                    let is_doubtful = is_picky || served[place].has(before);
                    self.moves[corridor][before].push(Move { to: Spot { place, role }, is_doubtful });
                    if always_hold(&way.guards) && self.protocols[place].seated.has(role) {
                        served[place] |= Set::only(before);
                    }
                }
            }
        }
    }

    /// Finds who gets where, and drops the moves that nobody can make.
    fn explore(&mut self) {
        let cast = self.cast;
        // The roles that everybody at a spot has played on the way. Keeping each history apart would take
        // exponential time, and a door is shut for good only by what they all share.
        let mut played: Vec<Vec<Option<Set>>> = vec![vec![None; cast.rules.roles.len()]; self.moves.len()];
        let mut queue: VecDeque<Spot> = spots(self.entrance, self.first_roles()).collect();
        for spot in &queue {
            played[spot.place][spot.role] = Some(Set::only(spot.role));
        }
        let mut queued = vec![Set::EMPTY; self.moves.len()];
        while let Some(spot) = queue.pop_front() {
            queued[spot.place] = queued[spot.place] - Set::only(spot.role);
            queue.extend(spots(spot.place, self.knock(spot) - Set::only(spot.role)));
            let Some(history) = played[spot.place][spot.role].filter(|_| self.inside(spot.place).has(spot.role)) else {
                continue;
            };
            for &Move { to, .. } in self.moves_from(spot).iter().filter(|it| !cast.rivals[it.to.role].meets(history)) {
                let known = &mut played[to.place][to.role];
                let longer = history | Set::only(to.role);
                let shared = Some(known.map_or(longer, |known| known & longer));
                if std::mem::replace(known, shared) != shared && !queued[to.place].has(to.role) {
                    queued[to.place] |= Set::only(to.role);
                    queue.push_back(to);
                }
            }
        }
        let inside: Vec<Set> = (0..self.moves.len()).map(|place| self.inside(place)).collect();
        for (moves, history) in self.moves.iter_mut().flatten().zip(played.into_iter().flatten()) {
            let is_compatible = |role: usize| history.is_some_and(|history| !cast.rivals[role].meets(history));
            moves.retain(|Move { to, .. }| inside[to.place].has(to.role) && is_compatible(to.role));
        }
    }

    /// Brings a role to a door, and gives the roles that a scene now lets in for the first time.
    fn knock(&mut self, Spot { place, role }: Spot) -> Set {
        let before = self.inside(place);
        if !self.at_door[place].has(role) {
            self.at_door[place] |= Set::only(role);
            if let Some(life) = self.lives.get_mut(place) {
                *life = self.protocols[place].grow(*life, self.at_door[place]);
            }
        }
        self.inside(place) - before
    }
}

pub(super) fn spots(place: usize, roles: Set) -> impl Iterator<Item = Spot> {
    roles.iter().map(move |role| Spot { place, role })
}
