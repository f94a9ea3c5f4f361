//! The type checker for expressions. It also refuses the forms whose cost could explode.
//!
//! Loops may not nest, and no list or text may grow inside one. The remaining cost is [counted](crate::cost) at run
//! time.

use std::collections::BTreeSet;

use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators as op};

use super::functions::FUNCTIONS;
use crate::report::Flaw;
use crate::value::Type;

/// Maximum number of loops in one expression.
const MAX_LOOPS: usize = 3;
/// Maximum number of list concatenations in one expression.
const MAX_JOINS: usize = 3;

/// The names of the roles, norms, goods and facts that a rule file can use. Each set is a choice (enumeration) type, so
/// that a misspelt name is a type error.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub role: Type,
    pub norm: Type,
    pub good: Type,
    pub fact: Type,
}

/// The variables and functions that an expression may use at the place where it is written.
#[derive(Clone)]
pub(crate) struct Scope {
    pub variables: Vec<(String, Type)>,
    pub vocabulary: Vocabulary,
    pub in_scene: bool,
    /// Whether the expression may call random functions. Guards may not, since they are also evaluated just to show
    /// people which doors and messages are open to them.
    pub may_draw: bool,
}

impl Scope {
    pub fn with(&self, variables: impl IntoIterator<Item = (String, Type)>) -> Self {
        let mut wider = self.clone();
        wider.variables.extend(variables);
        wider
    }

    pub fn drawing(&self) -> Self {
        Self { may_draw: true, ..self.clone() }
    }

    pub fn type_of(&self, variable: &str) -> Option<&Type> {
        self.variables.iter().rfind(|(name, _)| name == variable).map(|(_, kind)| kind)
    }
}

pub(super) struct Typed {
    pub kind: Type,
    pub reads: BTreeSet<String>,
    pub facts: BTreeSet<String>,
}

pub(super) fn check(tree: &IdedExpr, scope: &Scope, wanted: &Type) -> Result<Typed, Flaw> {
    let mut typing = TypeChecker {
        scope,
        loop_variables: Vec::new(),
        reads: BTreeSet::new(),
        facts: BTreeSet::new(),
        loops: 0,
        joins: 0,
    };
    let kind = typing.expect(tree, wanted)?;
    check_options(tree, wanted)?;
    Ok(Typed { kind, reads: typing.reads, facts: typing.facts })
}

struct TypeChecker<'a> {
    scope: &'a Scope,
    /// The item and accumulator variables of the loop that is being checked. Empty outside a loop.
    loop_variables: Vec<(String, Type)>,
    reads: BTreeSet<String>,
    facts: BTreeSet<String>,
    loops: usize,
    joins: usize,
}

fn mismatch(text: String, fix: impl Into<String>) -> Flaw {
    Flaw::new("type", text, fix)
}

fn costly(text: &str) -> Flaw {
    Flaw::new("cost", text, "keep a part of the result in a variable, with an effect of its own")
}

pub(super) fn literal(tree: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &tree.expr { Some(text) } else { None }
}

/// If `wanted` is a choice (enumeration) type, checks that each string literal that the expression may evaluate to is
/// one of its options. For a list of choices, it checks each item.
fn check_options(tree: &IdedExpr, wanted: &Type) -> Result<(), Flaw> {
    match (&tree.expr, wanted) {
        (_, Type::Choice(choice)) if let Some(text) = literal(tree) => {
            let is_option = choice.options().any(|option| option == text);
            if is_option { Ok(()) } else { Err(Flaw::undefined(&choice.name, text, choice.options())) }
        }
        (Expr::List(list), Type::List(item)) => list.elements.iter().try_for_each(|it| check_options(it, item)),
        (Expr::Call(call), _) if call.func_name == op::CONDITIONAL => {
            call.args.iter().skip(1).try_for_each(|it| check_options(it, wanted))
        }
        (Expr::Call(call), Type::List(_)) if call.func_name == op::ADD => {
            call.args.iter().try_for_each(|it| check_options(it, wanted))
        }
        _ => Ok(()),
    }
}

/// Unifies two compatible types: returns the first, with any `Type::Any` in it filled in from the second. Otherwise an
/// empty list, whose items are `Type::Any`, would let a value of any type through.
fn merged(first: Type, second: Type) -> Type {
    match (first, second) {
        (Type::Any, known) => known,
        (Type::List(first), Type::List(second)) => merged(*first, *second).list_of(),
        (Type::Map(first), Type::Map(second)) => Type::Map(merged(*first, *second).into()),
        (first, _) => first,
    }
}

impl TypeChecker<'_> {
    fn expect(&mut self, tree: &IdedExpr, wanted: &Type) -> Result<Type, Flaw> {
        if literal(tree).is_some() {
            check_options(tree, wanted)?;
        }
        let found = self.infer(tree)?;
        if !found.agrees_with(wanted) {
            let subject = if let Expr::Ident(name) = &tree.expr { name } else { "a value" };
            let fix = match (wanted, &found) {
                (Type::Bool, Type::Int) => "compare it with something, as in n > 0".into(),
                (Type::Text, Type::Int | Type::Bool) => "make text of it with string(…)".into(),
                (Type::List(item), _) if found.is_scalar() && found.agrees_with(item) => {
                    "put square brackets round it, to make a list of one".into()
                }
                (Type::Int, Type::Text) if literal(tree).is_some() => "write a number without quotes".into(),
                _ => format!("use a value of the type {wanted}"),
            };
            return Err(mismatch(format!("{subject} is of the type {found}, where {wanted} is needed"), fix));
        }
        Ok(found)
    }

    /// Infers the one type that several expressions must share.
    fn common<'t>(&mut self, trees: impl IntoIterator<Item = &'t IdedExpr>) -> Result<Type, Flaw> {
        let mut shared = Type::Any;
        // Literals come last, so that each is checked against the choice type of the other expressions.
        let (literals, others): (Vec<_>, Vec<_>) = trees.into_iter().partition(|tree| literal(tree).is_some());
        for tree in others.into_iter().chain(literals) {
            let found = self.expect(tree, &shared)?;
            shared = merged(shared, found);
        }
        Ok(shared)
    }

    fn infer(&mut self, tree: &IdedExpr) -> Result<Type, Flaw> {
        match &tree.expr {
            Expr::Literal(LiteralValue::Boolean(_)) => Ok(Type::Bool),
            Expr::Literal(LiteralValue::Int(_)) => Ok(Type::Int),
            Expr::Literal(LiteralValue::String(_)) => Ok(Type::Text),
            Expr::Literal(LiteralValue::Double(_)) => Err(mismatch(
                "there is a decimal point, but all numbers are whole".into(),
                "write x * 125 / 100 in place of x * 1.25",
            )),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(select) if !select.test => self.field(&select.operand, &select.field),
            Expr::List(list) => Ok(self.common(&list.elements)?.list_of()),
            Expr::Map(map) => {
                let mut keys = BTreeSet::new();
                let mut values = Vec::new();
                for entry in &map.entries {
                    let EntryExpr::MapEntry(entry) = &entry.expr else { continue };
                    self.expect(&entry.key, &Type::Text)?;
                    // CEL fails on a duplicate key, and only literal keys are sure to differ.
                    if map.entries.len() > 1 && !literal(&entry.key).is_some_and(|key| keys.insert(key)) {
                        let fix = "use different keys in quotes, or set each entry by an effect: map[key] = value";
                        return Err(mismatch("two keys of the map may be the same".into(), fix));
                    }
                    values.push(&entry.value);
                }
                Ok(Type::Map(self.common(values)?.into()))
            }
            Expr::Comprehension(each) => self.comprehension(each),
            Expr::Call(call) => self.call(call),
            _ => Err(mismatch(
                "there is a kind of value that rule files do not have".into(),
                "use whole numbers, true, false, text, lists and maps; for has(map.key), write 'key' in map",
            )),
        }
    }

    fn variable(&mut self, name: &str) -> Result<Type, Flaw> {
        if let Some((_, kind)) = self.loop_variables.iter().find(|(bound, _)| bound == name) {
            return Ok(kind.clone());
        }
        self.reads.insert(name.into());
        self.scope.type_of(name).cloned().ok_or_else(|| {
            let near = crate::name::advice(name, self.scope.variables.iter().map(|(name, _)| name.as_str()));
            let near = FUNCTIONS.contains(&name).then(|| format!("it is a function: write {name}(…)")).or(near);
            let fix = format!("{} (if it is meant as text, write '{name}')", near.unwrap_or("declare it".into()));
            Flaw::new("unbound-variable", format!("nothing gives {name} a value here"), fix)
        })
    }

    fn field(&mut self, operand: &IdedExpr, field: &str) -> Result<Type, Flaw> {
        match self.infer(operand)? {
            Type::Record(record) => {
                if matches!(&self.scope.vocabulary.fact, Type::Choice(facts) if facts.options().any(|it| it == field))
                    && record.name == "me"
                {
                    self.facts.insert(field.to_owned());
                }
                let found = record.parts.iter().find(|(name, _)| name == field).map(|(_, kind)| kind.clone());
                let fields = record.parts.iter().map(|(name, _)| name.as_str());
                found.ok_or_else(|| Flaw::undefined(&format!("field of {}", record.name), field, fields))
            }
            Type::Map(item) => Ok(*item),
            Type::Any => Ok(Type::Any),
            other => {
                Err(mismatch(format!("the type {other} has no field {field}"), "only records and `me` have fields"))
            }
        }
    }

    fn comprehension(&mut self, each: &ComprehensionExpr) -> Result<Type, Flaw> {
        self.loops += 1;
        if !self.loop_variables.is_empty() {
            return Err(costly("one loop is inside another"));
        } else if self.loops > MAX_LOOPS {
            return Err(costly(&format!("it has more than {MAX_LOOPS} loops")));
        }
        let item = match self.infer(&each.iter_range)? {
            Type::List(item) => *item,
            Type::Map(_) => {
                return Err(mismatch("a map has no order to loop in".into(), "loop over keys(…) or values(…)"));
            }
            other => return Err(mismatch(format!("the type {other} cannot be looped over"), "loop over a list")),
        };
        let start = self.infer(&each.accu_init)?;
        self.loop_variables = vec![(each.iter_var.clone(), item.clone()), (each.accu_var.clone(), start)];
        let gathered = self.infer(&each.loop_step)?;
        if matches!(&gathered, Type::List(made) if !made.is_scalar() && **made != item) {
            return Err(costly("the loop makes lists or maps"));
        }
        self.loop_variables = vec![(each.accu_var.clone(), gathered)];
        let result = self.infer(&each.result);
        self.loop_variables.clear();
        result
    }

    fn item_of(&mut self, list: &IdedExpr, wanted: Type) -> Result<Type, Flaw> {
        Ok(if let Type::List(item) = self.expect(list, &wanted.list_of())? { *item } else { Type::Any })
    }

    fn value_of(&mut self, map: &IdedExpr, wanted: Type) -> Result<Type, Flaw> {
        Ok(if let Type::Map(item) = self.expect(map, &Type::Map(wanted.into()))? { *item } else { Type::Any })
    }

    /// Checks that every argument has the wanted type, and returns `result`.
    fn expect_all(&mut self, arguments: &[&IdedExpr], wanted: &Type, result: Type) -> Result<Type, Flaw> {
        for argument in arguments {
            self.expect(argument, wanted)?;
        }
        Ok(result)
    }

    fn sum(&mut self, a: &IdedExpr, b: &IdedExpr) -> Result<Type, Flaw> {
        let left = self.infer(a)?;
        let wanted = if left.is_text() { Type::Text } else { left };
        let right = self.expect(b, &wanted)?;
        let is_gathering = matches!(&a.expr, Expr::Ident(name) if name.starts_with('@'));
        if matches!(wanted, Type::List(_)) && !is_gathering {
            self.joins += 1;
        }
        match wanted {
            Type::Int | Type::Any => Ok(merged(wanted, right)),
            Type::Text | Type::List(_) if !self.loop_variables.is_empty() && !is_gathering => {
                Err(costly("lists or texts are joined inside a loop"))
            }
            Type::List(_) if self.joins > MAX_JOINS => {
                Err(costly(&format!("it joins lists more than {MAX_JOINS} times")))
            }
            Type::Text | Type::List(_) => Ok(merged(wanted, right)),
            _ => Err(mismatch(format!("+ does not work on the type {wanted}"), "add numbers, texts or lists")),
        }
    }

    fn call(&mut self, call: &CallExpr) -> Result<Type, Flaw> {
        let arguments: Vec<&IdedExpr> = call.target.as_deref().into_iter().chain(&call.args).collect();
        match (call.func_name.as_str(), arguments.as_slice()) {
            (op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT, _) => {
                self.expect_all(&arguments, &Type::Bool, Type::Bool)
            }
            (op::SUBSTRACT | op::MULTIPLY | op::DIVIDE | op::MODULO | op::NEGATE, _) => {
                self.expect_all(&arguments, &Type::Int, Type::Int)
            }
            (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, _) => {
                self.expect_all(&arguments, &Type::Int, Type::Bool)
            }
            (op::EQUALS | op::NOT_EQUALS, _) => self.common(arguments).map(|_| Type::Bool),
            (op::ADD, [a, b]) => self.sum(a, b),
            (op::CONDITIONAL, [test, a, b]) => {
                self.expect(test, &Type::Bool)?;
                // The branches may be different kinds of text, such as '' and a choice.
                let first = self.infer(a)?;
                let second = self.infer(b)?;
                match (first, second) {
                    (first, second) if first != second && first.is_text() && second.is_text() => Ok(Type::Text),
                    (first, second) if first.agrees_with(&second) => Ok(merged(first, second)),
                    (first, second) => Err(mismatch(
                        format!("one branch is of the type {first}, and the other {second}"),
                        "give both one type",
                    )),
                }
            }
            // Checking the item together with the elements finds a misspelt option in the list.
            (op::IN, [item, IdedExpr { expr: Expr::List(list), .. }]) => {
                self.common([*item].into_iter().chain(&list.elements)).map(|_| Type::Bool)
            }
            (op::IN, [item, among]) => match self.infer(among)? {
                Type::List(wanted) => self.expect_all(&[item], &wanted, Type::Bool),
                Type::Map(_) | Type::Any => self.expect_all(&[item], &Type::Text, Type::Bool),
                other => Err(mismatch(format!("`in` does not work on the type {other}"), "look in a list or a map")),
            },
            (op::INDEX, [among, index]) => match self.infer(among)? {
                Type::List(item) => self.expect_all(&[index], &Type::Int, *item),
                Type::Map(item) => self.expect_all(&[index], &Type::Text, *item),
                Type::Any => self.expect_all(&[index], &Type::Any, Type::Any),
                other => Err(mismatch(format!("the type {other} cannot be indexed"), "index a list or a map")),
            },
            ("contains" | "startsWith" | "endsWith", [_, _]) if call.target.is_some() => {
                self.expect_all(&arguments, &Type::Text, Type::Bool)
            }
            (name, _) if call.target.is_some() && (FUNCTIONS.contains(&name) || name == "string") => {
                Err(mismatch(format!("{name} cannot follow a dot"), format!("write {name}(x), not x.{name}()")))
            }
            (name, _) => self.function(name, &arguments),
        }
    }

    fn function(&mut self, name: &str, arguments: &[&IdedExpr]) -> Result<Type, Flaw> {
        let Scope { vocabulary, in_scene, may_draw, .. } = self.scope;
        if matches!(name, "members" | "people" | "present") && !in_scene {
            return Err(mismatch(format!("{name} needs a scene, and there is none here"), "use it in a scene"));
        } else if matches!(name, "random" | "draw" | "shuffle") && !may_draw {
            let fix = "draw in an effect, keep the result in a variable, and read that";
            return Err(mismatch(format!("{name} would give another answer each time that this is read"), fix));
        }
        let mut of_person = |person, second: Option<(&IdedExpr, &Type)>, result| {
            self.expect(person, &Type::Person)?;
            if let Some((argument, wanted)) = second {
                self.expect(argument, wanted)?;
            }
            Ok::<Type, Flaw>(result)
        };
        match (name, arguments) {
            ("credit", [person]) => of_person(person, None, Type::Int),
            ("role", [person]) => of_person(person, None, vocabulary.role.clone()),
            ("holds", [person, good]) => of_person(person, Some((good, &vocabulary.good)), Type::Int),
            ("owes", [person, norm]) => of_person(person, Some((norm, &vocabulary.norm)), Type::Bool),
            ("fact", [person, fact]) if let Some(name) = literal(fact) => {
                let kind = of_person(person, Some((fact, &vocabulary.fact)), Type::Text);
                self.facts.insert(name.into());
                kind
            }
            ("members" | "people" | "present", [_]) => {
                self.expect_all(arguments, &vocabulary.role, Type::Person.list_of())
            }
            ("random" | "max" | "min", [_, _]) | ("abs", [_]) => self.expect_all(arguments, &Type::Int, Type::Int),
            ("max" | "min" | "sum", [list]) => self.item_of(list, Type::Int).map(|_| Type::Int),
            ("draw", [list]) => self.item_of(list, Type::Any),
            ("same", [_, _]) => self.expect_all(arguments, &Type::Text, Type::Bool),
            ("join", [_]) if !self.loop_variables.is_empty() => Err(costly("lists or texts are joined inside a loop")),
            ("join", [list]) => self.item_of(list, Type::Any).map(|_| Type::Text),
            ("shuffle", [list]) => self.item_of(list, Type::Any).map(Type::list_of),
            ("without", [list, item]) => {
                let kind = self.item_of(list, Type::Any)?;
                self.expect(item, &kind).map(|_| kind.list_of())
            }
            ("keys", [map]) => self.value_of(map, Type::Any).map(|_| Type::Text.list_of()),
            ("values", [map]) => self.value_of(map, Type::Any).map(Type::list_of),
            ("only", [map, keys]) => {
                let kind = self.value_of(map, Type::Any)?;
                self.item_of(keys, Type::Text).map(|_| Type::Map(kind.into()))
            }
            ("best" | "ranked", [map]) => self.value_of(map, Type::Int).map(|_| Type::Text.list_of()),
            ("get", [map, key, otherwise]) => {
                let kind = self.value_of(map, Type::Any)?;
                let kind = if kind.is_text() { Type::Text } else { kind };
                self.expect(key, &Type::Text)?;
                self.expect(otherwise, &kind).map(|found| merged(kind, found))
            }
            ("size", [sized]) => match self.infer(sized)? {
                Type::Int | Type::Bool => {
                    Err(mismatch("only a list, a map or a text has a size".into(), "use it as it is"))
                }
                _ => Ok(Type::Int),
            },
            ("string", [single]) if self.infer(single)?.is_scalar() => Ok(Type::Text),
            _ if FUNCTIONS.contains(&name) || matches!(name, "size" | "string") => Err(mismatch(
                format!("{name} does not take these arguments"),
                "see the table of functions in docs/institutions.md",
            )),
            _ => Err(Flaw::undefined("function", name, FUNCTIONS.into_iter().chain(["size", "string"]))),
        }
    }
}
