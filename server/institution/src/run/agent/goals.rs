//! Understanding an order as a person types it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::super::typed::{self, COMMAS};
use super::super::{Outcome, Refusal, Society, Stop};
use crate::errand::{Errand, TERMS};
use crate::read::MOVES;
use crate::rules::Message;
use crate::value::Type;
use crate::{Rules, Value, Values, name};

const MOST_QUANTITY: i64 = 1000;
const LONGEST_EXPIRY_SECONDS: i64 = 7 * 24 * 3600;
const MOST_ADVISED: usize = 3;
/// What stands between a value's name and the value.
const NAMING: [char; 3] = ['=', ':', '＝'];
const UNITS: [(&[&str], i64); 4] = [
    (&["", "s", "sec", "second", "seconds"], 1),
    (&["m", "min", "minute", "minutes"], 60),
    (&["h", "hour", "hours"], 3600),
    (&["d", "day", "days"], 24 * 3600),
];

/// What an order asks for.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub(super) text: String,
    /// None for the way out of whichever the person is in.
    pub(super) institution: Option<String>,
    pub(super) aim: Aim,
    pub(super) quantity: u32,
    pub(super) budget: Option<i64>,
    pub(super) expiry: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Aim {
    /// One of [`MOVES`], and its place. The garden is None.
    Move(#[serde(deserialize_with = "verb")] Verb, Option<String>),
    /// A message's name, and all of it as it will be sent.
    Say(String, String),
    /// With how long it lasts unless the order says.
    Errand(String, Values, u64),
}

impl Goal {
    /// The order as [`Society::goal`] would read it again. It holds no password.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The message to send on arriving, if that is the goal. Any password in it is for the caller to vouch for.
    pub fn saying(&self) -> Option<&str> {
        if let Aim::Say(_, written) = &self.aim { Some(written) } else { None }
    }

    /// The milliseconds that the order gives itself, if it does.
    pub fn expiry(&self) -> Option<u64> {
        self.expiry
    }

    /// For an errand, the milliseconds that its rule file gives it.
    pub fn errand_time(&self) -> Option<u64> {
        if let Aim::Errand(.., expiry) = self.aim { Some(expiry) } else { None }
    }

    pub(super) fn new(text: String, institution: Option<&Rules>, aim: Aim) -> Self {
        let institution = institution.map(|rules| rules.name.clone());
        Self { text, institution, aim, quantity: 1, budget: None, expiry: None }
    }
}

/// An order that can be given, with the name of each value that the person must choose.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GoalForm {
    pub text: String,
    pub about: String,
    pub is_errand: bool,
    /// For each such value, its options if it has any.
    pub blanks: Vec<Vec<String>>,
}

impl Society {
    /// Reads `EnterScene(Meeting)`, `Bid(40)` or `Buy(cod, 40, quantity = 2)`, in any case and with any spacing.
    /// A name that two institutions have means the one that the person is in, or can be written `Institution.Name`.
    #[doc(hidden)]
    pub fn goal(&self, person: &str, typed: &str) -> Result<Goal, Refusal> {
        let bracketed =
            typed.trim().split_once(['(', '（']).map(|(called, rest)| (called, rest.strip_suffix([')', '）'])));
        let spaced = typed.trim().split_once(' ').filter(|(verb, _)| name::find(verb, MOVES.into_iter()).is_some());
        let (called, inside) =
            bracketed.or(spaced.map(|(verb, place)| (verb, Some(place)))).unwrap_or((typed, Some("")));
        let inside = inside.map(str::trim);
        let closed = |name: &str| inside.ok_or_else(|| Stop::from(format!("close the bracket: {name}(…)")));
        let shown = |name: &str| format!("{name}({})", plain(inside.unwrap_or("…")));
        if let Some(verb) = name::find(called, MOVES.into_iter()) {
            let goal = closed(verb).and_then(|place| self.move_goal(person, verb, place));
            return goal.map_err(|stop| stop.refusing(shown(verb)));
        }
        let (institutions, bare) = self.institutions_named(person, called);
        for rules in institutions {
            let prefixed = |name: &str| self.prefixed(rules, name, |other| other.orderable().any(|it| it == name));
            let Some(name) = name::find(bare, rules.orderable()) else { continue };
            if let Some(errand) = rules.errand(name) {
                let goal = closed(name).and_then(|inside| errand_goal(rules, errand, &prefixed(name), inside));
                return goal.map_err(|stop| stop.refusing(shown(name)));
            } else if let Some(message) = rules.message(name) {
                let goal =
                    closed(name).and_then(|inside| message_goal(rules, message, &prefixed(name), person, inside));
                return goal.map_err(|stop| stop.refusing(format!("{name}(…)")));
            }
        }
        // What follows a name that is not known may be a password.
        let word: String = called.trim().chars().take_while(|c| name::is_word_char(*c)).take(40).collect();
        let wanted = format!("{word}({})", inside.unwrap_or_default());
        let reason = format!("there is no goal called {word:?}{}", nearest(&wanted, self.goal_forms()));
        Err(Stop::from(reason).refusing(if word == typed.trim() { word } else { format!("{word}(…)") }))
    }

    /// Every order that a visitor can give: errands first, then rooms, messages, and the rest of the doors.
    #[doc(hidden)]
    pub fn goal_forms(&self) -> Vec<GoalForm> {
        let mut ranked: BTreeMap<u8, Vec<GoalForm>> = BTreeMap::new();
        for rules in &self.institutions {
            let mut add = |rank: u8, name: &str, values: Vec<&str>, about: &str, blanks| {
                let form = GoalForm {
                    text: format!("{name}({})", values.join(", ")),
                    about: about.into(),
                    is_errand: rank == 0,
                    blanks,
                };
                ranked.entry(rank).or_default().push(form);
            };
            for name in rules.orderable() {
                let (rank, fields, about) = match (rules.errand(name), rules.message(name)) {
                    (Some(errand), _) => (0, &errand.fields[..], &errand.about),
                    (_, Some(message)) if message.has_password() => (2, &[][..], &message.about),
                    (_, Some(message)) if rules.is_for_visitors(name) => (2, &message.fields[..], &message.about),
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
            let scenes = rules.scenes.iter().map(|it| ([1, 4], "Scene", &it.name, &it.about));
            for (ranks, kind, name, about) in
                scenes.chain(rules.transitions.iter().map(|it| ([5, 5], "Transition", &it.name, &it.about)))
            {
                let place = self.prefixed(rules, name, |other| other.places(kind).any(|it| it == name));
                add(ranks[0], &format!("Enter{kind}"), vec![&place], about, Vec::new());
                add(ranks[1], &format!("Exit{kind}"), vec![&place], "", Vec::new());
            }
            add(3, "EnterInstitution", vec![&rules.name], &rules.about, Vec::new());
        }
        let text = "ExitInstitution()".into();
        let about = "Go back out to the garden".into();
        ranked.entry(1).or_default().extend(self.institutions.first().map(|_| GoalForm {
            text,
            about,
            is_errand: false,
            blanks: Vec::new(),
        }));
        ranked.into_values().flatten().collect()
    }

    fn move_goal(&self, person: &str, verb: &'static str, typed: &str) -> Outcome<Goal> {
        let kind = verb.trim_start_matches("Enter").trim_start_matches("Exit");
        let typed = typed::quoted(typed).map_or(typed.into(), |(inside, _)| inside);
        if typed.is_empty() && verb == "ExitInstitution" {
            return Ok(Goal::new(format!("{verb}()"), None, Aim::Move(verb, None)));
        }
        let (institutions, bare) = self.institutions_named(person, &typed);
        let found = institutions.iter().find_map(|rules| Some((*rules, name::find(bare, rules.places(kind))?)));
        let Some((rules, place)) = found else {
            let advice = nearest(&format!("{verb}({typed})"), self.goal_forms());
            return Err(format!("there is no {} called {:?}{advice}", kind.to_lowercase(), plain(&typed)).into());
        };
        let text = format!("{verb}({})", self.prefixed(rules, place, |other| other.places(kind).any(|it| it == place)));
        Ok(Goal::new(text, Some(rules), Aim::Move(verb, (kind != "Institution").then(|| place.into()))))
    }

    /// The institutions in which to look for a name, the person's own first, and the name without any prefix.
    fn institutions_named<'a>(&self, person: &str, typed: &'a str) -> (Vec<&Rules>, &'a str) {
        let mut institutions = Vec::from_iter(self.institutions.iter().map(|rules| &**rules));
        institutions.sort_by_key(|rules| self.visit(person).is_none_or(|visit| visit.institution != rules.name));
        let Some((prefix, bare)) = typed.split_once('.') else { return (institutions, typed) };
        institutions.retain(|rules| name::key(&rules.name) == name::key(prefix));
        (institutions, bare)
    }

    /// A name, with its institution's before it if another has it too.
    fn prefixed(&self, rules: &Rules, name: &str, has_it: impl Fn(&Rules) -> bool) -> String {
        let is_shared = self.institutions.iter().any(|other| other.name != rules.name && has_it(other));
        if is_shared { format!("{}.{name}", rules.name) } else { name.into() }
    }
}

impl Rules {
    fn orderable(&self) -> impl Iterator<Item = &str> + Clone {
        let messages = self.messages.iter().filter(|it| !it.is_report).map(|it| it.name.as_str());
        self.errands.iter().map(|it| it.name.as_str()).chain(messages)
    }

    fn places(&self, kind: &str) -> std::vec::IntoIter<&str> {
        let names: Vec<&str> = match kind {
            "Scene" => self.scenes.iter().map(|it| it.name.as_str()).collect(),
            "Transition" => self.transitions.iter().map(|it| it.name.as_str()).collect(),
            _ => vec![&self.name],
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

/// Values that are left off take their suggestions when it is said. Beside a password none is kept, as it may be one.
fn message_goal(rules: &Rules, message: &Message, called: &str, person: &str, inside: &str) -> Outcome<Goal> {
    let typed = if message.has_password() { Vec::new() } else { typed::split(message, &format!("{inside})"))? };
    let values = typed.iter().zip(&message.fields).map(|(typed, field)| value_of(field, typed));
    let values = values.collect::<Outcome<Vec<_>>>()?;
    let text = format!("{called}({})", Vec::from_iter(values.iter().map(typed::written)).join(", "));
    let own = Vec::from_iter(message.fields.iter().map(|_| Value::from(person)));
    let said = message.written(if message.has_password() { &own } else { &values });
    Ok(Goal::new(text, Some(rules), Aim::Say(message.name.clone(), said)))
}

/// Each value goes to the field that it names, or else to the next in order.
fn errand_goal(rules: &Rules, errand: &Errand, called: &str, mut rest: &str) -> Outcome<Goal> {
    let fields = || errand.fields.iter().map(|(name, _)| name.as_str());
    let misspelt = |cause: &str| {
        let form = format!("{}({})", errand.name, Vec::from_iter(fields()).join(", "));
        Stop::from(format!(
            "{cause}; write it as {form}, and if you like add quantity = N, budget = N or expiry = SECONDS"
        ))
    };
    let mut given: BTreeMap<&str, String> = BTreeMap::new();
    while !rest.is_empty() {
        let named = rest.split_once(NAMING).filter(|(key, _)| name::is_identifier(key.trim()));
        let (key, written) = match named {
            Some((key, value)) => (name::find(key, fields().chain(TERMS)), value.trim()),
            None => (fields().chain(TERMS).find(|key| !given.contains_key(key)), rest),
        };
        let key = key.ok_or_else(|| misspelt("it has a value that is not known"))?;
        let (value, after) = typed::quoted(written).unwrap_or_else(|| {
            let (value, after) = written.split_once(COMMAS).unwrap_or((written, ""));
            (value.trim().into(), after)
        });
        if given.insert(key, value).is_some() {
            return Err(misspelt(&format!("the {key} is given twice")));
        }
        rest = after.trim();
    }

    let mut values = Values::new();
    let mut written = Vec::new();
    for field in &errand.fields {
        let typed = given.get(field.0.as_str()).ok_or_else(|| misspelt(&format!("the {} is missing", field.0)))?;
        let value = value_of(field, typed)?;
        let is_like_a_term = value.text().contains(NAMING);
        written.push(if is_like_a_term { value.to_toml() } else { typed::written(&value) });
        values.insert(field.0.clone(), value);
    }
    let mut term = |key: &str, most: i64| {
        let Some(typed) = given.get(key) else { return Ok(None) };
        let number = if key == "expiry" { seconds(typed) } else { Type::Int.read(typed).ok().map(|it| it.int()) };
        let unit = if key == "expiry" { " seconds, or a time such as 10 min" } else { "" };
        let number = number.filter(|number| (1..=most).contains(number));
        let number = number.ok_or_else(|| format!("the {key} must be a whole number from 1 to {most}{unit}"))?;
        written.push(format!("{key} = {number}"));
        Outcome::Ok(Some(number))
    };
    let quantity = term("quantity", MOST_QUANTITY)?.unwrap_or(1) as u32;
    let budget = term("budget", crate::limits::NUMBER)?;
    let expiry = term("expiry", LONGEST_EXPIRY_SECONDS)?.map(|seconds| seconds as u64 * 1000);
    let aim = Aim::Errand(errand.name.clone(), values, errand.expiry);
    Ok(Goal { quantity, budget, expiry, ..Goal::new(format!("{called}({})", written.join(", ")), Some(rules), aim) })
}

fn value_of((field, kind): &(String, Type), typed: &str) -> Outcome<Value> {
    kind.read(typed).map_err(|cause| format!("{field}: {cause}").into())
}

/// From `90`, `10 min` or `2h`.
fn seconds(typed: &str) -> Option<i64> {
    let typed = name::key(typed);
    let (number, unit) = typed.split_at(typed.find(|c: char| !c.is_ascii_digit()).unwrap_or(typed.len()));
    number.parse::<i64>().ok()?.checked_mul(UNITS.iter().find(|(names, _)| names.contains(&unit))?.1)
}

/// What was typed, as it can be shown.
fn plain(typed: &str) -> String {
    typed.chars().filter(|c| !name::is_invisible(*c)).take(80).collect()
}

/// The end of a sentence that names the forms most like what was typed, as a whole or in either part.
pub(super) fn nearest(typed: &str, forms: Vec<GoalForm>) -> String {
    let parts = |text: &str| {
        let (called, inside) = text.split_once('(').unwrap_or((text, ""));
        [called, inside.trim_end_matches(')')].map(|part| name::key(&plain(part)))
    };
    let [called, inside] = parts(typed);
    let alike = |a: &str, b: &str| if a.is_empty() { 0.0 } else { strsim::normalized_damerau_levenshtein(a, b) };
    let likeness = |form: &GoalForm| {
        let [name, values] = parts(&form.text);
        // Only a door has a name in its brackets.
        let values = if MOVES.iter().any(|verb| form.text.starts_with(verb)) { values } else { String::new() };
        (alike(&called, &name) + 1.5 * alike(&inside, &values).powi(2)).max(1.5 * alike(&called, &values).powi(2))
    };
    if [&called, &inside].iter().any(|it| *it == "garden") {
        return "; the way to the garden is ExitInstitution()".into();
    }
    let mut ranked = Vec::from_iter(forms.into_iter().map(|form| (likeness(&form), form.text)));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names = Vec::from_iter(ranked.into_iter().take(MOST_ADVISED).map(|(_, text)| text));
    if names.is_empty() { String::new() } else { format!("; the nearest goals are: {}", names.join(", ")) }
}

/// An alias keeps serde from borrowing it.
type Verb = &'static str;

fn verb<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Verb, D::Error> {
    let verb = String::deserialize(deserializer)?;
    MOVES.into_iter().find(|known| *known == verb).ok_or_else(|| serde::de::Error::unknown_variant(&verb, &MOVES))
}
