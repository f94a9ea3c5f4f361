//! The commands that are for a person's agent.

use std::fmt;
use std::path::Path;

use courtyard_protocol::AgentOrder;
use courtyard_protocol::limits::MESSAGE_BYTES;

use crate::Command;
use crate::message::first_word;
use crate::words::{unquoted, verb_and_rest};

/// A goal on its way to the server. It may hold a password, so its `Debug` leaves out the values.
#[doc(hidden)]
#[derive(Clone, PartialEq, Eq)]
pub struct Goal(String);

impl Goal {
    /// Takes `EnterScene(Meeting)`, with or without `Do:` before it. The server makes sense of it.
    pub fn typed(line: &str) -> Result<Self, String> {
        match after_do(line).unwrap_or(line).trim() {
            "" => Err("give the goal, as in Do:EnterScene(Meeting)".into()),
            goal if goal.len() > MESSAGE_BYTES => Err(format!("an order is at most {MESSAGE_BYTES} bytes long")),
            goal => Ok(Self(goal.into())),
        }
    }

    pub(crate) fn into_order(self) -> AgentOrder {
        AgentOrder::Do { goal: self.0 }
    }
}

impl fmt::Debug for Goal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&redacted(&self.0))
    }
}

/// What follows `Do:` in a line that is an order. The colon may be left out.
#[doc(hidden)]
pub fn after_do(line: &str) -> Option<&str> {
    let (verb, rest) = line.trim().split_at_checked(2)?;
    let after_colon = rest.trim_start().strip_prefix([':', '：']);
    let is_bare =
        rest.is_empty() || (rest.starts_with(char::is_whitespace) && !rest.trim_start().starts_with(['(', '（']));
    after_colon.or(is_bare.then_some(rest)).filter(|_| verb.eq_ignore_ascii_case("do")).map(str::trim)
}

/// Only a door's goal or a game is known to hold no password.
pub(crate) fn redacted(goal: &str) -> String {
    let word = first_word(goal);
    let lower = first_word(goal).to_lowercase();
    let kind = lower.strip_prefix("enter").or(lower.strip_prefix("exit"));
    let is_door = kind.is_some_and(|kind| ["scene", "transition", "institution"].contains(&kind));
    if is_door || lower == "play" || word == goal { format!("Do:{goal}") } else { format!("Do:{word}(…)") }
}

/// What follows `agent`.
pub(crate) fn parse(line: &str) -> Result<Command, String> {
    let (verb, rest) = verb_and_rest(line);
    let number = |what: &str| rest.parse().map_err(|_| format!("give the number of the {what}, which `agent` shows"));
    Ok(Command::Instruct(match (verb.as_str(), rest) {
        ("", _) => return Ok(Command::Agent),
        ("pause", "") => AgentOrder::Pause { is_paused: true },
        ("resume", "") => AgentOrder::Pause { is_paused: false },
        ("cancel", _) => AgentOrder::Cancel { number: number("order")? },
        ("forget", _) if rest.eq_ignore_ascii_case("all") => AgentOrder::ForgetAll,
        ("forget", _) => AgentOrder::Forget { recording: number("recording")? },
        ("export", file) if !file.is_empty() => return Ok(Command::ExportGraph(unquoted(file).into())),
        ("import", file) if !file.is_empty() => return Command::import_graph(Path::new(unquoted(file))),
        _ => {
            return Err(
                "after agent, write: pause, resume, cancel NUMBER, forget NUMBER|all, export FILE or import FILE"
                    .into(),
            );
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_is_read_however_it_is_spaced_and_cased() {
        for line in ["Do:Buy(cod, 40)", "do : Buy(cod, 40) ", "DO：Buy(cod, 40)", "do Buy(cod, 40)"] {
            assert_eq!(line.parse(), Ok(Command::Do(Goal("Buy(cod, 40)".into()))), "{line}");
        }
        assert_eq!("dog Rex".parse(), Ok(Command::Dog("Rex".into())));
        assert!(matches!("Do (it)".parse(), Ok(Command::Message(_))));
        assert!("Do:".parse::<Command>().unwrap_err().contains("give the goal"));
    }

    #[test]
    fn an_order_is_never_shown_with_a_password() {
        for line in ["Do:Login(ann, hunter2)", "do: logn ann hunter2", "Do:EnterPassword(hunter2)"] {
            let shown = format!("{} {:?}", Command::redact(line, &[]), line.parse::<Command>());
            assert!(!shown.contains("hunter2"), "{shown}");
        }
        assert_eq!(Command::redact("do: enterscene(Meeting)", &[]), "Do:enterscene(Meeting)");
    }
}
