//! The parser for `Name(arguments)`, the form of messages, of orders to agents and of a rule file's effects.
//!
//! [`Call`] separates the name from the text in brackets. How that text divides into arguments depends on its author:
//! a person types plain values ([`next_value`]), and a rule file has expressions.
//!
//! The server and the clients all use this crate, so that they agree on what is accepted. It may change in any release.

#![doc(hidden)]

/// The opening brackets that a person may type. A Chinese or Japanese keyboard gives the full-width one.
const OPENING_BRACKETS: [char; 2] = ['(', '（'];
/// The closing brackets that a person may type: the ASCII one and the full-width one.
pub const CLOSING_BRACKETS: [char; 2] = [')', '）'];
/// The opening and closing quotes that a person may put round a value.
pub const QUOTES: [(char, char); 4] = [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’')];
/// The separators between typed values: the ASCII comma and the full-width one.
pub const COMMAS: [char; 2] = [',', '，'];

/// A text of the form `Name(arguments)`, split at its first opening bracket. It has no `Debug`, since an argument may
/// be a password.
pub struct Call<'a> {
    /// The text before the bracket, or all of the text if it has no bracket. It is trimmed.
    pub name: &'a str,
    pub arguments: Arguments<'a>,
}

/// What follows the name in a [`Call`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arguments<'a> {
    /// The text is a bare name, with no opening bracket.
    Absent,
    /// The text after an opening bracket, if the call does not end with a closing one.
    Unclosed(&'a str),
    /// The text between the first opening bracket and the final closing one, not trimmed.
    Closed(&'a str),
}

impl<'a> Call<'a> {
    /// Parses a call that a person has typed. Full-width brackets count as brackets.
    pub fn parse(text: &'a str) -> Self {
        Self::with_brackets(text, &OPENING_BRACKETS, &CLOSING_BRACKETS)
    }

    /// Parses a call in which any character of `opening` can open the arguments, and any of `closing` can close them.
    pub fn with_brackets(text: &'a str, opening: &[char], closing: &[char]) -> Self {
        let text = text.trim();
        let Some((name, rest)) = text.split_once(opening) else {
            return Self { name: text, arguments: Arguments::Absent };
        };
        let arguments = rest.strip_suffix(closing).map_or(Arguments::Unclosed(rest), Arguments::Closed);
        Self { name: name.trim(), arguments }
    }

    /// Returns the text in the brackets, which is empty for a bare name, or `None` if they are not closed.
    pub fn inside(&self) -> Option<&'a str> {
        match self.arguments {
            Arguments::Absent => Some(""),
            Arguments::Unclosed(_) => None,
            Arguments::Closed(inside) => Some(inside),
        }
    }

    /// Returns the text after the opening bracket, whether or not it is closed, or `None` for a bare name.
    pub fn typed_so_far(&self) -> Option<&'a str> {
        match self.arguments {
            Arguments::Absent => None,
            Arguments::Unclosed(text) | Arguments::Closed(text) => Some(text),
        }
    }
}

/// Takes the first value from a list that a person typed, and returns it with the text after its comma.
/// The value is either quoted, or runs up to the first comma.
pub fn next_value(text: &str) -> (String, &str) {
    unquote(text).unwrap_or_else(|| {
        let (value, after) = text.split_once(COMMAS).unwrap_or((text, ""));
        (value.trim().into(), after)
    })
}

/// Like [`next_value`], but a value without quotes takes all of the text, commas included.
pub fn last_value(text: &str) -> (String, &str) {
    unquote(text).unwrap_or_else(|| (text.trim().into(), ""))
}

/// Takes a quoted value from the start of a text, and returns it with the text after its comma.
/// Returns `None` unless the quote is closed, and followed by a comma or by nothing.
pub fn unquote(text: &str) -> Option<(String, &str)> {
    let (close, inside) = QUOTES.iter().find_map(|&(open, close)| Some((close, text.strip_prefix(open)?)))?;
    let mut value = String::new();
    let mut characters = inside.chars();
    loop {
        match characters.next()? {
            '\\' if characters.as_str().starts_with([close, '\\']) => value.push(characters.next()?),
            c if c == close => break,
            c => value.push(c),
        }
    }
    let after = characters.as_str().trim_start();
    Some((value, if after.is_empty() { after } else { after.strip_prefix(COMMAS)? }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_split_at_its_first_bracket() {
        let cases = [
            (" Bid ( 40 ) ", "Bid", Some(" 40 "), Some(" 40 ")),
            ("Say（a (b)）", "Say", Some("a (b)"), Some("a (b)")),
            ("Leave", "Leave", Some(""), None),
            ("Buy(cod, 4", "Buy", None, Some("cod, 4")),
        ];
        for (text, name, inside, typed_so_far) in cases {
            let call = Call::parse(text);
            assert_eq!(call.name, name);
            assert_eq!(call.inside(), inside);
            assert_eq!(call.typed_so_far(), typed_so_far);
        }
    }

    #[test]
    fn a_comma_ends_a_value_unless_it_is_quoted_or_in_the_last() {
        assert_eq!(next_value("a, b"), ("a".into(), " b"));
        assert_eq!(next_value("“a, b”，c"), ("a, b".into(), "c"));
        assert_eq!(last_value("a, b"), ("a, b".into(), ""));
    }
}
