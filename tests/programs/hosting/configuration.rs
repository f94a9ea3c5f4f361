//! Tests of settings from flags, the environment and `server.toml`, and of the log and the metrics.

use super::*;
use crate::bad_input::assert_start_fails;
use crate::harness::server_command;
use crate::market::edited_rules;

#[test]
fn a_flag_is_over_the_environment_which_is_over_the_file() {
    let data = tempfile::tempdir().unwrap();
    std::fs::write(data.path().join("mine.toml"), edited_rules(&[])).unwrap();
    let file = "\u{feff}public_url = 'https://file.example'\r\nworld = 'mine.toml'\r\nhosts = ['ann']\r\n";
    std::fs::write(data.path().join("server.toml"), file).unwrap();
    let from_environment = [("COURTYARD_PUBLIC_URL", "wss://environment.example")];
    for (environment, flags, url) in [
        (&[][..], &[][..], "wss://file.example#"),
        (&from_environment, &[], "wss://environment.example#"),
        (&from_environment, &["--public-url", "wss://flag.example"], "wss://flag.example#"),
    ] {
        let server = Server::spawn(server_command(data.path()).envs(environment.iter().copied()).args(flags));
        let invited = run_server_in(data.path(), "invite --data .");
        assert!(invited.output.starts_with(url) && invited.output.lines().count() == 1, "{invited:?}");
        assert!(invited.errors.contains("up to 50 people within 14 days"), "{invited:?}");
        assert_eq!(server.join("ann").run(&["host desk"])["desk"]["institutions"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn an_invitation_to_a_stopped_world_warns_that_its_address_may_differ() {
    let data = tempfile::tempdir().unwrap();
    let warns = || run_server_in(data.path(), "invite --data .").errors.contains("The world is not running");
    let server = Server::spawn(&mut server_command(data.path()));
    assert!(!warns());
    drop(server);
    assert!(warns());
}

#[test]
fn a_bad_setting_is_named() {
    let data = tempfile::tempdir().unwrap();
    for (file, cause) in [
        ("lisen = '127.0.0.1:0'", "unknown field `lisen`"),
        ("registration = 'maybe'", "expected one of `open`"),
        ("hosts = 'ann'", "line 1"),
        ("hosts = ['ann, bo']", "one name or several"),
        ("trust_proxies = ['caddy']", "\"caddy\" must be an address"),
        ("public_url = 'example.org'", "must be like wss://"),
        ("allow_origins = ['https://a.example/page']", "with no path"),
        ("connections = 0", "would admit nobody"),
    ] {
        std::fs::write(data.path().join("server.toml"), file).unwrap();
        assert_start_fails(data.path(), &["--listen", "127.0.0.1:0"], cause);
    }
    assert_start_fails(data.path(), &["--config", "no-such.toml"], "no-such.toml");
}

#[test]
fn a_running_world_obeys_its_host_whatever_becomes_of_the_file_and_is_named_to_a_second_server() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    assert_start_fails(data.path(), &["--listen", server.address()], "another Courtyard has it open");
    std::fs::write(data.path().join("server.toml"), "lisen = 1").unwrap();
    assert!(host(data.path(), "list").starts_with("Accounts: 0."));
    drop(server);
    assert_host_fails(data.path(), "list", "unknown field `lisen`");
}

#[test]
fn the_log_is_json_and_the_metrics_count() {
    let data = tempfile::tempdir().unwrap();
    let log = std::fs::File::create(data.path().join("log")).unwrap();
    let server = Server::spawn(server_command(data.path()).arg("--lockstep").env("RUST_LOG", "info").stderr(log));
    let mut ann = server.join("a \"b\"");
    ann.run(&["adopt Rex", "wait 1"]);
    assert!(refusal(&server, &[], password("a \"b\"", "guess")).contains("wrong"));
    eventually("the dog is counted", || get(&server, "/metrics").contains("\ncourtyard_dogs 1\n"));
    let metrics = get(&server, "/metrics");
    for line in [
        "# TYPE courtyard_ticks_total counter",
        "courtyard_ticks_total 20",
        "courtyard_tick_seconds_count 20",
        "courtyard_clients 1",
        "courtyard_saving 1",
        "courtyard_refusals_total{cause=\"sign_in\"} 1",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in {metrics}");
    }
    assert_eq!(server.stop(), Some(0));
    let log = std::fs::read_to_string(data.path().join("log")).unwrap();
    let lines = Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert!(lines.iter().any(|line| line["message"] == "joined" && line["name"] == "a \"b\""), "{log}");
}
