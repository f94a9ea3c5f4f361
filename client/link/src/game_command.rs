//! The commands that are about games and takes.

use std::path::Path;

use courtyard_protocol::{GameOrder, TICKS_PER_SECOND};

use crate::Command;
use crate::words::{named, numbers, unquoted, verb_and_rest};

/// What follows `play` or `record`.
pub(crate) fn play(line: &str, records: bool) -> Result<Command, String> {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Command::Game(match (line.to_lowercase().as_str(), records) {
        ("off" | "stop", false) => GameOrder::Leave,
        ("off" | "stop", true) => GameOrder::EndTake { keeps: true },
        ("cancel", true) => GameOrder::EndTake { keeps: false },
        (lower, _) => {
            let (game, side) = lower.rsplit_once(" as ").map_or((lower, None), |(game, side)| (game, Some(side)));
            GameOrder::Play { game: named("game", game)?, side: side.map(|it| named("side", it)).transpose()?, records }
        }
    }))
}

/// What follows `take`.
pub(crate) fn take(line: &str) -> Result<Command, String> {
    let (verb, rest) = verb_and_rest(line);
    let (number, times) = verb_and_rest(rest);
    let take = number.parse().map_err(|_| "give the number of the take, which `takes` shows");
    Ok(Command::Game(match verb.as_str() {
        "delete" if times.is_empty() => GameOrder::Delete { take: take? },
        "trim" => {
            let [from, to] = numbers(times, "take trim NUMBER FROM TO")?;
            if from < 0.0 || to <= from {
                return Err("give the seconds at which the part to keep begins and ends, in that order".into());
            }
            let [from, to] = [from, to].map(|seconds| (seconds * TICKS_PER_SECOND as f64).round() as u32);
            GameOrder::Trim { take: take?, from, to }
        }
        "import" if !rest.is_empty() => return Command::import_pedestrians(Path::new(unquoted(rest))),
        _ => return Err("after take, write: trim NUMBER FROM TO, delete NUMBER or import FILE".into()),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_and_takes_are_named_as_people_would() {
        let play = |game: &str, side: Option<&str>, records| GameOrder::Play {
            game: game.into(),
            side: side.map(Into::into),
            records,
        };
        for (line, order) in [
            ("play Crowd", play("crowd", None, false)),
            ("Record  predator and prey AS Prey", play("predator and prey", Some("prey"), true)),
            ("record OFF", GameOrder::EndTake { keeps: true }),
            ("record cancel", GameOrder::EndTake { keeps: false }),
            ("play off", GameOrder::Leave),
            ("take trim 3 1.5 20", GameOrder::Trim { take: 3, from: 30, to: 400 }),
            ("take delete 3", GameOrder::Delete { take: 3 }),
        ] {
            assert_eq!(line.parse(), Ok(Command::Game(order)), "{line}");
        }
        for (line, cause) in
            [("take trim 3 20 1", "in that order"), ("take delete", "the number"), ("take 3", "after take")]
        {
            assert!(line.parse::<Command>().unwrap_err().contains(cause), "{line}");
        }
    }
}
