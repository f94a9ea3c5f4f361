//! Tests in which the server, or whoever reads its log, is paused for a while.

use std::process::Stdio;

use super::*;
use crate::harness::server_command;

#[test]
fn a_log_that_nobody_reads_stops_nothing() {
    let data = tempfile::tempdir().unwrap();
    let (_unread, log) = std::io::pipe().unwrap();
    let server = Server::spawn(server_command(data.path()).env("RUST_LOG", "info").stderr(log));
    // Each refusal is logged with its own address, and together they would fill the pipe twice over.
    for number in 0..700 {
        let address = format!("192.0.{}.{}", number / 250, number % 250);
        assert!(refusal(&server, &[("x-forwarded-for", &address)], password("bo", "x")).contains("invitation"));
    }
    server.join("ann").run(&["wait 0.1"]);
    assert_eq!(server.stop(), Some(0));
}

#[test]
fn a_repeated_line_is_summarised() {
    let data = tempfile::tempdir().unwrap();
    let mut log = tempfile::NamedTempFile::new().unwrap();
    let mut command = server_command(data.path());
    let server = Server::spawn(command.env("RUST_LOG", "info").stderr(Stdio::from(log.reopen().unwrap())));
    for _ in 0..40 {
        refusal(&server, &[("x-forwarded-for", "192.0.2.7")], password("bo", "x"));
    }
    server.stop();
    let mut text = String::new();
    log.read_to_string(&mut text).unwrap();
    let lines = text.lines().filter(|line| line.contains("needs an invitation"));
    let times = Vec::from_iter(lines.map(|line| serde_json::from_str::<Value>(line).unwrap()["more_times"].as_u64()));
    assert!(times.len() < 20 && times.iter().map(|more| more.unwrap_or(1)).sum::<u64>() == 40, "{text}");
}

#[test]
fn after_its_own_pause_the_server_drops_nobody() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let (mut ann, _) = JsonClient::sign_in(&server, &[], password("ann", "secret")).unwrap();
    server.signal("STOP");
    std::thread::sleep(Duration::from_secs(courtyard_protocol::limits::SILENCE_SECONDS + 1));
    server.signal("CONT");
    for _ in 0..20 {
        _ = ann.receive().unwrap();
    }
}

#[test]
fn a_command_to_a_paused_server_fails_and_is_not_carried_out_later() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    server.join("bo");
    server.signal("STOP");
    assert_host_fails(data.path(), "ban bo", "does not answer, so nothing was done");
    server.signal("CONT");
    assert!(!host(data.path(), "list").contains("banned"));
}
