//! Tests that a well-typed expression gives a value of its type or fails for a documented reason, and that CEL's own
//! interpreter agrees.

use std::borrow::Cow;
use std::collections::HashMap;

use cel::extractors::Arguments;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::functions::{self, FUNCTIONS};
use super::{Environment, Expression, Query, Scope, Vocabulary};
use crate::Value;
use crate::value::Type;

const EXPECTED_ERRORS: [&str; 6] =
    ["divides by zero", "too large", "past the end", "no such key", "list is empty", "above the second"];

const LEAVES: &str =
    "0;1;-1;9223372036854775807;true;false;(1 / x == 1);(1 / 0 == 1);'a';'é';[];{};[[]];int;type;list;map;optional;x";
/// Templates for random expressions, separated by `;`. Each `_` stands for a smaller expression.
const FORMS: &str = "(_ + _);(_ - _);(_ * _);(_ / _);(_ % _);(-_);(!_);(_ && _);(_ || _);(_ == _);(_ != _);(_ < _);(_ >= _);(_ in _);\
    (_ ? _ : _);(true ? _ : _);(false ? _ : _);_[_];_[0];_.a;[_];[_, _];{'a': _};{_: _, _: _};size(_);_.size();string(_);\
    _.string();_.contains(_);_.startsWith(_);_.endsWith(_);_.map(x, _);_.map(x, _, _);_.filter(x, _);_.all(x, _);_.exists(x, _);\
    _.existsOne(x, _);abs(_);best(_);draw(_);get(_, 'a', _);join(_);keys(_);max(_);min(_, _);random(_, _);ranked(_);\
    only(_, _);only(_, ['a']);same(_, _);shuffle(_);sum(_);values(_);without(_, _);credit(_)";

/// Returns the test's variables. They are named after CEL's own types, to check that those names do not clash.
fn variables() -> Vec<(&'static str, Type, Value)> {
    let map = |value| Value::Map([("a".into(), value)].into());
    vec![
        ("int", Type::Int, Value::Int(2)),
        ("type", Type::Person, "a".into()),
        ("list", Type::Int.list_of(), Value::List(vec![Value::Int(1), Value::Int(0)])),
        ("map", Type::Map(Type::Int.into()), map(Value::Int(3))),
        ("optional", Type::Map(Type::Text.into()), map("b".into())),
    ]
}

struct Fixed;

impl Environment for Fixed {
    fn variable(&self, name: &str) -> Option<Cow<'_, Value>> {
        variables().into_iter().find(|(known, ..)| *known == name).map(|(.., value)| Cow::Owned(value))
    }

    fn answer(&self, query: Query) -> Value {
        if let Query::Random(low, _, count) = query { Value::List(vec![Value::Int(low); count]) } else { Value::Int(5) }
    }
}

fn compile(source: &str) -> Option<Expression> {
    let none = || Type::choice("none", []);
    let scope = Scope {
        variables: variables().into_iter().map(|(name, kind, _)| (name.into(), kind)).collect(),
        vocabulary: Vocabulary { role: none(), norm: none(), good: none(), fact: none() },
        in_scene: true,
        may_draw: true,
    };
    Expression::compile(source, 1, &scope, &Type::Any).ok()
}

/// Returns whether `value` is of the type `kind`. Unlike `Type::validate`, it accepts no value for the type `anything`.
fn is_of(kind: &Type, value: &Value) -> bool {
    match (kind, value) {
        (Type::List(item), Value::List(items)) => items.iter().all(|it| is_of(item, it)),
        (Type::Map(item), Value::Map(entries)) => entries.values().all(|it| is_of(item, it)),
        (_, Value::Text(_)) => kind.is_text(),
        _ => matches!((kind, value), (Type::Int, Value::Int(_)) | (Type::Bool, Value::Bool(_))),
    }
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

fn from_cel(value: &cel::Value) -> Value {
    match value {
        cel::Value::Bool(truth) => Value::Bool(*truth),
        cel::Value::Int(number) => Value::Int(*number),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::List(items) => Value::List(items.iter().map(from_cel).collect()),
        cel::Value::Map(map) => Value::Map(map.map.iter().map(|(key, it)| (key.to_string(), from_cel(it))).collect()),
        other => panic!("rule files have no {other:?}"),
    }
}

/// Returns CEL's own interpreter, set up with the test's variables and this crate's functions.
fn reference() -> cel::Context<'static, 'static> {
    let mut context = cel::Context::default();
    for (name, _, value) in &variables() {
        context.add_variable_from_value(*name, to_cel(value));
    }
    for name in FUNCTIONS {
        let function = move |call: &cel::FunctionContext, Arguments(arguments): Arguments| {
            let arguments = arguments.iter().map(|it| Cow::Owned(from_cel(it))).collect();
            functions::call(name, arguments, &Fixed).map(|value| to_cel(&value)).map_err(|cause| call.error(cause))
        };
        context.add_function(name, function).unwrap();
    }
    context
}

#[test]
fn what_passes_the_type_check_runs_as_in_cel() {
    let leaves: Vec<&str> = LEAVES.split(';').collect();
    let forms: Vec<&str> = FORMS.split(';').collect();
    let mut random = ChaCha8Rng::seed_from_u64(3);
    // Build on expressions that have passed, since a deep one drawn by pure chance would hardly ever be well typed.
    let mut passed: Vec<String> = vec!["1".into()];
    let reference = reference();
    let mut failures = Vec::new();
    for _ in 0..15_000 {
        let mut pieces = forms.choose(&mut random).unwrap().split('_');
        let mut source = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let is_leaf = random.random_bool(0.5);
            source += if is_leaf {
                leaves.choose(&mut random).unwrap()
            } else {
                passed.choose(&mut random).unwrap().as_str()
            };
            source += piece;
        }
        let Some(expression) = compile(&source) else { continue };
        let expected = reference.resolve(&expression.tree).ok().map(|value| from_cel(&value));
        match expression.evaluate(&Fixed) {
            outcome if outcome.as_ref().ok() != expected.as_ref() => {
                failures.push(format!("{source} gave {outcome:?}, and CEL gives {expected:?}"));
            }
            Ok(value) if is_of(&expression.kind, &value) => {}
            Err(cause) if EXPECTED_ERRORS.iter().any(|expected_error| cause.to_string().contains(expected_error)) => {}
            outcome => failures.push(format!("{source}, of the type {}, gave {outcome:?}", expression.kind)),
        }
        if source.len() < 60 {
            passed.push(source);
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{:#?}", &failures[..failures.len().min(20)]);
    assert!(passed.len() > 1500, "only {} passed", passed.len());
}
