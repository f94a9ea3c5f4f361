//! Tests durability under `kill -9` at random moments, in real time, while people trade, train and register.
//!
//! Set `COURTYARD_KILLS=200` to run more kills.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::crashes::FAST_AUCTION;
use crate::market::{assert_audit_agrees, edited_rules, events, export, log_in_and_go};

const BUYERS: [&str; 3] = ["ann", "bo", "cy"];
const TRAINERS: [&str; 3] = ["di", "ed", "flo"];

/// Sends the lines over and over until the server dies, and returns every answer.
fn repeat(mut bot: Bot, lines: &[&str]) -> Vec<Value> {
    lines.iter().cycle().map_while(|line| bot.try_ask(line)).collect()
}

/// Rewards whatever the dog does, until the server dies. Returns each answer, with the number of the dog's latest trial
/// at that time.
fn train(mut bot: Bot, name: &str) -> Vec<(u64, Value)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let look = format!("csv {}", file.path().display());
    let round = || {
        let dogs = bot.try_ask("wait 0.3")?["dogs"].take();
        let own = dogs.as_array()?.iter().find(|dog| dog["owner"] == name)?;
        if !["stand", "walk", "eat", "nuzzle"].contains(&own["doing"].as_str()?) {
            bot.try_ask("pet")?;
        }
        let answer = bot.try_ask(&look).filter(|answer| answer["ok"] == true)?;
        let record = std::fs::read_to_string(file.path()).unwrap();
        Some((record.lines().last()?.split(',').next()?.parse().unwrap_or(0), answer))
    };
    std::iter::from_fn(round).collect()
}

#[test]
fn whatever_was_announced_survives_every_kill_and_at_most_a_second_of_learning_does_not() {
    let kills = std::env::var("COURTYARD_KILLS").map_or(5, |count| count.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path();
    let rules = folder.path().join("market.toml");
    std::fs::write(&rules, edited_rules(&FAST_AUCTION)).unwrap();
    let start =
        |flags: &[&str]| Server::start(data, &[&["--world", rules.to_str().unwrap(), "--host", "ann"], flags].concat());
    let server = start(&["--lockstep"]);
    for name in TRAINERS {
        server.join(name).run(&["adopt Rex", "wait 0.1"]);
    }
    for name in BUYERS {
        log_in_and_go(&mut server.join(name), "Trade");
    }
    server.join("ann").run(&["host credit ann 999999", "host credit bo 999999", "host credit cy 999999", "wait 0.1"]);
    drop(server);

    let mut logged = export(data, "log").len();
    let mut counts = [0; 4];
    let mut most_lost = 0.0_f64;
    let mut kill = 0;
    // On a slow machine it takes more kills for each kind of event to happen at least once.
    while kill < kills || (counts.contains(&0) && kill < kills + 50) {
        let server = start(&[]);
        let url = server.url.clone();
        let bots = [BUYERS, TRAINERS].map(|names| names.map(|name| server.join(name)));
        let (traded, trained, accounts) = std::thread::scope(|scope| {
            let [buyers, trainers] = bots;
            let buyers = buyers.map(|bot| scope.spawn(|| repeat(bot, &["Bid()", "wait 0.05", "Pay()", "wait 0.1"])));
            let mut names = TRAINERS.into_iter();
            let trainers = trainers
                .map(|bot| (bot, names.next().unwrap()))
                .map(|(bot, name)| scope.spawn(move || train(bot, name)));
            let newcomers = (0..).map(|number| format!("{kill}-{number}"));
            let accounts = scope.spawn(|| {
                Vec::from_iter(newcomers.take_while(|it| Bot::start(&url, it, "x", &[]).read()["ok"] == true))
            });
            std::thread::sleep(Duration::from_micros(ChaCha8Rng::seed_from_u64(kill).random_range(0..6_000_000)));
            drop(server);
            (buyers.map(|it| it.join().unwrap()), trainers.map(|it| it.join().unwrap()), accounts.join().unwrap())
        });

        assert_eq!(select(data, "PRAGMA integrity_check"), ["ok"], "kill {kill}");
        assert_eq!(select(data, "PRAGMA foreign_key_check"), [""; 0], "kill {kill}");
        let stored = select(data, "SELECT name FROM accounts");
        assert!(accounts.iter().all(|name| stored.contains(name)), "kill {kill} lost an account");
        let log = select(
            data,
            &format!(
                "SELECT kind || ' ' || person || ' ' || message FROM audit_records WHERE number > {logged} ORDER BY number"
            ),
        );
        logged += log.len();
        for (name, answers) in BUYERS.iter().zip(&traded) {
            let mut kept = log.iter();
            for message in events(answers, "accepted", "message") {
                assert!(kept.any(|row| row.ends_with(&message)), "kill {kill} lost {message}");
                if message.starts_with(&format!("Sold({name},")) {
                    counts[0] += 1;
                }
            }
            let owes = Vec::from_iter(
                answers.iter().filter(|it| it["ok"] == true).map(|it| it["me"]["obligations"][0].is_object()),
            );
            let shown = owes.windows(2).filter(|pair| pair == &[false, true]).count();
            assert!(
                log.iter().filter(|row| row.starts_with(&format!("obligation {name} "))).count() >= shown,
                "kill {kill}"
            );
            counts[1] += shown;
        }
        counts[2] += accounts.len();
        for (name, answers) in TRAINERS.iter().zip(&trained) {
            let mine = format!(
                "FROM trials JOIN dogs ON id = dog_id WHERE owner_id = (SELECT id FROM accounts WHERE name = '{name}')"
            );
            let saved: u64 = select(data, &format!("SELECT coalesce(max(number), 0) {mine}"))[0].parse().unwrap();
            let last = answers.iter().filter_map(|(_, answer)| answer["time"].as_f64()).fold(0.0, f64::max);
            if let Some((_, first_lost)) = answers.iter().find(|(trials, _)| *trials > saved) {
                most_lost = most_lost.max(last - first_lost["time"].as_f64().unwrap());
            }
            counts[3] += answers.last().zip(answers.first()).map_or(0, |(last, first)| last.0 - first.0) as usize;
        }
        kill += 1;
    }
    assert_audit_agrees(data);
    println!(
        "{kill} kills. Announced and kept: {counts:?} sales, obligations, accounts and trials. Most lost: {most_lost:.2} s"
    );
    assert!(counts.iter().all(|count| *count > 0) && most_lost <= 1.0, "{counts:?}, {most_lost}");
}
