//! Tests that recorded demonstrations of the games (takes) survive the death of the server.

use serde_json::{Value, json};

use crate::harness::{Bot, Server};
use crate::market::{events, tamper, wait_until};

pub fn record_a_crowd(bot: &mut Bot, seconds: u32) {
    bot.run(&["record Crowd"]);
    wait_until(&mut [bot], |answer| answer["game"]["me"]["goal"].is_array());
    for _ in 0..2 * seconds {
        let goal = &bot.run(&["wait 0.5"])["game"]["me"]["goal"];
        if goal.is_array() {
            bot.run(&[&format!("walk {} {}", goal[0], goal[2])]);
        }
    }
    bot.run(&["record off", "wait 0.1"]);
}

fn own_takes(bot: &mut Bot) -> Vec<Value> {
    let takes = bot.run(&["takes"])["takes"].as_array().unwrap().clone();
    takes.into_iter().filter(|take| take["source"] != "scripted").collect()
}

#[test]
fn takes_and_their_edits_outlive_a_crash_and_so_does_an_order_to_play() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    record_a_crowd(&mut ann, 8);
    record_a_crowd(&mut ann, 40);
    ann.run(&["take delete 1", "take trim 2 0 32", "Do:Play(Crowd)", "wait 10"]);
    let expected = [json!({"number": 2, "game": "Crowd", "side": null, "source": "played", "seconds": 32.0})];
    assert_eq!(own_takes(&mut ann), expected);
    drop(server);

    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    assert_eq!(own_takes(&mut ann), expected);
    let answers = wait_until(&mut [&mut ann], |answer| !events([answer], "done", "order").is_empty());
    assert_eq!(events(&answers, "round", "game"), ["Crowd"]);
    assert!(answers.iter().any(|it| it["game"]["futures"][0]["points"].is_array()));
    drop(server);

    tamper(data.path(), "UPDATE takes SET runs = '[[1]]'");
    let server = Server::lockstep(data.path(), 1);
    let joined = Bot::start(&server.url, "ann", "secret", &[]).read();
    assert!(events([&joined], "notice", "text")[0].contains("take 2 is damaged"), "{joined}");
}
