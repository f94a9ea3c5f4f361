//! Tests that a password reaches the server, and is never stored, logged or shown.

use std::fs::{self, File};

use crate::harness::{Bot, Server, run_server_in, server_command};
use crate::market::{events, wait_until};

const PASSWORD: &str = "tr0ub4dor";

#[test]
fn no_password_is_kept_or_shown_however_it_is_typed() {
    let data = tempfile::tempdir().unwrap();
    let mut command = server_command(data.path());
    let log = File::create(data.path().join("server.log")).unwrap();
    let server = Server::spawn(command.arg("--lockstep").env("RUST_LOG", "trace").stderr(log));
    let mut ann = Bot::start(&server.url, "ann", PASSWORD, &[]);
    let mut bo = server.join("bo");
    let mut answers = vec![ann.read()];
    let mut type_everywhere = |ann: &mut Bot, bo: &mut Bot| {
        for line in [
            "Login(#, ann)",
            "Login(#)",
            "Login(ann #)",
            "Login(ann, #, #)",
            "Login(ann, #",
            "Login(ann, \"#)",
            "Login ann #",
            "Logn(ann, #)",
            "Log in(ann, #)",
            "Login(ann, #x)",
            "chat Login(ann, #)",
            "Login(ann, #)",
            "Login(ann, #)",
        ] {
            answers.push(ann.ask(line.replace('#', PASSWORD)));
            bo.send("wait 1");
            answers.extend([ann.ask("wait 1"), bo.read()]);
        }
    };

    // Cover three cases: the garden, where no Login is allowed, Registration, and Registration after logging in.
    type_everywhere(&mut ann, &mut bo);
    ann.run(&["goto Registration"]);
    bo.run(&["goto Registration"]);
    wait_until(&mut [&mut ann, &mut bo], |answer| {
        answer["scene"]["members"].as_array().is_some_and(|it| it.len() == 3)
    });
    type_everywhere(&mut ann, &mut bo);
    type_everywhere(&mut ann, &mut bo);
    assert_eq!(events(&answers, "accepted", "message").iter().filter(|it| it.starts_with("Login")).count(), 1);

    for export in ["log log.csv", "log log.jsonl", "results results.csv"] {
        assert_eq!(run_server_in(data.path(), &format!("export --data . {export}")).code, Some(0));
    }
    drop(server);
    let hex: String = PASSWORD.bytes().map(|byte| format!("{byte:02x}")).collect();
    let shows_it = |text: &str| text.contains(PASSWORD) || text.contains(&hex);
    for answer in &answers {
        assert!(!shows_it(&answer.to_string()), "{answer}");
    }
    for name in ["world.db", "world.db-wal", "server.log", "log.csv", "log.jsonl", "results.csv"] {
        let text = String::from_utf8_lossy(&fs::read(data.path().join(name)).unwrap()).into_owned();
        assert!(!text.is_empty() && !shows_it(&text), "{name}");
    }
}
