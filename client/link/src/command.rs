//! The commands of the bot and of the window's console.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use courtyard_ear::Recording;
use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::{Hand, Intent, TICKS_PER_SECOND, clean_name, name_key};
use glam::Vec2;

use crate::Link;

/// Each command's form, and what it does.
pub const COMMANDS: &[(&str, &str)] = &[
    ("look", "shows the present view"),
    ("wait SECONDS", "lets that much world time pass"),
    ("adopt NAME", "brings an untrained puppy, which is yours"),
    ("dog NAME", "chooses the dog that your hands and voice address"),
    ("say FILE", "plays a recording as if into your microphone"),
    ("type WORD", "gives a typed word as a cue"),
    ("ambience FILE|off", "loops a recording as room noise"),
    ("click", "sounds the clicker"),
    ("treat", "tosses a treat to the dog"),
    ("pet", "pets the dog"),
    ("scold", "scolds the dog"),
    ("walk X Z", "walks straight toward the point"),
    ("goto PLACE", "walks to a place on the map"),
    ("stop", "ends a walk"),
    ("map", "shows the map"),
];

const LONGEST_WAIT_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

/// One line of input, understood. Parse it from a string.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    Look,
    Map,
    Wait { ticks: u64 },
    Adopt(String),
    Dog(String),
    Say(Arc<Recording>),
    Type(String),
    Ambience(Option<Arc<Recording>>),
    Hand(Hand),
    Walk(Vec2),
    GoTo(String),
    Stop,
}

/// What is left to do after a command has been carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Answer,
    AnswerWithMap,
    /// Let time pass until this tick, and then answer.
    WaitUntil(u64),
}

impl FromStr for Command {
    /// Why the line cannot be carried out, and what to do.
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            return Ok(Self::Look);
        } else if line.contains('\r') {
            return Err("the line holds a carriage return; end each command with a line feed".into());
        }
        let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (verb, rest) = (verb.to_lowercase(), rest.trim());
        let Some((form, _)) = COMMANDS.iter().find(|(form, _)| form.split(' ').next() == Some(&verb)) else {
            let forms: Vec<&str> = COMMANDS.iter().map(|(form, _)| *form).collect();
            let shown: String = verb.chars().take(40).collect();
            return Err(format!("{shown:?} is not a command; use one of: {}", forms.join(", ")));
        };
        if form.contains(' ') == rest.is_empty() {
            return Err(format!("write it as: {form}"));
        }
        let name =
            |what: &str| clean_name(unquoted(rest)).map_err(|error| format!("that {what} cannot be used: {error}"));
        let recording = || Recording::read(Path::new(unquoted(rest))).map(Arc::new).map_err(|error| error.to_string());
        Ok(match verb.as_str() {
            "look" => Self::Look,
            "map" => Self::Map,
            "wait" => {
                let [seconds] = numbers(rest, form)?;
                if !(0.0..=LONGEST_WAIT_SECONDS).contains(&seconds) {
                    return Err(format!("wait from 0 to {LONGEST_WAIT_SECONDS} seconds"));
                }
                // Without the margin, a decimal just above a whole tick in binary would cost another.
                Self::Wait { ticks: (seconds * TICKS_PER_SECOND as f64 - 1e-9).ceil() as u64 }
            }
            "adopt" => Self::Adopt(name("name")?),
            "dog" => Self::Dog(name("name")?),
            "say" => Self::Say(recording()?),
            "type" => Self::Type(name("word")?),
            "ambience" if rest.eq_ignore_ascii_case("off") => Self::Ambience(None),
            "ambience" => Self::Ambience(Some(recording()?)),
            "click" => Self::Hand(Hand::Click),
            "treat" => Self::Hand(Hand::Treat),
            "pet" => Self::Hand(Hand::Pet),
            "scold" => Self::Hand(Hand::Scold),
            "walk" => {
                let [x, z] = numbers(rest, form)?;
                // A far point only gives a direction, and must not overflow on the way there.
                let scale = (x.abs().max(z.abs()) / f64::from(1000.0 * WORLD_HALF_WIDTH)).max(1.0);
                Self::Walk(Vec2::new((x / scale) as f32, (z / scale) as f32))
            }
            "goto" => Self::GoTo(name("place")?),
            _ => Self::Stop,
        })
    }
}

/// Text without the quotes that a file manager or a habit of shells puts round it.
fn unquoted(text: &str) -> &str {
    [('"', '"'), ('\'', '\''), ('“', '”')]
        .iter()
        .find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text)
}

fn numbers<const COUNT: usize>(text: &str, form: &str) -> Result<[f64; COUNT], String> {
    let parse = |word: &str| {
        let number = word.replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| format!("{word:?} is not a finite number such as 1.5; write it as: {form}"))
    };
    let numbers = text.split_whitespace().map(parse).collect::<Result<Vec<f64>, String>>()?;
    numbers.try_into().map_err(|_| format!("write it as: {form}"))
}

impl Link {
    /// Carries out a command, or says why it cannot be.
    pub fn obey(&mut self, command: Command) -> Result<Outcome, String> {
        let seen = self.view().tick;
        match command {
            Command::Look => {}
            Command::Map => return Ok(Outcome::AnswerWithMap),
            Command::Wait { ticks } => return Ok(Outcome::WaitUntil(self.now().saturating_add(ticks))),
            Command::Adopt(name) => {
                if self.my_dogs().any(|mine| name_key(mine) == name_key(&name)) {
                    return Err(format!("you already have a dog called {name}; address it with: dog {name}"));
                }
                self.intend(Intent::Adopt { name });
            }
            Command::Dog(dog) => {
                let in_view = self.view().dogs.values().map(|dog| dog.name.as_str());
                if !in_view.chain(self.my_dogs()).any(|name| name_key(name) == name_key(&dog)) {
                    return Err(format!("no dog here is called {dog}; to get one: adopt {dog}"));
                }
                self.intend(Intent::Address { dog });
            }
            Command::Say(recording) => self.playback.say(recording)?,
            Command::Type(word) => self.intend(Intent::TypeWord { word, seen }),
            Command::Ambience(recording) => self.playback.set_ambience(recording),
            Command::Hand(hand) => {
                if hand != Hand::Click && self.view().me.dog.is_none() && self.my_dogs().next().is_none() {
                    return Err(format!("you have no dog to {}; get one with: adopt NAME", hand.name()));
                }
                self.use_hand(hand, seen);
            }
            Command::Walk(point) => self.intend(Intent::WalkTo { point }),
            Command::GoTo(place) => {
                let places: Vec<&str> = self.view().map.places.iter().map(|place| place.name.as_str()).collect();
                if !places.iter().any(|name| name_key(name) == name_key(&place)) {
                    return Err(format!("no place is called {place}; the map has: {}", places.join(", ")));
                }
                self.intend(Intent::GoTo { place });
            }
            Command::Stop => self.intend(Intent::Stop),
        }
        Ok(Outcome::Answer)
    }

    /// The names of this person's dogs, with any that are on their way.
    fn my_dogs(&self) -> impl Iterator<Item = &str> {
        let view = self.view();
        let here = view.dogs.values().filter(|dog| dog.owner == view.my_name).map(|dog| dog.name.as_str());
        here.chain(self.unapplied().filter_map(|intent| match intent {
            Intent::Adopt { name } => Some(name.as_str()),
            _ => None,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Command, String> {
        line.parse()
    }

    #[test]
    fn waits_round_up_to_whole_ticks() {
        for (seconds, ticks) in [("0", 0), ("0.001", 1), ("0.05", 1), ("0.15", 3), ("0.35", 7), ("1.01", 21)] {
            assert_eq!(parse(&format!("wait {seconds}")), Ok(Command::Wait { ticks }), "{seconds}");
        }
    }

    #[test]
    fn lines_are_read_as_people_type_them() {
        assert_eq!(parse("\u{feff}  Adopt \t \"Mr  Rex\" \r"), Ok(Command::Adopt("Mr Rex".into())));
        assert_eq!(parse("walk\t−1.5   +2"), Ok(Command::Walk(Vec2::new(-1.5, 2.0))));
        assert_eq!(parse(" \r\n"), Ok(Command::Look));
        assert_eq!(parse("ambience OFF"), Ok(Command::Ambience(None)));
    }

    #[test]
    fn every_listed_command_has_a_meaning_of_its_own() {
        for (form, _) in COMMANDS {
            assert_eq!(parse(form) == Ok(Command::Stop), *form == "stop", "{form}");
        }
    }

    #[test]
    fn bad_lines_name_the_cause() {
        for (line, cause) in [
            ("click\rtreat", "carriage return"),
            ("dance", "\"dance\" is not a command"),
            ("wait", "wait SECONDS"),
            ("wait 0,5", "\"0,5\" is not a finite number"),
            ("wait -1", "from 0 to"),
            ("walk NaN 1", "not a finite number"),
            ("walk 1", "walk X Z"),
            ("click twice", "write it as: click"),
            ("say /no/such.wav", "/no/such.wav"),
        ] {
            let error = parse(line).unwrap_err();
            assert!(error.contains(cause), "{line:?} gave {error:?}");
        }
    }
}
