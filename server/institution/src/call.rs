//! Helpers for text of the form `Name(arguments)`: splitting arguments that are rule expressions, and formatting values
//! as arguments.

pub(crate) use courtyard_call::{Arguments, Call, last_value, next_value, unquote};
use courtyard_call::{COMMAS, QUOTES};

use crate::Value;
use crate::expression::scan;

/// Returns the first word of the name in a typed `Name(arguments)`. Only that word is safe to quote in a refusal, as
/// the rest may be a password.
pub(crate) fn first_word(call: &Call) -> String {
    call.name.chars().take_while(|c| crate::name::is_word_char(*c)).take(40).collect()
}

/// Splits a call in a rule file into its name and the source text of each argument. Commas inside quotes or nested
/// brackets do not separate arguments. Returns `None` if the bracket is not closed.
pub(crate) fn split_call(source: &str) -> Option<(&str, Vec<&str>)> {
    let call = Call::with_brackets(source, &['('], &[')']);
    let inside = call.inside()?;
    let mut arguments = Vec::new();
    let mut start = 0;
    for comma in scan(inside).filter(|it| it.c == ',' && !it.quoted && it.depth == 0) {
        arguments.push(inside[start..comma.at].trim());
        start = comma.at + 1;
    }
    let last = inside[start..].trim();
    if !arguments.is_empty() || !last.is_empty() {
        arguments.push(last);
    }
    Some((call.name, arguments))
}

/// Formats a value as a person could type it, in quotes if it would otherwise be read as something else.
pub(crate) fn format_value(value: &Value) -> String {
    let text = value.to_string();
    let is_quoted = QUOTES.iter().any(|(open, _)| text.starts_with(*open));
    let needs_quotes = text.is_empty() || is_quoted || text.contains(COMMAS) || text.contains(['(', ')', '"', '\\']);
    if needs_quotes { Value::Text(text).to_toml() } else { text }
}
