//! The commands of the bot and of the window's console.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use courtyard_ear::Recording;
use courtyard_protocol::limits::UPLOAD_BYTES;
use courtyard_protocol::{
    AVATARS, AccountOrder, AgentOrder, GameOrder, Glance, Hand, HostOrder, Moderation, Sayable, TICKS_PER_SECOND,
};
use glam::{Vec2, Vec3};

use crate::message::{first_word, has_password, sayable};
use crate::words::{dotted, first_and_rest, named, numbers, point, unquoted, verb_and_rest};
use crate::{
    Gesture, Goal, Message, account_command, after_do, agent_command, game_command, host_order, is_secret, message_name,
};

/// Each command's form, and what it does.
#[doc(hidden)]
pub const COMMANDS: &[(&str, &str)] = &[
    ("look", "shows the present view"),
    ("wait SECONDS", "lets that much world time pass"),
    ("adopt NAME", "brings an untrained puppy, which is yours"),
    ("dog NAME [of OWNER]", "chooses the dog that your hands and voice address, and calls it"),
    ("say FILE", "plays a recording as if into your microphone"),
    ("type WORD", "gives a typed word as a cue"),
    ("ambience FILE|off", "loops a recording as room noise"),
    ("click", "sounds the clicker"),
    ("treat", "tosses a treat to the dog"),
    ("feed [GOOD]", "tosses it something that you have bought, such as a fish"),
    ("pet", "pets the dog"),
    ("scold", "scolds the dog"),
    ("lure X Y Z|off", "holds the lure at that point"),
    ("hand X Y Z|off", "holds an empty hand there; the way that it moves is a gesture"),
    ("gesture SHAPE", "moves your hand: up, down, left, right, circle or wave"),
    ("throw [X Z]", "throws your ball toward the point, or ahead"),
    ("walk X Z", "walks straight toward the point"),
    ("goto PLACE", "walks to a room, a building, Building.room or an arena"),
    ("stop", "ends a walk, or every order"),
    ("glance YAW PITCH|off", "turns your head, by radians to the left and upward"),
    ("jump", "jumps"),
    ("map", "shows the map"),
    ("Name(VALUE, ...)", "sends an institutional message, such as Bid(40)"),
    ("Do:GOAL", "hands your avatar to your agent, as in Do:EnterScene(Meeting) or Do:Buy(cod, 40)"),
    ("agent [pause|resume]", "shows your agent's orders and graph, or stops or starts its learning"),
    ("agent cancel NUMBER", "drops one order"),
    ("agent forget NUMBER|all", "deletes a recording, or the whole graph"),
    ("agent export|import FILE", "writes your graph to a file, or adds the routes in one"),
    ("play GAME [as SIDE]|off", "walks to a game's arena and joins in, or leaves it"),
    ("record GAME [as SIDE]", "does the same, and shows your agent how you play"),
    ("record off|cancel", "ends the take and keeps it, or throws it away"),
    ("use", "lifts the nearest box, or stacks or drops the one in hand"),
    ("takes", "lists your takes, and the scripted ones from which the house plays"),
    ("take trim NUMBER FROM TO", "keeps only the part of a take between those seconds"),
    ("take delete NUMBER", "deletes a take"),
    ("take import FILE", "makes a take for the crowd from a file of pedestrians"),
    ("chat TEXT", "says a line to the people round you"),
    ("avatar person|fridge", "chooses how you look"),
    ("allow PERSON", "lets somebody else train your dog"),
    ("disallow PERSON", "takes that back"),
    ("mind", "shows what the dog has learned, and why it acts"),
    ("name TRICK NAME", "names a learned trick"),
    ("name cue NUMBER LABEL", "gives a spoken cue or a gesture a label, for you to read"),
    ("forget TRICK|cue NUMBER", "makes the dog forget a trick or a cue"),
    ("forget label NUMBER", "removes a cue's label, and keeps the cue"),
    ("csv FILE", "writes the dog's record of performances for a spreadsheet"),
    ("export FILE", "writes the dog to a file"),
    ("import FILE [as NAME]", "brings a dog from a file, which is yours"),
    ("account password OLD NEW", "changes your password, and signs your other devices out"),
    ("account signout", "signs your other devices out"),
    ("account export FOLDER", "writes all that the world keeps of you"),
    ("account delete PASSWORD", "deletes your account for good, with your dogs, voice, walks and takes"),
    ("host list", "lists the accounts, who is here, and the open invitations"),
    ("host invite [PEOPLE [DAYS]|for NAME]", "makes an address with an invitation code"),
    ("host uninvite NUMBER|all", "withdraws an invitation"),
    ("host kick|ban|unban PERSON", "sends somebody out, keeps them out, or lets them back"),
    ("host mute|unmute PERSON", "stops their chat, or allows it"),
    ("host reset-password|revoke PERSON", "signs them out everywhere, with a new password or without"),
    ("host announce TEXT", "tells everybody who is here"),
    ("host open|pause|reset SCENE", "lets a scene run, holds it still, or starts it again"),
    ("host set SETTING VALUE", "changes one of an institution's settings"),
    ("host credit PERSON|all AMOUNT", "sets credit"),
    ("host appoint PERSON ROLE", "gives somebody a staff role"),
    ("host dismiss PERSON", "takes their staff roles back"),
    ("host watch SCENE [INSTANCE]|off", "shows you a scene as a spectator sees it"),
    ("host desk", "shows all that a host can change"),
];

const LONGEST_WAIT_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

/// One line of input, understood. Parse it from a string.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    Look,
    Map,
    Wait {
        ticks: u64,
    },
    Adopt(String),
    Dog(String),
    Say(Arc<Recording>),
    Type(String),
    Ambience(Option<Arc<Recording>>),
    Hand(Hand),
    Walk(Vec2),
    GoTo(String),
    Stop,
    Jump,
    Lure(Vec3),
    Signal(Vec3),
    LowerHand,
    Gesture(Gesture),
    Throw(Option<Vec2>),
    Avatar(String),
    Allow {
        person: String,
        allowed: bool,
    },
    Mind,
    NameTrick {
        trick: String,
        name: String,
    },
    /// With no label, it removes the cue's.
    LabelCue {
        cue: u32,
        label: Option<String>,
    },
    ForgetTrick(String),
    ForgetCue(u32),
    Csv(PathBuf),
    Export(PathBuf),
    /// The contents of a dog file, and any other name for the dog.
    Import {
        file: Vec<u8>,
        name: Option<String>,
    },
    Message(Message),
    Chat(String),
    Feed(Option<String>),
    Host(HostOrder),
    Desk,
    Glance(Glance),
    Do(Goal),
    /// Shows the agent and its graph.
    Agent,
    Instruct(AgentOrder),
    ExportGraph(PathBuf),
    /// The contents of a graph file.
    ImportGraph(Vec<u8>),
    Game(GameOrder),
    Takes,
    /// The contents of a file of pedestrians.
    ImportPedestrians(Vec<u8>),
    Account(AccountOrder),
    /// To a folder.
    ExportAccount(PathBuf),
    Moderate(Moderation),
}

impl FromStr for Command {
    /// Why the line cannot be carried out, and what to do.
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        Self::parse(line, &[])
    }
}

impl Command {
    /// Reads a line. A message that may be said now needs no brackets.
    pub fn parse(line: &str, sayables: &[Sayable]) -> Result<Self, String> {
        let line = trimmed(line);
        if line.is_empty() {
            return Ok(Self::Look);
        } else if line.contains('\r') {
            return Err("the line holds a carriage return; end each command with a line feed".into());
        }
        if let Some(goal) = after_do(line) {
            return Goal::typed(goal).map(Self::Do);
        } else if as_message(line, sayables).is_some() {
            return Message::typed(line).map(Self::Message);
        }
        let (verb, rest) = verb_and_rest(line);
        let Some(form) = form_of(&verb) else {
            return match sayable(&verb, sayables) {
                Some(sayable) if rest.is_empty() => Message::of(&sayable.message, []).map(Self::Message),
                Some(Sayable { message, fields, .. }) => {
                    let fields = Vec::from_iter(fields.iter().map(|field| field.name.as_str()));
                    Err(format!("write it as: {message}({})", fields.join(", ")))
                }
                None => {
                    let mut verbs = Vec::from_iter(COMMANDS.iter().filter_map(|(form, _)| form.split(' ').next()));
                    verbs.dedup();
                    Err(format!("{:?} is not a command; use one of: {}", hidden(line), verbs.join(", ")))
                }
            };
        };
        if verb == "host" {
            return host_order::parse(rest);
        } else if verb == "account" {
            return account_command::parse(rest);
        } else if verb == "agent" {
            return agent_command::parse(rest);
        } else if verb == "take" {
            return game_command::take(rest);
        } else if form.contains(' ') == rest.is_empty() && !form.starts_with(&format!("{verb} [")) {
            return Err(format!("write it as: {form}"));
        }
        let name = |what: &str| named(what, rest);
        let is_off = rest.eq_ignore_ascii_case("off");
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
            "dog" => Self::Dog(match rest.rsplit_once(" of ").filter(|_| name("name").is_err()) {
                Some((dog, owner)) => format!("{} of {}", named("name", dog)?, named("name", owner)?),
                None => name("name")?,
            }),
            "say" => Self::Say(recording()?),
            "type" => Self::Type(name("word")?),
            "ambience" if is_off => Self::Ambience(None),
            "ambience" => Self::Ambience(Some(recording()?)),
            "click" => Self::Hand(Hand::Click),
            "treat" => Self::Hand(Hand::Treat),
            "feed" => Self::Feed((!rest.is_empty()).then(|| name("good")).transpose()?),
            "chat" => Self::Chat(rest.into()),
            "pet" => Self::Hand(Hand::Pet),
            "scold" => Self::Hand(Hand::Scold),
            "lure" | "hand" if is_off => Self::LowerHand,
            "lure" => Self::Lure(point(rest, form)?.into()),
            "hand" => Self::Signal(point(rest, form)?.into()),
            "gesture" => Self::Gesture(rest.parse()?),
            "throw" if rest.is_empty() => Self::Throw(None),
            "throw" => Self::Throw(Some(point(rest, form)?.into())),
            "jump" => Self::Jump,
            "glance" if is_off => Self::Glance(Glance::default()),
            "glance" => numbers(rest, form).map(|[yaw, pitch]| Self::Glance(Glance::new(yaw as f32, pitch as f32)))?,
            "walk" => Self::Walk(point(rest, form)?.into()),
            "goto" => Self::GoTo(dotted("place", rest)?),
            "avatar" => {
                let avatar = AVATARS.iter().find(|avatar| avatar.eq_ignore_ascii_case(unquoted(rest)));
                Self::Avatar(avatar.ok_or(format!("write it as: {form}"))?.to_string())
            }
            "allow" | "disallow" => Self::Allow { person: name("name")?, allowed: verb == "allow" },
            "play" | "record" => game_command::play(rest, verb == "record")?,
            "use" => Self::Game(GameOrder::Use),
            "takes" => Self::Takes,
            "mind" => Self::Mind,
            "name" if verb_and_rest(rest).0 == "cue" => {
                let (number, label) = verb_and_rest(verb_and_rest(rest).1);
                if label.is_empty() {
                    return Err("write it as: name cue NUMBER LABEL; to remove a label: forget label NUMBER".into());
                }
                Self::LabelCue { cue: cue_number(&number)?, label: Some(named("label", label)?) }
            }
            "name" => {
                let (trick, name) = first_and_rest(rest).ok_or(format!("write it as: {form}"))?;
                Self::NameTrick { trick: named("trick", trick)?, name: named("name", name)? }
            }
            "forget" => match first_and_rest(rest) {
                Some((first, number)) if first.eq_ignore_ascii_case("cue") => Self::ForgetCue(cue_number(number)?),
                Some((first, number)) if first.eq_ignore_ascii_case("label") && !number.is_empty() => {
                    Self::LabelCue { cue: cue_number(number)?, label: None }
                }
                _ => Self::ForgetTrick(name("trick")?),
            },
            "csv" => Self::Csv(unquoted(rest).into()),
            "export" => Self::Export(unquoted(rest).into()),
            "import" => match rest.rsplit_once(" as ").filter(|_| !Path::new(unquoted(rest)).exists()) {
                Some((file, name)) => Self::import(Path::new(unquoted(file.trim())), Some(named("name", name)?))?,
                None => Self::import(Path::new(unquoted(rest)), None)?,
            },
            _ => Self::Stop,
        })
    }

    /// The line as it may be shown or kept: without its values, unless none of them can be a password.
    pub fn redact(line: &str, sayables: &[Sayable]) -> String {
        let line = trimmed(line);
        if let Some(goal) = after_do(line) {
            return agent_command::redacted(goal);
        }
        let (verb, rest) = verb_and_rest(line);
        match as_message(line, sayables) {
            Some(name) if sayable(name, sayables).is_some_and(|known| !has_password(known)) => line.into(),
            Some(_) => format!("{}(…)", first_word(line)),
            None if verb == "account" => match verb_and_rest(rest).0.as_str() {
                "export" | "signout" => line.into(),
                known @ ("password" | "delete") => format!("account {known} …"),
                _ => "account …".into(),
            },
            None if form_of(&verb).is_some() && !is_secret(rest, sayables) => line.into(),
            None => hidden(line),
        }
    }

    /// Reads a dog file. The server checks what is in it.
    pub fn import(path: &Path, name: Option<String>) -> Result<Self, String> {
        Ok(Self::Import { file: upload(path, "dog file")?, name })
    }

    /// Reads a graph file, likewise.
    pub fn import_graph(path: &Path) -> Result<Self, String> {
        upload(path, "graph file").map(Self::ImportGraph)
    }

    /// Reads a file of pedestrians, likewise.
    pub fn import_pedestrians(path: &Path) -> Result<Self, String> {
        upload(path, "file of pedestrians").map(Self::ImportPedestrians)
    }
}

fn cue_number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| "give the cue's number, which `mind` shows".into())
}

fn upload(path: &Path, kind: &str) -> Result<Vec<u8>, String> {
    let mut file = Vec::new();
    std::fs::File::open(path)
        .and_then(|opened| opened.take(UPLOAD_BYTES as u64 + 1).read_to_end(&mut file))
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    if file.len() > UPLOAD_BYTES {
        return Err(format!("{} is too large: a {kind} is at most {UPLOAD_BYTES} bytes", path.display()));
    }
    Ok(file)
}

pub(crate) fn one_of(beginning: &str) -> String {
    let forms = COMMANDS.iter().map(|(form, _)| *form).filter(|form| form.starts_with(beginning));
    format!("write it as one of: {}", Vec::from_iter(forms).join(", "))
}

fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

fn form_of(verb: &str) -> Option<&'static str> {
    COMMANDS.iter().map(|(form, _)| *form).find(|form| form.split(' ').next() == Some(verb))
}

/// The name of the message that a line is. `chat (quietly) hello` is a command, unless `Chat` may be said now.
fn as_message<'a>(line: &'a str, sayables: &[Sayable]) -> Option<&'a str> {
    message_name(line).filter(|name| form_of(&verb_and_rest(line).0).is_none() || sayable(name, sayables).is_some())
}

/// A line that was not understood may be a mistyped message, so only its first word is repeated.
fn hidden(line: &str) -> String {
    let word = first_word(line);
    if word == line { word } else { format!("{word}…") }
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
        assert_eq!(parse("throw"), Ok(Command::Throw(None)));
        assert_eq!(parse("Forget Cue  12"), Ok(Command::ForgetCue(12)));
        assert_eq!(parse("name Cue 3 “Lie  down”"), Ok(Command::LabelCue { cue: 3, label: Some("Lie down".into()) }));
        assert_eq!(parse("forget label 3"), Ok(Command::LabelCue { cue: 3, label: None }));
        assert_eq!(parse("forget \"label 3\""), Ok(Command::ForgetTrick("label 3".into())));
        assert_eq!(parse("name \"cue\" S"), Ok(Command::NameTrick { trick: "cue".into(), name: "S".into() }));
        assert_eq!(parse("forget figure of eight"), Ok(Command::ForgetTrick("figure of eight".into())));
        assert_eq!(
            parse("name “big S” slalom run"),
            Ok(Command::NameTrick { trick: "big S".into(), name: "slalom run".into() })
        );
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
            ("lure 1 2", "lure X Y Z"),
            ("gesture shrug", "up, down"),
            ("forget cue sit", "the cue's number"),
            ("forget label sit", "the cue's number"),
            ("name cue one sit", "the cue's number"),
            ("name cue 1", "name cue NUMBER LABEL"),
            ("name cue 1 \"\"", "that label cannot be used: it is empty"),
            ("name trick-1", "name TRICK NAME"),
            ("import /no/such.dog as Rex", "cannot read /no/such.dog:"),
            ("click twice", "write it as: click"),
            ("say /no/such.wav", "/no/such.wav"),
        ] {
            let error = parse(line).unwrap_err();
            assert!(error.contains(cause), "{line:?} gave {error:?}");
        }
    }
}
