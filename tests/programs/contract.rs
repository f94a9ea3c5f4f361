//! Tests of the bot's and the server's behaviour that users' scripts rely on.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::harness::Server;

#[test]
fn an_answer_shows_what_a_person_would_see() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    assert_eq!(ann.run(&["adopt Rex", "dog rex"])["time"], 0.0);
    let answer = ann.run(&["wait 0.26"]);
    assert_eq!(answer["time"], 0.3);
    let me = &answer["me"];
    let dog = &answer["dogs"][0];
    assert_eq!([&me["name"], &me["place"], &me["driver"], &me["dog"]], ["ann", "garden", "human", "Rex"]);
    assert_eq!([&dog["name"], &dog["owner"], &dog["posture"], &dog["doing"]], ["Rex", "ann", "stand", "stand"]);

    let number = |value: &Value| value.as_f64().unwrap();
    let heading = number(&me["heading"]);
    let ahead = |point: &Value| {
        (number(&point[0]) - number(&me["pos"][0])) * heading.sin()
            + (number(&point[2]) - number(&me["pos"][2])) * heading.cos()
    };
    assert!(0.5 < ahead(&dog["nose"]) && ahead(&dog["nose"]) < ahead(&dog["pos"]), "it stands in front, facing me");
    assert!(number(&dog["nose"][1]) > 0.5 && number(&dog["paw"][1]) < 0.02);

    assert_eq!(ann.run(&["walk 3 6"])["me"]["moving"], true);
    let arrived = ann.run(&["wait 5"]);
    assert_eq!((&arrived["me"]["pos"], &arrived["me"]["moving"]), (&json!([3.0, 0.0, 6.0]), &json!(false)));
    assert_eq!(ann.run(&["map"])["map"]["places"][0]["name"], "garden");
    assert_eq!(ann.finish(), Some(0));
}

#[test]
fn the_same_seed_and_commands_give_the_same_run_whoever_joins_first() {
    let run = |seed: u64, first: &str, second: &str| {
        let data = tempfile::tempdir().unwrap();
        let server = Server::lockstep(data.path(), seed);
        let mut bots = [(first, server.join(first)), (second, server.join(second))];
        let mut seen = Vec::new();
        for command in ["adopt Rex", "click", "treat", "type sit", "pet", "walk 0 8", "look"] {
            for (_, bot) in &mut bots {
                bot.send(format!("{command}\nwait 4"));
            }
            let answers = bots.each_mut().map(|(name, bot)| (*name, [bot.read(), bot.read()]));
            seen.extend(answers.into_iter().filter(|(name, _)| *name == "ann").map(|(_, [_, waited])| waited));
        }
        seen
    };
    let ann_first = run(1, "ann", "bo");
    let bo_first = run(1, "bo", "ann");
    assert_eq!(ann_first[0]["avatars"][0]["name"], "bo");
    assert_eq!(ann_first, bo_first);
    assert_ne!(ann_first, run(2, "ann", "bo"));
}

#[test]
fn lockstep_stops_when_the_earliest_wait_ends() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let mut bo = server.join("bo");
    bo.send("wait 60");
    assert_eq!(ann.run(&["wait 1"])["time"], 1.0);
    assert_eq!(ann.run(&["look"])["time"], 1.0);
    assert_eq!(ann.finish(), Some(0));
    assert_eq!(bo.read()["time"], 60.0);
}

#[test]
fn a_delay_is_a_round_trip_in_world_time() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join_with("ann", &["--delay", "300"]);
    assert_eq!(ann.run(&["adopt Rex", "wait 0.3"])["dogs"], json!([]));
    assert_eq!(ann.run(&["wait 0.05"])["dogs"][0]["name"], "Rex");
}

#[test]
fn a_world_runs_by_itself_and_keeps_a_last_command() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let mut ann = server.join("Ann");
    ann.run(&["adopt Rex'); DROP TABLE dogs"]);
    assert_eq!(ann.finish(), Some(0));
    let again = server.join("ANN").run(&["wait 0.2"]);
    assert_eq!([&again["me"]["name"], &again["dogs"][0]["name"]], ["Ann", "Rex'); DROP TABLE dogs"]);

    let mut web = std::net::TcpStream::connect(server.url.trim_start_matches("ws://")).unwrap();
    web.write_all(b"GET /healthz HTTP/1.0\r\n\r\n").unwrap();
    let mut response = String::new();
    web.read_to_string(&mut response).unwrap();
    assert!(response.contains("200 OK"), "{response}");
}
