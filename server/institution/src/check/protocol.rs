//! One scene's state machine as a graph of numbered states, for working out which states can be reached, given the
//! roles that come to the scene's door.

use super::bit_set::BitSet;
use super::hierarchy::RoleHierarchy;
use super::{is_false, may_hold};
use crate::rules::{Arc, Scene, Seat};

/// Index of the state in which every scene starts.
pub(super) const START: usize = 0;

/// A scene's state machine, with the names of states and roles resolved to bit sets.
pub(super) struct Protocol<'a> {
    pub scene: &'a Scene,
    pub seats: Vec<IndexedSeat<'a>>,
    pub edges: Vec<Edge<'a>>,
    /// The roles for which the scene has a seat, whether their own or that of a role that they extend.
    pub seated: BitSet,
}

/// One role's place in a scene, resolved to bit sets: the roles that can fill it, and the states in which they may
/// enter and leave.
pub(super) struct IndexedSeat<'a> {
    pub declared: &'a Seat,
    pub roles: BitSet,
    /// Number of the scene's scripted staff whose role puts them in this seat.
    pub scripts: usize,
    pub enter: BitSet,
    pub leave: BitSet,
}

/// An arc of a scene's state machine, with its states and sender roles resolved to indices.
pub(super) struct Edge<'a> {
    pub arc: &'a Arc,
    pub from: BitSet,
    pub to: Option<usize>,
    /// The roles that may send the arc's message. `None` if the arc needs no sender, because it is a timeout or the
    /// surrounding game sends its message.
    pub senders: Option<BitSet>,
    /// The states in which a scripted member of staff says the message that triggers this arc.
    pub scripted: BitSet,
    /// Whether the arc's guards may ever hold.
    is_open: bool,
}

/// The states that one scene can reach, and the roles in which people can get into it.
#[derive(Clone, Copy, Default)]
pub(super) struct Reachable {
    pub states: BitSet,
    /// The roles in which people can be inside the scene.
    pub people: BitSet,
}

impl<'a> Protocol<'a> {
    pub fn of(scene: &'a Scene, hierarchy: &RoleHierarchy) -> Self {
        let rules = hierarchy.rules;
        let seats: Vec<Option<&Seat>> = rules.roles.iter().map(|role| rules.seat(scene, &role.name)).collect();
        let index_seat = |seat: &'a Seat| {
            let roles = BitSet::matching(&seats, |it| it.is_some_and(|it| it.role == seat.role));
            let scripts = scene.staff.iter().filter(|script| roles.contains(hierarchy.number(&script.role))).count();
            IndexedSeat {
                declared: seat,
                roles,
                scripts,
                enter: states(scene, &seat.enter),
                leave: states(scene, &seat.leave),
            }
        };
        let mut edges: Vec<Edge> = scene.arcs.iter().map(|arc| Edge::of(arc, scene, hierarchy)).collect();
        for script in &scene.staff {
            let role = hierarchy.number(&script.role);
            for script_line in
                script.lines.iter().filter(|script_line| !script_line.test.as_ref().is_some_and(is_false))
            {
                let said_in = states(scene, &script_line.states);
                for edge in edges.iter_mut().filter(|edge| edge.lets_say(role, &script_line.message)) {
                    edge.scripted |= edge.from & said_in;
                }
            }
        }
        let seated = BitSet::matching(&seats, Option::is_some);
        Self { scene, seats: scene.seats.iter().map(index_seat).collect(), edges, seated }
    }

    pub fn state_names(&self, states: BitSet) -> String {
        super::either(states.iter().map(|state| self.scene.states[state].name.as_str()))
    }

    pub fn advice_to_seat(&self, role: &str) -> String {
        let key = if role.chars().all(crate::name::is_word_char) { role.into() } else { format!("\"{role}\"") };
        format!("give it a seat: add {key} = {{}} to the roles of {}", self.scene.name)
    }

    /// Returns, for each state of the scene, the states that a single arc can lead to while the roles in `people` are
    /// inside.
    pub fn successors(&self, people: BitSet) -> Vec<BitSet> {
        let mut successors = vec![BitSet::EMPTY; self.scene.states.len()];
        for edge in &self.edges {
            for state in edge.enabled_states(people).iter() {
                if let Some(to) = edge.to {
                    successors[state] |= BitSet::singleton(to);
                }
            }
        }
        successors
    }

    /// Returns the states that a scene can reach and the roles that can get in, given the roles `at_door` and what is
    /// `known` so far. It iterates to a fixed point: people who get in make more states reachable, and those states let
    /// in more people.
    pub fn grow(&self, known: Reachable, at_door: BitSet) -> Reachable {
        let mut reachable = known;
        reachable.states |= BitSet::singleton(START);
        loop {
            let open = self.seats.iter().filter(|seat| seat.enter.intersects(reachable.states));
            let people = BitSet::union(open.map(|seat| seat.roles)) & at_door;
            if people == reachable.people {
                return reachable;
            }
            reachable = Reachable { people, states: reachable.states.closure(&self.successors(people)) };
        }
    }
}

impl<'a> Edge<'a> {
    fn of(arc: &'a Arc, scene: &Scene, hierarchy: &RoleHierarchy) -> Self {
        Self {
            arc,
            from: states(scene, &arc.from),
            to: scene.states.iter().position(|state| Some(&state.name) == arc.to.as_ref()),
            senders: arc.utterance().filter(|it| !it.senders.is_empty()).map(|it| hierarchy.counting_as(&it.senders)),
            scripted: BitSet::EMPTY,
            is_open: may_hold(&arc.guards),
        }
    }

    pub fn carries(&self, message: &str) -> bool {
        self.arc.utterance().is_some_and(|it| it.pattern.message == message)
    }

    pub fn lets_say(&self, role: usize, message: &str) -> bool {
        self.senders.is_some_and(|senders| senders.contains(role)) && self.carries(message)
    }

    /// Returns the roles in `people` that may send this arc's message. For an arc with no sender, that is all of them.
    pub fn possible_senders(&self, people: BitSet) -> BitSet {
        self.senders.map_or(people, |senders| senders & people)
    }

    /// Returns the states in which this arc can be taken while the roles in `people` are inside the scene.
    pub fn enabled_states(&self, people: BitSet) -> BitSet {
        match self.senders {
            _ if !self.is_open => BitSet::EMPTY,
            Some(senders) if !senders.intersects(people) => self.scripted,
            _ => self.from,
        }
    }

    pub fn can_happen(&self, reachable: Reachable) -> bool {
        !reachable.people.is_empty() && self.enabled_states(reachable.people).intersects(reachable.states)
    }
}

pub(super) fn states(scene: &Scene, names: &[String]) -> BitSet {
    // Fast path: where the file leaves a list of states out, the reader fills in every state in order.
    if names.iter().eq(scene.states.iter().map(|state| &state.name)) {
        return (0..names.len()).collect();
    }
    BitSet::matching(&scene.states, |state| names.contains(&state.name))
}
