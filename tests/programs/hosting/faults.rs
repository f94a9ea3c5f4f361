//! Tests that the server survives a locked or full disk, signals, damaged rows and an old schema.

use super::*;
use crate::market::{assert_audit_agrees, events, go, tamper, with_database};

/// Waits until the bot gets a notice that contains `words`. The world must keep ticking meanwhile.
fn await_notice(bot: &mut Bot, words: &str) {
    eventually(words, || events([&bot.run(&["wait 0.1"])], "notice", "text").iter().any(|it| it.contains(words)));
}

fn assert_outlasts(fault: impl FnOnce(&Server, &Path, &mut dyn FnMut())) {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--host", "ann"]);
    let mut ann = server.join("ann");
    fault(&server, data.path(), &mut || {
        ann.run(&["adopt Rex", "host credit ann 7"]);
        await_notice(&mut ann, "cannot save");
        assert_eq!(ann.run(&["wait 0.5"])["me"]["credit"], 1000);
        assert!(
            get(&server, "/healthz").contains(" 503 ") && get(&server, "/metrics").contains("\ncourtyard_saving 0")
        );
        assert!(refusal(&server, &[], password("bo", "secret")).contains("cannot save just now"));
    });
    await_notice(&mut ann, "saving again");
    assert_eq!(ann.run(&["wait 0.1"])["me"]["credit"], 7);
    assert!(get(&server, "/healthz").contains(" 200 "));
    drop(server);
    assert_eq!(select(data.path(), "SELECT name FROM dogs"), ["Rex"]);
    assert_audit_agrees(data.path());
}

#[test]
fn the_world_outlasts_another_program_that_holds_its_database() {
    assert_outlasts(|_, data, meanwhile| with_database(data, "BEGIN IMMEDIATE", meanwhile));
}

#[cfg(target_os = "linux")]
#[test]
fn the_world_outlasts_a_disk_that_takes_no_more() {
    assert_outlasts(|server, _, meanwhile| {
        let limit =
            |bytes| rlimit::prlimit(server.id() as i32, rlimit::Resource::FSIZE, Some((bytes, rlimit::INFINITY)), None);
        limit(1).unwrap();
        meanwhile();
        limit(rlimit::INFINITY).unwrap();
    });
}

#[test]
fn sigterm_tells_the_clients_and_saves() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    let before = ann.run(&["adopt Rex", "walk 3 3", "wait 0.65"]);
    assert_eq!(server.stop(), Some(0));
    assert_refused(ann.ask("wait 1"), "the server is stopping");
    let after = Server::lockstep(data.path(), 1).join("ann").run(&["look"]);
    assert_eq!([&after["time"], &after["me"]["pos"]], [&before["time"], &before["me"]["pos"]]);
}

#[cfg(target_os = "linux")]
#[test]
fn closing_the_terminal_stops_a_server_cleanly_unless_it_runs_under_nohup() {
    use crate::harness::{Running, program};
    use std::process::{Command, Stdio};

    let data = tempfile::tempdir().unwrap();
    let server = program("courtyard-server");
    // Restore the default action for hang-ups, because the tests may themselves run under nohup.
    let command = r#"exec env --default-signal=HUP "$SERVER" --data . --listen 127.0.0.1:0 >log 2>&1"#;
    let mut in_terminal = Command::new("script");
    in_terminal.args(["--quiet", "--command", command, "/dev/null"]);
    in_terminal.env("SHELL", "/bin/sh").env("SERVER", server.get_program()).env("RUST_LOG", "info");
    let terminal = Running(in_terminal.current_dir(&data).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
    let await_log = |words| {
        eventually(words, || std::fs::read_to_string(data.path().join("log")).is_ok_and(|log| log.contains(words)));
    };
    await_log("the world is open");
    drop(terminal);
    await_log("the world is saved and closed");

    let data = tempfile::tempdir().unwrap();
    let mut under_nohup = Command::new("nohup");
    let server = Server::spawn(
        under_nohup.arg(server.get_program()).args(["--data", "."]).current_dir(&data).stderr(Stdio::null()),
    );
    server.signal("HUP");
    assert_eq!(server.join("ann").run(&["adopt Rex", "wait 0.5"])["me"]["dog"], "Rex");
}

#[test]
fn a_damaged_dog_is_set_aside_by_name_and_is_whole_once_it_is_mended() {
    for damage in
        ["UPDATE dogs SET clicker_charge = 7 WHERE id = 2", "UPDATE dogs SET watched_paths = '[' WHERE id = 2"]
    {
        let data = tempfile::tempdir().unwrap();
        Server::lockstep(data.path(), 1).join("ann").run(&["adopt Pip", "adopt Rex", "wait 1"]);
        tamper(data.path(), damage);
        let row =
            || select(data.path(), "SELECT json_array(x, age, clicker_charge, watched_paths) FROM dogs WHERE id = 2");
        let before = row();
        let server = Server::lockstep(data.path(), 1);
        let mut ann = Bot::start(&server.url, "ann", "secret", &[]);
        let joined = ann.read();
        assert!(events([&joined], "notice", "text")[0].contains("The dog Rex is damaged"), "{joined}");
        let answer = ann.run(&["adopt rex", "click", "treat", "wait 2"]);
        assert!(answer["me"]["dog"] == "Pip" && events([&answer], "refused", "reason")[0].contains("set aside"));
        ann.finish();
        assert_eq!(row(), before);
        tamper(data.path(), "UPDATE dogs SET clicker_charge = 0, watched_paths = '[]'");
        assert_eq!(server.join("ann").run(&["wait 0.1"])["dogs"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_damaged_graph_order_or_take_keeps_nobody_out_and_is_not_lost() {
    let data = tempfile::tempdir().unwrap();
    go(&mut Server::lockstep(data.path(), 1).join("ann"), "Registration");
    tamper(
        data.path(),
        "UPDATE graph_nodes SET taken = 99; INSERT INTO takes VALUES (1, 4, 'Crowd', '', 'played', 'it''s');
         INSERT INTO orders VALUES (1, 1, 'Buy(cod, 4)', NULL, 0, '{')",
    );
    let nodes = select(data.path(), "SELECT count(*) FROM graph_nodes");
    let server = Server::lockstep(data.path(), 1);
    go(&mut server.join("ann"), "garden");
    assert_eq!(select(data.path(), "SELECT count(*) FROM set_aside WHERE source = 'graph_nodes'"), nodes);
    let rows = select(data.path(), "SELECT row FROM set_aside WHERE source IN ('takes', 'orders') ORDER BY source");
    assert_eq!(rows, ["1, 1, 'Buy(cod, 4)', NULL, 0, '{'", "1, 4, 'Crowd', '', 'played', 'it''s'"]);
}

#[test]
fn an_older_database_is_backed_up_before_it_is_upgraded() {
    let data = tempfile::tempdir().unwrap();
    Server::lockstep(data.path(), 1).join("ann").run(&["adopt Rex", "wait 0.1"]);
    tamper(
        data.path(),
        "DELETE FROM _sqlx_migrations WHERE version >= 5;
         DROP VIEW audit_records; DROP TABLE audit_forms; DROP TABLE audit_runs; DROP TABLE audit_start;
         DROP TABLE archived_results; DROP TABLE missed_notices;
         ALTER TABLE dogs DROP coat; ALTER TABLE dogs DROP temperament;
         ALTER TABLE cues DROP label; ALTER TABLE examples DROP intonation;
         ALTER TABLE dogs DROP cue_reliance; ALTER TABLE tricks DROP aimed;
         ALTER TABLE cues DROP is_pair; ALTER TABLE cues DROP charge; ALTER TABLE cues DROP release;
         ALTER TABLE tuples DROP conditions; ALTER TABLE tuples DROP hold_seconds; ALTER TABLE tuples DROP release;
         DROP TABLE tokens; DROP TABLE invitations; DROP TABLE set_aside; DROP TABLE interlude; DROP TABLE notices;
         ALTER TABLE accounts DROP standing; ALTER TABLE accounts DROP is_muted;
         ALTER TABLE accounts DROP seen_at; ALTER TABLE accounts DROP stamp;
         ALTER TABLE accounts DROP password_at; ALTER TABLE accounts DROP standing_at; ALTER TABLE accounts DROP mute_at;
         ALTER TABLE accounts DROP registered_at; ALTER TABLE accounts DROP revoked_at; ALTER TABLE world DROP identity;
         DROP INDEX accounts_by_likeness; ALTER TABLE accounts DROP likeness",
    );
    let backups = data.path().join("backups");
    std::fs::write(&backups, "in the way").unwrap();
    crate::bad_input::assert_start_fails(data.path(), &["--listen", "127.0.0.1:0"], "so it is left as it is");
    std::fs::remove_file(&backups).unwrap();
    assert_eq!(Server::lockstep(data.path(), 1).join("ann").run(&["look"])["dogs"][0]["name"], "Rex");

    let backup = backups.read_dir().unwrap().next().unwrap().unwrap().path();
    let other = tempfile::tempdir().unwrap();
    std::fs::copy(&backup, other.path().join("world.db")).unwrap();
    assert_eq!(select(other.path(), "SELECT max(version) FROM _sqlx_migrations"), ["4"]);
    host(other.path(), &format!("restore {}", backup.display()));
    assert_eq!(Server::lockstep(other.path(), 1).join("ann").run(&["look"])["dogs"][0]["name"], "Rex");
}

#[test]
fn damage_to_a_dog_that_is_awake_stops_no_commit_and_loses_nothing() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "wait 1", "click", "treat", "wait 2"]);
    tamper(data.path(), "UPDATE tuples SET reward_trials = 'scrawl' WHERE trick = 'sit'");
    let charge = ann.run(&["click", "treat", "wait 2", "mind"])["mind"]["clicker_charge"].take();
    server.join("bo");
    ann.finish();
    assert_eq!(server.join("ann").run(&["mind"])["mind"]["clicker_charge"], charge);
    assert_eq!(select(data.path(), "SELECT source FROM set_aside WHERE row LIKE '%scrawl%'"), ["tuples"]);
}
