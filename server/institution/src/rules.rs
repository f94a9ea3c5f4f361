//! An institution as its file describes it. Parts refer to each other by name, and each knows its line.

use std::collections::BTreeSet;

use crate::errand::Errand;
use crate::expression::{Expression, Template};
use crate::value::Type;
use crate::{Report, Value};

/// What the world round an institution can tell it. The default is nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Senses {
    /// The names of facts about a visitor, which [`Society::observe`](crate::Society::observe) gives. Each is text.
    pub facts: Vec<String>,
    /// Messages that the world sends by [`Society::report`](crate::Society::report). Each has a person as its first
    /// field, and then these text fields.
    pub reports: Vec<(String, Vec<String>)>,
}

/// A rule file that has passed the checker.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(crate) source: String,
    pub(crate) warnings: Report,
    pub(crate) name: String,
    pub(crate) about: String,
    /// The scene behind the front door, and the role in which people come in.
    pub(crate) entrance: String,
    pub(crate) newcomer: String,
    pub(crate) newcomer_line: usize,
    /// How long somebody who drops out keeps their seat, in milliseconds.
    pub(crate) grace: u64,
    pub(crate) roles: Vec<Role>,
    pub(crate) goods: Vec<Good>,
    pub(crate) settings: Vec<Variable>,
    /// What each visit remembers, as fields of `me`.
    pub(crate) visitor: Vec<Variable>,
    /// The world's facts that some rule reads.
    pub(crate) facts: BTreeSet<String>,
    pub(crate) messages: Vec<Message>,
    pub(crate) scenes: Vec<Scene>,
    pub(crate) transitions: Vec<Transition>,
    pub(crate) norms: Vec<Norm>,
    pub(crate) errands: Vec<Errand>,
}

#[derive(Clone, Debug)]
pub(crate) struct Role {
    pub name: String,
    pub line: usize,
    /// Itself, and then every role that it extends, the nearest first.
    pub lineage: Vec<String>,
    pub is_staff: bool,
    pub incompatible: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Good {
    pub name: String,
    /// How many plain treats it is worth to a dog.
    pub treat: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub about: String,
    pub kind: Type,
    pub start: Value,
    /// Whether it outlasts the scene's starting again.
    pub is_kept: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub name: String,
    pub line: usize,
    pub particle: String,
    pub about: String,
    pub fields: Vec<(String, Type)>,
    /// It as a sentence.
    pub text: Template,
    pub is_quick: bool,
    /// Whether only the world sends it.
    pub is_report: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub name: String,
    pub line: usize,
    pub about: String,
    pub instances: u32,
    pub starts_paused: bool,
    pub allows_chat: bool,
    /// The first is where it starts.
    pub states: Vec<State>,
    pub seats: Vec<Seat>,
    pub variables: Vec<Variable>,
    pub board: Vec<(String, Template)>,
    pub arcs: Vec<Arc>,
    pub staff: Vec<Script>,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub name: String,
    pub line: usize,
    pub headline: Template,
}

/// One role's place in a scene.
#[derive(Clone, Debug)]
pub(crate) struct Seat {
    pub role: String,
    pub line: usize,
    pub min: usize,
    pub max: usize,
    /// The states in which it may.
    pub enter: Vec<String>,
    pub leave: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Arc {
    pub line: usize,
    pub from: Vec<String>,
    /// With none, the state and its clock go on as they are.
    pub to: Option<String>,
    pub trigger: Trigger,
    pub guards: Vec<Guard>,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub(crate) enum Trigger {
    Message(Box<Utterance>),
    Timeout(Delay),
}

#[derive(Clone, Debug)]
pub(crate) struct Utterance {
    pub pattern: Pattern,
    /// Roles. There are none for a report from the world.
    pub senders: Vec<String>,
    pub sender_line: usize,
    pub receiver: Receiver,
    pub receiver_line: usize,
    /// One for each field.
    pub suggestions: Vec<Option<Expression>>,
}

/// A message, with a variable or `_` for each of its fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern {
    pub message: String,
    pub variables: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Receiver {
    All,
    Role(String),
    People(Expression),
}

#[derive(Clone, Debug)]
pub(crate) enum Delay {
    Milliseconds(u64),
    Seconds(Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub test: Expression,
    /// The reason to give when it does not hold.
    pub otherwise: Option<Template>,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    Assign {
        target: Target,
        kind: Type,
        value: Expression,
    },
    /// A party that is none is the house. A good that is none is credit.
    Transfer {
        from: Option<Expression>,
        to: Option<Expression>,
        good: Option<Expression>,
        amount: Expression,
    },
    /// Pays the house as much of the amount as the person has.
    Fine {
        person: Expression,
        amount: Expression,
    },
    Expel {
        people: Expression,
        reason: Template,
    },
    Tell {
        people: Expression,
        text: Template,
    },
    If {
        test: Expression,
        then: Vec<Effect>,
        otherwise: Vec<Effect>,
    },
    Each {
        each: Loop,
        body: Vec<Effect>,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Variable(String),
    Entry(String, Expression),
    /// A field of `me`.
    Mine(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub list: Expression,
    pub item: String,
}

/// A member of staff whom the file drives.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    /// With [`crate::name::SCRIPT_MARK`].
    pub name: String,
    pub line: usize,
    pub role: String,
    /// A setting or a variable that must be true for them to be there.
    pub present: Option<String>,
    pub cues: Vec<Cue>,
}

/// Something that a script says, once each time that a state is entered.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub line: usize,
    pub states: Vec<String>,
    pub after: Delay,
    pub test: Option<Expression>,
    pub each: Option<Loop>,
    pub message: String,
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub name: String,
    pub line: usize,
    pub about: String,
    pub from: Vec<Way>,
    pub to: Vec<Way>,
    /// How many of each role make a group. Other roles do not wait.
    pub gather: Vec<(String, usize)>,
    pub gather_line: usize,
    /// Whether people go on to every exit that takes their role, and not to one of their choice.
    pub takes_every_exit: bool,
    /// Whether people may go back to the scene that they came from.
    pub allows_turning_back: bool,
}

/// One direction through the door between a transition and a scene.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub scene: String,
    pub line: usize,
    /// With none, every role may pass.
    pub roles: Vec<String>,
    pub guards: Vec<Guard>,
    /// Each role that changes here, and what it becomes.
    pub becomes: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Norm {
    pub name: String,
    pub line: usize,
    pub text: Template,
    pub created_by: Pattern,
    /// The types of the variables that the obligation remembers.
    pub terms: Vec<(String, Type)>,
    pub test: Option<Expression>,
    pub debtors: Expression,
    /// A variable that is also in `created_by` must have the same value.
    pub discharged_by: Pattern,
    pub discharge_line: usize,
    pub deadline: Option<Delay>,
    /// Messages, scenes and transitions.
    pub bars: Vec<String>,
    pub bars_line: usize,
    /// Whether it ends, with no sanction, when its scene starts again.
    pub lapses: bool,
    pub on_discharge: Vec<Effect>,
    pub sanction: Vec<Effect>,
    pub sanction_text: Template,
}

impl Rules {
    /// Not `Default`, or anybody could make rules that had not passed the checker.
    pub(crate) fn blank() -> Self {
        Self {
            source: String::new(),
            warnings: Report::default(),
            name: String::new(),
            about: String::new(),
            entrance: String::new(),
            newcomer: String::new(),
            newcomer_line: 0,
            grace: 0,
            roles: Vec::new(),
            goods: Vec::new(),
            settings: Vec::new(),
            visitor: Vec::new(),
            facts: BTreeSet::new(),
            messages: Vec::new(),
            scenes: Vec::new(),
            transitions: Vec::new(),
            norms: Vec::new(),
            errands: Vec::new(),
        }
    }

    /// The institution's name, by which a [`Society`](crate::Society) knows it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the checker noticed, but let pass.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    pub(crate) fn role(&self, name: &str) -> Option<&Role> {
        self.roles.iter().find(|it| it.name == name)
    }

    pub(crate) fn message(&self, name: &str) -> Option<&Message> {
        self.messages.iter().find(|it| it.name == name)
    }

    pub(crate) fn scene(&self, name: &str) -> Option<&Scene> {
        self.scenes.iter().find(|it| it.name == name)
    }

    pub(crate) fn transition(&self, name: &str) -> Option<&Transition> {
        self.transitions.iter().find(|it| it.name == name)
    }

    pub(crate) fn norm(&self, name: &str) -> Option<&Norm> {
        self.norms.iter().find(|it| it.name == name)
    }

    pub(crate) fn errand(&self, name: &str) -> Option<&Errand> {
        self.errands.iter().find(|it| it.name == name)
    }

    fn lineage(&self, role: &str) -> &[String] {
        self.role(role).map_or(&[], |role| &role.lineage)
    }

    /// Whether a role is another, or extends it.
    pub(crate) fn counts_as(&self, role: &str, other: &str) -> bool {
        self.lineage(role).iter().any(|it| it == other)
    }

    pub(crate) fn is_staff(&self, role: &str) -> bool {
        self.role(role).is_some_and(|role| role.is_staff)
    }

    /// Incompatibility goes both ways, and is inherited.
    pub(crate) fn are_incompatible(&self, a: &str, b: &str) -> bool {
        let shuns = |a: &str, b: &str| {
            let mut shunned = self.lineage(a).iter().filter_map(|it| self.role(it)).flat_map(|it| &it.incompatible);
            shunned.any(|other| self.counts_as(b, other))
        };
        shuns(a, b) || shuns(b, a)
    }

    /// A role sits as the nearest role in its lineage that the scene has a seat for.
    pub(crate) fn seat<'a>(&self, scene: &'a Scene, role: &str) -> Option<&'a Seat> {
        self.lineage(role).iter().find_map(|it| scene.seats.iter().find(|seat| seat.role == *it))
    }

    /// The role in which somebody comes out of a way, if it is open to the role that they have.
    pub(crate) fn through<'a>(&self, way: &'a Way, role: &'a str) -> Option<&'a str> {
        let may_pass = way.roles.is_empty() || way.roles.iter().any(|allowed| self.counts_as(role, allowed));
        may_pass.then(|| way.becomes.iter().find(|(before, _)| before == role).map_or(role, |(_, after)| after))
    }
}

impl Message {
    pub fn has_password(&self) -> bool {
        self.fields.iter().any(|(_, kind)| *kind == Type::Password)
    }
}

impl Scene {
    pub fn start(&self) -> &str {
        self.states.first().map_or("", |state| &state.name)
    }

    pub fn arcs_from(&self, state: &str) -> impl Iterator<Item = (usize, &Arc)> {
        self.arcs.iter().enumerate().filter(move |(_, arc)| arc.from.iter().any(|it| it == state))
    }
}

impl Arc {
    pub fn utterance(&self) -> Option<&Utterance> {
        if let Trigger::Message(utterance) = &self.trigger { Some(utterance) } else { None }
    }
}

impl Pattern {
    pub fn bind(&self, arguments: &[Value]) -> crate::Values {
        self.variables.iter().cloned().zip(arguments.iter().cloned()).filter(|(name, _)| name != "_").collect()
    }
}

impl Transition {
    /// Each scene that it has a door to, once.
    pub fn scenes(&self) -> Vec<&str> {
        let mut scenes: Vec<&str> = Vec::new();
        for way in self.from.iter().chain(&self.to) {
            if !scenes.contains(&way.scene.as_str()) {
                scenes.push(&way.scene);
            }
        }
        scenes
    }
}
