//! The interpreter for expressions that have passed the type check.
//!
//! The `cel` crate parses expressions, but its own interpreter cannot be interrupted, and copies each list that it
//! touches. This one borrows values and counts its [cost](crate::cost). A test checks that the two give the same
//! results.

use std::borrow::Cow;
use std::cell::Cell;

use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators as op};

use super::Expression;
use super::functions::{self, FunctionError, Query};
use crate::cost::TooCostly;
use crate::{Value, Values, cost};

/// What an expression can read from the institution that it runs in: variables, and answers to queries.
pub(crate) trait Environment {
    fn variable(&self, name: &str) -> Option<Cow<'_, Value>>;
    fn answer(&self, query: Query) -> Value;
}

/// The result of evaluating part of an expression, borrowed where possible.
type Evaluated<'a> = Result<Cow<'a, Value>, EvalError>;

/// Why an expression failed at run time. No message quotes a value, since its reader may not be meant to know it.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum EvalError {
    #[error("{0} has no value")]
    Unbound(String),
    #[error("a value is not of the type that it should be")]
    WrongType,
    #[error("a number grew too large")]
    Overflow,
    #[error("it divides by zero")]
    DivisionByZero,
    #[error("it reads past the end of a list")]
    IndexOutOfRange,
    #[error("a map has no such key; test with `in`, or use get(map, key, otherwise)")]
    NoSuchKey,
    #[error("{name}: {cause}")]
    InFunction { name: String, cause: FunctionError },
    #[error(transparent)]
    TooCostly(#[from] TooCostly),
}

impl Expression {
    pub fn evaluate(&self, environment: &impl Environment) -> Result<Value, EvalError> {
        let mut variables = Vec::with_capacity(self.reads.len());
        for name in &self.reads {
            let value = environment.variable(name).ok_or_else(|| EvalError::Unbound(name.to_string()))?;
            let copying = if let Cow::Owned(made) = &value { made.cost() } else { 0 };
            cost::spend(cost::LOOKUP + copying)?;
            variables.push((name.as_str(), value));
        }
        owned(Interpreter { environment, variables: &variables, iteration: None }.run(&self.tree)?)
    }
}

#[derive(Clone, Copy)]
struct Interpreter<'a> {
    environment: &'a dyn Environment,
    variables: &'a [(&'a str, Cow<'a, Value>)],
    /// The current iteration, while inside a loop. Loops cannot nest, so there is at most one.
    iteration: Option<Iteration<'a>>,
}

/// One iteration of a CEL comprehension, such as `map` or `all`.
#[derive(Clone, Copy)]
struct Iteration<'a> {
    each: &'a ComprehensionExpr,
    item: &'a Value,
    /// The loop's result so far. Each part of the loop reads it only once, so it is moved out and not copied.
    accumulator: &'a Cell<Value>,
}

fn owned(value: Cow<Value>) -> Result<Value, EvalError> {
    if let Cow::Borrowed(original) = value {
        cost::spend(original.cost())?;
    }
    Ok(value.into_owned())
}

/// Returns an element of a list or map. It stays borrowed if the container is, and is cloned otherwise.
pub(super) fn part<'a>(whole: Cow<'a, Value>, find: impl Fn(&Value) -> Option<&Value>) -> Option<Cow<'a, Value>> {
    match whole {
        Cow::Borrowed(whole) => find(whole).map(Cow::Borrowed),
        Cow::Owned(whole) => find(&whole).cloned().map(Cow::Owned),
    }
}

fn index<'a>(whole: Cow<'a, Value>, key: &Value) -> Evaluated<'a> {
    let Value::Int(position) = key else { return field(whole, key.text()) };
    let found = part(whole, |list| list.items().get(usize::try_from(*position).ok()?));
    found.ok_or(EvalError::IndexOutOfRange)
}

fn field<'a>(whole: Cow<'a, Value>, name: &str) -> Evaluated<'a> {
    part(whole, |map| map.entry(name)).ok_or(EvalError::NoSuchKey)
}

impl<'a> Interpreter<'a> {
    fn run(&self, tree: &IdedExpr) -> Evaluated<'a> {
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
                    let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(EvalError::WrongType) };
                    cost::spend(cost::LOOKUP)?;
                    entries.insert(self.run(&entry.key)?.text().into(), owned(self.run(&entry.value)?)?);
                }
                Value::Map(entries)
            }
            Expr::Comprehension(each) => self.comprehension(each)?,
            Expr::Call(call) => return self.call(call),
            _ => return Err(EvalError::WrongType),
        };
        Ok(Cow::Owned(made))
    }

    fn holds(&self, tree: &IdedExpr) -> Result<bool, EvalError> {
        Ok(matches!(*self.run(tree)?, Value::Bool(true)))
    }

    fn variable(&self, name: &str) -> Evaluated<'a> {
        match self.iteration {
            Some(iteration) if name == iteration.each.iter_var => Ok(Cow::Borrowed(iteration.item)),
            Some(iteration) if name == iteration.each.accu_var => {
                Ok(Cow::Owned(iteration.accumulator.replace(Value::Int(0))))
            }
            _ => {
                let found = self.variables.iter().find(|(known, _)| *known == name);
                found.map(|(_, value)| Cow::Borrowed(&**value)).ok_or_else(|| EvalError::Unbound(name.to_string()))
            }
        }
    }

    /// Evaluates a loop. As in CEL, an item that decides `all` or `exists` outweighs an error from any other item.
    fn comprehension(&self, each: &ComprehensionExpr) -> Result<Value, EvalError> {
        let mut gathered = owned(self.run(&each.accu_init)?)?;
        let list = self.run(&each.iter_range)?;
        let run = |part: &IdedExpr, item: &Value, gathered: Value| {
            let iteration = Iteration { each, item, accumulator: &Cell::new(gathered) };
            owned(Interpreter { iteration: Some(iteration), ..*self }.run(part)?)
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
        match failure {
            Some(error) => Err(error),
            None => run(&each.result, &Value::Int(0), gathered),
        }
    }

    fn call(&self, call: &CallExpr) -> Evaluated<'a> {
        let name = call.func_name.as_str();
        let made = match (name, call.args.as_slice()) {
            (op::CONDITIONAL, [test, a, b]) => return self.run(if self.holds(test)? { a } else { b }),
            (op::INDEX, [whole, key]) => return index(self.run(whole)?, &*self.run(key)?),
            (op::LOGICAL_AND, [a, b]) => self.short_circuit(false, a, b)?,
            (op::LOGICAL_OR, [a, b]) => self.short_circuit(true, a, b)?,
            (op::LOGICAL_NOT, [a]) => Value::Bool(!self.holds(a)?),
            (op::NEGATE, [a]) => Value::Int(self.run(a)?.int().checked_neg().ok_or(EvalError::Overflow)?),
            (op::ADD, [a, b]) => add(self.run(a)?, self.run(b)?)?,
            (op::IN, [item, among]) => contains(&*self.run(item)?, &*self.run(among)?)?,
            (_, [a, b]) if name.starts_with('_') => binary(name, &*self.run(a)?, &*self.run(b)?)?,
            _ => {
                let mut arguments = call.args.iter().map(|it| self.run(it)).collect::<Result<Vec<_>, _>>()?;
                if let Some(target) = &call.target {
                    arguments.insert(0, self.run(target)?);
                }
                return functions::call(name, arguments, self.environment)
                    .map_err(|cause| EvalError::InFunction { name: name.into(), cause });
            }
        };
        Ok(Cow::Owned(made))
    }

    /// Evaluates `&&` (decided by `false`) or `||` (decided by `true`). As in CEL, a deciding side outweighs an error
    /// in the other.
    fn short_circuit(&self, settled_by: bool, a: &IdedExpr, b: &IdedExpr) -> Result<Value, EvalError> {
        let first = self.holds(a);
        let is_settled = first == Ok(settled_by) || self.holds(b)? == settled_by;
        let truth = if is_settled { settled_by } else { first? };
        Ok(Value::Bool(truth))
    }
}

fn add(a: Cow<Value>, b: Cow<Value>) -> Result<Value, EvalError> {
    Ok(match (owned(a)?, owned(b)?) {
        (Value::Int(a), Value::Int(b)) => Value::Int(a.checked_add(b).ok_or(EvalError::Overflow)?),
        (Value::Text(a), Value::Text(b)) => Value::Text(a + &b),
        (Value::List(mut a), Value::List(b)) => {
            a.extend(b);
            Value::List(a)
        }
        _ => return Err(EvalError::WrongType),
    })
}

fn contains(item: &Value, among: &Value) -> Result<Value, EvalError> {
    cost::spend(item.cost() * (1 + among.items().len() as u64 / 4))?;
    Ok(Value::Bool(among.entry(item.text()).is_some() || among.items().contains(item)))
}

fn binary(sign: &str, a: &Value, b: &Value) -> Result<Value, EvalError> {
    let number = |result: Option<i64>| result.map(Value::Int).ok_or(EvalError::Overflow);
    match (sign, a.int(), b.int()) {
        (op::EQUALS | op::NOT_EQUALS, ..) => {
            cost::spend(a.cost())?;
            Ok(Value::Bool((a == b) == (sign == op::EQUALS)))
        }
        (op::LESS, a, b) => Ok(Value::Bool(a < b)),
        (op::LESS_EQUALS, a, b) => Ok(Value::Bool(a <= b)),
        (op::GREATER, a, b) => Ok(Value::Bool(a > b)),
        (op::GREATER_EQUALS, a, b) => Ok(Value::Bool(a >= b)),
        (op::DIVIDE | op::MODULO, _, 0) => Err(EvalError::DivisionByZero),
        (op::DIVIDE, a, b) => number(a.checked_div(b)),
        (op::MODULO, a, b) => number(a.checked_rem(b)),
        (op::SUBSTRACT, a, b) => number(a.checked_sub(b)),
        (op::MULTIPLY, a, b) => number(a.checked_mul(b)),
        _ => Err(EvalError::WrongType),
    }
}
