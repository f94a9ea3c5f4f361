//! What people are shown. Looking changes nothing.

use super::frame::{Frame, first_that_works};
use super::speech::Speaker;
use super::{Instance, Outcome, Party, Society, Stop};
use crate::rules::{Arc, Guard, Message, Trigger, Utterance};
use crate::value::Type;
use crate::{Value, name};

/// An open obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owed {
    /// The name of the norm that created it.
    pub norm: String,
    /// What is owed, as a sentence.
    pub text: String,
    /// The message that discharges it, such as `Pay(40)`.
    pub discharge: String,
    /// Whether the debtor chooses some of that message's values, for which it has the fields' names.
    pub has_blanks: bool,
    /// The institution that it is owed in.
    pub institution: String,
    /// Where that message can be said.
    pub scenes: Vec<String>,
    /// Its deadline, in milliseconds of world time. None if it has none, and while its scene is paused.
    pub due: Option<u64>,
    /// What a missed deadline brings, as a sentence.
    pub sanction: String,
}

/// How a scene stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board {
    /// The name of the state that it is in.
    pub state: String,
    /// What is going on, in a line. It may be empty.
    pub headline: String,
    /// Whether it waits for [`Order::Open`](crate::Order::Open).
    pub is_paused: bool,
    /// Why it is standing still, if it is.
    pub held: Option<String>,
    /// When the state began, and when it times out.
    pub timer: Option<(u64, u64)>,
    /// Labels and values.
    pub lines: Vec<(String, String)>,
}

/// A person or a scripted member of staff in a scene.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// As it is shown.
    pub name: String,
    /// The role that they are playing.
    pub role: String,
    /// For a script, its position among the scene's staff in the file.
    pub script: Option<usize>,
}

/// A message that somebody may send now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sayable {
    /// Its name.
    pub message: String,
    /// Its illocutionary particle, such as `request`.
    pub particle: String,
    /// A line about it, which may be empty.
    pub about: String,
    /// The values that it takes, in order.
    pub fields: Vec<Field>,
    /// Whether the file asks that one key should send it, with its suggestions.
    pub is_quick: bool,
}

/// One value to ask a person for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// As the rule file has it.
    pub name: String,
    /// What it can hold.
    pub kind: FieldKind,
    /// The value to offer, as it would be typed.
    pub suggestion: Option<String>,
}

/// What a [`Field`] can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldKind {
    /// Any text.
    Text,
    /// A whole number.
    Number,
    /// `true` or `false`.
    Truth,
    /// The sender's password, which must never be shown or kept. See
    /// [`Draft::take_password`](crate::Draft::take_password).
    Password,
    /// Somebody's name.
    Person,
    /// One of these.
    Choice(Vec<String>),
}

/// Something that a host can set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// As the rule file has it.
    pub name: String,
    /// A line about it, which may be empty.
    pub about: String,
    /// As [`crate::Order::Set`] takes it.
    pub value: String,
    /// For a truth or a choice, each value that it can have, written likewise.
    pub choices: Vec<String>,
    /// A list of records is also given as a table.
    pub columns: Vec<Field>,
    /// That table's cells.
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
    let suggestion = suggestion.filter(|_| kind != FieldKind::Password).map(|value| value.to_string());
    Field { name: name.clone(), kind, suggestion }
}

impl Society {
    /// A person's credit, which is 0 if they have never joined.
    pub fn credit(&self, person: &str) -> i64 {
        self.held(&Party::Person(person.into()), None)
    }

    /// Each good that the person holds, and how many.
    pub fn goods(&self, person: &str) -> impl Iterator<Item = (&str, i64)> {
        let holder = Party::Person(person.into());
        let held =
            self.tables.goods.range((holder.clone(), String::new())..).take_while(move |((it, _), _)| *it == holder);
        held.map(|((_, good), count)| (good.as_str(), *count))
    }

    /// How many plain treats a good is worth to a dog, if a dog eats it.
    #[doc(hidden)]
    pub fn treat(&self, good: &str) -> Option<u32> {
        self.institutions.iter().flat_map(|rules| &rules.goods).filter(|it| it.name == good).find_map(|it| it.treat)
    }

    /// All that a person has yet to do, in any institution.
    pub fn obligations(&self, person: &str) -> Vec<Owed> {
        let debts =
            self.institutions.iter().flat_map(|rules| self.debts(rules, person).map(move |(_, debt)| (rules, debt)));
        let owed = debts.filter_map(|(rules, debt)| {
            let norm = rules.norm(&debt.norm)?;
            let frame = debt.frame(rules);
            Some(Owed {
                norm: norm.name.clone(),
                text: self.fill(&frame, &norm.text),
                discharge: debt.discharge(norm, rules.message(&norm.discharged_by.message)?),
                has_blanks: debt.asks(norm).contains(&None),
                institution: rules.name.clone(),
                scenes: rules.scenes_taking(&norm.discharged_by.message).map(String::from).collect(),
                due: debt.due.filter(|_| !self.is_paused(&debt.institution, &debt.scene)),
                sanction: self.fill(&frame, &norm.sanction_text),
            })
        });
        owed.collect()
    }

    /// The staff roles that a host has given a person.
    pub fn appointments(&self, person: &str) -> impl Iterator<Item = &str> {
        self.tables.appointments.iter().filter(move |((holder, _), _)| holder == person).map(|(_, role)| role.as_str())
    }

    /// How a scene stands, or None if there is no such instance. With no person, lines that depend on who is looking
    /// are left out.
    pub fn board(&self, instance: &Instance, person: Option<&str>) -> Option<Board> {
        let (rules, scene, progress) = self.stage(instance).ok()?;
        let frame = Frame { me: person.map(String::from), ..Frame::new(rules, Some(instance.clone())) };
        let lines = scene.board.iter().filter(|(_, line)| person.is_some() || !line.reads("me"));
        let timeouts = scene.arcs_from(&progress.state).filter_map(|(_, arc)| match &arc.trigger {
            Trigger::Timeout(delay) if progress.is_running => {
                self.milliseconds(&frame, delay).ok().filter(|it| *it > 0)
            }
            _ => None,
        });
        let state = scene.states.iter().find(|state| state.name == progress.state)?;
        Some(Board {
            state: state.name.clone(),
            headline: self.fill(&frame, &state.headline),
            is_paused: progress.paused_since.is_some(),
            held: progress
                .paused_since
                .map(|_| format!("{} is paused until the host opens it", scene.name))
                .or_else(|| self.shortfall(instance)),
            timer: timeouts.min().map(|length| (progress.since, progress.since + length)),
            lines: lines
                .map(|(label, line)| (label.clone(), self.fill(&frame, line)))
                .filter(|(_, it)| !it.is_empty())
                .collect(),
        })
    }

    /// Who is in a scene.
    pub fn members(&self, instance: &Instance) -> Vec<Member> {
        let Ok((_, scene, _)) = self.stage(instance) else { return Vec::new() };
        let members = self.cast(instance).into_iter().map(|actor| Member {
            name: name::shown(actor.name).into(),
            role: actor.role.into(),
            script: scene.staff.iter().position(|script| script.name == actor.name),
        });
        members.collect()
    }

    /// Each message that an arc would take from the person now, as far as that can be known without its values.
    pub fn sayables(&self, person: &str) -> Vec<Sayable> {
        let Ok(speaker) = self.speaker(person) else { return Vec::new() };
        let Ok((rules, scene, progress)) = self.stage(&speaker.scene) else { return Vec::new() };
        // This runs for everybody at every change, so most messages are ruled out before any reason is worded.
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

    /// The first arc that no guard rules out before the message's values are known.
    fn likely_arc<'r>(&self, frame: &'r Frame, speaker: &Speaker, message: &Message) -> Outcome<&'r Utterance> {
        let arcs = self.arcs_for(&frame.rules, speaker, &message.name)?.into_iter();
        let attempts = arcs.map(|(arc, utterance)| self.may_pass(frame, arc, utterance).map(|()| utterance));
        first_that_works(attempts).unwrap_or_else(|| Err("no rule accepts it".into()))
    }

    /// Tries the guards that need none of a message's values. One that fails to run is reported when the message is sent.
    pub(super) fn may_pass(&self, frame: &Frame, arc: &Arc, utterance: &Utterance) -> Outcome {
        let is_known = |it: &&Guard| {
            !utterance.pattern.variables.iter().any(|bound| {
                it.test.reads.contains(bound) || it.otherwise.as_ref().is_some_and(|reason| reason.reads(bound))
            })
        };
        match self.pass_guards(frame, arc.guards.iter().filter(is_known)) {
            Err(Stop::Fault(_)) => Ok(()),
            outcome => outcome,
        }
    }

    /// For each field, what an open obligation asks for, or else what the arc suggests.
    pub(super) fn suggestions(&self, speaker: &Speaker, message: &Message) -> Outcome<Vec<Option<Value>>> {
        let frame = self.frame_of(speaker)?;
        let utterance = self.likely_arc(&frame, speaker, message)?;
        let asked = self.debts(&frame.rules, &speaker.name).find_map(|(_, debt)| {
            frame
                .rules
                .norm(&debt.norm)
                .filter(|norm| norm.discharged_by.message == message.name)
                .map(|norm| debt.asks(norm))
        });
        let suggestion = |(index, suggested): (usize, &Option<_>)| {
            asked
                .as_ref()
                .and_then(|asked| asked.get(index)?.clone())
                .or_else(|| self.evaluate(&frame, suggested.as_ref()?).ok())
        };
        Ok(utterance.suggestions.iter().enumerate().map(suggestion).collect())
    }

    /// All that [`Order::Set`](crate::Order::Set) can change in one institution.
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
