//! Running an expression that has passed the type check.
//!
//! The `cel` crate parses it, but its interpreter cannot be stopped, and copies each list that it touches. This one
//! borrows values, and counts its [cost](crate::cost). A test holds the two to the same results.

use std::borrow::Cow;
use std::cell::Cell;

use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators as op};

use super::Expression;
use super::functions::{self, Query};
use crate::{Value, Values, cost};

/// The institution round an expression.
pub(crate) trait Surroundings {
    fn variable(&self, name: &str) -> Option<Cow<'_, Value>>;
    fn answer(&self, query: Query) -> Value;
}

/// An error says why, without the expression. It quotes no value, since its reader may not be meant to know any.
type Outcome<'a> = Result<Cow<'a, Value>, String>;

const MISTYPED: &str = "a value is not of the type that it should be";
const TOO_LARGE: &str = "a number grew too large";
const NO_SUCH_KEY: &str = "a map has no such key; test with `in`, or use get(map, key, otherwise)";

impl Expression {
    pub fn evaluate(&self, around: &impl Surroundings) -> Result<Value, String> {
        let mut variables = Vec::with_capacity(self.reads.len());
        for name in &self.reads {
            let value = around.variable(name).ok_or_else(|| format!("{name} has no value"))?;
            cost::spend(cost::LOOKUP + if let Cow::Owned(made) = &value { made.cost() } else { 0 })?;
            variables.push((name.as_str(), value));
        }
        owned(Interpreter { around, variables: &variables, turn: None }.run(&self.tree)?)
    }
}

#[derive(Clone, Copy)]
struct Interpreter<'a> {
    around: &'a dyn Surroundings,
    variables: &'a [(&'a str, Cow<'a, Value>)],
    /// Loops do not nest, so there is at most one.
    turn: Option<Turn<'a>>,
}

/// One time round a loop.
#[derive(Clone, Copy)]
struct Turn<'a> {
    each: &'a ComprehensionExpr,
    item: &'a Value,
    /// What the loop has gathered so far. Each of its parts reads that once, so it is moved and not copied.
    accumulator: &'a Cell<Value>,
}

fn owned(value: Cow<Value>) -> Result<Value, String> {
    if let Cow::Borrowed(original) = value {
        cost::spend(original.cost())?;
    }
    Ok(value.into_owned())
}

/// A part of a list or a map, which is copied only if the whole is about to be dropped.
pub(super) fn part<'a>(whole: Cow<'a, Value>, find: impl Fn(&Value) -> Option<&Value>) -> Option<Cow<'a, Value>> {
    match whole {
        Cow::Borrowed(whole) => find(whole).map(Cow::Borrowed),
        Cow::Owned(whole) => find(&whole).cloned().map(Cow::Owned),
    }
}

fn index<'a>(whole: Cow<'a, Value>, key: &Value) -> Outcome<'a> {
    let Value::Int(position) = key else { return field(whole, key.text()) };
    let found = part(whole, |list| list.items().get(usize::try_from(*position).ok()?));
    found.ok_or_else(|| "it reads past the end of a list".into())
}

fn field<'a>(whole: Cow<'a, Value>, name: &str) -> Outcome<'a> {
    part(whole, |map| map.entry(name)).ok_or_else(|| NO_SUCH_KEY.into())
}

impl<'a> Interpreter<'a> {
    fn run(&self, tree: &IdedExpr) -> Outcome<'a> {
        cost::spend(1)?;
        let made = match &tree.expr {
            Expr::Literal(LiteralValue::Boolean(truth)) => Value::Bool(**truth),
            Expr::Literal(LiteralValue::Int(number)) => Value::Int(**number),
            Expr::Literal(LiteralValue::String(text)) => {
                cost::spend(cost::of_text(text))?;
                Value::Text(text.to_string())
            }
            Expr::Ident(name) => return self.variable(name),
            Expr::Select(select) => return field(self.run(&select.operand)?, &select.field),
            Expr::List(list) => {
                cost::spend(cost::LOOKUP)?;
                Value::List(list.elements.iter().map(|it| owned(self.run(it)?)).collect::<Result<_, _>>()?)
            }
            Expr::Map(map) => {
                let mut entries = Values::new();
                for entry in &map.entries {
                    let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(MISTYPED.into()) };
                    cost::spend(cost::LOOKUP)?;
                    entries.insert(self.run(&entry.key)?.text().into(), owned(self.run(&entry.value)?)?);
                }
                Value::Map(entries)
            }
            Expr::Comprehension(each) => self.comprehension(each)?,
            Expr::Call(call) => return self.call(call),
            _ => return Err(MISTYPED.into()),
        };
        Ok(Cow::Owned(made))
    }

    fn holds(&self, tree: &IdedExpr) -> Result<bool, String> {
        Ok(matches!(*self.run(tree)?, Value::Bool(true)))
    }

    fn variable(&self, name: &str) -> Outcome<'a> {
        match self.turn {
            Some(turn) if name == turn.each.iter_var => Ok(Cow::Borrowed(turn.item)),
            Some(turn) if name == turn.each.accu_var => Ok(Cow::Owned(turn.accumulator.replace(Value::Int(0)))),
            _ => {
                let found = self.variables.iter().find(|(known, _)| *known == name);
                found.map(|(_, value)| Cow::Borrowed(&**value)).ok_or_else(|| format!("{name} has no value"))
            }
        }
    }

    /// As in CEL, an item that settles `all` or `exists` outweighs an error in any other.
    fn comprehension(&self, each: &ComprehensionExpr) -> Result<Value, String> {
        let mut gathered = owned(self.run(&each.accu_init)?)?;
        let list = self.run(&each.iter_range)?;
        let run = |part: &IdedExpr, item: &Value, gathered: Value| {
            let turn = Turn { each, item, accumulator: &Cell::new(gathered) };
            owned(Interpreter { turn: Some(turn), ..*self }.run(part)?)
        };
        let mut failure = None;
        for item in list.items() {
            let Value::Bool(unsettled) = gathered else {
                gathered = run(&each.loop_step, item, gathered)?;
                continue;
            };
            match run(&each.loop_step, item, Value::Bool(unsettled)) {
                Ok(Value::Bool(settled)) if settled != unsettled => return Ok(Value::Bool(settled)),
                Ok(_) => {}
                Err(cause) => failure = Some(cause),
            }
        }
        failure.map_or_else(|| run(&each.result, &Value::Int(0), gathered), Err)
    }

    fn call(&self, call: &CallExpr) -> Outcome<'a> {
        let name = call.func_name.as_str();
        let made = match (name, call.args.as_slice()) {
            (op::CONDITIONAL, [test, a, b]) => return self.run(if self.holds(test)? { a } else { b }),
            (op::INDEX, [whole, key]) => return index(self.run(whole)?, &*self.run(key)?),
            (op::LOGICAL_AND, [a, b]) => self.settle(false, a, b)?,
            (op::LOGICAL_OR, [a, b]) => self.settle(true, a, b)?,
            (op::LOGICAL_NOT, [a]) => Value::Bool(!self.holds(a)?),
            (op::NEGATE, [a]) => Value::Int(self.run(a)?.int().checked_neg().ok_or(TOO_LARGE)?),
            (op::ADD, [a, b]) => add(self.run(a)?, self.run(b)?)?,
            (op::IN, [item, among]) => contains(&*self.run(item)?, &*self.run(among)?)?,
            (_, [a, b]) if name.starts_with('_') => binary(name, &*self.run(a)?, &*self.run(b)?)?,
            _ => {
                let mut arguments = call.args.iter().map(|it| self.run(it)).collect::<Result<Vec<_>, _>>()?;
                if let Some(target) = &call.target {
                    arguments.insert(0, self.run(target)?);
                }
                return functions::call(name, arguments, self.around).map_err(|cause| format!("{name}: {cause}"));
            }
        };
        Ok(Cow::Owned(made))
    }

    /// `&&`, which `false` settles, or `||`. As in CEL, a side that settles it outweighs an error in the other.
    fn settle(&self, settled_by: bool, a: &IdedExpr, b: &IdedExpr) -> Result<Value, String> {
        let first = self.holds(a);
        let is_settled = first == Ok(settled_by) || self.holds(b)? == settled_by;
        if is_settled { Ok(settled_by) } else { first }.map(Value::Bool)
    }
}

fn add(a: Cow<Value>, b: Cow<Value>) -> Result<Value, String> {
    Ok(match (owned(a)?, owned(b)?) {
        (Value::Int(a), Value::Int(b)) => Value::Int(a.checked_add(b).ok_or(TOO_LARGE)?),
        (Value::Text(a), Value::Text(b)) => Value::Text(a + &b),
        (Value::List(mut a), Value::List(b)) => {
            a.extend(b);
            Value::List(a)
        }
        _ => return Err(MISTYPED.into()),
    })
}

fn contains(item: &Value, among: &Value) -> Result<Value, String> {
    cost::spend(item.cost() * (1 + among.items().len() as u64 / 4))?;
    Ok(Value::Bool(among.entry(item.text()).is_some() || among.items().contains(item)))
}

fn binary(sign: &str, a: &Value, b: &Value) -> Result<Value, String> {
    let number = |result: Option<i64>| result.map(Value::Int).ok_or_else(|| TOO_LARGE.into());
    match (sign, a.int(), b.int()) {
        (op::EQUALS | op::NOT_EQUALS, ..) => {
            cost::spend(a.cost())?;
            Ok(Value::Bool((a == b) == (sign == op::EQUALS)))
        }
        (op::LESS, a, b) => Ok(Value::Bool(a < b)),
        (op::LESS_EQUALS, a, b) => Ok(Value::Bool(a <= b)),
        (op::GREATER, a, b) => Ok(Value::Bool(a > b)),
        (op::GREATER_EQUALS, a, b) => Ok(Value::Bool(a >= b)),
        (op::DIVIDE | op::MODULO, _, 0) => Err("it divides by zero".into()),
        (op::DIVIDE, a, b) => number(a.checked_div(b)),
        (op::MODULO, a, b) => number(a.checked_rem(b)),
        (op::SUBSTRACT, a, b) => number(a.checked_sub(b)),
        (op::MULTIPLY, a, b) => number(a.checked_mul(b)),
        _ => Err(MISTYPED.into()),
    }
}
