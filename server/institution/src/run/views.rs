//! Read-only views of a society for showing to people: boards, members, offered messages, obligations and settings.

use super::context::{RuleContext, first_that_works};
use super::speech::Speaker;
use super::{Instance, Party, Reason, Society, StepError, StepResult};
use crate::rules::{Arc, Guard, Message, Trigger, Utterance};
use crate::value::Type;
use crate::{Value, name};

/// An open obligation, as it is shown to its debtor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owed {
    /// The name of the norm that created the obligation.
    pub norm: String,
    /// What is owed, as a sentence.
    pub text: String,
    /// The message that discharges the obligation, such as `Pay(40)`.
    pub discharge: String,
    /// Whether the debtor chooses some values of the discharging message. If so, `discharge` has the fields' names in
    /// their place.
    pub has_blanks: bool,
    /// The name of the institution in which the obligation is owed.
    pub institution: String,
    /// The scenes in which the discharging message can be said.
    pub scenes: Vec<String>,
    /// The deadline, in milliseconds of world time. `None` if there is none, and while the obligation's scene is
    /// paused.
    pub due: Option<u64>,
    /// The sanction for missing the deadline, as a sentence.
    pub sanction: String,
}

/// A scene's notice board: its current state, its timer, and the lines that the rule file puts on display.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board {
    /// The name of the state that the scene is in.
    pub state: String,
    /// One line that says what is going on in the scene. It may be empty.
    pub headline: String,
    /// Whether the scene is paused until a host gives [`Order::Open`](crate::Order::Open).
    pub is_paused: bool,
    /// The reason why the scene is not running, if it is paused or has too few people.
    pub held: Option<String>,
    /// The times at which the current state began and will time out, in milliseconds of world time, if its timer is
    /// running.
    pub timer: Option<(u64, u64)>,
    /// The board's lines, each as a label and a value.
    pub lines: Vec<(String, String)>,
}

/// A person or a scripted member of staff in a scene.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The member's name, for display.
    pub name: String,
    /// The role that the member is playing.
    pub role: String,
    /// For a scripted member, their index among the scene's staff in the rule file. `None` for a person.
    pub script: Option<usize>,
}

/// A message that a person may send now, with what is needed to offer it as a form or a button.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sayable {
    /// The name of the message.
    pub message: String,
    /// The message's illocutionary particle, which is its kind of speech act, such as `request`.
    pub particle: String,
    /// A one-line description of the message. It may be empty.
    pub about: String,
    /// The values that the message takes, in order.
    pub fields: Vec<Field>,
    /// Whether the rule file asks that one key press should send this message, with its suggested values.
    pub is_quick: bool,
}

/// One field of a form: a value to ask a person for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The name of the field, as the rule file has it.
    pub name: String,
    /// The kind of value that the field holds.
    pub kind: FieldKind,
    /// The default value to offer, as it would be typed.
    pub suggestion: Option<String>,
}

/// The kind of value that a [`Field`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldKind {
    /// Any text.
    Text,
    /// A whole number.
    Number,
    /// A boolean: `true` or `false`.
    Truth,
    /// The sender's password, which must never be shown or kept. See
    /// [`Draft::take_password`](crate::Draft::take_password).
    Password,
    /// The name of a person.
    Person,
    /// One of the listed options.
    Choice(Vec<String>),
}

/// A setting that a host can change, with its current value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// The name of the setting, as the rule file has it.
    pub name: String,
    /// A one-line description of the setting. It may be empty.
    pub about: String,
    /// The current value, written as [`crate::Order::Set`] takes it.
    pub value: String,
    /// Every possible value of a boolean or a choice, written as [`crate::Order::Set`] takes it. Empty for other types.
    pub choices: Vec<String>,
    /// The columns for showing the setting as a table, if it is a list of records.
    pub columns: Vec<Field>,
    /// The cells for showing the setting as a table, with one row for each record.
    pub rows: Vec<Vec<String>>,
}

fn field((name, kind): &(String, Type), suggestion: Option<Value>) -> Field {
    let kind = match kind {
        Type::Int => FieldKind::Number,
        Type::Bool => FieldKind::Truth,
        Type::Password => FieldKind::Password,
        Type::Person => FieldKind::Person,
        Type::Choice(choice) => FieldKind::Choice(choice.parts.clone()),
        _ => FieldKind::Text,
    };
    let suggestion = if kind == FieldKind::Password { None } else { suggestion.map(|value| value.to_string()) };
    Field { name: name.clone(), kind, suggestion }
}

impl Society {
    /// Returns a person's credit, which is 0 if they have never joined.
    pub fn credit(&self, person: &str) -> i64 {
        self.held(&Party::Person(person.into()), None)
    }

    /// Returns each good that a person holds, and how many.
    pub fn goods(&self, person: &str) -> impl Iterator<Item = (&str, i64)> {
        let holder = Party::Person(person.into());
        let held =
            self.tables.goods.range((holder.clone(), String::new())..).take_while(move |((it, _), _)| *it == holder);
        held.map(|((_, good), count)| (good.as_str(), *count))
    }

    /// Returns how many plain treats a good is worth to a dog, or `None` if dogs do not eat it.
    #[doc(hidden)]
    pub fn treat(&self, good: &str) -> Option<u32> {
        self.institutions.iter().flat_map(|rules| &rules.goods).filter(|it| it.name == good).find_map(|it| it.treat)
    }

    /// Returns a person's open obligations, in all institutions.
    pub fn obligations(&self, person: &str) -> Vec<Owed> {
        let obligations_of = self
            .institutions
            .iter()
            .flat_map(|rules| self.obligations_of(rules, person).map(move |(_, debt)| (rules, debt)));
        let owed = obligations_of.filter_map(|(rules, debt)| {
            let norm = rules.norm(&debt.norm)?;
            let context = debt.context(rules);
            Some(Owed {
                norm: norm.name.clone(),
                text: self.fill(&context, &norm.text),
                discharge: debt.discharge(norm, rules.message(&norm.discharged_by.message)?),
                has_blanks: debt.asks(norm).contains(&None),
                institution: rules.name.clone(),
                scenes: rules.scenes_taking(&norm.discharged_by.message).map(String::from).collect(),
                due: if self.is_paused(&debt.institution, &debt.scene) { None } else { debt.due },
                sanction: self.fill(&context, &norm.sanction_text),
            })
        });
        owed.collect()
    }

    /// Returns the staff roles that a host has given a person.
    pub fn appointments(&self, person: &str) -> impl Iterator<Item = &str> {
        self.tables.appointments.iter().filter(move |((holder, _), _)| holder == person).map(|(_, role)| role.as_str())
    }

    /// Returns a scene's board as a person sees it, or `None` if there is no such instance. With no person, lines that
    /// depend on who is looking are left out.
    pub fn board(&self, instance: &Instance, person: Option<&str>) -> Option<Board> {
        let (rules, scene, progress) = self.look_up(instance).ok()?;
        let context = RuleContext { me: person.map(String::from), ..RuleContext::new(rules, Some(instance.clone())) };
        let lines = scene.board.iter().filter(|(_, line)| person.is_some() || !line.reads("me"));
        let timeouts = scene.arcs_from(&progress.state).filter_map(|(_, arc)| match &arc.trigger {
            Trigger::Timeout(delay) if progress.is_running => {
                self.milliseconds(&context, delay).ok().filter(|it| *it > 0)
            }
            _ => None,
        });
        let state = scene.states.iter().find(|state| state.name == progress.state)?;
        let is_paused = progress.paused_since.is_some();
        let held = if is_paused { Some(Reason::Paused(&scene.name)) } else { self.shortfall(instance) };
        Some(Board {
            state: state.name.clone(),
            headline: self.fill(&context, &state.headline),
            is_paused,
            held: held.map(|reason| reason.to_string()),
            timer: timeouts.min().map(|length| (progress.since, progress.since + length)),
            lines: lines
                .map(|(label, line)| (label.clone(), self.fill(&context, line)))
                .filter(|(_, it)| !it.is_empty())
                .collect(),
        })
    }

    /// Returns the people and scripted staff who are in a scene.
    pub fn members(&self, instance: &Instance) -> Vec<Member> {
        let Ok((_, scene, _)) = self.look_up(instance) else { return Vec::new() };
        let members = self.actors(instance).into_iter().map(|actor| Member {
            name: name::shown(actor.name).into(),
            role: actor.role.into(),
            script: scene.staff.iter().position(|script| script.name == actor.name),
        });
        members.collect()
    }

    /// Returns each message that a person's scene would accept from them now, as far as that can be known without its
    /// values.
    pub fn sayables(&self, person: &str) -> Vec<Sayable> {
        let Ok(speaker) = self.speaker(person) else { return Vec::new() };
        let Ok((rules, scene, progress)) = self.look_up(&speaker.scene) else { return Vec::new() };
        // This runs for everybody at every change, so rule out most messages before any refusal has to be formatted.
        let utterances = scene.arcs_from(&progress.state).filter_map(|(_, arc)| arc.utterance());
        let possible: Vec<&String> =
            utterances.filter(|it| speaker.may_send(rules, it)).map(|it| &it.pattern.message).collect();
        let sayables = rules.messages.iter().filter(|it| possible.contains(&&it.name)).filter_map(|message| {
            let suggestions = self.suggestions(&speaker, message).ok()?;
            Some(Sayable {
                message: message.name.clone(),
                particle: message.particle.clone(),
                about: message.about.clone(),
                fields: message.fields.iter().zip(suggestions).map(|(it, suggestion)| field(it, suggestion)).collect(),
                is_quick: message.is_quick,
            })
        });
        sayables.collect()
    }

    /// Finds the first arc that could accept a message from the speaker now, judging only by guards that need none of
    /// the message's values. Returns that arc's pattern, senders and suggested values.
    fn likely_arc<'r>(
        &self,
        context: &'r RuleContext,
        speaker: &Speaker,
        message: &Message,
    ) -> StepResult<&'r Utterance> {
        let arcs = self.arcs_for(&context.rules, speaker, &message.name)?.into_iter();
        let attempts = arcs.map(|(arc, utterance)| self.may_pass(context, arc, utterance).map(|()| utterance));
        first_that_works(attempts).unwrap_or_else(|| Err(Reason::NoArcAccepts.into()))
    }

    /// Checks those of an arc's guards that need none of the message's values. A guard that fails to run passes here,
    /// and is reported when the message is sent.
    pub(super) fn may_pass(&self, context: &RuleContext, arc: &Arc, utterance: &Utterance) -> StepResult {
        let is_known = |it: &&Guard| {
            !utterance.pattern.variables.iter().any(|bound| {
                it.test.reads.contains(bound) || it.otherwise.as_ref().is_some_and(|reason| reason.reads(bound))
            })
        };
        match self.pass_guards(context, arc.guards.iter().filter(is_known)) {
            Err(StepError::Fault(_)) => Ok(()),
            outcome => outcome,
        }
    }

    /// Returns the value to suggest for each field of a message: what an open obligation asks for, or else what the arc
    /// suggests.
    pub(super) fn suggestions(&self, speaker: &Speaker, message: &Message) -> StepResult<Vec<Option<Value>>> {
        let context = self.context_of(speaker)?;
        let utterance = self.likely_arc(&context, speaker, message)?;
        let asked = self.obligations_of(&context.rules, &speaker.name).find_map(|(_, debt)| {
            context
                .rules
                .norm(&debt.norm)
                .filter(|norm| norm.discharged_by.message == message.name)
                .map(|norm| debt.asks(norm))
        });
        let suggestion = |(index, suggested): (usize, &Option<_>)| {
            asked
                .as_ref()
                .and_then(|asked| asked.get(index)?.clone())
                .or_else(|| self.evaluate(&context, suggested.as_ref()?).ok())
        };
        Ok(utterance.suggestions.iter().enumerate().map(suggestion).collect())
    }

    /// Returns all the settings that [`Order::Set`](crate::Order::Set) can change in one institution.
    pub fn settings(&self, institution: &str) -> Vec<Setting> {
        let Ok(rules) = self.rules(institution) else { return Vec::new() };
        let settings = rules.settings.iter().map(|setting| {
            let value = self.setting(rules, &setting.name).unwrap_or(&setting.start);
            let mut columns = Vec::new();
            let mut rows = Vec::new();
            if let (Type::List(item), Value::List(items)) = (&setting.kind, value)
                && let Type::Record(record) = &**item
            {
                columns = record.parts.iter().map(|part| field(part, Some(part.1.blank()))).collect();
                let cell = |item: &Value, name: &String| {
                    if let Value::Map(it) = item { it.get(name).map(Value::to_string) } else { None }
                };
                rows = items
                    .iter()
                    .map(|item| record.parts.iter().filter_map(|(name, _)| cell(item, name)).collect())
                    .collect();
            }
            let choices = match &setting.kind {
                Type::Bool => vec![true.to_string(), false.to_string()],
                Type::Choice(choice) => choice.parts.iter().map(|it| Value::from(it.as_str()).to_toml()).collect(),
                _ => Vec::new(),
            };
            let name = setting.name.clone();
            let about = setting.about.clone();
            Setting { name, about, value: value.to_toml(), choices, columns, rows }
        });
        settings.collect()
    }
}
