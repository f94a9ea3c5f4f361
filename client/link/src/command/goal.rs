//! Orders to a person's agent, which are typed as `Do:GOAL`.

use std::fmt;

use courtyard_protocol::AgentOrder;
use courtyard_protocol::limits::MESSAGE_BYTES;

use super::CommandError;
use super::message::{first_word, message_name};

/// The text of an agent's goal, such as `Buy(cod, 40)`. It may hold a password, so `Debug` leaves out the values.
#[derive(Clone, PartialEq, Eq)]
pub struct Goal(String);

impl Goal {
    /// Wraps a typed goal, with or without `Do:` before it. Only its length is checked, since the server parses it.
    pub fn typed(line: &str) -> Result<Self, CommandError> {
        match after_do(line).unwrap_or(line).trim() {
            "" => Err(CommandError::MissingGoal),
            goal if goal.len() > MESSAGE_BYTES => Err(CommandError::GoalTooLong),
            goal => Ok(Self(goal.into())),
        }
    }

    pub(super) fn into_order(self) -> AgentOrder {
        AgentOrder::Do { goal: self.0 }
    }
}

impl fmt::Debug for Goal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&redacted(&self.0))
    }
}

/// Returns the goal in a line that begins with `Do:`, or with `do` and a space. Returns `None` for any other line.
pub fn after_do(line: &str) -> Option<&str> {
    let (verb, rest) = line.trim().split_at_checked(2)?;
    if !verb.eq_ignore_ascii_case("do") {
        return None;
    }
    if let Some(goal) = rest.trim_start().strip_prefix([':', '：']) {
        return Some(goal.trim());
    }
    // `Do (it)` is an institutional message called Do.
    let is_message = message_name(line) == Some(verb);
    let is_order = rest.is_empty() || (rest.starts_with(char::is_whitespace) && !is_message);
    is_order.then(|| rest.trim())
}

/// Formats a goal for display. Its values are shown only for doors and games, which never take a password.
pub(super) fn redacted(goal: &str) -> String {
    let word = first_word(goal);
    let lower = word.to_lowercase();
    let kind = lower.strip_prefix("enter").or(lower.strip_prefix("exit"));
    let is_door = kind.is_some_and(|kind| ["scene", "transition", "institution"].contains(&kind));
    if is_door || lower == "play" || word == goal { format!("Do:{goal}") } else { format!("Do:{word}(…)") }
}
