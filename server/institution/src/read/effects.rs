//! Reading of a rule file's effects, which are the actions that a rule carries out: assignments, transfers and the
//! like, and their `if` and `each` blocks.

use super::node::{Content, Node};
use super::reader::{NameKind, Reader};
use crate::call::split_call;
use crate::expression::{Expression, Scope, Template, split_assignment};
use crate::report::Flaw;
use crate::rules::{Effect, Loop, Target, Variable};
use crate::value::Type;

const FORMS: [(&str, &str); 5] = [
    ("pay", "pay(from, to, amount)"),
    ("give", "give(from, to, good, count)"),
    ("fine", "fine(person, amount)"),
    ("expel", "expel(people, 'reason')"),
    ("tell", "tell(people, 'text')"),
];

/// What the effects (a rule's actions) at one place in a rule file can read, and which variables they can set.
#[derive(Clone)]
pub(super) struct EffectContext<'a> {
    pub scope: Scope,
    pub variables: &'a [Variable],
    pub visitor: &'a [Variable],
    pub in_loop: bool,
}

impl Reader {
    pub(super) fn effects(&mut self, node: Option<&Node>, context: &EffectContext) -> Vec<Effect> {
        node.map_or(&[][..], Node::items).iter().filter_map(|item| self.effect(item, context)).collect()
    }

    fn effect(&mut self, node: &Node, context: &EffectContext) -> Option<Effect> {
        if let Content::Text(source) = &node.content {
            return match split_assignment(source) {
                Some((target, value)) => self.assignment(target, value, node.line, context),
                None => self.action(source, node.line, &context.scope),
            };
        }
        let body = self.required(node, "do", "[\"price = 0\"]");
        if node.get("each").is_none() {
            self.check_keys(node, &["if", "do", "else"]);
            let test = self.required(node, "if", "\"price > 0\"")?;
            let test = self.expression(test, &context.scope, &Type::Bool);
            return Some(Effect::If {
                test,
                then: self.effects(body, context),
                otherwise: self.effects(node.get("else"), context),
            });
        }
        self.check_keys(node, &["each", "as", "do"]);
        if context.in_loop {
            self.report
                .error(node.line, Flaw::new("cost", "one `each` is inside another", "put them one after the other"));
        }
        let (each, scope) = self.each(node, &context.scope)?;
        Some(Effect::Each {
            each,
            body: self.effects(body, &EffectContext { scope, in_loop: true, ..context.clone() }),
        })
    }

    /// Reads a loop from a TOML table: `each` gives the list, and `as` names the item. Returns the loop, and the scope
    /// inside it.
    pub(super) fn each(&mut self, table: &Node, scope: &Scope) -> Option<(Loop, Scope)> {
        let list = self.expression(table.get("each")?, scope, &Type::Any.list_of());
        let item = table.get("as").map_or("it", |node| self.text(Some(node))).to_owned();
        self.check_names([(item.as_str(), table.line)], NameKind::Variable);
        self.check_not_shadowing(&item, table.line, &scope.variables);
        let kind = if let Type::List(kind) = &list.kind { (**kind).clone() } else { Type::Any };
        Some((Loop { list, item: item.clone() }, scope.with([(item, kind)])))
    }

    fn assignment(&mut self, written: &str, value: &str, line: usize, context: &EffectContext) -> Option<Effect> {
        let sign = written.chars().last().filter(|sign| matches!(sign, '+' | '-'));
        let written = written.trim_end_matches(['+', '-']).trim();
        let (name, key) = match written.strip_suffix(']').and_then(|it| it.split_once('[')) {
            Some((name, key)) => (name.trim(), Some(key)),
            None => (written, None),
        };
        let may_be_mine = key.is_none() && context.scope.type_of("me").is_some();
        let mine = if may_be_mine { name.strip_prefix("me.") } else { None };
        let (variables, bare) = mine.map_or((context.variables, name), |bare| (context.visitor, bare));
        let Some(variable) = variables.iter().find(|it| it.name == bare) else {
            let near = crate::name::advice(bare, variables.iter().map(|it| it.name.as_str()));
            let fix = format!(
                "{} (an effect can set its scene's variables, and the sender's me.NAME from [visitor])",
                near.unwrap_or("declare it".into())
            );
            self.report.error(
                line,
                Flaw::new("unbound-variable", format!("{name} is not a variable that can be set here"), fix),
            );
            return None;
        };
        let (target, kind, before) = match (key, &variable.kind) {
            (None, kind) if mine.is_some() => (Target::Mine(bare.into()), kind, name.into()),
            (None, kind) => (Target::Variable(bare.into()), kind, name.into()),
            (Some(key), Type::Map(kind)) => {
                let target = Target::Entry(bare.into(), self.compile(key, line, &context.scope, &Type::Text));
                (target, &**kind, format!("get({name}, {key}, {})", kind.blank().to_toml()))
            }
            (Some(_), kind) => {
                let text = format!("{name} is of the type {kind}, and only a map's entries can be set");
                self.report.error(line, Flaw::new("type", text, format!("set all of {name}, or make it a map")));
                return None;
            }
        };
        let can_add = matches!(kind, Type::Int | Type::Text | Type::List(_) | Type::Any);
        if let Some(sign) = sign.filter(|sign| !can_add || (*sign == '-' && !kind.agrees_with(&Type::Int))) {
            let text = format!("{sign}= does not work on {written}, which is of the type {kind}");
            let fix = match kind {
                Type::List(_) => format!("write {written} = without({written}, item)"),
                _ => format!("write {written} = and then its new value"),
            };
            self.report.error(line, Flaw::new("type", text, fix));
            return None;
        }
        let source = sign.map_or(value.into(), |sign| format!("{before} {sign} ({value})"));
        Some(Effect::Assign {
            target,
            value: self.compile(&source, line, &context.scope, kind),
            kind: variable.kind.clone(),
        })
    }

    fn action(&mut self, source: &str, line: usize, scope: &Scope) -> Option<Effect> {
        let (name, arguments) = split_call(source).unwrap_or((source, Vec::new()));
        let party = |this: &mut Self, source: &str| {
            (source != "house").then(|| this.compile(source, line, scope, &Type::Person))
        };
        let int = |this: &mut Self, source: &str| this.compile(source, line, scope, &Type::Int);
        Some(match (name, arguments.as_slice()) {
            ("pay", [from, to, amount]) => {
                Effect::Transfer { from: party(self, from), to: party(self, to), good: None, amount: int(self, amount) }
            }
            ("give", [from, to, good, count]) => {
                let good: Expression = self.compile(good, line, scope, &scope.vocabulary.good);
                Effect::Transfer {
                    from: party(self, from),
                    to: party(self, to),
                    good: Some(good),
                    amount: int(self, count),
                }
            }
            ("fine", [person, amount]) => {
                Effect::Fine { person: self.compile(person, line, scope, &Type::Person), amount: int(self, amount) }
            }
            ("expel", [people, reason]) => {
                Effect::Expel { people: self.people(people, line, scope), reason: self.wording(reason, line, scope) }
            }
            ("tell", [people, text]) => {
                Effect::Tell { people: self.people(people, line, scope), text: self.wording(text, line, scope) }
            }
            _ => {
                let flaw = match FORMS.iter().find(|(known, _)| *known == name) {
                    Some((_, form)) => Flaw::new(
                        "type",
                        format!("{name} does not take these arguments"),
                        format!("write {form}, with \\\\' for an apostrophe"),
                    ),
                    None => {
                        let forms = FORMS.map(|(_, form)| form).join(", ");
                        Flaw::new(
                            "undefined-name",
                            format!("`{source}` is not an effect"),
                            format!("write variable = value, or one of: {forms}"),
                        )
                    }
                };
                self.report.error(line, flaw);
                return None;
            }
        })
    }

    /// Reads the text argument of `tell` or `expel`. Quoted text is a template, and anything else is one expression.
    fn wording(&mut self, source: &str, line: usize, scope: &Scope) -> Template {
        let plain = ['\'', '"'].into_iter().find_map(|quote| {
            let inside = source.strip_prefix(quote)?.strip_suffix(quote)?;
            let escaped = format!("\\{quote}");
            (!inside.replace(&escaped, "").contains(quote)).then(|| inside.replace(&escaped, &quote.to_string()))
        });
        self.template_in(&plain.unwrap_or_else(|| format!("{{{source}}}")), line, scope)
    }
}
