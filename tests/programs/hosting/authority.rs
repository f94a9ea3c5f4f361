//! Tests of authorisation. Bo sends every kind of message there is, aimed at what belongs to Ann, and nothing of hers
//! may change.

use tempfile::TempDir;

use super::*;
use crate::market::{log_in_and_go, wait_until};

const ONE_OF_EACH: &str = include_str!("../../../protocol/tests/to_server.jsonl");
const DOG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/world/tests/world/version-1.json");

struct Scene {
    data: TempDir,
    server: Server,
    ann: Bot,
    bo: JsonClient,
    tick: u64,
}

impl Scene {
    /// Starts a world in which Ann has a trained dog, a take, a graph and an open order. She and Bo are both buyers in
    /// the market.
    fn new(flags: &[&str]) -> Self {
        let data = tempfile::tempdir().unwrap();
        let server = Server::start(data.path(), &[&["--lockstep", "--seed", "1"], flags].concat());
        let mut ann = server.join("ann");
        ann.run(&[&format!("import {DOG} as Rex"), "record Crowd"]);
        wait_until(&mut [&mut ann], |answer| answer["me"]["moving"] == false);
        ann.run(&["wait 4", "walk 0 0", "wait 8", "record off", "play off", "wait 1"]);
        log_in_and_go(&mut ann, "Trade");
        ann.run(&["Do:Buy(cod, 1)", "wait 1"]);
        ann.finish();
        eventually("she has gone", || host(data.path(), "list").contains("now: 0"));
        let mut bo = server.join("bo");
        log_in_and_go(&mut bo, "Trade");
        let tick = (bo.run(&["look"])["time"].as_f64().unwrap() * 20.0).round() as u64;
        let (bo, _) = JsonClient::sign_in(&server, &[], password("bo", "secret")).unwrap();
        Self { ann: server.join("ann"), data, server, bo, tick }
    }

    /// Has Bo send a message. Returns what he received in the next second, and a summary of what Ann then has.
    fn after(&mut self, message: Option<&Value>) -> (String, Value) {
        let is_order = message.is_some_and(|it| it.get("Account").or(it.get("Moderate")).is_some());
        let mut sent = Vec::new();
        self.bo.send(message.cloned());
        while is_order
            && !sent
                .iter()
                .any(|it: &Value| it["Reply"]["reply"].as_object().is_some_and(|it| !it.contains_key("File")))
        {
            sent.extend(self.bo.receive().unwrap());
        }
        self.tick += 20;
        self.bo.send([json!({"Wait": {"until": self.tick}})]);
        self.ann.run(&["wait 1"]);
        while !sent.iter().any(|it| it["Tick"]["tick"] == self.tick) {
            sent.extend(self.bo.receive().unwrap());
        }
        let [mind, agent, takes] = ["mind", "agent", "takes"].map(|command| self.ann.run(&[command]));
        let mind = &mind["mind"];
        let me = &takes["me"];
        let learned = mind["tuples"].as_array().unwrap().iter().map(|it| [&it["trick"], &it["cue"]]);
        let tricks = mind["tricks"].as_array().unwrap().iter().map(|it| &it["name"]);
        let account =
            select(self.data.path(), "SELECT json_array(standing, is_muted) FROM accounts WHERE name = 'ann'");
        let hers = json!({
            "dog": [me["dog"], mind["trainers"], mind["clicker_charge"], Vec::from_iter(learned), Vec::from_iter(tricks)],
            "agent": [agent["agent"]["recordings"], agent["agent"]["nodes"], agent["agent"]["recording"], me["orders"][0]["order"]],
            "takes": takes["takes"], "books": [me["credit"], me["goods"], me["role"], me["place"]], "account": account,
        });
        (Value::from(sent).to_string(), hers)
    }
}

/// Returns the messages for Bo to try: the protocol's own samples, with Ann's names and numbers put in. Those that take
/// him out of the room come last.
fn attempts(hers: &Value) -> Vec<Value> {
    let recording = &hers["agent"][0][0]["id"];
    let cue = hers["dog"][3].as_array().unwrap().iter().map(|tuple| &tuple[1]).find(|cue| cue.is_u64()).unwrap();
    assert!(
        recording.is_u64() && hers["takes"].to_string().contains("played") && hers["agent"][3].is_string(),
        "{hers}"
    );
    let aimed = ONE_OF_EACH
        .replace("\"bo\"", "\"ann\"")
        .replace("\"allowed\":true", "\"allowed\":false")
        .replace("\"take\":2", "\"take\":1")
        .replace("\"number\":2", "\"number\":1")
        .replace("\"recording\":300", &format!("\"recording\":{recording}"))
        .replace("\"cue\":4", &format!("\"cue\":{cue}"))
        .replace("\"trick\":\"S\"", "\"trick\":\"sit\"")
        .replace("Buy(cod, 40)", "Sold(bo, cod, 1)")
        .replace("Bid(40)", "Login(ann, secret)");
    let samples = aimed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[0]["message"].take());
    let as_staff =
        ["Sold(bo, cod, 1)", "Offer(cod, 1)", "Pay()"].map(|text| json!({"Intent": {"Say": {"text": text}}}));
    let questions = ["Mind", "Record"].map(|question| json!({"Ask": {"ticket": 1, "question": question}}));
    let mut attempts = Vec::from_iter(samples.chain(as_staff).chain(questions).filter(|it| it.get("Wait").is_none()));
    attempts
        .sort_by_key(|it| ["Adopt", "Step", "WalkTo", "GoTo", "Play"].iter().any(|kind| it.to_string().contains(kind)));
    attempts
}

fn is_handshake(message: &Value) -> bool {
    ["Hello", "SignIn", "SignInAsOwner", "SignInWithToken", "Invited", "Resume"]
        .iter()
        .any(|it| message.get(it).is_some())
}

#[test]
fn no_kind_of_message_reaches_what_is_anothers_or_does_what_a_role_may_not() {
    let mut left_alone = Scene::new(&[]);
    let mut beset = Scene::new(&[]);
    left_alone.after(None);
    let (_, hers) = beset.after(None);
    let (handshakes, others): (Vec<_>, _) = attempts(&hers).into_iter().partition(is_handshake);
    assert!(others.len() > 70);
    for message in others {
        let (_, expected) = left_alone.after(None);
        let (told, hers) = beset.after(Some(&message));
        assert_eq!(hers, expected, "after {message}");
        let text = message.to_string();
        if ["\"Host\"", "\"Moderate\"", "\"Desk\""].iter().any(|kind| text.contains(kind)) {
            assert!(told.contains("only a host may"), "{message}: {told}");
        } else if ["\"Say\"", "\"Address\"", "\"Do\""].iter().any(|kind| text.contains(kind)) {
            assert!(told.contains("Refused") || told.contains("failure"), "{message}: {told}");
        }
        assert!(
            !["clicker_charge", "trials", "Buy(cod, 1)"].iter().any(|hers| told.contains(hers)),
            "{message}: {told}"
        );
    }
    for message in handshakes {
        let (mut bo, _) = JsonClient::sign_in(&beset.server, &[], password("bo", "secret")).unwrap();
        bo.send([message.clone()]);
        assert!(bo.reason_for_closing().contains("signed in already"));
        assert!(message.get("SignIn").is_none() || refusal(&beset.server, &[], message).contains("wrong password"));
    }
    beset.ann.run(&["mind"]);
}

#[test]
fn a_trainer_may_not_do_what_only_an_owner_may_and_the_check_sees_a_host_who_does_more() {
    let mut scene = Scene::new(&["--host", "bo"]);
    scene.ann.run(&["allow bo"]);
    let (_, before) = scene.after(None);
    scene.after(Some(&json!({"Intent": {"Address": {"dog": "Rex", "owner": "ann"}}})));
    let owners = ["NameTrick", "LabelCue", "ForgetTrick", "ForgetCue", "Allow", "\"question\":\"Export\""];
    let attempts = attempts(&before);
    for message in attempts.iter().filter(|it| owners.iter().any(|kind| it.to_string().contains(kind))) {
        let (told, hers) = scene.after(Some(message));
        assert!(told.contains("only the owner of Rex") && hers["dog"] == before["dog"], "{message}: {told}");
    }
    let credit = attempts.iter().find(|it| it.to_string().contains("Credit"));
    assert_ne!(scene.after(credit).1["books"], before["books"]);
}
