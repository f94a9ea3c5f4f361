//! Tests of a host's commands about people, and of the control port that carries them.

use super::*;
use crate::bad_input::assert_join_fails;
use crate::market::events;

#[test]
fn a_host_mutes_kicks_and_bans_and_it_outlasts_a_restart() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--lockstep", "--host", "ann"]);
    let folder = data.path();
    let mut bo = server.join("bo");
    host(folder, "announce Two minutes =left");
    host(folder, "mute BO");
    let answer = bo.run(&["wait 0.1"]);
    assert_eq!(
        events([&answer], "notice", "text"),
        ["The host announces: Two minutes =left", "A host has muted your chat"]
    );
    assert_eq!(host(folder, "list"), "Accounts: 1. Here now: 1.\nbo: here, muted\n");

    bo.run(&["Do:Buy(cod, 1)", "wait 0.1"]);
    host(folder, "kick bo");
    assert_refused(bo.ask("wait 1"), "sent you out");
    assert_host_fails(folder, "kick bo", "bo is not here");
    assert_host_fails(folder, "ban nobody", "no account called nobody");
    let mut bo = server.join("bo");
    let answer = bo.run(&["chat hello", "wait 0.1"]);
    assert_eq!(answer["me"]["driver"], "human");
    assert_eq!(events([&answer], "refused", "reason"), ["a host has muted your chat"]);

    let token = earn_token(&server, "bo");
    let mut ann = server.join("ann");
    let mut bo = server.join("bo");
    ann.run(&["host unmute bo", "host ban bo"]);
    assert_refused(bo.ask("wait 1"), "banned you");
    assert_refused(ann.ask("host ban ann"), "is a host");
    drop(server);
    assert!(host(folder, "list").contains(", banned"));
    let server = Server::lockstep(folder, 1);
    assert_join_fails(&server.url, "bo", "secret", "bo is banned");
    assert!(refusal(&server, &[], token).contains("bo is banned"));
    host(folder, "unban bo");
    assert_eq!(events([&server.join("bo").run(&["chat hello", "wait 0.1"])], "chat", "text"), ["hello"]);
}

#[test]
fn a_reset_password_replaces_the_old_one_whether_or_not_the_world_is_running() {
    let data = tempfile::tempdir().unwrap();
    assert_host_fails(data.path(), "list", "holds no world.db");
    let reset = || host(data.path(), "reset-password ann").trim().rsplit(' ').next().unwrap().to_owned();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let first = reset();
    assert_refused(ann.ask("wait 1"), "reset your password");
    assert_join_fails(&server.url, "ann", "secret", "wrong password");
    assert_joins(&server.url, "ann", &first);
    drop(server);
    assert_host_fails(data.path(), "announce hello", "not running");
    let second = reset();
    assert_joins(&Server::lockstep(data.path(), 1).url, "ann", &second);
}

#[test]
fn the_command_port_needs_its_key_which_only_the_servers_user_can_read() {
    let data = tempfile::tempdir().unwrap();
    let _server = Server::lockstep(data.path(), 1);
    #[cfg(unix)]
    for name in ["control.json", "world.db", "world.db-wal"] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&data.path().join(name).metadata().unwrap()) & 0o077, 0);
    }
    let control: Value = serde_json::from_slice(&std::fs::read(data.path().join("control.json")).unwrap()).unwrap();
    let mut stream = TcpStream::connect(control["address"].as_str().unwrap()).unwrap();
    let mut reply = String::new();
    writeln!(stream, "{}", json!(["guess", {"Moderate": "List"}])).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert_eq!(reply.trim_start(), r#"{"Refusal":"wrong key"}"#);
}
