//! Tests of one person's visit to the shipped institution.

use courtyard_eval::agents::paper::ELEVEN_MESSAGES;
use serde_json::json;

use crate::harness::Server;
use crate::market::{assert_audit_agrees, events, export, go, win_first_lot};

#[test]
fn a_walk_to_the_meeting_room_gives_the_eleven_messages_of_the_paper() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let mut answers = go(&mut ann, "Registration");
    answers.extend([ann.run(&["Login(ann, secret)"]), ann.run(&["wait 0.5"])]);
    answers.extend(go(&mut ann, "Meeting"));

    assert_eq!(events(&answers, "accepted", "message"), ELEVEN_MESSAGES);
    let log = export(data.path(), "log");
    let logged: Vec<_> = log.iter().map(|row| row["message"].as_str().unwrap()).filter(|it| !it.is_empty()).collect();
    assert_eq!(logged, ELEVEN_MESSAGES);
}

#[test]
fn a_wrong_password_leaves_the_door_shut() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    server.join("bo").finish();
    let mut ann = server.join("ann");
    go(&mut ann, "Registration");
    for login in ["Login(ann, Secret)", "Login(ann)", "Login(bo, secret)"] {
        let answer = ann.run(&[login, "wait 0.5"]);
        assert_eq!(events([&answer], "refused", "message").len(), 1, "{login}: {answer}");
        assert_eq!(events([&answer], "accepted", "message"), [""; 0], "{login}");
    }

    let map = ann.run(&["map"]);
    let doors = map["map"]["doors"].as_array().unwrap();
    let door = doors.iter().find(|door| door["from"] == "Registration" && door["to"] == "toMeeting").unwrap();
    assert_eq!(door["open"], false);
    assert!(door["reason"].as_str().unwrap().contains("log in"), "{door}");
    assert_eq!(ann.run(&["goto Meeting", "wait 30"])["me"]["place"], "Registration");

    ann.run(&[" login ( ANN , secret ) ", "wait 0.5"]);
    assert_eq!(go(&mut ann, "Meeting").pop().unwrap()["me"]["place"], "Meeting");
}

#[test]
fn a_fish_is_bought_and_paid_for_and_kept() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let won = win_first_lot(&mut ann);
    assert_eq!(events([&won], "accepted", "message").last().unwrap(), "Sold(ann, cod, 60)");
    assert_eq!(won["me"]["obligations"][0]["discharge"], "Pay(60)");
    assert_eq!([&won["me"]["credit"], &won["me"]["goods"]], [&json!(1000), &json!({})]);

    let short = ann.run(&["Pay(59)", "wait 0.1"]);
    assert_eq!(events([&short], "refused", "reason"), ["what you owe is Pay(60)"]);
    let paid = ann.run(&["pay", "wait 0.1"]);
    drop(server);
    let restarted = Server::lockstep(data.path(), 1).join("ann").run(&["look"]);
    for me in [&paid["me"], &restarted["me"]] {
        assert_eq!([&me["credit"], &me["goods"], &me["obligations"]], [&json!(940), &json!({"cod": 1}), &json!([])]);
    }
    assert_audit_agrees(data.path());
}

#[test]
fn only_a_named_host_gives_orders() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--lockstep", "--host", "cy", "--host", "ANN"]);
    for (name, credit) in [("bo", 1000), ("ann", 5)] {
        let mut bot = server.join(name);
        bot.ask(format!("host credit {name} 5"));
        assert_eq!(bot.run(&["wait 0.1"])["me"]["credit"], credit);
        bot.finish();
    }
}
