//! Expressions in CEL, the Common Expression Language. They are checked for type and cost when a rule file is read.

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
pub(crate) use evaluate::Environment;
pub(crate) use functions::Query;
pub(crate) use syntax::{scan, split_assignment};
pub(crate) use template::Template;
pub(crate) use typing::{Scope, Vocabulary};

/// Names that a variable cannot have: CEL's reserved words, and the variables that the runtime binds itself.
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

/// A parsed and type-checked expression from a rule file.
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub source: String,
    pub line: usize,
    pub kind: Type,
    /// Names of the variables that the expression reads.
    pub reads: BTreeSet<String>,
    /// Names of the facts about visitors that the expression needs from the world.
    pub facts: BTreeSet<String>,
    tree: Box<IdedExpr>,
}

impl Expression {
    pub fn compile(source: &str, line: usize, scope: &Scope, wanted: &Type) -> Result<Self, Flaw> {
        let tree = syntax::parse(source)?;
        let typing::Typed { kind, reads, facts } = typing::check(&tree, scope, wanted)
            // Quote the expression, since one line may hold several.
            .map_err(|flaw| Flaw { text: format!("in `{}`, {}", source.trim(), flaw.text), ..flaw })?;
        Ok(Self { source: source.trim().into(), line, kind, reads, facts, tree: tree.into() })
    }

    /// Returns the expression's value if it is just the literal `true` or `false`.
    pub fn literal_truth(&self) -> Option<bool> {
        if let Expr::Literal(LiteralValue::Boolean(truth)) = &self.tree.expr { Some(**truth) } else { None }
    }

    /// Returns the role if the expression is just `members('role')`, `people('role')` or `present('role')`.
    pub fn listed_role(&self) -> Option<&str> {
        let Expr::Call(call) = &self.tree.expr else { return None };
        if !matches!(call.func_name.as_str(), "members" | "people" | "present") {
            return None;
        }
        typing::literal(call.args.first()?)
    }

    /// Returns a placeholder for an expression whose error has been reported. Rules that hold one never run.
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
