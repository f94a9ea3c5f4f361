//! The functions that an expression can call.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::evaluate::{Environment, part};
use crate::Value::{self, Bool, Int, List, Map, Text};
use crate::{cost, name};

/// Names of the functions that rule files have in addition to CEL's own.
pub(super) const FUNCTIONS: [&str; 24] = [
    "abs", "best", "credit", "draw", "fact", "get", "holds", "join", "keys", "max", "members", "min", "only", "owes",
    "people", "present", "random", "ranked", "role", "same", "shuffle", "sum", "values", "without",
];

/// Why a call of a built-in function failed.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum FunctionError {
    #[error("the list is empty")]
    EmptyList,
    #[error("the first number is above the second")]
    EmptyRange,
    #[error("it is too large")]
    Overflow,
    #[error("it does not take these arguments")]
    WrongArguments,
    #[error(transparent)]
    TooCostly(#[from] cost::TooCostly),
}

/// A question that a function asks of the running institution, such as a person's credit.
pub(crate) enum Query<'a> {
    Credit(&'a str),
    Role(&'a str),
    Holds(&'a str, &'a str),
    Owes(&'a str, &'a str),
    Fact(&'a str, &'a str),
    Members {
        role: &'a str,
        with_staff: bool,
        /// Whether to include people who have dropped out, and still have their seats.
        with_away: bool,
    },
    /// A request for random numbers: the lowest, the highest (inclusive), and how many.
    Random(i64, i64, usize),
}

pub(super) fn call<'a>(
    name: &str,
    mut arguments: Vec<Cow<'a, Value>>,
    environment: &dyn Environment,
) -> Result<Cow<'a, Value>, FunctionError> {
    cost::spend(cost::LOOKUP)?;
    if let ("get", [map, key, otherwise]) = (name, arguments.as_mut_slice()) {
        let map = std::mem::replace(map, Cow::Owned(Int(0)));
        let otherwise = std::mem::replace(otherwise, Cow::Owned(Int(0)));
        return Ok(part(map, |map| map.entry(key.text())).unwrap_or(otherwise));
    }
    let arguments = Vec::from_iter(arguments.iter().map(|it| &**it));
    cost::spend(cost_of(name, &arguments))?;
    let made = apply(name, &arguments, environment)?;
    cost::spend(made.cost())?;
    Ok(Cow::Owned(made))
}

/// Returns the cost of calling a function, apart from the cost of building its result.
fn cost_of(name: &str, arguments: &[&Value]) -> u64 {
    let reading = || arguments.iter().map(|it| it.cost()).sum::<u64>();
    match (name, arguments) {
        ("size", [List(_) | Map(_)]) | ("draw", _) => 0,
        // Functions that sort, normalise or format their arguments cost more.
        ("same", _) => 64 * reading(),
        ("best" | "ranked" | "shuffle" | "join" | "only", _) => 8 * reading(),
        _ => reading(),
    }
}

fn apply(name: &str, arguments: &[&Value], environment: &dyn Environment) -> Result<Value, FunctionError> {
    let random = |low, high, count| {
        let numbers = environment.answer(Query::Random(low, high, count));
        Vec::from_iter(numbers.items().iter().map(Value::int))
    };
    let keys = |keys: Vec<&String>| List(keys.into_iter().cloned().map(Text).collect());
    Ok(match (name, arguments) {
        ("credit", [Text(person)]) => environment.answer(Query::Credit(person)),
        ("role", [Text(person)]) => environment.answer(Query::Role(person)),
        ("holds", [Text(person), Text(good)]) => environment.answer(Query::Holds(person, good)),
        ("owes", [Text(person), Text(norm)]) => environment.answer(Query::Owes(person, norm)),
        ("fact", [Text(person), Text(fact)]) => environment.answer(Query::Fact(person, fact)),
        ("members" | "people" | "present", [Text(role)]) => {
            environment.answer(Query::Members { role, with_staff: name == "members", with_away: name != "present" })
        }

        ("random", [Int(low), Int(high)]) if low > high => return Err(FunctionError::EmptyRange),
        ("random", [Int(low), Int(high)]) => Int(random(*low, *high, 1)[0]),
        ("draw", [List(items)]) if items.is_empty() => return Err(FunctionError::EmptyList),
        ("draw", [List(items)]) => items[random(0, items.len() as i64 - 1, 1)[0] as usize].clone(),
        ("shuffle", [List(items)]) => {
            let mut order: Vec<(i64, &Value)> = random(0, i64::MAX, items.len()).into_iter().zip(items).collect();
            order.sort_by_key(|(place, _)| *place);
            List(order.into_iter().map(|(_, item)| item.clone()).collect())
        }

        ("abs", [Int(number)]) => Int(number.saturating_abs()),
        ("max", [Int(a), Int(b)]) => Int(*a.max(b)),
        ("min", [Int(a), Int(b)]) => Int(*a.min(b)),
        ("max", [List(items)]) => Int(items.iter().map(Value::int).max().ok_or(FunctionError::EmptyList)?),
        ("min", [List(items)]) => Int(items.iter().map(Value::int).min().ok_or(FunctionError::EmptyList)?),
        ("sum", [List(items)]) => {
            Int(items.iter().map(Value::int).try_fold(0, i64::checked_add).ok_or(FunctionError::Overflow)?)
        }
        ("without", [List(items), item]) => List(items.iter().filter(|each| *each != *item).cloned().collect()),
        ("join", [items @ List(_)]) => Text(items.to_string()),
        ("same", [Text(a), Text(b)]) => Bool(name::key(a) == name::key(b)),

        ("size", [Text(text)]) => Int(text.chars().count() as i64),
        ("size", [List(items)]) => Int(items.len() as i64),
        ("size", [Map(map)]) => Int(map.len() as i64),
        ("string", [Text(text)]) => Text(text.clone()),
        ("string", [single]) => Text(single.to_string()),
        ("contains", [Text(text), Text(part)]) => Bool(text.contains(part)),
        ("startsWith", [Text(text), Text(part)]) => Bool(text.starts_with(part)),
        ("endsWith", [Text(text), Text(part)]) => Bool(text.ends_with(part)),

        ("keys", [Map(map)]) => keys(map.keys().collect()),
        ("values", [Map(map)]) => List(map.values().cloned().collect()),
        ("only", [Map(map), List(wanted)]) => {
            let wanted = BTreeSet::from_iter(wanted.iter().map(Value::text));
            let kept = map.iter().filter(|(key, _)| wanted.contains(key.as_str()));
            Map(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
        }
        ("best", [Map(map)]) => {
            let top = map.values().map(Value::int).max();
            keys(map.keys().filter(|key| Some(map[*key].int()) == top).collect())
        }
        ("ranked", [Map(map)]) => {
            let mut order: Vec<&String> = map.keys().collect();
            order.sort_by_key(|key| std::cmp::Reverse(map[*key].int()));
            keys(order)
        }
        _ => return Err(FunctionError::WrongArguments),
    })
}
