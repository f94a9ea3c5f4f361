//! The command table: the name, arguments, help and parser of every command that can be typed.

use courtyard_protocol::limits::WORLD_HALF_WIDTH;
use courtyard_protocol::{
    AVATARS, AccountOrder, AgentOrder, GameOrder, Glance, Hand, HostOrder, Intent, Moderation, Question,
    TICKS_PER_SECOND, Thing,
};

use super::words::{first_and_rest, parse_name, parse_qualified_name, rest_and_last, split_word, unquoted};
use super::{Command, CommandError, FileSource, Goal, Message};
use Arguments::{Any, Nothing, Required};

pub(super) const MAX_WAIT_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

type Parsed = Result<Command, CommandError>;

/// One row of the command table.
pub struct CommandSpec {
    /// The words that select the command. `|` separates alternatives, as in `host mute|unmute`.
    name: &'static str,
    arguments: Arguments,
    /// What the command does, as `--help` and the console's `help` print it.
    pub help: &'static str,
    parser: fn(&Call) -> Parsed,
}

/// Whether text must follow a command's name. The string is how the help shows that text, and is never parsed.
#[derive(Clone, Copy)]
enum Arguments {
    Nothing,
    Required(&'static str),
    /// The text may be empty: it is optional, or the parser has its own error for that.
    Any(&'static str),
}

const fn row(name: &'static str, arguments: Arguments, help: &'static str, parser: fn(&Call) -> Parsed) -> CommandSpec {
    CommandSpec { name, arguments, help, parser }
}

/// The row for institutional messages. [`Command::parse`] selects it by the shape of the line, not by a name.
pub(super) const MESSAGE: CommandSpec =
    row("Name(VALUE, ...)", Nothing, "sends an institutional message, such as Bid(40)", |call| {
        Message::typed(call.text).map(Command::Message)
    });

/// The row for orders to the agent, which is also selected by the shape of the line.
pub(super) const GOAL: CommandSpec = row(
    "Do:GOAL",
    Nothing,
    "hands your avatar to your agent, as in Do:EnterScene(Meeting) or Do:Buy(cod, 40)",
    |call| Goal::typed(call.text).map(Command::Do),
);

/// Every command, in the order of the help.
pub const COMMANDS: &[CommandSpec] = &[
    row("look", Nothing, "shows the present view", |_| Ok(Command::Look)),
    row("wait", Required("SECONDS"), "lets that much world time pass", wait),
    row("adopt", Required("NAME"), "brings an untrained puppy, which is yours", |call| {
        Ok(Command::Adopt(call.name("name")?))
    }),
    row("dog", Required("NAME [of OWNER]"), "chooses the dog that your hands and voice address, and calls it", dog),
    row("say", Required("FILE"), "plays a recording as if into your microphone", |call| {
        Ok(Command::Load(FileSource::Speech(call.path())))
    }),
    row("type", Required("WORD"), "gives a typed word as a cue", |call| Ok(Command::Type(call.name("word")?))),
    row("ambience", Required("FILE|off"), "loops a recording as room noise", |call| {
        Ok(if call.is("off") { Command::Ambience(None) } else { Command::Load(FileSource::Ambience(call.path())) })
    }),
    row("click", Nothing, "sounds the clicker", |_| Ok(Command::Hand(Hand::Click))),
    row("treat", Nothing, "tosses a treat to the dog", |_| Ok(Command::Hand(Hand::Treat))),
    row("feed", Any("[GOOD]"), "tosses it something that you have bought, such as a fish", |call| {
        Ok(Command::Feed(if call.text.is_empty() { None } else { Some(call.name("good")?) }))
    }),
    row("pet", Nothing, "pets the dog", |_| Ok(Command::Hand(Hand::Pet))),
    row("scold", Nothing, "scolds the dog", |_| Ok(Command::Hand(Hand::Scold))),
    row("lure", Required("X Y Z|off"), "holds the lure at that point", |call| {
        Ok(if call.is("off") { Command::LowerHand } else { Command::Lure(call.point()?.into()) })
    }),
    row("hand", Required("X Y Z|off"), "holds an empty hand there; the way that it moves is a gesture", |call| {
        Ok(if call.is("off") { Command::LowerHand } else { Command::Signal(call.point()?.into()) })
    }),
    row("gesture", Required("SHAPE"), "moves your hand: up, down, left, right, circle or wave", |call| {
        call.text.parse().map(Command::Gesture)
    }),
    row("throw", Any("[X Z]"), "throws your ball toward the point, or ahead", |call| {
        let point = if call.text.is_empty() { None } else { Some(call.point()?.into()) };
        send(Intent::Throw { point })
    }),
    row(
        "put",
        Required("THING [X Z|off]"),
        "puts down your mat, ball, bone, rope, frisbee or a treat, or takes it back",
        put,
    ),
    row("walk", Required("X Z"), "walks straight toward the point", |call| {
        send(Intent::WalkTo { point: call.point()?.into() })
    }),
    row("goto", Required("PLACE"), "walks to a room, a building, Building.room or an arena", |call| {
        parse_qualified_name("place", call.text).map(Command::GoTo)
    }),
    row("stop", Nothing, "ends a walk, or every order", |_| send(Intent::Stop)),
    row("glance", Required("YAW PITCH|off"), "turns your head, by radians to the left and upward", glance),
    row("jump", Nothing, "jumps", |_| send(Intent::Jump)),
    row("map", Nothing, "shows the map", |_| Ok(Command::Map)),
    MESSAGE,
    GOAL,
    row("agent", Any("[pause|resume]"), "shows your agent's orders and graph, or stops or starts its learning", agent),
    row("agent cancel", Any("NUMBER"), "drops one order", |call| {
        let number = call.text.parse().map_err(|_| CommandError::BadOrderNumber)?;
        Ok(Command::Agent(AgentOrder::Cancel { number }))
    }),
    row("agent forget", Any("NUMBER|all"), "deletes a recording, or the whole graph", agent_forget),
    row("agent export|import", Required("FILE"), "writes your graph to a file, or adds the routes in one", |call| {
        let path = call.path();
        Ok(if call.verb == "export" { Command::ExportGraph(path) } else { Command::Load(FileSource::Graph(path)) })
    }),
    row("play", Required("GAME [as SIDE]|off"), "walks to a game's arena and joins in, or leaves it", |call| {
        if call.is("off") || call.is("stop") { Ok(Command::Game(GameOrder::Leave)) } else { join_game(call, false) }
    }),
    row("record", Required("GAME [as SIDE]"), "does the same, and shows your agent how you play", |call| {
        if call.is("stop") { Ok(Command::Game(GameOrder::EndTake { keeps: true })) } else { join_game(call, true) }
    }),
    row("record off|cancel", Nothing, "ends the take and keeps it, or throws it away", |call| {
        Ok(Command::Game(GameOrder::EndTake { keeps: call.verb == "off" }))
    }),
    row("use", Nothing, "lifts the nearest box, or stacks or drops the one in hand", |_| {
        Ok(Command::Game(GameOrder::Use))
    }),
    row("takes", Nothing, "lists your takes, and the scripted ones from which the house plays", |_| Ok(Command::Takes)),
    row("take trim", Any("NUMBER FROM TO"), "keeps only the part of a take between those seconds", take_trim),
    row("take delete", Any("NUMBER"), "deletes a take", |call| match split_word(call.text) {
        (number, "") => Ok(Command::Game(GameOrder::Delete { take: take_number(number)? })),
        _ => Err(CommandError::TakeUsage),
    }),
    row("take import", Required("FILE"), "makes a take for the crowd from a file of pedestrians", |call| {
        Ok(Command::Load(FileSource::Pedestrians(call.path())))
    }),
    row("chat", Required("TEXT"), "says a line to the people round you", |call| Ok(Command::Chat(call.text.into()))),
    row("avatar", Required("person|fridge"), "chooses how you look", |call| {
        let avatar = AVATARS.iter().find(|avatar| avatar.eq_ignore_ascii_case(unquoted(call.text)));
        send(Intent::Wear { avatar: avatar.ok_or_else(|| call.usage_error())?.to_string() })
    }),
    row("allow", Required("PERSON"), "lets somebody else train your dog", |call| {
        send(Intent::Allow { person: call.name("name")?, allowed: true })
    }),
    row("disallow", Required("PERSON"), "takes that back", |call| {
        send(Intent::Allow { person: call.name("name")?, allowed: false })
    }),
    row("mind", Nothing, "shows what the dog has learned, and why it acts", |_| Ok(Command::Ask(Question::Mind))),
    row("name", Required("TRICK NAME"), "names a learned trick", |call| {
        let (trick, name) = first_and_rest(call.text).ok_or_else(|| call.usage_error())?;
        send(Intent::NameTrick { trick: parse_name("trick", trick)?, name: parse_name("name", name)? })
    }),
    row("name cue", Any("NUMBER LABEL"), "gives a spoken cue or a gesture a label, for you to read", label_cue),
    row("forget", Required("TRICK|cue NUMBER"), "makes the dog forget a trick or a cue", forget),
    row("forget label", Required("NUMBER"), "removes a cue's label, and keeps the cue", |call| {
        send(Intent::LabelCue { cue: cue_number(call.text)?, label: None })
    }),
    row("csv", Required("FILE"), "writes the dog's record of performances for a spreadsheet", |call| {
        Ok(Command::ExportRecord(call.path()))
    }),
    row("export", Required("FILE"), "writes the dog to a file", |call| Ok(Command::ExportDog(call.path()))),
    row("import", Required("FILE [as NAME]"), "brings a dog from a file, which is yours", import_dog),
    row("account password", Any("OLD NEW"), "changes your password, and signs your other devices out", change_password),
    row("account signout", Nothing, "signs your other devices out", |_| {
        Ok(Command::Account(AccountOrder::SignOutElsewhere))
    }),
    row("account export", Required("FOLDER"), "writes all that the world keeps of you", |call| {
        Ok(Command::ExportAccount(call.path()))
    }),
    row(
        "account delete",
        Required("PASSWORD"),
        "deletes your account for good, with your dogs, voice, walks and takes",
        |call| Ok(Command::Account(AccountOrder::Delete { password: unquoted(call.text).into() })),
    ),
    row("host list", Nothing, "lists the accounts, who is here, and the open invitations", |_| {
        Ok(Command::Moderate(Moderation::List))
    }),
    row("host invite", Any("[PEOPLE [DAYS]|for NAME]"), "makes an address with an invitation code", invite),
    row("host uninvite", Required("NUMBER|all"), "withdraws an invitation", |call| {
        let number = if call.is("all") { None } else { Some(call.text.parse().map_err(|_| call.usage_error())?) };
        Ok(Command::Moderate(Moderation::Uninvite { number }))
    }),
    row("host kick|ban|unban", Required("PERSON"), "sends somebody out, keeps them out, or lets them back", |call| {
        let person = call.name("name")?;
        Ok(Command::Moderate(match call.verb {
            "kick" => Moderation::Kick { person },
            verb => Moderation::Ban { person, is_banned: verb == "ban" },
        }))
    }),
    row("host mute|unmute", Required("PERSON"), "stops their chat, or allows it", |call| {
        Ok(Command::Moderate(Moderation::Mute { person: call.name("name")?, is_muted: call.verb == "mute" }))
    }),
    row(
        "host reset-password|revoke",
        Required("PERSON"),
        "signs them out everywhere, with a new password or without",
        revoke,
    ),
    row("host announce", Required("TEXT"), "tells everybody who is here", |call| {
        Ok(Command::Moderate(Moderation::Announce { text: call.text.into() }))
    }),
    row("host open|pause|reset", Required("SCENE"), "lets a scene run, holds it still, or starts it again", |call| {
        let scene = parse_qualified_name("scene", call.text)?;
        Ok(Command::Host(match call.verb {
            "open" => HostOrder::Open { scene },
            "pause" => HostOrder::Pause { scene },
            _ => HostOrder::Reset { scene },
        }))
    }),
    row("host set", Required("SETTING VALUE"), "changes one of an institution's settings", |call| {
        let (setting, value) = first_and_rest(call.text).ok_or_else(|| call.usage_error())?;
        Ok(Command::Host(HostOrder::Set { setting: parse_qualified_name("setting", setting)?, value: value.into() }))
    }),
    row("host credit", Required("PERSON|all AMOUNT"), "sets credit", set_credit),
    row("host appoint", Required("PERSON ROLE"), "gives somebody a staff role", |call| {
        let (person, role) = rest_and_last(call.text).ok_or_else(|| call.usage_error())?;
        let person = parse_name("name", person)?;
        Ok(Command::Host(HostOrder::Appoint { person, role: parse_qualified_name("role", role)? }))
    }),
    row("host dismiss", Required("PERSON"), "takes their staff roles back", |call| {
        Ok(Command::Host(HostOrder::Dismiss { person: call.name("name")? }))
    }),
    row("host watch", Required("SCENE [INSTANCE]|off"), "shows you a scene as a spectator sees it", |call| {
        let scene = if call.is("off") { None } else { Some(parse_qualified_name("scene", call.text)?) };
        Ok(Command::Host(HostOrder::Watch { scene }))
    }),
    row("host desk", Nothing, "shows all that a host can change", |_| Ok(Command::Ask(Question::Desk))),
];

impl CommandSpec {
    /// Returns the name and arguments as the help shows them, such as `wait SECONDS`.
    pub fn usage(&self) -> String {
        match self.arguments {
            Nothing => self.name.into(),
            Required(arguments) | Any(arguments) => format!("{} {arguments}", self.name),
        }
    }

    /// Runs this row's parser on `text`, for the rows that are not selected by name.
    pub(super) fn parse_text(&self, text: &str) -> Parsed {
        (self.parser)(&Call { spec: self, verb: self.name, text })
    }

    fn first_word(&self) -> &'static str {
        split_word(self.name).0
    }

    /// Splits `line` after this row's name. Returns `None` if the line does not begin with that name.
    fn match_name<'a>(&'a self, line: &'a str) -> Option<Call<'a>> {
        let mut call = Call { spec: self, verb: "", text: line };
        for alternatives in self.name.split(' ') {
            let (word, rest) = split_word(call.text);
            let word = word.to_lowercase();
            call.verb = alternatives.split('|').find(|name| *name == word)?;
            call.text = rest;
        }
        Some(call)
    }
}

/// Parses a line with the row that has the longest matching name and allows its arguments.
/// Returns `None` if no command begins with the line's first word.
pub(super) fn parse(line: &str) -> Option<Parsed> {
    let group = find_verb(line)?;
    let mut calls: Vec<Call> = COMMANDS.iter().filter_map(|spec| spec.match_name(line)).collect();
    calls.sort_by_key(|call| call.text.len());
    if let Some(call) = calls.iter().find(|call| call.has_allowed_arguments()) {
        return Some((call.spec.parser)(call));
    }
    Some(Err(match (group, calls.first()) {
        ("take", _) => CommandError::TakeUsage,
        ("account", _) | (_, None) => CommandError::GroupUsage { group },
        (_, Some(call)) => call.usage_error(),
    }))
}

/// Returns the first word of `line` as the table spells it, if any command begins with that word.
pub(super) fn find_verb(line: &str) -> Option<&'static str> {
    let word = split_word(line).0.to_lowercase();
    COMMANDS.iter().map(CommandSpec::first_word).find(|verb| *verb == word)
}

/// Returns the words that a command can begin with.
pub(super) fn verbs() -> Vec<&'static str> {
    let verb = |spec: &CommandSpec| if spec.name == MESSAGE.name { spec.name } else { spec.first_word() };
    let mut verbs: Vec<_> = COMMANDS.iter().map(verb).collect();
    verbs.dedup();
    verbs
}

/// Returns the usage of each command whose first word is `group`.
pub(super) fn usages_in(group: &str) -> Vec<String> {
    COMMANDS.iter().filter(|spec| spec.first_word() == group).map(CommandSpec::usage).collect()
}

/// A typed line that has been matched to a row. It is the input of that row's parser.
struct Call<'a> {
    spec: &'a CommandSpec,
    /// The last word of the command's name, which tells a parser which alternative was typed.
    verb: &'static str,
    /// The text after the command's name, trimmed.
    text: &'a str,
}

impl Call<'_> {
    fn has_allowed_arguments(&self) -> bool {
        match self.spec.arguments {
            Nothing => self.text.is_empty(),
            Required(_) => !self.text.is_empty(),
            Any(_) => true,
        }
    }

    fn usage_error(&self) -> CommandError {
        CommandError::Usage(self.spec.usage())
    }

    /// Returns whether the arguments are exactly `keyword`, in any case.
    fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    /// Parses the arguments as one name. `what` is the noun that an error uses for it.
    fn name(&self, what: &'static str) -> Result<String, CommandError> {
        parse_name(what, self.text)
    }

    fn path(&self) -> std::path::PathBuf {
        unquoted(self.text).into()
    }

    /// Parses the arguments as exactly `COUNT` finite numbers.
    fn numbers<const COUNT: usize>(&self) -> Result<[f64; COUNT], CommandError> {
        let mut numbers = Vec::new();
        for word in self.text.split_whitespace() {
            match word.replace('−', "-").parse::<f64>() {
                Ok(number) if number.is_finite() => numbers.push(number),
                _ => return Err(CommandError::BadNumber { word: word.into(), usage: self.spec.usage() }),
            }
        }
        numbers.try_into().map_err(|_| self.usage_error())
    }

    /// Parses the arguments as a point. A very distant point is scaled down, so that it keeps its direction and fits
    /// in `f32`.
    fn point<const AXES: usize>(&self) -> Result<[f32; AXES], CommandError> {
        let point: [f64; AXES] = self.numbers()?;
        let farthest = point.iter().fold(0.0, |farthest: f64, along| farthest.max(along.abs()));
        let scale = (farthest / f64::from(1000.0 * WORLD_HALF_WIDTH)).max(1.0);
        Ok(point.map(|along| (along / scale) as f32))
    }
}

fn send(intent: Intent) -> Parsed {
    Ok(Command::Intent(intent))
}

fn wait(call: &Call) -> Parsed {
    let [seconds] = call.numbers()?;
    if !(0.0..=MAX_WAIT_SECONDS).contains(&seconds) {
        return Err(CommandError::BadWait);
    }
    // The margin stops a decimal whose binary value is just above a whole tick from costing one more tick.
    Ok(Command::Wait { ticks: (seconds * TICKS_PER_SECOND as f64 - 1e-9).ceil() as u64 })
}

fn dog(call: &Call) -> Parsed {
    let whole = call.name("name");
    // "DOG of OWNER" can be too long to pass as one name. The halves are then checked separately.
    if whole.is_err()
        && let Some((dog, owner)) = call.text.rsplit_once(" of ")
    {
        return Ok(Command::Dog(format!("{} of {}", parse_name("name", dog)?, parse_name("name", owner)?)));
    }
    whole.map(Command::Dog)
}

fn put(call: &Call) -> Parsed {
    let (word, rest) = split_word(call.text);
    let known = Thing::PROPS.into_iter().find(|(_, name)| word.eq_ignore_ascii_case(name));
    let (thing, _) = known.ok_or_else(|| CommandError::UnknownThing(word.chars().take(40).collect()))?;
    let place = Call { text: rest, ..*call };
    if place.is("off") {
        return send(Intent::PutAway { thing });
    }
    let point = if rest.is_empty() { None } else { Some(place.point()?.into()) };
    send(Intent::Put { thing, point })
}

fn glance(call: &Call) -> Parsed {
    if call.is("off") {
        return send(Intent::Glance(Glance::default()));
    }
    let [yaw, pitch] = call.numbers()?;
    send(Intent::Glance(Glance::new(yaw as f32, pitch as f32)))
}

fn agent(call: &Call) -> Parsed {
    match call.text.to_lowercase().as_str() {
        "" => Ok(Command::Ask(Question::Graph)),
        "pause" => Ok(Command::Agent(AgentOrder::Pause { is_paused: true })),
        "resume" => Ok(Command::Agent(AgentOrder::Pause { is_paused: false })),
        _ => Err(CommandError::AgentUsage),
    }
}

fn agent_forget(call: &Call) -> Parsed {
    if call.is("all") {
        return Ok(Command::Agent(AgentOrder::ForgetAll));
    }
    let recording = call.text.parse().map_err(|_| CommandError::BadRecordingNumber)?;
    Ok(Command::Agent(AgentOrder::Forget { recording }))
}

fn join_game(call: &Call, records: bool) -> Parsed {
    let text = Vec::from_iter(call.text.split_whitespace()).join(" ").to_lowercase();
    let (game, side) = match text.rsplit_once(" as ") {
        Some((game, side)) => (parse_name("game", game)?, Some(parse_name("side", side)?)),
        None => (parse_name("game", &text)?, None),
    };
    Ok(Command::Game(GameOrder::Play { game, side, records }))
}

fn take_trim(call: &Call) -> Parsed {
    let (number, times) = split_word(call.text);
    let [from, to] = Call { text: times, ..*call }.numbers()?;
    if from < 0.0 || to <= from {
        return Err(CommandError::BadTrim);
    }
    let tick = |seconds: f64| (seconds * TICKS_PER_SECOND as f64).round() as u32;
    Ok(Command::Game(GameOrder::Trim { take: take_number(number)?, from: tick(from), to: tick(to) }))
}

fn take_number(text: &str) -> Result<u32, CommandError> {
    text.parse().map_err(|_| CommandError::BadTakeNumber)
}

fn cue_number(text: &str) -> Result<u32, CommandError> {
    text.parse().map_err(|_| CommandError::BadCueNumber)
}

fn label_cue(call: &Call) -> Parsed {
    let (number, label) = split_word(call.text);
    if label.is_empty() {
        return Err(CommandError::LabelUsage);
    }
    send(Intent::LabelCue { cue: cue_number(number)?, label: Some(parse_name("label", label)?) })
}

fn forget(call: &Call) -> Parsed {
    match first_and_rest(call.text) {
        Some((first, number)) if first.eq_ignore_ascii_case("cue") => {
            send(Intent::ForgetCue { cue: cue_number(number)? })
        }
        _ => send(Intent::ForgetTrick { trick: call.name("trick")? }),
    }
}

fn import_dog(call: &Call) -> Parsed {
    let renamed = call.text.rsplit_once(" as ").map(|(file, name)| (unquoted(file.trim()).into(), name.into()));
    Ok(Command::Load(FileSource::Dog { path: call.path(), renamed }))
}

fn change_password(call: &Call) -> Parsed {
    let (old, new) = first_and_rest(call.text).ok_or(CommandError::PasswordUsage)?;
    let is_quoted = unquoted(new) != new;
    if new.is_empty() || (!is_quoted && new.contains(char::is_whitespace)) {
        return Err(CommandError::PasswordUsage);
    }
    Ok(Command::Account(AccountOrder::ChangePassword { old: old.into(), new: unquoted(new).into() }))
}

fn invite(call: &Call) -> Parsed {
    let invite = |people, days, name| Ok(Command::Moderate(Moderation::Invite { people, days, name }));
    let (first, name) = split_word(call.text);
    if first.eq_ignore_ascii_case("for") {
        return invite(1, Moderation::USUAL_DAYS, Some(parse_name("name", name)?));
    }
    let numbers: Result<Vec<u32>, _> = call.text.split_whitespace().map(str::parse).collect();
    match numbers.as_deref() {
        Ok([]) => invite(Moderation::USUAL_PEOPLE, Moderation::USUAL_DAYS, None),
        Ok(&[people]) => invite(people, Moderation::USUAL_DAYS, None),
        Ok(&[people, days]) => invite(people, days, None),
        _ => Err(call.usage_error()),
    }
}

fn revoke(call: &Call) -> Parsed {
    let person = call.name("name")?;
    Ok(Command::Moderate(match call.verb {
        "revoke" => Moderation::Revoke { person },
        _ => Moderation::ResetPassword { person },
    }))
}

fn set_credit(call: &Call) -> Parsed {
    let (person, amount) = rest_and_last(call.text).ok_or_else(|| call.usage_error())?;
    let amount = amount.parse().map_err(|_| CommandError::BadAmount { usage: call.spec.usage() })?;
    // In quotes, `all` is somebody's name.
    let person = if person.eq_ignore_ascii_case("all") { None } else { Some(parse_name("name", person)?) };
    Ok(Command::Host(HostOrder::Credit { person, amount }))
}
