//! One scene as a graph of numbered states, and how far it can get with the people who come to its door.

use super::cast::Cast;
use super::set::Set;
use super::{is_false, may_hold};
use crate::rules::{Arc, Scene, Seat};

/// The state in which a scene starts.
pub(super) const START: usize = 0;

pub(super) struct Protocol<'a> {
    pub scene: &'a Scene,
    pub benches: Vec<Bench<'a>>,
    pub steps: Vec<Step<'a>>,
    /// The roles that have a seat.
    pub seated: Set,
}

/// A seat, and who sits in it.
pub(super) struct Bench<'a> {
    pub seat: &'a Seat,
    pub roles: Set,
    pub scripts: usize,
    pub enter: Set,
    pub leave: Set,
}

/// An arc, and who can take it.
pub(super) struct Step<'a> {
    pub arc: &'a Arc,
    pub from: Set,
    pub to: Option<usize>,
    /// None for a timeout or a report, which nobody has to say.
    pub senders: Option<Set>,
    /// The states in which a script takes it.
    pub scripted: Set,
    is_open: bool,
}

/// What can come about in a scene.
#[derive(Clone, Copy, Default)]
pub(super) struct Life {
    pub states: Set,
    /// The roles in which people can be inside.
    pub people: Set,
}

impl<'a> Protocol<'a> {
    pub fn of(scene: &'a Scene, cast: &Cast) -> Self {
        let rules = cast.rules;
        let seats: Vec<Option<&Seat>> = rules.roles.iter().map(|role| rules.seat(scene, &role.name)).collect();
        let bench = |seat: &'a Seat| {
            let roles = Set::matching(&seats, |it| it.is_some_and(|it| it.role == seat.role));
            let scripts = scene.staff.iter().filter(|script| roles.has(cast.number(&script.role))).count();
            Bench { seat, roles, scripts, enter: states(scene, &seat.enter), leave: states(scene, &seat.leave) }
        };
        let mut steps: Vec<Step> = scene.arcs.iter().map(|arc| Step::of(arc, scene, cast)).collect();
        for script in &scene.staff {
            let role = cast.number(&script.role);
            for cue in script.cues.iter().filter(|cue| !cue.test.as_ref().is_some_and(is_false)) {
                let said_in = states(scene, &cue.states);
                for step in steps.iter_mut().filter(|step| step.lets_say(role, &cue.message)) {
                    step.scripted |= step.from & said_in;
                }
            }
        }
        let seated = Set::matching(&seats, Option::is_some);
        Self { scene, benches: scene.seats.iter().map(bench).collect(), steps, seated }
    }

    pub fn state_names(&self, states: Set) -> String {
        super::either(states.iter().map(|state| self.scene.states[state].name.as_str()))
    }

    pub fn advice_to_seat(&self, role: &str) -> String {
        let key = if role.chars().all(crate::name::is_word_char) { role.into() } else { format!("\"{role}\"") };
        format!("give it a seat: add {key} = {{}} to the roles of {}", self.scene.name)
    }

    /// For each state, those that one arc leads to while these roles are inside.
    pub fn successors(&self, people: Set) -> Vec<Set> {
        let mut successors = vec![Set::EMPTY; self.scene.states.len()];
        for step in &self.steps {
            for state in step.taken_in(people).iter() {
                successors[state] |= step.to.into_iter().collect();
            }
        }
        successors
    }

    /// People open up states, and states let in more people. `life` is what is known to be possible already.
    pub fn grow(&self, mut life: Life, at_door: Set) -> Life {
        life.states |= Set::only(START);
        loop {
            let open = self.benches.iter().filter(|bench| bench.enter.meets(life.states));
            let people = Set::union(open.map(|bench| bench.roles)) & at_door;
            if people == life.people {
                return life;
            }
            life = Life { people, states: life.states.spread(&self.successors(people)) };
        }
    }
}

impl<'a> Step<'a> {
    fn of(arc: &'a Arc, scene: &Scene, cast: &Cast) -> Self {
        Self {
            arc,
            from: states(scene, &arc.from),
            to: scene.states.iter().position(|state| Some(&state.name) == arc.to.as_ref()),
            senders: arc.utterance().filter(|it| !it.senders.is_empty()).map(|it| cast.counting_as(&it.senders)),
            scripted: Set::EMPTY,
            is_open: may_hold(&arc.guards),
        }
    }

    pub fn carries(&self, message: &str) -> bool {
        self.arc.utterance().is_some_and(|it| it.pattern.message == message)
    }

    pub fn lets_say(&self, role: usize, message: &str) -> bool {
        self.senders.is_some_and(|senders| senders.has(role)) && self.carries(message)
    }

    /// Those of these roles that can take it, or that a report can be about.
    pub fn takers(&self, people: Set) -> Set {
        self.senders.map_or(people, |senders| senders & people)
    }

    /// The states in which it can be taken while these roles are inside.
    pub fn taken_in(&self, people: Set) -> Set {
        match self.senders {
            _ if !self.is_open => Set::EMPTY,
            Some(senders) if !senders.meets(people) => self.scripted,
            _ => self.from,
        }
    }

    pub fn can_happen(&self, life: Life) -> bool {
        !life.people.is_empty() && self.taken_in(life.people).meets(life.states)
    }
}

pub(super) fn states(scene: &Scene, names: &[String]) -> Set {
    // A list that the file leaves out holds every state, in order.
    if names.iter().eq(scene.states.iter().map(|state| &state.name)) {
        return (0..names.len()).collect();
    }
    Set::matching(&scene.states, |state| names.contains(&state.name))
}
