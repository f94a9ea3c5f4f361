//! Tests that an auction loses nothing it has announced, though its server is killed again and again.

use std::path::Path;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::harness::Server;
use crate::market::{assert_audit_agrees, edited_rules, events, export, log_in_and_go, wait_until, with_database};

const BUYERS: [&str; 2] = ["ann", "bo"];
/// Edits to the market's rules that make a lot take well under a second, and some payments be missed.
pub const FAST_AUCTION: [(&str, &str); 4] = [
    ("after = 3,", "after = 0.1,"),
    ("after = 2,", "after = 0.1,"),
    ("after = \"max(seconds, 1)\"", "after = 0.15"),
    ("deadline = 30", "deadline = 0.5"),
];

#[test]
fn every_announced_sale_survives_a_kill_in_lockstep() {
    kill_repeatedly(30, &["--lockstep"]);
}

#[test]
fn every_announced_sale_survives_a_kill_in_real_time() {
    kill_repeatedly(9, &[]);
}

/// Blocks commits on purpose, since a commit is usually too quick for a kill to expose an early announcement.
#[test]
fn nothing_is_announced_while_it_cannot_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path();
    let rules = folder.path().join("market.toml");
    std::fs::write(&rules, edited_rules(&FAST_AUCTION)).unwrap();
    let server = Server::start(data, &["--world", rules.to_str().unwrap(), "--lockstep"]);
    log_in_and_go(&mut server.join("ann"), "Trade");
    drop(server);

    let server = Server::start(data, &["--world", rules.to_str().unwrap()]);
    let mut ann = server.join("ann");
    let log = with_database(data, "BEGIN IMMEDIATE", || {
        let answers: Vec<Value> = (0..20).flat_map(|_| [ann.ask("Bid(200)"), ann.run(&["wait 0.1"])]).collect();
        let log = export(data, "log");
        assert!(answers.iter().all(|answer| answer["me"]["credit"] == 1000 || answer["ok"] == false));
        assert!(events(&answers, "accepted", "message").iter().all(|message| !message.starts_with("Sold(")));
        log
    });
    assert_eq!(sales(&log).count(), 0);
    wait_until(&mut [&mut ann], |answer| {
        events([answer], "accepted", "message").iter().any(|it| it.starts_with("Sold(ann"))
    });
    assert_audit_agrees(data);
}

fn kill_repeatedly(lives: u64, flags: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path();
    let rules = folder.path().join("market.toml");
    std::fs::write(&rules, edited_rules(&FAST_AUCTION)).unwrap();
    let start = |flags: &[&str]| {
        Server::start(data, &[&["--world", rules.to_str().unwrap(), "--seed", "1", "--host", "ann"], flags].concat())
    };
    let server = start(&["--lockstep"]);
    for name in BUYERS {
        let mut bot = server.join(name);
        log_in_and_go(&mut bot, "Trade");
        bot.finish();
    }
    server.join("ann").run(&["host credit ann 100000", "host credit bo 100000", "wait 0.1"]);
    drop(server);

    let mut log = export(data, "log");
    for life in 0..lives {
        let announced = events(&trade_until_killed(start(flags), life), "accepted", "message");
        let later_log = export(data, "log");
        assert!(later_log.starts_with(&log), "life {life} rewrote the log");
        let mut kept = later_log[log.len()..].iter();
        for message in &announced {
            assert!(kept.any(|row| row["message"] == **message), "life {life} lost {message} of {announced:?}");
        }
        log = later_log;
        assert_each_sale_counts_once(data, &log);
        assert_audit_agrees(data);
    }
    assert!(sales(&log).count() as u64 >= lives / 3);

    let server = start(&["--lockstep"]);
    let results = export(data, "results");
    for (name, result) in BUYERS.into_iter().zip(results) {
        let me = &server.join(name).run(&["look"])["me"];
        assert_eq!([&me["credit"], &me["goods"]], [&result["credit"], &result["goods"]]);
    }
}

/// Trades until the server is killed, which is as soon as a sale or a payment is seen, or in the middle of a random
/// tick. Returns the first buyer's answers.
fn trade_until_killed(server: Server, life: u64) -> Vec<Value> {
    let mut rng = ChaCha8Rng::seed_from_u64(life);
    let mut bots = BUYERS.map(|name| server.join(name));
    let mut answers = Vec::new();
    let awaited = [Some("Sold("), Some("Pay("), None][life as usize % 3];
    let last_round = if awaited.is_some() { 600 } else { rng.random_range(0..30) };
    for round in 0.. {
        for bot in &mut bots {
            let command = ["Bid()", "Pay()", "look", "look", "look"][rng.random_range(0..5)];
            bot.send(format!("{command}\nwait 0.05"));
        }
        if round == last_round {
            assert_eq!(awaited, None, "it never came: {}", answers[0]);
            std::thread::sleep(Duration::from_micros(rng.random_range(0..3000)));
            break;
        }
        let seen = [bots[0].read(), bots[0].read()];
        let is_time =
            events(&seen, "accepted", "message").iter().any(|it| awaited.is_some_and(|name| it.starts_with(name)));
        answers.extend(seen);
        if is_time {
            break;
        }
        bots[1].read();
        bots[1].read();
    }
    drop(server);
    let [first, _] = bots;
    answers.extend(first.last_answers());
    answers
}

/// Returns the winner and the price of each sale in the log.
fn sales(log: &[Value]) -> impl Iterator<Item = (&str, i64)> {
    log.iter().filter_map(|row| {
        let fields: Vec<&str> =
            row["message"].as_str()?.strip_prefix("Sold(")?.strip_suffix(')')?.split(", ").collect();
        Some((fields[0], fields[2].parse().unwrap()))
    })
}

fn assert_each_sale_counts_once(data: &Path, log: &[Value]) {
    let times: Vec<f64> = log.iter().map(|row| row["seconds"].as_f64().unwrap()).collect();
    assert!(times.is_sorted(), "world time went back");
    for lot in log.split(|row| row["message"].as_str().unwrap().starts_with("Offer(")) {
        assert!(sales(lot).count() <= 1, "a lot was sold twice: {lot:?}");
    }
    for result in export(data, "results") {
        let number = |column: &str| result[column].as_i64().unwrap();
        let prices: Vec<i64> =
            sales(log).filter(|(winner, _)| result["person"] == *winner).map(|sale| sale.1).collect();
        let settled = number("obligations_met") + number("obligations_missed");
        assert_eq!(prices.len() as i64, settled + number("obligations_open"), "{result}");
        let fish: i64 = result["goods"].as_object().unwrap().values().map(|held| held.as_i64().unwrap()).sum();
        assert_eq!(fish, settled, "{result}");
        // A debt bars bidding, so only the latest sale can be unpaid.
        let spent = prices[..settled as usize].iter().sum::<i64>() + 20 * number("obligations_missed");
        assert_eq!(number("credit"), 100_000 - spent, "{result}");
    }
}
