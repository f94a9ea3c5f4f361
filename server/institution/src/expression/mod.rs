//! Expressions in CEL, the Common Expression Language: checked for type and cost when they are read.

mod evaluate;
mod functions;
#[cfg(test)]
mod soundness;
mod syntax;
mod template;
mod typing;

use std::collections::BTreeSet;

use cel::common::ast::{Expr, IdedExpr, LiteralValue};

use crate::report::Flaw;
use crate::value::Type;
pub(crate) use evaluate::Surroundings;
pub(crate) use functions::Query;
pub(crate) use syntax::{split_assignment, split_call};
pub(crate) use template::Template;
pub(crate) use typing::{Scope, Vocabulary};

/// Words that CEL keeps for itself, and the variables that the engine binds.
pub(crate) const RESERVED: [&str; 25] = [
    "as",
    "break",
    "const",
    "continue",
    "debtor",
    "else",
    "false",
    "for",
    "function",
    "house",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "me",
    "namespace",
    "null",
    "package",
    "return",
    "sender",
    "true",
    "var",
    "void",
    "while",
];

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub source: String,
    pub line: usize,
    pub kind: Type,
    /// The variables that it reads.
    pub reads: BTreeSet<String>,
    /// The facts that it asks the world for.
    pub facts: BTreeSet<String>,
    tree: Box<IdedExpr>,
}

impl Expression {
    pub fn compile(source: &str, line: usize, scope: &Scope, wanted: &Type) -> Result<Self, Flaw> {
        let tree = syntax::parse(source)?;
        let typing::Typed { kind, reads, facts } = typing::check(&tree, scope, wanted)
            // A line may hold several expressions.
            .map_err(|flaw| Flaw { text: format!("in `{}`, {}", source.trim(), flaw.text), ..flaw })?;
        Ok(Self { source: source.trim().into(), line, kind, reads, facts, tree: tree.into() })
    }

    /// Its value, if it is just `true` or `false`.
    pub fn literal_truth(&self) -> Option<bool> {
        if let Expr::Literal(LiteralValue::Boolean(truth)) = &self.tree.expr { Some(**truth) } else { None }
    }

    /// The role, if it is just `members('role')` or `people('role')`.
    pub fn listed_role(&self) -> Option<&str> {
        let Expr::Call(call) = &self.tree.expr else { return None };
        typing::literal(call.args.first().filter(|_| matches!(call.func_name.as_str(), "members" | "people"))?)
    }

    /// Stands in for one that has been reported, in rules that will never run.
    pub fn faulty(line: usize) -> Self {
        Self {
            source: Default::default(),
            line,
            kind: Type::Any,
            reads: Default::default(),
            facts: Default::default(),
            tree: Default::default(),
        }
    }
}
