//! Institutional messages as people type them. Any value in one may be a password.

use std::fmt;

use courtyard_protocol::limits::MESSAGE_BYTES;
use courtyard_protocol::{FieldKind, Sayable, name_key};

/// The second of each is what a Chinese or Japanese keyboard gives.
const OPENING: [char; 2] = ['(', '（'];
const CLOSING: [char; 2] = [')', '）'];
const MOST_SHOWN_CHARS: usize = 40;

/// A message on its way to the server. Its `Debug` leaves out the values.
#[doc(hidden)]
#[derive(Clone, PartialEq, Eq)]
pub struct Message(String);

impl Message {
    /// Takes a line such as `Bid(40)`. The server makes sense of it.
    pub fn typed(line: &str) -> Result<Self, String> {
        if line.len() > MESSAGE_BYTES {
            Err(format!("a message is at most {MESSAGE_BYTES} bytes long"))
        } else if !line.contains(CLOSING) {
            Err(format!("close the bracket: {}(…)", first_word(line)))
        } else {
            Ok(Self(line.into()))
        }
    }

    /// Quotes each value that would otherwise be misread.
    pub fn of<'a>(name: &str, values: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let written = values.into_iter().map(|value| {
            let is_plain = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            if is_plain { value.into() } else { format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")) }
        });
        Self::typed(&format!("{name}({})", Vec::from_iter(written).join(", ")))
    }

    /// All of it, with any password.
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
#[doc(hidden)]
pub fn message_name(line: &str) -> Option<&str> {
    let name = line.split_once(OPENING)?.0.trim();
    // Many scripts spell with marks that are not letters, so only ASCII is held to letters and digits.
    let may_spell = |c: char| if c.is_ascii() { c.is_alphanumeric() || "_-.".contains(c) } else { !c.is_whitespace() };
    (!name.is_empty() && name.chars().all(may_spell)).then_some(name)
}

/// Whether the line is a message that may be said now, and has a password among its values.
#[doc(hidden)]
pub fn is_secret(line: &str, sayables: &[Sayable]) -> bool {
    message_name(line).and_then(|name| sayable(name, sayables)).is_some_and(has_password)
}

pub(crate) fn sayable<'a>(name: &str, sayables: &'a [Sayable]) -> Option<&'a Sayable> {
    sayables.iter().find(|sayable| name_key(&sayable.message) == name_key(name))
}

pub(crate) fn has_password(sayable: &Sayable) -> bool {
    sayable.fields.iter().any(|field| field.kind == FieldKind::Password)
}

/// As much of a line as can be repeated when nothing is known about the rest.
pub(crate) fn first_word(line: &str) -> String {
    line.chars().take_while(|c| c.is_alphanumeric() || *c == '_').take(MOST_SHOWN_CHARS).collect()
}
