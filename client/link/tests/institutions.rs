//! What is typed in an institution, and the JSON that tells of one.

use courtyard_link::{Answer, Command, Dispatcher, Link, Message, Progress, Response};
use courtyard_protocol::limits::{CHAT_CHARS, MESSAGE_BYTES};
use courtyard_protocol::*;
use glam::Vec2;
use serde_json::{Value, json};

fn sayables() -> Vec<Sayable> {
    let field = |name: &str, kind| Field { name: name.into(), kind, suggestion: None };
    let login = vec![field("name", FieldKind::Text), field("password", FieldKind::Password)];
    let bid = vec![Field { suggestion: Some("42".into()), ..field("price", FieldKind::Number) }];
    let sayable = |(message, fields): (&str, _)| Sayable { message: message.into(), fields, ..Sayable::default() };
    [("Login", login), ("Bid", bid)].map(sayable).into()
}

/// Ann is in the hall of a market, with a shut door ahead of her.
fn link() -> Link {
    let place = |name: &str, kind, building| Place { name: name.into(), kind, building, ..Place::default() };
    let door = |between| Door { ends: [Vec2::ZERO, Vec2::new(2.0, 0.0)], between, through: Vec2::Y };
    let map = Map {
        places: vec![
            place("garden", PlaceKind::Garden, None),
            place("Hall", PlaceKind::Room, Some(0)),
            place("toTrade", PlaceKind::Corridor, Some(0)),
        ],
        buildings: vec![Building { name: "Market".into(), ..Building::default() }],
        doors: vec![door([0, 1]), door([1, 2]), door([2, 2])],
        ..Map::default()
    };
    let open = || [Passage::Open, Passage::Open];
    let standing = Standing {
        credit: 960,
        goods: vec![Holding { good: "cod".into(), count: 2, is_treat: true }],
        obligations: vec![Owed { discharge: "Pay(40)".into(), due: Some(200), ..Owed::default() }],
        role: Some("Buyer".into()),
        ..Standing::default()
    };
    let frame = [
        ToClient::Welcome { you: 1, name: "ann".into(), lockstep: true },
        ToClient::Map(map),
        ToClient::You(You { place: 1, ..You::default() }),
        ToClient::Doors(vec![(0, open()), (1, [Passage::Shut("it is full".into()), Passage::NoWay]), (2, open())]),
        ToClient::AvatarEnters { id: 2, name: "Clerk".into() },
        ToClient::AvatarStands { id: 2, place: 1, role: Some("Receptionist".into()), scripted: true },
        ToClient::ThingAt { kind: Thing::Delicacy, id: 1, place: Centimetres::default() },
        ToClient::Standing(standing),
        ToClient::Board(Some(Board {
            place: 1,
            headline: "cod: 42".into(),
            timer: Some((20, 50)),
            ..Board::default()
        })),
        ToClient::Sayables(sayables()),
        ToClient::Event(Event::Accepted { by: "ann".into(), message: "Bid(40)".into(), text: "ann bids".into() }),
    ];
    Link::new(frame.map(Envelope::from).into())
}

fn sent(line: &str) -> Result<Intent, String> {
    let mut link = link();
    Command::parse(line, &sayables()).and_then(|command| link.obey(command)).map_err(|error| error.to_string())?;
    match link.take_outgoing().pop().map(|envelope| envelope.message) {
        Some(ToServer::Intent(intent)) => Ok(intent),
        other => panic!("{line:?} sent {other:?}"),
    }
}

fn answer(link: &mut Link, response: &Response) -> Value {
    let events = link.take_events();
    Answer { link, events: &events, response }.to_json()
}

#[test]
fn messages_go_as_they_were_typed() {
    for line in ["Bid(40)", "bid  ( 40 )", "Pay()", "入札（40）", "प्रस्ताव(1)", "Stop()", "Say(\"a) b\")"]
    {
        assert_eq!(sent(&format!(" {line}\r\n")), Ok(Intent::Say { text: line.into() }));
    }
    assert_eq!(sent("BID"), Ok(Intent::Say { text: "Bid()".into() }));
    assert_eq!(sent("chat (quietly) hello"), Ok(Intent::Chat { text: "(quietly) hello".into() }));
    assert_eq!(sent("bid 40"), Err("write it as: Bid(price)".into()));
    assert!(sent("pay").unwrap_err().contains("is not a command"));
}

#[test]
fn awkward_values_are_quoted() {
    let message = Message::of("Login", ["Zoë", "-3", "", r#" a,"b"\) "#]).unwrap();
    assert_eq!(message.into_text(), r#"Login(Zoë, -3, "", " a,\"b\"\\) ")"#);
}

#[test]
fn a_password_is_never_repeated() {
    let long = format!("Login(ann, hunter2{})", "x".repeat(MESSAGE_BYTES));
    for line in [
        "Login(ann, hunter2)",
        "LOGIN (ann,hunter2)",
        "Logn(ann, hunter2)",
        "Login(ann, hunter2",
        "Login ann, hunter2)",
        "login ann hunter2",
        "login,ann,hunter2",
        "login，ann，hunter2（）",
        "Log in(ann, hunter2)",
        "(ann, hunter2)",
        "Do:Login(ann,hunter2)",
        "Login(ann,\rhunter2)",
        &long,
    ] {
        for sayables in [sayables(), Vec::new()] {
            let shown = format!("{:?} {}", Command::parse(line, &sayables), Command::redact(line, &sayables));
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }
    let slip = "chat login(ann, hunter2)";
    assert!(sent(slip).unwrap_err().contains("holds a password"));
    assert_eq!(Command::redact(slip, &sayables()), "chat…");
    for harmless in ["Bid(40)", "walk 1 2"] {
        assert_eq!(Command::redact(harmless, &sayables()), harmless);
    }
}

#[test]
fn a_hosts_orders_are_read() {
    let lots = r#"[{good = "cod", start = 50}]"#;
    for (line, order) in [
        ("host Pause Market.Hall", HostOrder::Pause { scene: "Market.Hall".into() }),
        ("host open Hall", HostOrder::Open { scene: "Hall".into() }),
        ("host reset Hall", HostOrder::Reset { scene: "Hall".into() }),
        (&format!("host set lots {lots}"), HostOrder::Set { setting: "lots".into(), value: lots.into() }),
        ("host credit ALL 500", HostOrder::Credit { person: None, amount: 500 }),
        ("host credit \"all\" 5", HostOrder::Credit { person: Some("all".into()), amount: 5 }),
        ("host appoint Mary  Ann Judge", HostOrder::Appoint { person: "Mary Ann".into(), role: "Judge".into() }),
        ("host dismiss Mary Ann", HostOrder::Dismiss { person: "Mary Ann".into() }),
        ("host watch off", HostOrder::Watch { scene: None }),
    ] {
        assert_eq!(sent(line), Ok(Intent::Host(order)));
    }
}

#[test]
fn bad_lines_say_what_to_do() {
    for (line, advice) in [
        ("host", "host watch SCENE [INSTANCE]|off"),
        ("host pause", "host open|pause|reset SCENE"),
        ("host credit ann 1.5", "a whole number"),
        ("host set lots", "host set SETTING VALUE"),
        ("host desk now", "write it as: host desk"),
        (&format!("host set lots {}", "x".repeat(40_000)), "at most"),
        (&format!("chat {}", "x".repeat(CHAT_CHARS + 1)), "at most"),
        ("goto Show.Hall", "the map has: Market, garden, Market.Hall"),
    ] {
        let error = sent(line).unwrap_err();
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn a_place_goes_by_three_names() {
    for place in ["hall", "MARKET", "market.hall"] {
        assert_eq!(sent(&format!("goto {place}")), Ok(Intent::GoTo { place: place.into() }));
    }
}

#[test]
fn an_answer_tells_where_one_stands() {
    let answer = answer(&mut link(), &Response::Map);
    for (path, expected) in [
        ("/me/place", json!("Hall")),
        ("/me/institution", json!("Market")),
        ("/me/role", json!("Buyer")),
        ("/me/credit", json!(960)),
        ("/me/goods", json!({"cod": 2})),
        ("/me/obligations/0/due", json!(10.0)),
        ("/avatars/0/driver", json!("script")),
        ("/avatars/0/place", json!("Hall")),
        ("/scene/headline", json!("cod: 42")),
        ("/scene/until", json!(2.5)),
        ("/may_say/1/fields", json!([{"name": "price", "kind": "number", "suggestion": "42"}])),
        ("/treats/0/delicacy", json!(true)),
        ("/events", json!([{"kind": "accepted", "by": "ann", "message": "Bid(40)", "text": "ann bids"}])),
        ("/map/places/2/kind", json!("corridor")),
    ] {
        assert_eq!(answer.pointer(path), Some(&expected), "{path}");
    }
    let doors = json!([
        {"from": "garden", "to": "Hall", "institution": "Market", "pos": [1.0, 0.05], "open": true},
        {"from": "Hall", "to": "garden", "institution": "Market", "pos": [1.0, -0.05], "open": true},
        {"from": "Hall", "to": "toTrade", "institution": "Market", "pos": [1.0, 0.05], "open": false, "reason": "it is full"},
    ]);
    assert_eq!(answer["map"]["doors"], doors);
}

#[test]
fn a_place_that_is_not_on_the_map_is_the_garden() {
    let mut link = link();
    link.receive(vec![ToClient::You(You { place: 99, ..You::default() }).into()]);
    let me = &answer(&mut link, &Response::Ok)["me"];
    assert_eq!((&me["place"], &me["institution"]), (&json!("garden"), &Value::Null));
}

#[test]
fn the_desk_is_awaited_and_added() {
    let mut link = link();
    let mut dispatcher = Dispatcher::default();
    dispatcher.submit(&mut link, (), "host desk".parse().unwrap(), 0);
    assert_eq!(dispatcher.poll(&mut link), None);
    let ToServer::Ask { ticket: number, question: Question::Desk } = link.take_outgoing()[0].message else {
        panic!("another question")
    };
    let desk = Desk { people: vec![("bo".into(), 7, vec!["Judge".into()])], ..Desk::default() };
    link.receive(vec![ToClient::Reply { ticket: number, reply: Reply::Desk(desk) }.into()]);
    let Some(Progress::Finished((), Ok(response))) = dispatcher.poll(&mut link) else { panic!("no response") };
    assert_eq!(
        answer(&mut link, &response)["desk"]["people"],
        json!([{"name": "bo", "credit": 7, "roles": ["Judge"]}])
    );
}
