//! The functions that an expression can call.

use std::borrow::Cow;

use super::evaluate::{Surroundings, part};
use crate::Value::{self, Bool, Int, List, Map, Text};
use crate::{cost, name};

/// Those that rule files have besides CEL's own.
pub(super) const FUNCTIONS: [&str; 22] = [
    "abs", "best", "credit", "draw", "fact", "get", "holds", "join", "keys", "max", "members", "min", "owes", "people",
    "random", "ranked", "role", "same", "shuffle", "sum", "values", "without",
];

const EMPTY: &str = "the list is empty";

/// What a function can ask of the institution round it.
pub(crate) enum Query<'a> {
    Credit(&'a str),
    Role(&'a str),
    Holds(&'a str, &'a str),
    Owes(&'a str, &'a str),
    Fact(&'a str, &'a str),
    Members {
        role: &'a str,
        with_staff: bool,
    },
    /// Random numbers from the first to the second, and how many.
    Random(i64, i64, usize),
}

pub(super) fn call<'a>(
    name: &str,
    mut arguments: Vec<Cow<'a, Value>>,
    around: &dyn Surroundings,
) -> Result<Cow<'a, Value>, String> {
    cost::spend(cost::LOOKUP)?;
    if let ("get", [map, key, otherwise]) = (name, arguments.as_mut_slice()) {
        let [map, otherwise] = [map, otherwise].map(|it| std::mem::replace(it, Cow::Owned(Int(0))));
        return Ok(part(map, |map| map.entry(key.text())).unwrap_or(otherwise));
    }
    let arguments = Vec::from_iter(arguments.iter().map(|it| &**it));
    cost::spend(cost_of(name, &arguments))?;
    let made = apply(name, &arguments, around)?;
    cost::spend(made.cost())?;
    Ok(Cow::Owned(made))
}

/// What a function costs, besides the making of its result.
fn cost_of(name: &str, arguments: &[&Value]) -> u64 {
    let reading = || arguments.iter().map(|it| it.cost()).sum::<u64>();
    match (name, arguments) {
        ("size", [List(_) | Map(_)]) | ("draw", _) => 0,
        // These sort, normalise or format what they read.
        ("same", _) => 64 * reading(),
        ("best" | "ranked" | "shuffle" | "join", _) => 8 * reading(),
        _ => reading(),
    }
}

fn apply(name: &str, arguments: &[&Value], around: &dyn Surroundings) -> Result<Value, String> {
    let random = |low, high, count| {
        let numbers = around.answer(Query::Random(low, high, count));
        Vec::from_iter(numbers.items().iter().map(Value::int))
    };
    let keys = |keys: Vec<&String>| List(keys.into_iter().cloned().map(Text).collect());
    Ok(match (name, arguments) {
        ("credit", [Text(person)]) => around.answer(Query::Credit(person)),
        ("role", [Text(person)]) => around.answer(Query::Role(person)),
        ("holds", [Text(person), Text(good)]) => around.answer(Query::Holds(person, good)),
        ("owes", [Text(person), Text(norm)]) => around.answer(Query::Owes(person, norm)),
        ("fact", [Text(person), Text(fact)]) => around.answer(Query::Fact(person, fact)),
        ("members" | "people", [Text(role)]) => around.answer(Query::Members { role, with_staff: name == "members" }),

        ("random", [Int(low), Int(high)]) if low > high => return Err("the first number is above the second".into()),
        ("random", [Int(low), Int(high)]) => Int(random(*low, *high, 1)[0]),
        ("draw", [List(items)]) if items.is_empty() => return Err(EMPTY.into()),
        ("draw", [List(items)]) => items[random(0, items.len() as i64 - 1, 1)[0] as usize].clone(),
        ("shuffle", [List(items)]) => {
            let mut order: Vec<(i64, &Value)> = random(0, i64::MAX, items.len()).into_iter().zip(items).collect();
            order.sort_by_key(|(place, _)| *place);
            List(order.into_iter().map(|(_, item)| item.clone()).collect())
        }

        ("abs", [Int(number)]) => Int(number.saturating_abs()),
        ("max", [Int(a), Int(b)]) => Int(*a.max(b)),
        ("min", [Int(a), Int(b)]) => Int(*a.min(b)),
        ("max", [List(items)]) => Int(items.iter().map(Value::int).max().ok_or(EMPTY)?),
        ("min", [List(items)]) => Int(items.iter().map(Value::int).min().ok_or(EMPTY)?),
        ("sum", [List(items)]) => {
            Int(items.iter().map(Value::int).try_fold(0, i64::checked_add).ok_or("it is too large")?)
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
        ("best", [Map(map)]) => {
            let top = map.values().map(Value::int).max();
            keys(map.keys().filter(|key| Some(map[*key].int()) == top).collect())
        }
        ("ranked", [Map(map)]) => {
            let mut order: Vec<&String> = map.keys().collect();
            order.sort_by_key(|key| std::cmp::Reverse(map[*key].int()));
            keys(order)
        }
        _ => return Err("it does not take these arguments".into()),
    })
}
