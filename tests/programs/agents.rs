//! Tests that what agents have learned, and have been ordered to do, survives the death of the server.

use std::path::Path;

use courtyard_eval::agents::paper::ELEVEN_MESSAGES;
use serde_json::{Value, json};

use crate::harness::{Bot, Server};
use crate::market::{assert_audit_agrees, events, export, go, log_in_and_go, tamper, wait_until};

const PASSWORD: &str = "correct-horse-77";

fn join(server: &Server) -> (Bot, Value) {
    let mut bot = Bot::start(&server.url, "ann", PASSWORD, &[]);
    let first = bot.read();
    (bot, first)
}

fn has_ended(answer: &Value) -> bool {
    ["done", "failed"].iter().any(|kind| !events([answer], kind, "order").is_empty())
}

fn assert_no_password_in(folder: &Path) {
    for file in std::fs::read_dir(folder).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!bytes.windows(PASSWORD.len()).any(|it| it == PASSWORD.as_bytes()));
    }
}

#[test]
fn half_a_route_before_a_restart_and_half_after_make_a_whole_one() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = join(&server);
    ann.run(&["walk 9 0", "wait 8", "walk 4 -11", "wait 8"]);
    ann.finish();
    server.join("bo").run(&["wait 1"]);
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = join(&server);
    go(&mut ann, "Registration");
    let before = ann.run(&["agent"])["agent"].clone();
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = join(&server);
    assert_eq!(ann.run(&["agent"])["agent"], before);
    ann.run(&["walk 0 0", "wait 0.5", "stop", &format!("Login(ann, {PASSWORD})"), "wait 0.5"]);
    go(&mut ann, "Meeting");
    go(&mut ann, "garden");
    assert_eq!(ann.run(&["Do:EnterScene(Meeting)"])["me"]["driver"], "agent");
    let answers = wait_until(&mut [&mut ann], has_ended);
    assert_eq!(events(&answers, "accepted", "message"), ELEVEN_MESSAGES);
    assert_eq!(events(&answers, "done", "order"), ["EnterScene(Meeting)"]);
    assert_eq!(events(&answers, "improvised", "text"), [""; 0]);
    assert!(answers.iter().any(|it| it["me"]["pos"][0].as_f64() > Some(8.0)), "it goes the long way round, as she did");

    let file = data.path().join("ann.graph");
    ann.run(&[
        "Do:ExitInstitution()",
        &format!("Do:Login(ann, {PASSWORD})"),
        "wait 1",
        &format!("agent export {}", file.display()),
    ]);
    assert_no_password_in(data.path());
    drop(server);
    tamper(data.path(), "UPDATE graph_recordings SET samples = x'0102' WHERE id = 2");
    let server = Server::lockstep(data.path(), 1);
    let (mut ann, joined) = join(&server);
    assert!(events([&joined], "notice", "text")[0].contains("recording 2 is damaged"), "{joined}");
    assert_eq!(ann.run(&["agent"])["agent"]["recordings"][0]["id"], 1);
    assert_eq!(events([&join(&server).1], "notice", "text"), [""; 0], "she is told once");
}

#[test]
fn an_errand_outlasts_its_person_a_restart_and_a_rival() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = join(&server);
    ann.run(&["adopt Rex", "wait 0.1", "Do:Buy(cod, 40, budget = 45)", "wait 1"]);
    assert_eq!(ann.finish(), Some(0));
    server.join("bo").run(&["wait 2"]);
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let mut bo = server.join("bo");
    log_in_and_go(&mut bo, "Trade");
    let seen =
        wait_until(&mut [&mut bo], |it| it["scene"]["headline"] == "cod: 45" && it["scene"]["state"] == "bidding");
    let ann = seen[seen.len() - 1]["avatars"].as_array().unwrap().iter().find(|it| it["name"] == "ann").unwrap();
    assert_eq!([&ann["driver"], &ann["place"]], ["agent", "Trade"]);
    bo.run(&["Bid(45)", "wait 3", "Pay()", "wait 500"]);
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let (mut ann, first) = join(&server);
    let report = first["events"].as_array().unwrap().iter().find(|it| it["kind"] == "done").unwrap()["report"]
        .as_array()
        .unwrap();
    assert_eq!(report[1..], ["Outbid: bo took the cod for 45, above your limit of 40", "Bought the cod for 40"]);
    let me = &ann.run(&["wait 300"])["me"];
    assert_eq!([&me["credit"], &me["goods"], &me["dog"]], [&json!(960), &json!({"cod": 1}), &json!("Rex")]);
    assert!(!has_ended(&join(&server).1), "a report is told once");
    assert_audit_agrees(data.path());
}

#[test]
fn however_often_the_server_dies_an_errand_buys_once() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = join(&server);
    ann.run(&["Do:Buy(cod, 60)"]);
    wait_until(&mut [&mut ann], |it| it["scene"]["state"] == "bidding");
    drop(server);
    // A state's timer restarts with the server, so each run must be a little longer than the last to make progress.
    for life in 1..=14 {
        Server::lockstep(data.path(), 1).join("bo").run(&[&format!("wait {}", 0.2 * f64::from(life))]);
    }
    let server = Server::lockstep(data.path(), 1);
    server.join("bo").run(&["wait 200"]);
    let said = Vec::from_iter(
        export(data.path(), "log").into_iter().filter(|it| it["person"] == "ann" && it["kind"] == "message"),
    );
    assert_eq!(Vec::from_iter(said.iter().map(|it| &it["message"])), ["Login(ann, ***)", "Bid(60)", "Pay(60)"]);
    assert_eq!(events([&join(&server).1], "done", "order"), ["Buy(cod, 60)"]);
}
