//! Helpers for tests in the shipped fish market: walking, bidding, reading events, and reaching into the database.

use std::path::Path;

use courtyard_world::Garden;
use serde_json::Value;
use sqlx::{ConnectOptions, Connection};

use crate::harness::{Bot, run_server_in};

/// Returns the shipped rule file, with every occurrence of each first text replaced by the second.
pub fn edited_rules(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(Garden::shipped_rules("SimpleInstitution").unwrap().into(), |rules: String, (old, new)| {
        assert!(rules.contains(old), "the shipped file has no {old}");
        rules.replace(old, new)
    })
}

/// Returns one field of every event of a given kind in these answers.
pub fn events<'a>(answers: impl IntoIterator<Item = &'a Value>, kind: &str, field: &str) -> Vec<String> {
    let events = answers.into_iter().flat_map(|answer| answer["events"].as_array().into_iter().flatten());
    events.filter(|event| event["kind"] == kind).map(|event| event[field].as_str().unwrap().into()).collect()
}

/// Lets time pass until one of the first bot's answers passes `is_seen`, and returns all its answers.
pub fn wait_until(bots: &mut [&mut Bot], is_seen: impl Fn(&Value) -> bool) -> Vec<Value> {
    let mut answers = Vec::new();
    while !answers.last().is_some_and(&is_seen) {
        assert!(answers.len() < 300, "it never happened: {}", answers[299]);
        for bot in bots.iter_mut() {
            bot.send("wait 0.5");
        }
        let all: Vec<Value> = bots.iter_mut().map(|bot| bot.read()).collect();
        answers.extend(all.into_iter().take(1));
    }
    answers
}

/// Walks the world's only bot toward a place, and returns its answers. The walk may end at a shut door.
pub fn go(bot: &mut Bot, place: &str) -> Vec<Value> {
    let mut answers = vec![bot.run(&[&format!("goto {place}")])];
    answers.extend(wait_until(&mut [bot], |answer| answer["me"]["moving"] == false));
    answers
}

/// Takes the world's only bot from the garden, through logging in, to a room beyond the Receptionist.
pub fn log_in_and_go(bot: &mut Bot, place: &str) {
    let name = go(bot, "Registration")[0]["me"]["name"].clone();
    bot.run(&[&format!("Login({name}, secret)"), "wait 0.5"]);
    assert_eq!(go(bot, place).last().unwrap()["me"]["place"], place);
}

/// Bids at the opening price of the first lot, a cod for 60, and returns the answer that shows the debt.
pub fn win_first_lot(bot: &mut Bot) -> Value {
    log_in_and_go(bot, "Trade");
    wait_until(&mut [bot], |answer| answer["scene"]["state"] == "bidding");
    bot.run(&["Bid(60)"]);
    wait_until(&mut [bot], |answer| answer["me"]["obligations"][0].is_object()).pop().unwrap()
}

/// Exports `log` or `results`, and returns the rows.
pub fn export(data: &Path, what: &str) -> Vec<Value> {
    let ended = run_server_in(data, &format!("export --data . {what} - --format jsonl"));
    assert_eq!(ended.code, Some(0), "{ended:?}");
    ended.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn assert_audit_agrees(data: &Path) {
    let ended = run_server_in(data, "audit --data .");
    assert!(ended.code == Some(0) && ended.output.contains("agree"), "{ended:?}");
}

/// Runs SQL on a world's database, behind the server's back.
pub fn tamper(data: &Path, sql: &'static str) {
    with_database(data, sql, || ());
}

/// Runs SQL on a world's database, and then runs `work` while the connection, and any transaction, is still open.
pub fn with_database<T>(data: &Path, sql: &'static str, work: impl FnOnce() -> T) -> T {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(data.join("world.db"));
        let mut database = options.connect().await.unwrap();
        sqlx::raw_sql(sql).execute(&mut database).await.unwrap();
        let outcome = work();
        database.close().await.unwrap();
        outcome
    })
}
