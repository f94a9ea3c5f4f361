//! Tests of hosting a world: who gets in, what a host can do, and what happens when things break.

mod accounts;
mod admission;
mod archives;
mod authority;
mod backups;
mod configuration;
#[cfg(target_os = "linux")]
mod encryption;
mod faults;
mod kills;
mod limits;
#[cfg(unix)]
mod losses;
mod moderation;
mod outside;
#[cfg(unix)]
mod pauses;
mod reconnecting;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, ConnectOptions};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::harness::{Bot, Server, run_server_in};

/// Runs one of the host's commands, which must succeed, and returns what it prints.
fn host(data: &Path, command: &str) -> String {
    let ended = run_server_in(data, &format!("{command} --data ."));
    assert_eq!(ended.code, Some(0), "{command}: {ended:?}");
    ended.output
}

fn assert_host_fails(data: &Path, command: &str, cause: &str) {
    let ended = run_server_in(data, &format!("{command} --data ."));
    assert!(ended.code == Some(1) && ended.errors.contains(cause), "{command}: {ended:?}");
}

/// Creates an invitation, and returns its code with the leading `#`, ready to append to an address.
fn invite(data: &Path, flags: &str) -> String {
    let printed = host(data, format!("invite {flags}").trim());
    format!("#{}", printed.lines().next().unwrap().split_once('#').unwrap().1)
}

fn assert_joins(url: &str, name: &str, password: &str) -> Bot {
    let mut bot = Bot::start(url, name, password, &[]);
    let answer = bot.read();
    assert_eq!(answer["ok"], true, "{answer}");
    bot
}

fn assert_refused(answer: Value, cause: &str) {
    assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{cause}: {answer}");
}

/// Sends an HTTP `GET`, and returns the whole response with its headers.
fn get(server: &Server, path: &str) -> String {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    let mut response = String::new();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

/// Polls until a condition holds, and panics after about 90 s. The limit is generous, so that it does not test speed.
fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    for tries in 0..900 {
        std::thread::sleep(Duration::from_millis(100.min(tries * 10)));
        if has_happened() {
            return;
        }
    }
    panic!("this never happened: {what}");
}

/// Runs a query on a world's database, and returns the first column of each row as text.
fn select(data: &Path, sql: &str) -> Vec<String> {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(data.join("world.db")).read_only(true);
        let mut database = options.connect().await.unwrap();
        let rows = sqlx::query(AssertSqlSafe(sql)).fetch_all(&mut database).await.unwrap();
        sqlx::Connection::close(database).await.unwrap();
        rows.iter().map(|row| sqlx::Row::get_unchecked(row, 0)).collect()
    })
}

/// Whether these bytes appear anywhere in a world's database file or its write-ahead log.
fn holds(data: &Path, bytes: &[u8]) -> bool {
    let files = ["world.db", "world.db-wal"].map(|name| std::fs::read(data.join(name)).unwrap_or_default());
    files.iter().any(|file| file.windows(bytes.len()).any(|window| window == bytes))
}

/// A bare client of the JSON protocol, which can send any message.
struct JsonClient(WebSocket<TcpStream>);

impl JsonClient {
    fn connect(server: &Server, headers: &[(&'static str, &str)]) -> Result<Self, String> {
        let mut request = server.url.as_str().into_client_request().unwrap();
        request.headers_mut().extend(
            headers
                .iter()
                .map(|(name, value)| (tungstenite::http::HeaderName::from_static(name), value.parse().unwrap())),
        );
        let stream = TcpStream::connect(server.address()).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        tungstenite::client(request, stream).map(|(socket, _)| Self(socket)).map_err(|error| error.to_string())
    }

    /// Connects and signs in. Returns the client with its first frame, or the reason for the refusal.
    fn sign_in(
        server: &Server,
        headers: &[(&'static str, &str)],
        credentials: Value,
    ) -> Result<(Self, Vec<Value>), String> {
        let mut raw = Self::connect(server, headers)?;
        raw.send([json!({"Hello": {"version": 1}}), credentials]);
        raw.receive().map(|frame| (raw, frame))
    }

    fn send(&mut self, messages: impl IntoIterator<Item = Value>) {
        let frame = Value::from_iter(messages.into_iter().map(|message| json!({"message": message})));
        self.0.send(Message::text(frame.to_string())).ok();
    }

    fn receive(&mut self) -> Result<Vec<Value>, String> {
        loop {
            let Message::Text(text) = self.0.read().map_err(|error| error.to_string())? else { continue };
            let frame: Vec<Value> = serde_json::from_str(&text).unwrap();
            let messages = Vec::from_iter(frame.into_iter().map(|mut envelope| envelope["message"].take()));
            return match ["Closing", "Interrupted", "SignedOut"]
                .iter()
                .find_map(|it| messages[0][it]["reason"].as_str())
            {
                Some(reason) => Err(reason.into()),
                None => Ok(messages),
            };
        }
    }

    fn reason_for_closing(mut self) -> String {
        std::iter::repeat_with(|| self.receive()).find_map(Result::err).unwrap()
    }
}

fn password(name: &str, password: &str) -> Value {
    json!({"SignIn": {"name": name, "password": password}})
}

/// Tries to sign in. Returns the reason for the refusal, or "let in".
fn refusal(server: &Server, headers: &[(&'static str, &str)], credentials: Value) -> String {
    JsonClient::sign_in(server, headers, credentials).err().unwrap_or("let in".into())
}

/// Signs in by password, and returns the message that would sign in with the resulting token.
fn earn_token(server: &Server, name: &str) -> Value {
    let (_, frame) = JsonClient::sign_in(server, &[], password(name, "secret")).unwrap();
    json!({"SignInWithToken": frame.iter().find_map(|message| message.get("Token")).unwrap()})
}
