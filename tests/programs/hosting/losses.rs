//! Tests of a world whose files are deleted, overwritten, left half written or created by root.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};

use super::*;
use crate::harness::server_command;
use crate::market::tamper;

#[test]
fn a_world_whose_files_are_taken_away_says_so_and_is_saved_elsewhere() {
    let replace_database = |data: &Path| {
        fs::copy(data.join("world.db"), data.join("copy")).unwrap();
        fs::rename(data.join("copy"), data.join("world.db")).unwrap();
    };
    let delete_folder = |data: &Path| fs::remove_dir_all(data).unwrap();
    let delete_log = |data: &Path| fs::remove_file(data.join("world.db-wal")).unwrap();
    for take_away in [&replace_database as &dyn Fn(&Path), &delete_folder, &delete_log] {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data");
        let server = Server::lockstep(&data, 1);
        let mut ann = server.join("ann");
        ann.run(&["adopt Rex", "wait 0.1"]);
        take_away(&data);
        let second = run_server_in(folder.path(), "--data data --listen 127.0.0.1:0");
        assert!(second.errors.contains("another Courtyard has it open"), "{second:?}");
        eventually("it reports the loss", || get(&server, "/healthz").contains("deleted, moved or replaced"));
        ann.run(&["adopt Fido", "wait 0.1"]);
        assert_eq!(server.stop(), Some(1));

        assert_host_fails(&data, "backup stale.db", "its last stop saved it in");
        Server::lockstep(&data, 1).stop();
        assert_eq!(select(&data, "SELECT name FROM dogs ORDER BY id"), ["Rex", "Fido"]);
    }
}

#[test]
fn a_database_that_is_written_over_is_not_reported_saved_and_the_new_file_stays_sound() {
    for newcomer in ["backup.db", "last-night.db", "empty.db", "half.db"] {
        let data = tempfile::tempdir().unwrap();
        let folder = data.path();
        let mut server = Server::lockstep(folder, 1);
        server.join("ann").run(&["adopt Rex", "wait 0.1"]);
        server.stop();
        fs::copy(folder.join("world.db"), folder.join("last-night.db")).unwrap();
        fs::write(folder.join("empty.db"), "").unwrap();
        server = Server::lockstep(folder, 1);
        host(folder, "backup backup.db");
        server.join("ann").run(&["adopt Fido", "wait 0.1"]);
        // Another program's checkpoint must not count as a loss. It also makes last night's file differ from the
        // present one.
        tamper(folder, "PRAGMA wal_checkpoint(TRUNCATE)");
        server.join("ann").run(&["wait 0.1"]);
        assert!(get(&server, "/healthz").contains(" 200 "));
        fs::write(folder.join("half.db"), &fs::read(folder.join("world.db")).unwrap()[..8192]).unwrap();

        fs::copy(folder.join(newcomer), folder.join("world.db")).unwrap();
        eventually("it reports the loss", || get(&server, "/healthz").contains("writing over it"));
        if newcomer != "half.db" {
            eventually("its log is out of a later start's way", || !folder.join("world.db-wal").exists());
        }
        assert_eq!(server.stop(), Some(1));
        assert!(fs::read(folder.join("world.db")).unwrap() == fs::read(folder.join(newcomer)).unwrap());
    }
}

#[test]
fn a_truncated_database_is_reported_as_such_at_the_stop() {
    let data = tempfile::tempdir().unwrap();
    let folder = data.path();
    Server::lockstep(folder, 1).stop();
    let log = folder.join("errors.txt");
    let server = Server::spawn(server_command(folder).arg("--lockstep").stderr(fs::File::create(&log).unwrap()));
    server.join("ann").run(&["adopt Rex", "wait 0.1"]);
    fs::File::options().write(true).open(folder.join("world.db")).unwrap().set_len(8192).unwrap();
    eventually("it reports the loss", || get(&server, "/healthz").contains("cut short"));
    assert_eq!(server.stop(), Some(1));
    let errors = fs::read_to_string(log).unwrap();
    assert!(errors.contains("world.db was cut short while it ran") && !errors.contains("was written over"), "{errors}");
}

#[test]
fn a_database_and_a_log_that_are_both_written_over_are_not_reported_saved() {
    let data = tempfile::tempdir().unwrap();
    let copy = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let copy_all = |from: &Path, to: &Path| {
        for name in ["world.db", "world.db-wal", "world.db-shm"] {
            // Write without truncating, since the server has the `-shm` file mapped into memory.
            let mut file = fs::File::options().create(true).truncate(false).write(true).open(to.join(name)).unwrap();
            file.write_all(&fs::read(from.join(name)).unwrap()).unwrap();
        }
    };
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "wait 0.1"]);
    copy_all(data.path(), copy.path());
    ann.run(&["adopt Fido", "wait 0.1"]);
    copy_all(copy.path(), data.path());
    eventually("it reports the loss", || get(&server, "/healthz").contains("another state of a world"));
    assert_eq!(server.stop(), Some(1));
}

#[test]
fn a_rescued_copy_that_comes_back_does_not_roll_the_world_back() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    fs::remove_file(folder.join("world.db")).unwrap();
    assert_eq!(server.stop(), Some(1));
    let rescued = folder.join("backups").read_dir().unwrap().next().unwrap().unwrap().path();
    let bytes = fs::read(&rescued).unwrap();
    Server::lockstep(folder, 1).join("ann");
    fs::write(rescued, bytes).unwrap();
    Server::lockstep(folder, 1).stop();
    assert_eq!(select(folder, "SELECT name FROM accounts"), ["ann"]);
}

#[test]
fn while_the_files_are_away_no_ban_or_restore_is_confirmed_and_the_rescued_world_keeps_earlier_ones() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let mut ann = server.join("ann");
    server.join("bo");
    host(folder, "backup monday.db");
    host(folder, "ban bo");
    fs::copy(folder.join("monday.db"), folder.join("copy")).unwrap();
    fs::rename(folder.join("copy"), folder.join("world.db")).unwrap();
    for command in ["ban ann", "restore monday.db"] {
        assert_host_fails(folder, command, "deleted, moved or replaced");
    }
    ann.run(&["wait 0.1"]);
    assert_eq!(server.stop(), Some(1));
    host(folder, "restore monday.db");
    assert_eq!(select(folder, "SELECT standing FROM accounts ORDER BY id"), ["active", "banned"]);
}

#[test]
fn an_empty_or_missing_database_does_not_become_a_new_world() {
    let data = tempfile::tempdir().unwrap();
    let assert_no_start = |cause: &str| {
        let ended = run_server_in(data.path(), "--data . --listen 127.0.0.1:0");
        assert!(ended.code == Some(1) && ended.errors.contains(cause), "{ended:?}");
    };
    fs::write(data.path().join("world.db"), "").unwrap();
    assert_no_start("world.db is empty");
    tamper(data.path(), "CREATE TABLE recipes (name)");
    assert_no_start("world.db holds no world");
    fs::rename(data.path().join("world.db"), data.path().join("world.db-wal")).unwrap();
    assert_no_start("world.db is missing");
}

#[test]
fn a_start_clears_away_the_copies_of_an_interrupted_restore_or_upgrade() {
    let data = tempfile::tempdir().unwrap();
    let leftovers =
        ["restoring/world.db", "backups/before-version-7-1.db.a1B2c3.courtyard-partial"].map(|it| data.path().join(it));
    for file in &leftovers {
        fs::create_dir(file.parent().unwrap()).unwrap();
        fs::write(file, "voices").unwrap();
    }
    Server::lockstep(data.path(), 1);
    assert!(leftovers.iter().all(|file| !file.exists()));
}

#[test]
fn a_command_by_root_leaves_every_file_to_the_folders_owner() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    Server::lockstep(other.path(), 1).stop();
    // This fails unless the test runs as root. That is fine, since only root's files can be unusable to the folder's
    // owner.
    chown(data.path(), Some(4321), Some(4321)).ok();
    let restore = format!("restore {}", other.path().join("world.db").display());
    for command in [&restore, &restore, "invite"] {
        host(data.path(), command);
    }
    let files = [data.path(), &data.path().join("backups")].map(|folder| folder.read_dir().unwrap());
    let owners = Vec::from_iter(files.into_iter().flatten().map(|file| file.unwrap().metadata().unwrap().uid()));
    assert!(
        owners.len() >= 5 && owners.iter().all(|owner| *owner == data.path().metadata().unwrap().uid()),
        "{owners:?}"
    );
}

#[test]
fn an_export_is_private_and_replaces_only_its_own_kind() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "wait 1"]);
    host(folder, "backup taken.db");
    let by_bot = ["export", "csv", "agent export"];
    let by_host = &["export log --format csv", "export log --format jsonl", "export results --format csv"];
    let mut writes = |command: &str, file: &Path| match by_bot.contains(&command) {
        true => ann.ask(format!("{command} {}", file.display()))["ok"] == true,
        false => run_server_in(folder, &format!("{command} {} --data .", file.display())).code == Some(0),
    };
    let mut taken = vec![folder.join("taken.db")];
    for (number, command) in by_bot.iter().chain(by_host).enumerate() {
        for other in &taken {
            let before = fs::read(other).unwrap();
            assert!(!writes(command, other) && fs::read(other).unwrap() == before, "{command} over {other:?}");
        }
        let own = folder.join(number.to_string());
        assert!(writes(command, &own) && writes(command, &own), "{command}");
        assert_eq!(own.metadata().unwrap().mode() & 0o077, 0, "{command}");
        taken.push(own);
    }

    let export = format!("account export {}", folder.display());
    fs::write(folder.join("takes.json"), r#"["my own"]"#).unwrap();
    assert_refused(ann.ask(&export), "a file of another kind");
    fs::remove_file(folder.join("takes.json")).unwrap();
    ann.run(&[&export, &export]);
}

#[test]
fn a_world_that_cannot_be_saved_at_a_stop_is_saved_elsewhere() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]);
    let folder = data.path();
    let mut ann = server.join("ann");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(folder.join("world.db"));
    let mut holder = runtime.block_on(options.connect()).unwrap();
    runtime.block_on(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut holder)).unwrap();
    ann.run(&["adopt Rex", "wait 0.2"]);
    assert_eq!(server.stop(), Some(1));
    runtime.block_on(sqlx::Connection::close(holder)).unwrap();
    assert_eq!(select(folder, "SELECT name FROM dogs"), [""; 0]);

    let rescued = folder.join("backups").read_dir().unwrap().next().unwrap().unwrap().path();
    host(folder, &format!("restore {}", rescued.display()));
    assert_eq!(select(folder, "SELECT name FROM dogs"), ["Rex"]);
}

#[test]
fn somebody_who_was_away_is_told_of_a_sanction_once_even_after_a_crash() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join("ann");
    crate::market::win_first_lot(&mut ann);
    ann.finish();
    server.join("bo").run(&["wait 40"]);
    drop(server);
    for is_told in [true, false] {
        let server = Server::lockstep(data.path(), 1);
        let mut ann = Bot::start(&server.url, "ann", "secret", &[]);
        let answers = format!("{}{}", ann.read(), ann.run(&["wait 0.2"]));
        assert_eq!(answers.contains("You missed a deadline"), is_told, "{answers}");
    }
}
