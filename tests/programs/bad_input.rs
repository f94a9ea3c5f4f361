//! Tests that bad messages, bad sign-ins, bad commands and failed starts each get a clear error, and harm nothing else.

use std::io::Read;
use std::net::TcpListener;
use std::path::Path;
use std::process::Stdio;

use courtyard_link::{Credentials, Socket};
use courtyard_protocol::{Envelope, Intent, ToClient, ToServer, VERSION, decode_frame, decode_json, encode_frame};
use futures_util::{SinkExt, StreamExt};
use sqlx::{Connection, SqliteConnection};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::{Bot, Running, Server, server_command};

pub fn frame(messages: impl IntoIterator<Item = ToServer>) -> Message {
    Message::binary(encode_frame(&messages.into_iter().map(Envelope::from).collect::<Vec<_>>()))
}

/// Sends raw frames, and returns the reason that the server gives for closing.
pub async fn closing_reason(url: &str, frames: Vec<Message>) -> String {
    let (mut socket, _) = tokio_tungstenite::connect_async(url).await.unwrap();
    for frame in frames {
        socket.send(frame).await.unwrap();
    }
    loop {
        let frame = match socket.next().await.unwrap().unwrap() {
            Message::Binary(bytes) => decode_frame(&bytes),
            Message::Text(text) => decode_json(&text),
            _ => continue,
        };
        if let ToClient::Closing { reason } | ToClient::Interrupted { reason } = &frame.unwrap()[0].message {
            return reason.clone();
        }
    }
}

pub fn assert_join_fails(url: &str, name: &str, password: &str, cause: &str) {
    let mut bot = Bot::start(url, name, password, &[]);
    let answer = bot.read();
    assert!(answer["ok"] == false && answer["error"].as_str().unwrap().contains(cause), "{answer}");
    assert_eq!(bot.finish(), Some(1));
}

pub fn assert_start_fails(data: &Path, flags: &[&str], cause: &str) {
    let mut server =
        Running(server_command(data).args(flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    // Check the output first, since waiting for a server that did start would never end.
    assert!(server.0.stdout.take().unwrap().read_exact(&mut [0]).is_err(), "it started");
    let message = std::io::read_to_string(server.0.stderr.take().unwrap()).unwrap();
    assert!(server.0.wait().unwrap().code() == Some(1) && message.contains(cause), "{message}");
}

pub async fn open_database(data: &Path) -> SqliteConnection {
    SqliteConnection::connect(data.join("world.db").to_str().unwrap()).await.unwrap()
}

#[tokio::test]
async fn a_bad_message_closes_only_its_own_connection_with_a_reason() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "wait 1"]);

    let hello = ToServer::Hello { version: VERSION };
    let sign_in = frame([hello.clone(), ToServer::SignIn { name: "bo".into(), password: "secret".into() }]);
    let to_nowhere = ToServer::Intent(Intent::WalkTo { point: [f32::NAN, 0.0].into() });
    for (bad, cause) in [
        (Message::binary(vec![0xff; 40]), "malformed"),
        (Message::binary(vec![0; 100_000]), "oversized"),
        (frame([to_nowhere]), "not finite"),
    ] {
        for frames in [vec![bad.clone()], vec![sign_in.clone(), bad]] {
            let reason = closing_reason(&server.url, frames).await;
            assert!(reason.contains(cause), "{reason}");
        }
    }
    for (frames, cause) in [
        (vec![frame([ToServer::Hello { version: VERSION + 1 }])], "update the server"),
        (vec![frame([ToServer::Hello { version: VERSION - 1 }])], "update the client"),
        (vec![Message::text(r#"[{"message": {"Hello": {"version": 0}}}]"#)], "speaks protocol 1 and the client 0"),
        (vec![frame([ToServer::Intent(Intent::Stop)])], "must be Hello"),
        (vec![sign_in.clone(), Message::text("[]")], "all binary or all text"),
        (vec![sign_in, frame([hello])], "signed in already"),
    ] {
        let reason = closing_reason(&server.url, frames).await;
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(ann.run(&["wait 1"])["dogs"][0]["name"], "Rex");
}

#[tokio::test]
async fn a_failed_join_names_the_cause() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut first = server.join("ann");
    assert_join_fails(&server.url, "Ann", "guess", "wrong password");
    assert_join_fails(&server.url, " ", "secret", "it is empty");
    assert_join_fails(&format!("{}/metrics", server.url), "ann", "secret", "a web server answered");
    let pretender = Socket::join(&server.url, Credentials::Owner { name: "bo".into(), key: String::new() }).await;
    assert!(pretender.err().unwrap().to_string().contains("wrong owner's key"));

    let _second = server.join("ann");
    assert!(first.ask("wait 1")["error"].as_str().unwrap().contains("signed in somewhere else"));
    let url = server.url.clone();
    drop(server);
    assert_join_fails(&url, "ann", "secret", "cannot reach");
}

#[test]
fn a_bad_line_gets_one_answer_and_the_bot_goes_on() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let not_sound = format!("say {}", data.path().join("world.db").display());
    for (line, cause) in [
        (not_sound.as_bytes(), "world.db: it is not WAV"),
        (b"treat", "no dog"),
        (b"goto attic", "no place"),
        (b"adopt Caf\xe9", "not UTF-8"),
        (&[b'x'; 50_000], "longer than"),
    ] {
        let answer = ann.ask(line);
        assert!(answer["ok"] == false && answer["error"].as_str().unwrap().contains(cause), "{answer}");
    }
    assert_eq!(ann.run(&["wait 1"])["time"], 1.0);
}

#[tokio::test]
async fn a_server_that_cannot_start_says_why() {
    let data = tempfile::tempdir().unwrap();
    let any_port = ["--listen", "127.0.0.1:0"];
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_start_fails(data.path(), &["--listen", &taken.local_addr().unwrap().to_string()], "already in use");
    assert_start_fails(data.path(), &["--world", "atlantis"], "atlantis");

    let server = Server::lockstep(data.path(), 1);
    assert_start_fails(data.path(), &any_port, "another Courtyard has it open");
    drop(server);

    let mut database = open_database(data.path()).await;
    let from_the_future = "INSERT INTO _sqlx_migrations VALUES (9999, '', 0, 1, x'', 0)";
    sqlx::query(from_the_future).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
    assert_start_fails(data.path(), &any_port, "newer version");

    std::fs::write(data.path().join("world.db"), [7; 9000]).unwrap();
    assert_start_fails(data.path(), &any_port, "not a database");
    assert_eq!(std::fs::read(data.path().join("world.db")).unwrap(), [7; 9000]);
}

#[tokio::test]
async fn what_could_not_be_saved_is_saved_later() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let mut database = open_database(data.path()).await;
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON dogs BEGIN SELECT raise(FAIL, 'disk full'); END";
    sqlx::query(refuse).execute(&mut database).await.unwrap();
    ann.run(&["adopt Rex", "wait 0.1", "click", "treat", "wait 0.1"]);
    sqlx::query("DROP TRIGGER refuse").execute(&mut database).await.unwrap();
    ann.run(&["wait 1"]);
    let row: (String, f64) =
        sqlx::query_as("SELECT name, clicker_charge FROM dogs").fetch_one(&mut database).await.unwrap();
    assert_eq!(row, ("Rex".into(), 0.25));
}
