//! Tests of a world whose rule file, or whose database, was changed while it was stopped.

use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Ended, Server, run_server_in};
use crate::market::{assert_audit_agrees, edited_rules, export, tamper, win_first_lot};

fn start(folder: &TempDir, edits: &[(&str, &str)]) -> Server {
    let rules = folder.path().join("market.toml");
    std::fs::write(&rules, edited_rules(edits)).unwrap();
    Server::start(folder.path(), &["--lockstep", "--world", rules.to_str().unwrap()])
}

fn fail_to_start(folder: &TempDir, edits: &[(&str, &str)]) -> Ended {
    std::fs::write(folder.path().join("market.toml"), edited_rules(edits)).unwrap();
    let ended = run_server_in(folder.path(), "--data . --listen 127.0.0.1:0 --world market.toml");
    assert_eq!((ended.code, ended.output.as_str()), (Some(1), ""));
    ended
}

/// Returns the folder of a stopped world in which Ann owes 60 for a cod.
fn world_with_a_debt() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let server = start(&folder, &[]);
    win_first_lot(&mut server.join("ann"));
    folder
}

#[test]
fn an_edited_file_carries_on_under_its_new_rules() {
    let folder = world_with_a_debt();
    let server = start(
        &folder,
        &[("give(house, debtor, fish, 1)", "give(house, debtor, fish, 2)"), ("[goods]", "[goods]\neel = {}")],
    );
    let me = &server.join("ann").run(&["Pay()", "wait 0.1"])["me"];
    assert_eq!([&me["place"], &me["credit"], &me["goods"]], [&json!("Trade"), &json!(940), &json!({"cod": 2})]);
    assert_audit_agrees(folder.path());
}

#[test]
fn an_edit_that_would_lose_a_debt_is_refused_and_the_old_file_still_works() {
    let folder = world_with_a_debt();
    let log = export(folder.path(), "log");
    let errors = fail_to_start(&folder, &[("payment", "bill")]).errors;
    assert!(errors.contains("ann has an open obligation under the norm payment"), "{errors}");
    assert_eq!(export(folder.path(), "log"), log);

    let server = start(&folder, &[]);
    assert_eq!(server.join("ann").run(&["Pay()", "wait 0.1"])["me"]["goods"], json!({"cod": 1}));
    assert_audit_agrees(folder.path());
}

#[test]
fn a_damaged_row_stops_the_server_and_is_left_for_mending() {
    let folder = world_with_a_debt();
    tamper(folder.path(), "UPDATE obligations SET terms = '!' || terms");
    let errors = fail_to_start(&folder, &[]).errors;
    assert!(errors.contains("of the table obligations") && errors.contains("terms"), "{errors}");
    tamper(folder.path(), "UPDATE obligations SET terms = substr(terms, 2)");
    assert_audit_agrees(folder.path());
}

#[test]
fn an_audit_names_the_table_that_was_changed() {
    let folder = world_with_a_debt();
    for (change, finding) in [
        ("UPDATE transfers SET amount = 999", "transfers: ann has 1 more credit"),
        ("UPDATE credit SET amount = 2000 WHERE holder = 'ann'", "credit: for Person(\"ann\") the table has 2000"),
        ("DELETE FROM obligations", "obligations: "),
        ("DELETE FROM audit_log WHERE message LIKE 'Login%'", "cannot be replayed"),
    ] {
        tamper(folder.path(), change);
        let ended = run_server_in(folder.path(), "audit --data .");
        assert!(ended.code == Some(1) && ended.errors.contains(finding), "{change}: {ended:?}");
    }
}
