//! Running an expression, with the functions that rule files have besides CEL's own.

use std::collections::HashMap;
use std::sync::LazyLock;

use cel::common::value::CowVal;
use cel::context::VariableResolver;
use cel::extractors::Arguments;
use cel::objects::Key;
use cel::{Context, ExecutionError, FunctionContext};
use serde::{Deserialize, Serialize};

use super::{Expression, FUNCTIONS};
use crate::Value;

/// What an expression can ask of the institution round it.
#[derive(Serialize, Deserialize)]
pub(crate) enum Query {
    Credit(String),
    Role(String),
    Holds(String, String),
    Owes(String, String),
    Fact(String, String),
    Members {
        role: String,
        with_staff: bool,
    },
    /// Random numbers from the first to the second, and how many.
    Random(i64, i64, usize),
}

pub(crate) trait Surroundings: Sync {
    fn variable(&self, name: &str) -> Option<Value>;
    fn answer(&self, query: Query) -> Value;
}

impl Expression {
    /// An error says why, without the expression.
    pub fn evaluate(&self, around: &impl Surroundings) -> Result<Value, String> {
        let oracle = Oracle(around);
        let mut context = ROOT.new_inner_scope();
        context.set_variable_resolver(&oracle);
        for name in &self.reads {
            context
                .add_variable_from_value(name, to_cel(&around.variable(name).ok_or(format!("{name} has no value"))?));
        }
        from_cel(&context.resolve(&self.tree).map_err(describe)?)
    }
}

/// Values are left out of the description, since whoever reads it may not be meant to know them.
fn describe(error: ExecutionError) -> String {
    match error {
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "it divides by zero".into(),
        ExecutionError::Overflow(..) => "a number grew too large".into(),
        ExecutionError::IndexOutOfBounds(_) => "it reads past the end of a list".into(),
        ExecutionError::NoSuchKey(_) => "a map has no such key; test with `in`, or use get(map, key, otherwise)".into(),
        ExecutionError::FunctionError { function, message } => format!("{function}: {message}"),
        other => other.to_string(),
    }
}

/// CEL's functions cannot borrow, but its variable resolver can. So a function asks for a variable
/// whose name is a query in JSON, which no real name can be.
struct Oracle<'a, S>(&'a S);

impl<S: Surroundings> VariableResolver for Oracle<'_, S> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        let query = serde_json::from_str(Some(variable).filter(|name| name.starts_with('{'))?).ok()?;
        to_cel(&self.0.answer(query)).try_into().ok().map(CowVal::Owned)
    }
}

static ROOT: LazyLock<Context<'static, 'static>> = LazyLock::new(|| {
    let mut root = Context::default();
    for name in FUNCTIONS {
        let function = move |call: &FunctionContext, Arguments(arguments): Arguments| {
            let ask = |query: Query| {
                let answer = serde_json::to_string(&query).ok().and_then(|name| call.ptx.get_variable(name));
                from_cel(&answer.ok_or("it has no answer")?.as_ref().try_into().map_err(describe)?)
            };
            let arguments = arguments.iter().map(from_cel).collect::<Result<Vec<_>, _>>();
            arguments.and_then(|it| apply(name, it, ask)).map(|value| to_cel(&value)).map_err(|cause| call.error(cause))
        };
        root.add_function(name, function).expect("CEL has no function of this name");
    }
    root
});

fn apply(name: &str, arguments: Vec<Value>, ask: impl Fn(Query) -> Result<Value, String>) -> Result<Value, String> {
    use Value::{Int, List, Map, Text};
    const EMPTY: &str = "the list is empty";
    let random = |low, high, count| match ask(Query::Random(low, high, count))? {
        List(numbers) => Ok::<Vec<i64>, String>(numbers.iter().map(Value::int).collect()),
        _ => Ok(vec![low; count]),
    };
    let keys = |keys: Vec<&String>| List(keys.into_iter().cloned().map(Text).collect());
    Ok(match (name, arguments.as_slice()) {
        ("credit", [Text(person)]) => ask(Query::Credit(person.clone()))?,
        ("role", [Text(person)]) => ask(Query::Role(person.clone()))?,
        ("holds", [Text(person), Text(good)]) => ask(Query::Holds(person.clone(), good.clone()))?,
        ("owes", [Text(person), Text(norm)]) => ask(Query::Owes(person.clone(), norm.clone()))?,
        ("fact", [Text(person), Text(fact)]) => ask(Query::Fact(person.clone(), fact.clone()))?,
        ("members" | "people", [Text(role)]) => {
            ask(Query::Members { role: role.clone(), with_staff: name == "members" })?
        }

        ("random", [Int(low), Int(high)]) if low > high => return Err("the first number is above the second".into()),
        ("random", [Int(low), Int(high)]) => Int(random(*low, *high, 1)?[0]),
        ("draw", [List(items)]) if items.is_empty() => return Err(EMPTY.into()),
        ("draw", [List(items)]) => items[random(0, items.len() as i64 - 1, 1)?[0] as usize].clone(),
        ("shuffle", [List(items)]) => {
            let mut order: Vec<(i64, &Value)> = random(0, i64::MAX, items.len())?.into_iter().zip(items).collect();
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
        ("without", [List(items), item]) => List(items.iter().filter(|each| *each != item).cloned().collect()),
        ("join", [items @ List(_)]) => Text(items.to_string()),
        ("same", [Text(a), Text(b)]) => Value::Bool(crate::name::key(a) == crate::name::key(b)),

        ("keys", [Map(map)]) => keys(map.keys().collect()),
        ("values", [Map(map)]) => List(map.values().cloned().collect()),
        ("get", [Map(map), Text(key), otherwise]) => map.get(key).unwrap_or(otherwise).clone(),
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

fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Map(map) => map.iter().map(|(key, it)| (key.as_str(), to_cel(it))).collect::<HashMap<_, _>>().into(),
    }
}

fn from_cel(value: &cel::Value) -> Result<Value, String> {
    const FOREIGN: &str = "it is not a number, a truth, a text, a list or a map";
    Ok(match value {
        cel::Value::Bool(truth) => Value::Bool(*truth),
        cel::Value::Int(number) => Value::Int(*number),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::List(items) => Value::List(items.iter().map(from_cel).collect::<Result<_, _>>()?),
        cel::Value::Map(map) => {
            let entry = |(key, value): (&Key, _)| match key {
                Key::String(key) => Ok((key.to_string(), from_cel(value)?)),
                _ => Err(FOREIGN.to_owned()),
            };
            Value::Map(map.map.iter().map(entry).collect::<Result<_, _>>()?)
        }
        _ => return Err(FOREIGN.into()),
    })
}
