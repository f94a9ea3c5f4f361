//! An end-to-end test that plays one story through every feature, against the real server.

use courtyard_eval::stage::{Observation, Script, ScriptCommand, Stage, perform};
use courtyard_eval::trainer::Trainer;
use serde_json::Value;

use crate::harness::{Bot, Server};
use crate::learning::sits_on_cue;
use crate::market::{assert_audit_agrees, events, export, wait_until};
use crate::speech::speakers;

/// The tricks that Ann teaches, which are three of the five that the Judge calls.
const ANNS_TRICKS: [&str; 3] = ["sit", "down", "spin"];

/// The bots of Ann and Bo on one lockstep server, where time passes only while both wait.
struct Pair([Bot; 2]);

impl Stage for Pair {
    fn tick(&mut self, commands: Vec<Vec<ScriptCommand>>) -> Vec<Observation> {
        for (bot, commands) in self.0.iter_mut().zip(commands) {
            bot.give(commands);
        }
        self.wait(0.05).iter().map(Observation::of).collect()
    }
}

impl Pair {
    fn join(server: &Server) -> Self {
        Self(["ann", "bo"].map(|name| server.join(name)))
    }

    fn wait(&mut self, seconds: f64) -> [Value; 2] {
        for bot in &mut self.0 {
            bot.send(format!("wait {seconds}"));
        }
        self.0.each_mut().map(Bot::read)
    }

    fn both(&mut self, line: &str) {
        for bot in &mut self.0 {
            _ = bot.run(&[line]);
        }
    }

    fn walk(&mut self) {
        self.wait(0.5);
        assert!((0..200).any(|_| self.wait(0.5).iter().all(|answer| answer["me"]["moving"] == false)));
    }

    /// Waits for Ann to get an event of this kind, and returns her answers up to then.
    fn await_event(&mut self, kind: &str, field: &str) -> Vec<Value> {
        wait_until(&mut self.0.each_mut(), |answer| !events([answer], kind, field).is_empty())
    }

    fn each<T>(&mut self, trainers: &mut [Trainer; 2], script: impl AsyncFn(usize, &mut Trainer) -> T) -> Vec<T> {
        let parts = trainers.iter_mut().enumerate();
        perform(self, parts.map(|(who, it)| (it.mailbox.clone(), Box::pin(script(who, it)) as Script<T>)).collect())
    }
}

#[test]
fn two_friends_train_dogs_and_the_winner_of_the_show_has_her_agent_buy_a_fish_for_hers() {
    let data = tempfile::tempdir().unwrap();
    let voices = speakers();
    let mut trainers = [0, 1].map(|who| Trainer::new(&voices[who], 11 + who as u64));
    let server = Server::lockstep(data.path(), 7);
    let mut pair = Pair::join(&server);
    pair.0[1].run(&["walk 4 2"]);
    pair.walk();
    pair.each(&mut trainers, async |who, trainer| {
        trainer.command(["adopt Rex", "adopt Médor"][who]);
        trainer.wait(0.5).await;
        trainer.charge().await;
        for (word, trick) in ANNS_TRICKS.into_iter().enumerate().take([3, 1][who]) {
            trainer.capture(trick, 8).await.unwrap();
            trainer.name(trick, word).await.unwrap();
        }
        // Reward only on cue for a while, so that the dogs wait to be asked.
        for round in 0..9 {
            let word = [round % 3, 0][who];
            let take = trainer.takes[word].pop().unwrap();
            trainer.cue(take, Some(ANNS_TRICKS[word])).await;
        }
    });

    let prize = win_the_show(&mut pair, &mut trainers);
    pair.0[0].run(&[&format!("Do:Buy(cod, {prize})")]);
    let errand = pair.await_event("done", "order");
    assert!(errand.iter().any(|it| it["me"]["driver"] == "agent" && it["me"]["place"] == "Trade"));
    let bought = &errand.last().unwrap()["me"];
    let credit = bought["credit"].as_i64().unwrap();
    assert!((1000..1000 + prize).contains(&credit), "the prize of {prize} paid for it: {bought}");
    assert_eq!(bought["goods"]["cod"], 1);

    pair.0[0].run(&["feed"]);
    let fed = wait_until(&mut pair.0.each_mut(), |answer| Observation::of(answer).doing == "eat");
    assert!(fed.last().unwrap()["me"]["goods"]["cod"].as_i64().unwrap_or(0) == 0);
    pair.wait(5.0);
    let before = pair.0.each_mut().map(lasting_things);
    assert!(before[0]["reports"].to_string().contains("Buy(cod"), "{}", before[0]);
    assert_eq!(server.stop(), Some(0));

    assert_audit_agrees(data.path());
    let log = Value::from(export(data.path(), "log")).to_string();
    assert!(log.contains("Best in show: ann") && log.contains("Sold"), "{log}");
    let server = Server::lockstep(data.path(), 7);
    let mut pair = Pair::join(&server);
    assert_eq!(pair.0.each_mut().map(lasting_things), before);
    assert_eq!(before[0]["credit"], credit);
    pair.both("goto garden");
    pair.walk();
    let sits = pair.each(&mut trainers, async |_, trainer| sits_on_cue(trainer).await);
    assert!(sits.iter().all(|sits| *sits >= 4), "{sits:?} of 5");
}

/// Plays the dog show, in which each trainer gives their cue when the Judge calls a trick that they have taught.
/// Returns Ann's prize.
fn win_the_show(pair: &mut Pair, trainers: &mut [Trainer; 2]) -> i64 {
    pair.both("goto Ring");
    pair.walk();
    pair.wait(3.0);
    pair.both("Compete()");
    let mut said = Vec::new();
    for _ in 0..1000 {
        let [answer, _] = pair.wait(0.1);
        for message in events([&answer], "accepted", "message") {
            if message.starts_with("Award(") {
                assert!(message.contains("Best in show: ann") && !message.contains("bo"), "{message}");
                said.sort_unstable();
                assert_eq!(said, [(0, "down"), (0, "sit"), (0, "spin"), (1, "sit")]);
                return pair.wait(1.0)[0]["me"]["credit"].as_i64().unwrap() - 1000;
            }
            let Some(word) = ANNS_TRICKS.iter().position(|trick| message == format!("Call({trick})")) else { continue };
            for who in (0..2).filter(|who| *who == 0 || word == 0) {
                pair.0[who].give(vec![ScriptCommand::Say(trainers[who].takes[word].pop().unwrap())]);
                said.push((who, ANNS_TRICKS[word]));
            }
        }
    }
    panic!("the show never ended");
}

/// Returns what a person owns, and what their dog and their agent have learned.
fn lasting_things(bot: &mut Bot) -> Value {
    let mind = bot.run(&["mind"]);
    let agent = bot.run(&["agent"])["agent"].take();
    let cued = mind["mind"]["tuples"].as_array().unwrap().iter().filter(|tuple| !tuple["cue"].is_null());
    let cues = Vec::from_iter(cued.map(|tuple| [&tuple["trick"], &tuple["cue"], &tuple["reliability"]]));
    assert!(!cues.is_empty() && !agent["recordings"].as_array().unwrap().is_empty());
    let me = &mind["me"];
    serde_json::json!({
        "dog": me["dog"], "credit": me["credit"], "goods": me["goods"], "cues": cues, "temperament": mind["mind"]["temperament"],
        "recordings": agent["recordings"], "reports": agent["reports"],
    })
}
