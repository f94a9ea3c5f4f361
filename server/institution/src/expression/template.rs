//! Text templates with expressions in braces, such as `The price is {price}`.

use super::syntax::scan;
use super::{Environment, Expression};
use crate::limits::TEXT_CHARS;
use crate::name::is_invisible;
use crate::report::Flaw;

/// A parsed text template: each piece of literal text, and the expression that follows it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Template(Vec<(String, Option<Expression>)>);

impl Template {
    pub fn read(mut source: &str, mut compile: impl FnMut(&str) -> Expression) -> Result<Self, Flaw> {
        let mut pieces = Vec::new();
        while let Some(open) = source.find('{') {
            let (text, rest) = source.split_at(open);
            let Some(close) = scan(rest).find(|scanned| scanned.c == '}' && !scanned.quoted && scanned.depth == 0)
            else {
                return Err(Flaw::new(
                    "syntax",
                    "a { in this text is never closed",
                    "close it, or write {'{'} for a brace",
                ));
            };
            pieces.push((text.into(), Some(compile(&rest[1..close.at]))));
            source = &rest[close.at + 1..];
        }
        pieces.push((source.into(), None));
        Ok(Self(pieces))
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.0.iter().filter_map(|(_, expression)| expression.as_ref()).any(|it| it.reads.contains(variable))
    }

    /// Renders the template. An expression that fails shows as `?`, since a caption must not stop a scene.
    pub fn fill(&self, environment: &impl Environment) -> String {
        let value = |it: &Expression| it.evaluate(environment).map_or("?".into(), |value| value.to_string());
        let pieces = self.0.iter().flat_map(|(text, it)| [text.clone(), it.as_ref().map(value).unwrap_or_default()]);
        pieces.collect::<String>().replace(is_invisible, " ").trim().chars().take(2 * TEXT_CHARS).collect()
    }
}
