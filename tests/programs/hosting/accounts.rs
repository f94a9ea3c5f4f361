//! Tests of tokens, passwords, data exports and the deletion of accounts.

use courtyard_eval::stage::act;
use courtyard_eval::trainer::Trainer;

use super::*;
use crate::bad_input::assert_join_fails;
use crate::learning::teach_sit;
use crate::market::{assert_audit_agrees, go, tamper, with_database};
use crate::speech::speakers;

#[test]
fn a_token_is_stored_hashed_outlives_a_restart_and_can_be_revoked() {
    let data = tempfile::tempdir().unwrap();
    let token = earn_token(&Server::lockstep(data.path(), 1), "ann");
    assert!(!holds(data.path(), token["SignInWithToken"]["token"].as_str().unwrap().as_bytes()));
    let server = Server::lockstep(data.path(), 1);
    assert_eq!(refusal(&server, &[], token.clone()), "let in");
    for _ in 0..20 {
        _ = server.join("ann");
    }
    assert_eq!(select(data.path(), "SELECT count(*) FROM tokens"), ["16"]);
    assert_eq!(refusal(&server, &[], token), "let in");

    let revocations: [&dyn Fn(); 4] = [
        &|| drop(host(data.path(), "revoke ann")),
        &|| drop(server.join("ann").run(&["account signout", "wait 0.1"])),
        &|| drop(server.join("ann").run(&["account password secret secret", "wait 0.1"])),
        &|| tamper(data.path(), "UPDATE tokens SET used_at = used_at - 91 * 86400"),
    ];
    for revoke in revocations {
        let token = earn_token(&server, "ann");
        revoke();
        assert!(refusal(&server, &[], token).contains("expired or been revoked"));
    }
}

#[test]
fn a_password_is_changed_only_by_whoever_knows_it() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    assert_refused(ann.ask("account password guess other"), "wrong password");
    ann.run(&["account password secret \"new one\"", "account signout"]);
    assert_join_fails(&server.url, "ann", "secret", "wrong password");
    assert_joins(&server.url, "ann", "new one");
    assert!(!holds(data.path(), b"new one"));
}

#[test]
fn an_export_holds_a_dog_and_a_graph_that_another_world_takes() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = other.path().join("my data");
    server.join("bo").run(&["adopt Fido", "wait 0.1"]);
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "wait 1", "click", "treat", "wait 1"]);
    go(&mut ann, "Registration");
    ann.run(&[&format!("account export {}", folder.display())]);
    let mut files = Vec::from_iter(folder.read_dir().unwrap().map(|file| file.unwrap().file_name()));
    files.sort();
    assert_eq!(files, ["account.json", "agent.graph", "dog-2.dog", "takes.json"]);
    let account: Value = serde_json::from_slice(&std::fs::read(folder.join("account.json")).unwrap()).unwrap();
    assert_eq!(account["institutions"]["credit"], 1000);
    assert!(account.to_string().contains("EnterScene(Registration)") && !account.to_string().contains("argon"));

    let elsewhere = Server::lockstep(other.path(), 2);
    let [dog, graph] = ["dog-2.dog", "agent.graph"].map(|name| folder.join(name).display().to_string());
    let mut cy = elsewhere.join("cy");
    let mind = cy.run(&[&format!("import {dog}"), &format!("agent import {graph}"), "wait 0.1", "mind"]);
    assert_eq!(mind["mind"]["clicker_charge"], 0.25);
    assert!(cy.run(&["agent"])["agent"]["recordings"][0].is_object());
}

#[test]
fn a_deleted_account_takes_its_voice_and_its_walks_out_of_every_file() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let mut ann = server.join("ann");
    act(&mut ann, &mut Trainer::new(&speakers()[0], 1), teach_sit);
    let file = folder.join("rex.dog");
    ann.run(&[&format!("export {}", file.display())]);
    go(&mut ann, "Registration");
    ann.finish();
    // Give two other people a dog with Ann's voice in it. One will be online when she deletes her account, and one not.
    for name in ["bo", "cy"] {
        let mut bot = server.join(name);
        bot.run(&[&format!("import {}", file.display()), "allow Ann", "wait 0.1"]);
        bot.finish();
    }
    let traces = select(
        folder,
        "SELECT hex(substr(data, 300, 40)) FROM examples UNION SELECT hex(substr(samples, 30, 40)) FROM graph_recordings",
    );
    let traces = Vec::from_iter(traces.iter().map(|hex| {
        Vec::from_iter((0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()))
    }));
    // Keep only distinctive samples, since silence and standing still are the same for everybody.
    let traces =
        Vec::from_iter(traces.into_iter().filter(|trace| std::collections::BTreeSet::from_iter(trace).len() > 12));
    assert!(traces.len() > 2 && traces.iter().any(|trace| holds(folder, trace)));

    let mut awake = server.join("cy");
    let mut ann = server.join("ann");
    assert_refused(ann.ask("account delete guess"), "wrong password");
    assert!(ann.run(&["account delete secret"])["done"].as_str().unwrap().contains("deleted"));
    assert_refused(ann.ask("wait 1"), "has been deleted");
    assert!(traces.iter().all(|trace| !holds(folder, trace)));
    awake.run(&["wait 2"]);
    awake.finish();
    assert_eq!(server.join("bo").run(&["wait 1"])["dogs"][0]["name"], "Rex");
    let left = "SELECT (SELECT count(*) FROM examples) + (SELECT count(*) FROM trainers) + (SELECT count(*) FROM cues)";
    assert_eq!([select(folder, left), select(folder, "SELECT count(*) FROM dogs")], [["0"], ["2"]]);
    assert_join_fails(&server.url, "ann", "secret", "cannot be used again");
    assert_audit_agrees(folder);
}

#[test]
fn a_deletion_that_a_crash_cut_short_is_finished_at_the_next_start() {
    let data = tempfile::tempdir().unwrap();
    Server::lockstep(data.path(), 1).join("ann").run(&["adopt Rex", "wait 0.1"]);
    tamper(data.path(), "UPDATE accounts SET standing = 'deleting'");
    let _server = Server::lockstep(data.path(), 1);
    assert_eq!(select(data.path(), "SELECT name FROM dogs UNION SELECT standing FROM accounts"), ["deleted"]);
}

#[test]
fn many_can_delete_their_accounts_at_once() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let mut bots = Vec::from_iter((0..8).map(|number| server.join(&format!("pupil {number}"))));
    for bot in &mut bots {
        _ = bot.run(&["adopt Rex", "click", "treat", "walk 9 9", "wait 0.1"]);
    }
    for bot in &mut bots {
        bot.send("account delete secret");
    }
    for bot in &mut bots {
        assert!(bot.read()["done"].as_str().unwrap().contains("with your dogs"));
    }
    server.join("ann");
    assert_eq!(select(data.path(), "SELECT count(*) FROM dogs"), ["0"]);
    for command in ["reset-password pupil\u{a0}1", "invite --name pupil\u{a0}1"] {
        assert_host_fails(data.path(), command, "has been deleted");
    }
}

#[test]
fn a_deletion_outlasts_a_failing_commit_and_a_reader() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let mut ann = server.join("ann");
    ann.run(&["adopt Bartholomew", "wait 0.1"]);
    tamper(folder, "CREATE TRIGGER full BEFORE DELETE ON dogs BEGIN SELECT raise(ABORT, 'the disk is full'); END");
    assert!(ann.run(&["account delete secret"])["done"].as_str().unwrap().contains("as soon as"));
    with_database(folder, "BEGIN; SELECT * FROM dogs", || {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                tamper(folder, "DROP TRIGGER full");
                eventually("the dog goes", || select(folder, "SELECT count(*) FROM dogs") == ["0"]);
            });
        });
        assert!(holds(folder, b"Bartholomew"));
    });
    eventually("its bytes go", || !holds(folder, b"Bartholomew"));
}
