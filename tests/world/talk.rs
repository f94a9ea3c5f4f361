//! Tests of who hears what: chat, private messages, passwords, and separate instances of a scene.

use courtyard_eval::market::{Client, PASSWORD};
use courtyard_protocol::Event;
use courtyard_world::Garden;

use crate::{hall, hall_in, win_a_lot};

fn chat(client: &Client) -> Vec<&str> {
    client.events.iter().filter_map(|it| if let Event::Chat { text, .. } = it { Some(&**text) } else { None }).collect()
}

#[test]
fn chat_stays_in_its_room_and_never_carries_a_login() {
    let mut hall = hall(&["bo", "cy"]);
    hall.all("goto root");
    hall.one(2, "goto Registration");
    hall.one(0, "chat hello  there");
    for slip in ["login(ann, PW)", "Login ann PW", "> LOGIN （ann, PW）"] {
        hall.one(0, &format!("chat {}", slip.replace("PW", PASSWORD)));
    }
    assert_eq!([0, 1, 2].map(|person| chat(&hall.people[person])), [vec!["hello there"], vec!["hello there"], vec![]]);
    assert!(hall.people.iter().all(|client| !format!("{:?}", client.events).contains(PASSWORD)));
}

#[test]
fn a_watching_host_sees_the_sale_and_not_the_bid() {
    let mut hall = hall(&["bo", "cy"]);
    hall.admit_all("Trade");
    hall.one(0, "goto garden");
    hall.one(0, "host watch Trade");
    for client in &mut hall.people {
        client.events.clear();
    }
    win_a_lot(&mut hall, 1);
    let heard = |person: usize, message: &str| hall.people[person].accepted().any(|it| it.starts_with(message));
    assert_eq!([0, 1, 2].map(|person| heard(person, "Bid(")), [false, true, false]);
    assert_eq!([0, 1, 2].map(|person| heard(person, "Sold(bo, ")), [true; 3]);
    assert_eq!(hall.people[0].view().board.as_ref().unwrap().members.len(), 3);
}

#[test]
fn what_a_watching_host_is_told_in_private_is_marked_as_such() {
    let rules = r#"
        name = "Lab"
        roles.player = {}
        messages = { Shout.particle = "inform", Whisper.particle = "inform" }
        scenes.Hall.roles.player = {}
        scenes.Hall.arcs = [
            { message = "Shout()", sender = "player" },
            { message = "Whisper()", sender = "player", receiver = "without(people('player'), sender)" },
        ]
    "#;
    let mut hall = hall_in(Garden::from_bytes(rules.as_bytes()).unwrap(), &["bo"]);
    hall.all("goto Hall");
    hall.one(0, "host watch Hall");
    hall.people[0].events.clear();
    for message in &["Shout()", "Whisper()"] {
        hall.one(1, message);
    }
    assert_eq!(Vec::from_iter(hall.people[0].accepted()), ["Shout()"]);
    let is_whisper =
        |event: &_| matches!(event, courtyard_protocol::Event::Confided { message, .. } if message == "Whisper()");
    assert!(hall.people[0].events.iter().any(is_whisper));
}

#[test]
fn guessing_passwords_is_throttled() {
    let mut hall = hall(&[]);
    hall.all("goto Registration");
    for guess in 0..20 {
        hall.one(0, &format!("Login(ann, guess {guess})"));
    }
    assert_eq!(hall.people[0].refusals().filter(|reason| reason.contains("not the name and password")).count(), 5);
}

#[test]
fn pairs_go_into_instances_that_neither_see_nor_hear_each_other() {
    let rules = r#"
        name = "Club"
        roles.player = {}
        scenes.Hall.roles.player = {}
        scenes.Table = { instances = 2, roles.player = { min = 2, max = 2 } }
        transitions.pairing = { from = "Hall", to = "Table", gather = { player = 2 } }
        transitions.home = { from = "Table", to = "Hall" }
    "#;
    let mut hall = hall_in(Garden::from_bytes(rules.as_bytes()).unwrap(), &["bo", "cy", "di"]);
    hall.people[0].command("goto Table");
    hall.wait(50.0);
    assert_eq!(hall.people[0].place(), "pairing");
    hall.one(1, "goto Table");
    hall.all("goto Table");
    hall.one(3, "chat your move");

    let seen = |client: &Client| client.view().avatars.values().map(|it| it.name.clone()).collect::<Vec<_>>().concat();
    assert!(hall.people.iter().all(|client| client.place() == "Table"));
    assert_eq!([0, 1, 2, 3].map(|person| seen(&hall.people[person])), ["bo", "ann", "di", "cy"]);
    assert_eq!([0, 1, 2, 3].map(|person| chat(&hall.people[person]).len()), [0, 0, 1, 1]);
}
