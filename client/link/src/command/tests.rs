//! Tests of the command table and its parsers.

use courtyard_protocol::Thing;
use glam::Vec2;

use super::*;

fn parse(line: &str) -> Result<Command, CommandError> {
    line.parse()
}

fn error(line: &str) -> String {
    parse(line).unwrap_err().to_string()
}

#[test]
fn waits_round_up_to_whole_ticks() {
    for (seconds, ticks) in [("0", 0), ("0.001", 1), ("0.05", 1), ("0.15", 3), ("0.35", 7), ("1.01", 21)] {
        assert_eq!(parse(&format!("wait {seconds}")), Ok(Command::Wait { ticks }), "{seconds}");
    }
}

#[test]
fn lines_are_read_as_people_type_them() {
    assert_eq!(parse("  Adopt \t \"Mr  Rex\" \r"), Ok(Command::Adopt("Mr Rex".into())));
    assert_eq!(parse(" \r\n"), Ok(Command::Look));
    assert_eq!(parse("ambience OFF"), Ok(Command::Ambience(None)));
    for (line, intent) in [
        ("walk\t−1.5   +2", Intent::WalkTo { point: Vec2::new(-1.5, 2.0) }),
        ("throw", Intent::Throw { point: None }),
        ("put Mat 1 -2", Intent::Put { thing: Thing::Mat, point: Some(Vec2::new(1.0, -2.0)) }),
        ("put treat", Intent::Put { thing: Thing::Bait, point: None }),
        ("put rope OFF", Intent::PutAway { thing: Thing::Rope }),
        ("Forget Cue  12", Intent::ForgetCue { cue: 12 }),
        ("name Cue 3 “Lie  down”", Intent::LabelCue { cue: 3, label: Some("Lie down".into()) }),
        ("forget label 3", Intent::LabelCue { cue: 3, label: None }),
        ("forget label", Intent::ForgetTrick { trick: "label".into() }),
        ("forget \"label 3\"", Intent::ForgetTrick { trick: "label 3".into() }),
        ("name \"cue\" S", Intent::NameTrick { trick: "cue".into(), name: "S".into() }),
        ("forget figure of eight", Intent::ForgetTrick { trick: "figure of eight".into() }),
        ("name “big S” slalom run", Intent::NameTrick { trick: "big S".into(), name: "slalom run".into() }),
    ] {
        assert_eq!(parse(line), Ok(Command::Intent(intent)), "{line}");
    }
}

#[test]
fn every_listed_command_has_a_meaning_of_its_own() {
    for usage in COMMANDS.iter().map(CommandSpec::usage) {
        assert_eq!(parse(&usage) == Ok(Command::Intent(Intent::Stop)), usage == "stop", "{usage}");
        assert!(!matches!(parse(&usage), Err(CommandError::UnknownCommand { .. })), "{usage}");
    }
}

#[test]
fn parsing_opens_no_file() {
    assert_eq!(parse("say '/no/such.wav'"), Ok(Command::Load(FileSource::Speech("/no/such.wav".into()))));
}

#[test]
fn bad_lines_name_the_cause() {
    for (line, cause) in [
        ("click\rtreat", "carriage return"),
        ("put piano", "you have: mat, ball, bone, rope, frisbee, treat"),
        ("put mat 1", "put THING"),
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
        ("click twice", "write it as: click"),
        ("take trim 3 20 1", "in that order"),
        ("take delete", "the number"),
        ("take 3", "after take"),
        ("Do:", "give the goal"),
    ] {
        assert!(error(line).contains(cause), "{line:?} gave {:?}", error(line));
    }
}

#[test]
fn passwords_are_read_whole_and_never_repeated() {
    let change =
        |old: &str, new: &str| Ok(Command::Account(AccountOrder::ChangePassword { old: old.into(), new: new.into() }));
    assert_eq!(parse("Account  Password a b"), change("a", "b"));
    assert_eq!(parse("account password \"a b\" “c d”"), change("a b", "c d"));
    for line in
        ["account password hunter2", "account password a hunter2 c", "account pasword hunter2 b", "account hunter2"]
    {
        assert!(!error(line).contains("hunter2"), "{line}");
        assert!(!Command::redact(line, &[]).contains("hunter2"), "{line}");
    }
    assert_eq!(Command::redact("account delete hunter2", &[]), "account delete …");
}

#[test]
fn an_order_is_read_however_it_is_spaced_and_cased() {
    for line in ["Do:Buy(cod, 40)", "do : Buy(cod, 40) ", "DO：Buy(cod, 40)", "do Buy(cod, 40)"] {
        let Ok(Command::Do(goal)) = parse(line) else { panic!("{line} is no order") };
        assert_eq!(goal.into_order(), AgentOrder::Do { goal: "Buy(cod, 40)".into() }, "{line}");
    }
    assert_eq!(parse("dog Rex"), Ok(Command::Dog("Rex".into())));
    assert!(matches!(parse("Do (it)"), Ok(Command::Message(_))));
}

#[test]
fn an_order_is_never_shown_with_a_password() {
    for line in ["Do:Login(ann, hunter2)", "do: logn ann hunter2", "Do:EnterPassword(hunter2)"] {
        let shown = format!("{} {:?}", Command::redact(line, &[]), parse(line));
        assert!(!shown.contains("hunter2"), "{shown}");
    }
    assert_eq!(Command::redact("do: enterscene(Meeting)", &[]), "Do:enterscene(Meeting)");
}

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
        assert_eq!(parse(line), Ok(Command::Game(order)), "{line}");
    }
}
