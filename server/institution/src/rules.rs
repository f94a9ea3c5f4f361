//! The data model of an institution, as its rule file describes it. Parts refer to each other by name, and keep their
//! line numbers for reports.

use std::collections::BTreeSet;

use crate::errand::Errand;
use crate::expression::{Expression, Template};
use crate::value::Type;
use crate::{Report, Value};

/// What the surrounding game can tell an institution's rules: facts about visitors, and reports, which are messages
/// that the game itself sends. The default has neither.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Senses {
    /// Names of the facts about a visitor that [`Society::observe`](crate::Society::observe) supplies. Their values are
    /// text.
    pub facts: Vec<String>,
    /// The messages that the game sends by [`Society::report`](crate::Society::report), each as a name and its text
    /// fields. Every such message also has a person as its first field. A rule file that defines a message of the same
    /// name does not get the report.
    pub reports: Vec<(String, Vec<String>)>,
}

/// The rules of one institution, from a rule file that has passed the checker.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(crate) source: String,
    pub(crate) warnings: Report,
    pub(crate) name: String,
    pub(crate) about: String,
    /// Name of the scene behind the front door.
    pub(crate) entrance: String,
    /// The role in which people come in, unless a host has appointed them to another.
    pub(crate) newcomer: String,
    pub(crate) newcomer_line: usize,
    /// How long somebody who drops out, as by losing their connection, keeps their seat, in milliseconds.
    pub(crate) grace: u64,
    pub(crate) roles: Vec<Role>,
    pub(crate) goods: Vec<Good>,
    pub(crate) settings: Vec<Variable>,
    /// The variables of which each visitor has their own copy during a visit. Expressions read them as fields of `me`.
    pub(crate) visitor: Vec<Variable>,
    /// Names of the facts about visitors, supplied by the surrounding game, that at least one rule reads.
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
    /// The name of this role, and then of every role that it extends, the nearest first.
    pub lineage: Vec<String>,
    pub is_staff: bool,
    pub incompatible: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Good {
    pub name: String,
    /// How many plain treats the good is worth to a dog, if dogs eat it.
    pub treat: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub about: String,
    pub kind: Type,
    pub start: Value,
    /// Whether the variable keeps its value when its scene restarts.
    pub is_kept: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub name: String,
    pub line: usize,
    pub particle: String,
    pub about: String,
    pub fields: Vec<(String, Type)>,
    /// Template that renders the message as a sentence.
    pub text: Template,
    pub is_quick: bool,
    /// Whether only the surrounding game can send this message, to report something that happened to a person.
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
    /// The states of the scene's state machine. The scene starts in the first.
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

/// One role's place in a scene: how many may play it there, and when they may come and go.
#[derive(Clone, Debug)]
pub(crate) struct Seat {
    pub role: String,
    pub line: usize,
    pub min: usize,
    pub max: usize,
    /// The states of the scene during which somebody in this role may enter it.
    pub enter: Vec<String>,
    pub leave: Vec<String>,
}

/// An edge of a scene's state machine, which a message or a timeout triggers.
#[derive(Clone, Debug)]
pub(crate) struct Arc {
    pub line: usize,
    pub from: Vec<String>,
    /// The state that the arc leads to. With `None`, the scene stays in its state and the state's timer keeps running.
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

/// The message that triggers an arc of a scene's state machine, with who may send it and who hears it.
#[derive(Clone, Debug)]
pub(crate) struct Utterance {
    pub pattern: Pattern,
    /// The roles that may send the message. Empty if the surrounding game sends it, and not a person.
    pub senders: Vec<String>,
    pub sender_line: usize,
    pub receiver: Receiver,
    pub receiver_line: usize,
    /// For each field of the message, the expression for the value to suggest to the sender, if there is one.
    pub suggestions: Vec<Option<Expression>>,
}

/// A pattern that matches a message by name, with a variable or `_` for each of its fields.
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
    /// The reason that a person is given when the guard does not hold.
    pub otherwise: Option<Template>,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    Assign {
        target: Target,
        kind: Type,
        value: Expression,
    },
    /// Moves credit or goods. A party that is `None` is the institution itself, and a `good` of `None` means credit.
    Transfer {
        from: Option<Expression>,
        to: Option<Expression>,
        good: Option<Expression>,
        amount: Expression,
    },
    /// Makes a person pay the institution an amount, or as much of it as they have.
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
    /// An assignment to a variable of the sender's own visit, which a rule file writes as `me.NAME`.
    Mine(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub list: Expression,
    pub item: String,
}

/// A scripted member of staff: a character whose lines the rule file gives.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    /// The name of this scripted member of staff, ending with the invisible [`crate::name::SCRIPT_MARK`].
    pub name: String,
    pub line: usize,
    pub role: String,
    /// Name of a setting or variable that must be true for this scripted member of staff to be in its scene.
    pub present: Option<String>,
    pub lines: Vec<ScriptLine>,
}

/// A message that a scripted member of staff says, once each time that the scene enters one of the given states.
#[derive(Clone, Debug)]
pub(crate) struct ScriptLine {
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
    /// How many people of each role must gather in this corridor before they go on as a group. Roles that are not
    /// listed do not wait.
    pub gather: Vec<(String, usize)>,
    pub gather_line: usize,
    /// Whether this corridor has `exits = "all"`. The checker then refuses the file if anybody could go on to two
    /// scenes. Only the checker and the diagram read this.
    pub takes_every_exit: bool,
    /// Whether people in this corridor may go back to the scene that they came from.
    pub allows_turning_back: bool,
}

/// One direction through the door between a transition (a corridor) and a scene, with who may pass.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub scene: String,
    pub line: usize,
    /// The roles that may pass through the door in this direction. If the list is empty, every role may.
    pub roles: Vec<String>,
    pub guards: Vec<Guard>,
    /// Each role that changes on passing through this door, paired with the role that it becomes.
    pub becomes: Vec<(String, String)>,
}

/// A rule by which one message creates an obligation, and another discharges it.
#[derive(Clone, Debug)]
pub(crate) struct Norm {
    pub name: String,
    pub line: usize,
    pub text: Template,
    pub created_by: Pattern,
    /// Names and types of the variables that are bound by the message that creates the obligation, such as a price. The
    /// obligation remembers their values.
    pub terms: Vec<(String, Type)>,
    pub test: Option<Expression>,
    pub debtors: Expression,
    /// The message that discharges the obligation. A variable that is also in `created_by` must have the same value.
    pub discharged_by: Pattern,
    pub discharge_line: usize,
    pub deadline: Option<Delay>,
    /// The messages, scenes and transitions that are forbidden to the debtor while the obligation is open.
    pub bars: Vec<String>,
    pub bars_line: usize,
    /// Whether the obligation ends, with no sanction, when its scene restarts.
    pub lapses: bool,
    pub on_discharge: Vec<Effect>,
    pub sanction: Vec<Effect>,
    pub sanction_text: Template,
}

impl Rules {
    /// Returns empty rules, to be filled in as a rule file is read. This is not `Default`, or anybody could make
    /// unchecked rules.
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

    /// Returns the institution's name, by which a [`Society`](crate::Society) knows it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the checker's warnings, which did not keep the file from loading.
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

    /// Returns whether `role` is `other` or extends it.
    pub(crate) fn counts_as(&self, role: &str, other: &str) -> bool {
        self.lineage(role).iter().any(|it| it == other)
    }

    pub(crate) fn is_staff(&self, role: &str) -> bool {
        self.role(role).is_some_and(|role| role.is_staff)
    }

    /// Returns whether nobody may play both roles in one visit. Incompatibility is symmetric, and is inherited.
    pub(crate) fn are_incompatible(&self, a: &str, b: &str) -> bool {
        let shuns = |a: &str, b: &str| {
            let mut shunned = self.lineage(a).iter().filter_map(|it| self.role(it)).flat_map(|it| &it.incompatible);
            shunned.any(|other| self.counts_as(b, other))
        };
        shuns(a, b) || shuns(b, a)
    }

    /// Returns the entry in a scene's table of roles that applies to `role`: its own, or else that of the nearest role
    /// that it extends.
    pub(crate) fn seat<'a>(&self, scene: &'a Scene, role: &str) -> Option<&'a Seat> {
        self.lineage(role).iter().find_map(|it| scene.seats.iter().find(|seat| seat.role == *it))
    }

    /// Returns the role that somebody in `role` has after passing through a door by `way`, or `None` if that way is
    /// closed to the role. Guards are not checked.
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
    /// Returns each scene that this transition has a door to, without duplicates.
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
