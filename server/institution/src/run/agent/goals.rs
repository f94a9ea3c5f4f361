//! Parsing of the orders that people give their agents, such as `Buy(cod, 40)`, into goals.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::super::drafts;
use super::super::refusal::ErrandSlip;
use super::super::{Reason, Refusal, Society, StepError, StepResult};
use crate::call::{self, Arguments, Call};
use crate::errand::{Errand, TERMS};
use crate::movement::{Direction, Movement, PlaceKind};
use crate::rules::Message;
use crate::value::Type;
use crate::{Rules, Value, Values, name};

const MAX_QUANTITY: i64 = 1000;
const MAX_EXPIRY_SECONDS: i64 = 7 * 24 * 3600;
const MAX_SUGGESTIONS: usize = 3;
/// The characters that may separate an argument's name from its value, as in `quantity = 2`.
const NAMING: [char; 3] = ['=', ':', '＝'];
const UNITS: [(&[&str], i64); 4] = [
    (&["", "s", "sec", "second", "seconds"], 1),
    (&["m", "min", "minute", "minutes"], 60),
    (&["h", "hour", "hours"], 3600),
    (&["d", "day", "days"], 24 * 3600),
];

/// What an order asks an agent to do: reach a place, say a message or run an errand.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub(super) text: String,
    /// The institution that the goal is in. `None` for an order to leave whichever one the person is in.
    pub(super) institution: Option<String>,
    pub(super) aim: Objective,
    pub(super) quantity: u32,
    pub(super) budget: Option<i64>,
    pub(super) expiry: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Objective {
    /// Enter or leave the named place. The place is `None` for the institution as a whole.
    Move(Movement, Option<String>),
    /// Say a message. Holds its name, and its full text as it will be sent.
    Say(String, String),
    /// Run an errand. Holds its name, the values of its fields, and its default expiry in milliseconds.
    Errand(String, Values, u64),
}

impl Goal {
    /// Returns the order as text that [`Society::goal`] can read again. It contains no password.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the text of the message to say, if this goal is to say one. If the message has a password field, the
    /// caller must confirm it with [`Draft::vouch`](crate::Draft::vouch).
    pub fn saying(&self) -> Option<&str> {
        if let Objective::Say(_, written) = &self.aim { Some(written) } else { None }
    }

    /// Returns the time limit that the order gave, in milliseconds.
    pub fn expiry(&self) -> Option<u64> {
        self.expiry
    }

    /// Returns the default time limit of an errand from its rule file, in milliseconds. `None` for any other goal.
    pub fn errand_time(&self) -> Option<u64> {
        if let Objective::Errand(.., expiry) = self.aim { Some(expiry) } else { None }
    }

    pub(super) fn new(text: String, institution: Option<&Rules>, aim: Objective) -> Self {
        let institution = institution.map(|rules| rules.name.clone());
        Self { text, institution, aim, quantity: 1, budget: None, expiry: None }
    }
}

/// A template for an order that an agent can be given, with the name of each value that the person must fill in.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GoalForm {
    pub text: String,
    pub about: String,
    pub is_errand: bool,
    /// For each value that the person must fill in, the options to choose from. The list is empty if the value is not
    /// limited to options.
    pub blanks: Vec<Vec<String>>,
}

impl Society {
    /// Parses an order such as `EnterScene(Meeting)`, `Bid(40)` or `Buy(cod, 40, quantity = 2)`, in any case and with
    /// any spacing. A name that two institutions share means the one that the person is in, unless it is written
    /// `Institution.Name`.
    #[doc(hidden)]
    pub fn goal(&self, person: &str, typed: &str) -> Result<Goal, Refusal> {
        let call = parse_order(typed);
        let called = call.name;
        let inside = call.inside().map(str::trim);
        let closed = |name: &str| inside.ok_or_else(|| StepError::from(Reason::UnclosedBracket(name)));
        let shown = |name: &str| format!("{name}({})", plain(inside.unwrap_or("…")));
        if let Some(movement) = Movement::named(called) {
            let goal = closed(movement.name()).and_then(|place| self.move_goal(person, movement, place));
            return goal.map_err(|error| error.into_refusal(shown(movement.name())));
        }
        let (institutions, bare) = self.institutions_named(person, called);
        for rules in institutions {
            let prefixed = |name: &str| self.prefixed(rules, name, |other| other.orderable().any(|it| it == name));
            let Some(name) = name::find(bare, rules.orderable()) else { continue };
            if let Some(errand) = rules.errand(name) {
                let goal = closed(name).and_then(|inside| errand_goal(rules, errand, &prefixed(name), inside));
                return goal.map_err(|error| error.into_refusal(shown(name)));
            } else if let Some(message) = rules.message(name) {
                let goal =
                    closed(name).and_then(|inside| message_goal(rules, message, &prefixed(name), person, inside));
                return goal.map_err(|error| error.into_refusal(format!("{name}(…)")));
            }
        }
        // Quote only the first word, because what follows an unknown name may be a password.
        let word = call::first_word(&call);
        let wanted = format!("{word}({})", inside.unwrap_or_default());
        let error = StepError::from(Reason::NoGoalCalled { typed: &word, advice: nearest(&wanted, self.goal_forms()) });
        Err(error.into_refusal(if word == typed.trim() { word } else { format!("{word}(…)") }))
    }

    /// Returns every order that a visitor can give: errands first, then rooms, messages, and the rest of the doors.
    #[doc(hidden)]
    pub fn goal_forms(&self) -> Vec<GoalForm> {
        let mut ranked: BTreeMap<Section, Vec<GoalForm>> = BTreeMap::new();
        for rules in &self.institutions {
            let mut add = |rank: Section, name: &str, values: Vec<&str>, about: &str, blanks| {
                let form = GoalForm {
                    text: format!("{name}({})", values.join(", ")),
                    about: about.into(),
                    is_errand: rank == Section::Errands,
                    blanks,
                };
                ranked.entry(rank).or_default().push(form);
            };
            for name in rules.orderable() {
                let (rank, fields, about) = match (rules.errand(name), rules.message(name)) {
                    (Some(errand), _) => (Section::Errands, &errand.fields[..], &errand.about),
                    (_, Some(message)) if message.has_password() => (Section::Messages, &[][..], &message.about),
                    (_, Some(message)) if rules.is_for_visitors(name) => {
                        (Section::Messages, &message.fields[..], &message.about)
                    }
                    _ => continue,
                };
                let name = self.prefixed(rules, name, |other| other.orderable().any(|it| it == name));
                let options = |(_, kind): &(String, Type)| {
                    if let Type::Choice(it) = kind { it.parts.clone() } else { Vec::new() }
                };
                add(
                    rank,
                    &name,
                    fields.iter().map(|(field, _)| field.as_str()).collect(),
                    about,
                    fields.iter().map(options).collect(),
                );
            }
            let scenes = rules.scenes.iter().map(|it| (PlaceKind::Scene, &it.name, &it.about));
            let transitions = rules.transitions.iter().map(|it| (PlaceKind::Transition, &it.name, &it.about));
            for (kind, name, about) in scenes.chain(transitions) {
                let (entering, leaving) = match kind {
                    PlaceKind::Scene => (Section::Rooms, Section::SceneExits),
                    _ => (Section::Transitions, Section::Transitions),
                };
                let place = self.prefixed(rules, name, |other| other.places(kind).any(|it| it == name));
                add(entering, Movement::new(Direction::Enter, kind).name(), vec![&place], about, Vec::new());
                add(leaving, Movement::new(Direction::Exit, kind).name(), vec![&place], "", Vec::new());
            }
            add(Section::Entrances, Movement::EnterInstitution.name(), vec![&rules.name], &rules.about, Vec::new());
        }
        if !self.institutions.is_empty() {
            ranked.entry(Section::Rooms).or_default().push(GoalForm {
                text: format!("{}()", Movement::ExitInstitution),
                about: "Go back out to the garden".into(),
                is_errand: false,
                blanks: Vec::new(),
            });
        }
        ranked.into_values().flatten().collect()
    }

    fn move_goal(&self, person: &str, verb: Movement, typed: &str) -> StepResult<Goal> {
        let kind = verb.place_kind();
        let typed = call::unquote(typed).map_or(typed.into(), |(inside, _)| inside);
        if typed.is_empty() && verb == Movement::ExitInstitution {
            return Ok(Goal::new(format!("{verb}()"), None, Objective::Move(verb, None)));
        }
        let (institutions, bare) = self.institutions_named(person, &typed);
        let found = institutions.iter().find_map(|rules| Some((*rules, name::find(bare, rules.places(kind))?)));
        let Some((rules, place)) = found else {
            let advice = nearest(&format!("{verb}({typed})"), self.goal_forms());
            return Err(Reason::NoPlaceCalled { kind, typed: plain(&typed), advice }.into());
        };
        let text = format!("{verb}({})", self.prefixed(rules, place, |other| other.places(kind).any(|it| it == place)));
        let place = if kind == PlaceKind::Institution { None } else { Some(place.into()) };
        Ok(Goal::new(text, Some(rules), Objective::Move(verb, place)))
    }

    /// Splits any `Institution.` prefix off a name. Returns the institutions to search, the person's own first, and the
    /// bare name.
    fn institutions_named<'a>(&self, person: &str, typed: &'a str) -> (Vec<&Rules>, &'a str) {
        let mut institutions = Vec::from_iter(self.institutions.iter().map(|rules| &**rules));
        institutions.sort_by_key(|rules| self.visit(person).is_none_or(|visit| visit.institution != rules.name));
        let Some((prefix, bare)) = typed.split_once('.') else { return (institutions, typed) };
        institutions.retain(|rules| name::key(&rules.name) == name::key(prefix));
        (institutions, bare)
    }

    /// Returns `name` as `Institution.Name` if `has_it` says that another institution also uses the name, and otherwise
    /// unchanged.
    fn prefixed(&self, rules: &Rules, name: &str, has_it: impl Fn(&Rules) -> bool) -> String {
        let is_shared = self.institutions.iter().any(|other| other.name != rules.name && has_it(other));
        if is_shared { format!("{}.{name}", rules.name) } else { name.into() }
    }
}

/// Parses an order to an agent. A movement may also be written without brackets, as in `EnterScene Meeting`.
fn parse_order(typed: &str) -> Call<'_> {
    let call = Call::parse(typed);
    if call.arguments == Arguments::Absent
        && let Some((name, place)) = call.name.split_once(' ')
        && Movement::named(name).is_some()
    {
        return Call { name, arguments: Arguments::Closed(place) };
    }
    call
}

/// The groups in which [`Society::goal_forms`] lists orders, from first to last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Errands,
    Rooms,
    Messages,
    Entrances,
    SceneExits,
    Transitions,
}

impl Rules {
    /// Returns the names of the errands and messages that an agent can be ordered to carry out.
    fn orderable(&self) -> impl Iterator<Item = &str> + Clone {
        let messages = self.messages.iter().filter(|it| !it.is_report).map(|it| it.name.as_str());
        self.errands.iter().map(|it| it.name.as_str()).chain(messages)
    }

    fn places(&self, kind: PlaceKind) -> std::vec::IntoIter<&str> {
        let names: Vec<&str> = match kind {
            PlaceKind::Scene => self.scenes.iter().map(|it| it.name.as_str()).collect(),
            PlaceKind::Transition => self.transitions.iter().map(|it| it.name.as_str()).collect(),
            PlaceKind::Institution => vec![&self.name],
        };
        names.into_iter()
    }

    fn is_for_visitors(&self, message: &str) -> bool {
        let utterances = self.scenes.iter().flat_map(|scene| &scene.arcs).filter_map(|arc| arc.utterance());
        utterances
            .filter(|it| it.pattern.message == message)
            .flat_map(|it| &it.senders)
            .any(|role| !self.is_staff(role))
    }
}

/// Builds the goal of saying a message, from `inside`, the typed text between its brackets. Values that are left off
/// take the rule file's suggestions when it is said. If the message has a password field, no value is kept, since any
/// of them might be the password.
fn message_goal(rules: &Rules, message: &Message, called: &str, person: &str, inside: &str) -> StepResult<Goal> {
    let typed = if message.has_password() {
        Vec::new()
    } else {
        drafts::split(message, &Call { name: called, arguments: Arguments::Closed(inside) })?
    };
    let values = typed.iter().zip(&message.fields).map(|(typed, field)| value_of(field, typed));
    let values = values.collect::<StepResult<Vec<_>>>()?;
    let text = format!("{called}({})", Vec::from_iter(values.iter().map(call::format_value)).join(", "));
    let own = Vec::from_iter(message.fields.iter().map(|_| Value::from(person)));
    let said = message.written(if message.has_password() { &own } else { &values });
    Ok(Goal::new(text, Some(rules), Objective::Say(message.name.clone(), said)))
}

/// Builds the goal of running an errand, from its typed arguments. One written as `name = value` fills the field of
/// that name, and any other fills the first field that is still empty.
fn errand_goal(rules: &Rules, errand: &Errand, called: &str, mut rest: &str) -> StepResult<Goal> {
    let fields = || errand.fields.iter().map(|(name, _)| name.as_str());
    let misspelt = |slip: ErrandSlip| {
        let form = format!("{}({})", errand.name, Vec::from_iter(fields()).join(", "));
        StepError::from(Reason::ErrandUsage { slip, form })
    };
    let mut given: BTreeMap<&str, String> = BTreeMap::new();
    while !rest.is_empty() {
        let named = rest.split_once(NAMING).filter(|(key, _)| name::is_identifier(key.trim()));
        let (key, written) = match named {
            Some((key, value)) => (name::find(key, fields().chain(TERMS)), value.trim()),
            None => (fields().chain(TERMS).find(|key| !given.contains_key(key)), rest),
        };
        let key = key.ok_or_else(|| misspelt(ErrandSlip::UnknownValue))?;
        let (value, after) = call::next_value(written);
        if given.insert(key, value).is_some() {
            return Err(misspelt(ErrandSlip::GivenTwice(key)));
        }
        rest = after.trim();
    }

    let mut values = Values::new();
    let mut written = Vec::new();
    for field in &errand.fields {
        let typed = given.get(field.0.as_str()).ok_or_else(|| misspelt(ErrandSlip::Missing(&field.0)))?;
        let value = value_of(field, typed)?;
        let is_like_a_term = value.text().contains(NAMING);
        written.push(if is_like_a_term { value.to_toml() } else { call::format_value(&value) });
        values.insert(field.0.clone(), value);
    }
    let mut term = |key: &str, most: i64| {
        let Some(typed) = given.get(key) else { return Ok(None) };
        let (number, refusal) = match key {
            "expiry" => (seconds(typed), Reason::BadExpiry { most }),
            _ => (Type::Int.read(typed).ok().map(|it| it.int()), Reason::BadNumber { term: key, most }),
        };
        let number = number.filter(|number| (1..=most).contains(number)).ok_or(refusal)?;
        written.push(format!("{key} = {number}"));
        StepResult::Ok(Some(number))
    };
    let quantity = term("quantity", MAX_QUANTITY)?.unwrap_or(1) as u32;
    let budget = term("budget", crate::limits::NUMBER)?;
    let expiry = term("expiry", MAX_EXPIRY_SECONDS)?.map(|seconds| seconds as u64 * 1000);
    let aim = Objective::Errand(errand.name.clone(), values, errand.expiry);
    Ok(Goal { quantity, budget, expiry, ..Goal::new(format!("{called}({})", written.join(", ")), Some(rules), aim) })
}

fn value_of((field, kind): &(String, Type), typed: &str) -> StepResult<Value> {
    kind.read(typed).map_err(|cause| Reason::BadValue { field, cause }.into())
}

/// Parses a duration such as `90`, `10 min` or `2h` into seconds.
fn seconds(typed: &str) -> Option<i64> {
    let typed = name::key(typed);
    let (number, unit) = typed.split_at(typed.find(|c: char| !c.is_ascii_digit()).unwrap_or(typed.len()));
    number.parse::<i64>().ok()?.checked_mul(UNITS.iter().find(|(names, _)| names.contains(&unit))?.1)
}

/// Makes typed text safe to show: removes invisible characters, and cuts it short.
fn plain(typed: &str) -> String {
    typed.chars().filter(|c| !name::is_invisible(*c)).take(80).collect()
}

/// Returns the end of an error message, which suggests the orders most like what was typed, by name or by argument.
pub(super) fn nearest(typed: &str, forms: Vec<GoalForm>) -> String {
    let parts = |text: &str| {
        let call = Call::parse(text);
        [call.name, call.inside().unwrap_or_default().trim_end_matches(')')].map(|part| name::key(&plain(part)))
    };
    let [called, inside] = parts(typed);
    let alike = |a: &str, b: &str| if a.is_empty() { 0.0 } else { strsim::normalized_damerau_levenshtein(a, b) };
    let likeness = |form: &GoalForm| {
        let [name, values] = parts(&form.text);
        // Only a movement has a real name in its brackets. Other forms just list their fields.
        let values = if Movement::names().any(|verb| form.text.starts_with(verb)) { values } else { String::new() };
        (alike(&called, &name) + 1.5 * alike(&inside, &values).powi(2)).max(1.5 * alike(&called, &values).powi(2))
    };
    if [&called, &inside].iter().any(|it| *it == "garden") {
        return "; the way to the garden is ExitInstitution()".into();
    }
    let mut ranked = Vec::from_iter(forms.into_iter().map(|form| (likeness(&form), form.text)));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names = Vec::from_iter(ranked.into_iter().take(MAX_SUGGESTIONS).map(|(_, text)| text));
    if names.is_empty() { String::new() } else { format!("; the nearest goals are: {}", names.join(", ")) }
}
