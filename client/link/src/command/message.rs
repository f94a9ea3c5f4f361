//! Institutional messages as people type them. Any value in one may be a password.

use std::fmt;

use courtyard_call::{Arguments, CLOSING_BRACKETS, Call};
use courtyard_protocol::limits::MESSAGE_BYTES;
use courtyard_protocol::{FieldKind, Sayable, name_key};

use super::CommandError;

const MAX_SHOWN_CHARS: usize = 40;

/// The text of an institutional message, such as `Bid(40)`. `Debug` leaves out the values.
#[derive(Clone, PartialEq, Eq)]
pub struct Message(String);

impl Message {
    /// Wraps a typed line such as `Bid(40)`. Only its length and closing bracket are checked, since the server parses
    /// it.
    pub fn typed(line: &str) -> Result<Self, CommandError> {
        if line.len() > MESSAGE_BYTES {
            Err(CommandError::MessageTooLong)
        } else if !line.contains(CLOSING_BRACKETS) {
            Err(CommandError::UnclosedBracket { name: first_word(line) })
        } else {
            Ok(Self(line.into()))
        }
    }

    /// Builds a message from its name and values, quoting each value that would otherwise be misread.
    pub fn of<'a>(name: &str, values: impl IntoIterator<Item = &'a str>) -> Result<Self, CommandError> {
        let written = values.into_iter().map(|value| {
            let is_plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            if is_plain { value.into() } else { format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")) }
        });
        Self::typed(&format!("{name}({})", Vec::from_iter(written).join(", ")))
    }

    /// Returns the whole text, including any password.
    pub fn into_text(self) -> String {
        self.0
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}(…)", first_word(&self.0))
    }
}

/// The name before the bracket, if the line is shaped like `Name(...`.
pub fn message_name(line: &str) -> Option<&str> {
    let Call { name, arguments } = Call::parse(line);
    if arguments == Arguments::Absent {
        return None;
    }
    // Many scripts spell with marks that are not letters, so only ASCII is held to letters and digits.
    let may_spell = |c: char| if c.is_ascii() { c.is_alphanumeric() || "_-.".contains(c) } else { !c.is_whitespace() };
    (!name.is_empty() && name.chars().all(may_spell)).then_some(name)
}

/// Whether the line is a message that may be said now, and has a password among its values.
pub fn is_secret(line: &str, sayables: &[Sayable]) -> bool {
    message_name(line).and_then(|name| find_sayable(name, sayables)).is_some_and(has_password)
}

pub(super) fn find_sayable<'a>(name: &str, sayables: &'a [Sayable]) -> Option<&'a Sayable> {
    sayables.iter().find(|sayable| name_key(&sayable.message) == name_key(name))
}

pub(super) fn has_password(sayable: &Sayable) -> bool {
    sayable.fields.iter().any(|field| field.kind == FieldKind::Password)
}

/// Returns a line's first word, which is as much as is safe to show when the rest may be a password.
pub(super) fn first_word(line: &str) -> String {
    line.chars().take_while(|c| c.is_alphanumeric() || *c == '_').take(MAX_SHOWN_CHARS).collect()
}

/// Returns a message's name with the names of its fields, such as `Bid(price)`.
pub(crate) fn usage(sayable: &Sayable) -> String {
    let fields: Vec<&str> = sayable.fields.iter().map(|field| field.name.as_str()).collect();
    format!("{}({})", sayable.message, fields.join(", "))
}
