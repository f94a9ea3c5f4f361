//! Tests with other people's programs: Caddy as a reverse proxy, and Python as a client.

use std::net::TcpListener;
use std::process::Command;

use courtyard_eval::stage::act;
use courtyard_eval::trainer::Trainer;

use super::*;
use crate::harness::{Running, program};
use crate::learning::{sits_on_cue, teach_sit};
use crate::speech::speakers;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Options that make Caddy use one loopback port, and change nothing outside its own folder.
const CADDY_OPTIONS: &str =
    "admin off\nauto_https disable_redirects\ndefault_bind 127.0.0.1\nservers {\nprotocols h1\n}";

#[test]
fn a_trainer_finishes_a_lesson_over_wss_through_caddy() {
    let data = tempfile::tempdir().unwrap();
    let home = tempfile::tempdir().unwrap();
    // Systems give these ports to no connection, so that no other test can take this one before Caddy does.
    let port = (20_000..30_000).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
    let site = format!("localhost:{port}");
    let url = format!("wss://{site}/class");
    let server = Server::start(data.path(), &["--lockstep", "--seed", "1", "--public-url", &url]);
    let mut caddy = Command::new("caddy");
    caddy.args(["run", "--adapter", "caddyfile", "--config", &format!("{ROOT}/deploy/Caddyfile")]);
    caddy.envs(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|name| (name, home.path())));
    caddy.envs([
        ("COURTYARD_SITE", &*site),
        ("COURTYARD_UPSTREAM", server.address()),
        ("COURTYARD_CADDY_OPTIONS", CADDY_OPTIONS),
    ]);
    let _caddy = Running(caddy.spawn().expect("caddy is not installed; use tests/run"));

    let root = home.path().join("caddy/pki/authorities/local/root.crt");
    let knock = |url: &str, is_trusted: bool| {
        let mut bot = program("courtyard-bot");
        bot.args([url, "--name", "ann"])
            .env("COURTYARD_PASSWORD", "secret")
            .envs(is_trusted.then_some(("SSL_CERT_FILE", &root)));
        let mut bot = Bot::spawn(&mut bot);
        (bot.read(), bot)
    };
    eventually("Caddy lets a stranger be refused", || knock(&url, true).0.to_string().contains("needs an invitation"));
    let invitation = host(data.path(), "invite").lines().next().unwrap().to_owned();
    assert_refused(knock(&invitation, false).0, "name that file in SSL_CERT_FILE");
    assert_refused(knock(&site, true).0, "begin the address with wss://");
    assert_refused(knock(&format!("wss://{site}/metrics"), true).0, "404");

    let (joined, mut bot) = knock(&invitation, true);
    let mut trainer = Trainer::new(&speakers()[0], 1);
    assert_eq!(joined["ok"], true, "{joined}");
    act(&mut bot, &mut trainer, teach_sit);
    assert_eq!(act(&mut bot, &mut trainer, sits_on_cue), 5);
}

#[test]
fn the_python_example_charges_a_clicker() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--lockstep", "--registration", "invited"]);
    let train = |address: &str| {
        // Prefer the system's Python, which has the system's packages.
        let mut python =
            Command::new(if Path::new("/usr/bin/python3").exists() { "/usr/bin/python3" } else { "python3" });
        let ended =
            python.args([&format!("{ROOT}/client/python/trainer.py"), address, "ann"]).env("COURTYARD_PASSWORD", "x");
        let ended = ended.output().unwrap();
        String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap()
    };
    assert!(train(&server.url).contains("needs an invitation"));
    assert_eq!(train(&format!("{}{}", server.url, invite(data.path(), ""))), "The clicker's charge is 0.68.\n");
}

#[test]
fn json_has_motion_spelled_out() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let (mut ann, _) = JsonClient::sign_in(&server, &[], password("ann", "secret")).unwrap();
    ann.send([json!({"Intent": {"Adopt": {"name": "Rex"}}}), json!({"Wait": {"until": 1}})]);
    let frame = ann.receive().unwrap();
    let moves = frame.iter().find_map(|message| message.get("DogsMove")).expect("the dog is placed");
    assert!(moves[0][0] == 1 && moves[0][1]["footing"]["centimetres"].is_array(), "{moves}");
    assert!(frame.iter().all(|message| message.get("Motion").is_none()));
}
