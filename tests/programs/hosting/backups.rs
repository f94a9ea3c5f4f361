//! Tests of `backup` and `restore`, and of the backups that the server makes by itself.

use super::*;
use crate::bad_input::assert_join_fails;
use crate::crashes::FAST_AUCTION;
use crate::market::{assert_audit_agrees, edited_rules, export, log_in_and_go, tamper};

#[test]
fn a_backup_taken_under_load_restores_whole() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    let rules = data.path().join("market.toml");
    std::fs::write(&rules, edited_rules(&FAST_AUCTION)).unwrap();
    let flags = ["--lockstep", "--world", rules.to_str().unwrap(), "--host", "ann"];
    let server = Server::start(data.path(), &flags);
    let mut ann = server.join("ann");
    ann.run(&["adopt Rex", "host credit ann 1000000"]);
    log_in_and_go(&mut ann, "Trade");
    let backups = std::thread::scope(|scope| {
        let copying = scope.spawn(|| {
            Vec::from_iter((0..6).map(|number| {
                let before = export(data.path(), "log");
                host(data.path(), &format!("backup {number}.db"));
                (data.path().join(format!("{number}.db")), before)
            }))
        });
        while !copying.is_finished() {
            ann.run(&["Bid()", "click", "treat", "wait 0.1", "Pay()", "type sit", "wait 0.1"]);
        }
        copying.join().unwrap()
    });
    let at_the_end = export(data.path(), "log");
    assert!(at_the_end.len() > backups[0].1.len() + 20, "there was no load");
    for (file, before) in backups {
        host(other.path(), &format!("restore {}", file.display()));
        let restored = export(other.path(), "log");
        assert!(restored.starts_with(&before) && at_the_end.starts_with(&restored));
        assert_audit_agrees(other.path());
        let results = export(other.path(), "results");
        let server = Server::start(other.path(), &flags);
        let seen = server.join("ann").run(&["agent"]);
        assert_eq!([&seen["me"]["credit"], &seen["dogs"][0]["name"]], [&results[0]["credit"], &json!("Rex")]);
        assert!(seen["agent"]["recordings"][0].is_object());
    }
}

#[test]
fn a_running_world_is_restored_under_its_clients_and_the_replaced_one_is_kept() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let mut ann = server.join_with("ann", &["--reconnect", "60"]);
    let dogs = |bot: &mut Bot| bot.run(&["wait 0.1"])["dogs"].as_array().unwrap().len();
    ann.run(&["adopt Rex", "wait 0.1"]);
    host(data.path(), "backup one.db");
    ann.run(&["adopt Pip", "wait 0.1"]);
    let printed = host(data.path(), "restore one.db");
    assert_eq!(dogs(&mut ann), 1);
    let kept = printed.trim().rsplit(' ').next().unwrap().trim_end_matches('.');
    host(data.path(), &format!("restore {kept}"));
    assert_eq!(dogs(&mut ann), 2);
    assert!(!data.path().join("restoring").exists());

    // A `wait` must end after its duration even though the restore turns the clock back. Bo keeps the world paused
    // until then.
    let began = ann.run(&["wait 30"])["time"].as_f64().unwrap();
    let _bo = server.join("bo");
    ann.send("wait 1");
    host(data.path(), "restore one.db");
    assert!(ann.read()["time"].as_f64().unwrap() < began - 20.0);
}

#[test]
fn nothing_is_replaced_by_what_is_not_a_sound_backup() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--lockstep", "--world", "DogShow"]);
    let folder = data.path();
    let mut ann = server.join("ann");
    host(folder, "backup good.db");
    let good = std::fs::read(folder.join("good.db")).unwrap();
    for (bytes, cause) in
        [(&good[..good.len() / 2], "malformed"), (b"", "not a Courtyard"), (&[7; 5000], "not a database")]
    {
        std::fs::write(folder.join("bad.db"), bytes).unwrap();
        assert_host_fails(folder, "restore bad.db", cause);
    }
    assert_host_fails(folder, "restore none.db", "none.db");
    for own in ["world.db", "./world.db-wal"] {
        assert_host_fails(folder, &format!("backup {own}"), "own files");
    }
    assert_host_fails(folder, "backup bad.db", "is no backup");
    host(folder, "backup good.db");
    assert_eq!(run_server_in(folder, "restore bad.db --data mistyped").code, Some(1));
    assert!(!folder.join("mistyped").exists());
    assert_host_fails(folder, "backup no/such/folder.db", "its folder does not exist");

    crate::market::win_first_lot(&mut Server::lockstep(other.path(), 1).join("bo"));
    assert_host_fails(folder, &format!("backup {}", other.path().join("world.db").display()), "is no backup");
    let foreign = format!("restore {}", other.path().join("world.db").display());
    assert_host_fails(folder, &foreign, "the rules have changed");
    tamper(other.path(), "INSERT INTO _sqlx_migrations VALUES (9999, '', 0, 1, x'', 0)");
    assert_host_fails(folder, &foreign, "newer version");
    ann.run(&["wait 1"]);
}

#[test]
fn a_restore_undoes_no_ban_deletion_or_change_of_password() {
    for is_running in [true, false] {
        let data = tempfile::tempdir().unwrap();
        let mut server = Server::lockstep(data.path(), 1);
        let folder = data.path();
        let revoked = earn_token(&server, "revoked");
        for name in ["banned", "changed", "deleted"] {
            server.join(name).run(&[&format!("adopt {name}s-dog"), "wait 0.1"]);
        }
        let withdrawn = invite(folder, "");
        host(folder, "backup monday.db");
        server.join("changed").run(&["account password secret another"]);
        server.join("deleted").run(&["account delete secret"]);
        server.join("newcomer");
        for command in ["ban banned", "ban newcomer", "revoke revoked", "uninvite --all"] {
            host(folder, command);
        }
        if is_running {
            host(folder, "restore monday.db");
        } else {
            server.stop();
            host(folder, "restore monday.db");
            server = Server::start(folder, &["--lockstep", "--registration", "invited"]);
            assert_join_fails(&format!("{}{withdrawn}", server.url), "eve", "secret", "withdrawn");
        }
        for (name, cause) in
            [("banned", "banned"), ("newcomer", "banned"), ("changed", "wrong"), ("deleted", "deleted")]
        {
            assert_join_fails(&server.url, name, "secret", cause);
        }
        assert!(refusal(&server, &[], revoked).contains("revoked"));
        assert_eq!(
            assert_joins(&server.url, "changed", "another").run(&["wait 0.1"])["dogs"][0]["name"],
            "changeds-dog"
        );
        assert!(holds(folder, b"banneds-dog") && !holds(folder, b"deleteds-dog"));
    }
}

#[test]
fn a_deleted_account_leaves_the_automatic_backups_and_what_was_set_aside() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    for name in ["ann", "bo"] {
        server.join(name).run(&[&format!("adopt {name}s-dog"), "wait 0.1"]);
    }
    // Plant a set-aside example of Bo's voice that belongs to Ann's dog.
    tamper(
        folder,
        "INSERT INTO set_aside VALUES (1, 0, 'damaged', 'examples', '1, 2, 3, ' || quote('bo') || ', bos-voice')",
    );
    host(folder, "backup monday.db");
    host(folder, "restore monday.db");
    let backups_hold = |text: &str| {
        let mut files = folder.join("backups").read_dir().unwrap().map(|it| std::fs::read(it.unwrap().path()).unwrap());
        files.any(|file| file.windows(text.len()).any(|window| window == text.as_bytes()))
    };
    assert_eq!(["anns-dog", "bos-dog", "bos-voice"].map(backups_hold), [true; 3]);
    server.join("bo").run(&["account delete secret"]);
    assert_eq!(["anns-dog", "bos-dog", "bos-voice"].map(backups_hold), [true, false, false]);
    assert!(!holds(folder, b"bos-voice"));
}

#[test]
fn a_backup_can_be_piped_in_and_one_of_another_world_says_that_it_brings_its_accounts() {
    let data = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    for (folder, name) in [(&data, "ann"), (&other, "bo")] {
        Server::lockstep(folder.path(), 1).join(name).run(&["wait 0.1"]);
    }
    host(other.path(), "backup other.db");
    let mut restore = crate::harness::server_command(data.path());
    let ended =
        restore.args(["restore", "-"]).stdin(std::fs::File::open(other.path().join("other.db")).unwrap()).output();
    assert!(String::from_utf8(ended.unwrap().stdout).unwrap().contains("is another world"));
    assert_eq!(select(data.path(), "SELECT name FROM accounts"), ["bo"]);
    assert!(!data.path().join("restoring").exists());
}

#[test]
fn a_hosts_own_files_are_not_taken_for_the_servers() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    server.join("bo").run(&["adopt Rex", "wait 0.1"]);
    std::fs::create_dir(folder.join("backups")).unwrap();
    std::fs::write(folder.join("backups/before-exam.db.partial"), "mine").unwrap();
    let own =
        ["before-exam.db", "before-restore-20270104.db", "before-exam.db.partial"].map(|it| format!("backups/{it}"));
    for file in &own[..2] {
        host(folder, &format!("backup {file}"));
    }
    let read = || own.each_ref().map(|file| std::fs::read(folder.join(file)).unwrap());
    let before = read();
    server.join("bo").run(&["account delete secret"]);
    server.stop();
    assert!(get(&Server::lockstep(folder, 1), "/").starts_with("HTTP/1.1 200"));
    assert!(read() == before);
}

#[test]
fn the_later_decision_stands_whichever_side_has_it_and_whatever_was_restored_between() {
    let [laptop, rented, stranger] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let [laptop, rented, stranger] = [laptop.path(), rented.path(), stranger.path()];
    let send = |from: &Path, to: &Path| {
        host(from, "backup sent.db");
        host(to, &format!("restore {}", from.join("sent.db").display()));
    };
    let server = Server::lockstep(laptop, 1);
    for name in ["ann", "bo", "cy"] {
        server.join(name);
    }
    server.stop();
    invite(laptop, "");
    send(laptop, rented);
    host(rented, "ban bo");
    host(rented, "uninvite --all");
    host(laptop, "ban cy");
    host(rented, "mute cy");
    for (folder, newcomer) in [(laptop, "di"), (rented, "fay")] {
        Server::lockstep(folder, 1).join(newcomer);
    }
    Server::lockstep(laptop, 1).join("ann").run(&["account password secret another"]);
    host(rented, "revoke ann");
    assert_joins(&Server::lockstep(rented, 1).url, "sam", "the first");
    assert_joins(&Server::lockstep(laptop, 1).url, "sam", "the second");
    Server::lockstep(stranger, 2).join("eve");

    send(stranger, laptop);
    send(rented, laptop);
    let accounts = select(laptop, "SELECT concat_ws(' ', name, standing, is_muted) FROM accounts ORDER BY name");
    assert_eq!(accounts, ["ann active 0", "bo banned 0", "cy banned 1", "di active 0", "fay active 0", "sam active 0"]);
    let server = Server::lockstep(laptop, 1);
    for (name, right, wrong) in
        [("ann", "another", "secret"), ("di", "secret", "another"), ("sam", "the first", "the second")]
    {
        assert_join_fails(&server.url, name, wrong, "wrong");
        assert_joins(&server.url, name, right);
    }
    assert_eq!(select(laptop, "SELECT hex(hash) FROM invitations"), [""; 0]);
}

#[test]
fn a_backup_does_not_replace_one_of_another_world_and_can_be_piped_out() {
    let class = tempfile::tempdir().unwrap();
    let next_year = tempfile::tempdir().unwrap();
    for folder in [&class, &next_year] {
        Server::lockstep(folder.path(), 1).join("ann");
    }
    Server::lockstep(class.path(), 1).join("bo");
    let file = class.path().join("monday.db");
    let mut piping = crate::harness::server_command(class.path());
    assert!(piping.args(["backup", "-"]).stdout(std::fs::File::create(&file).unwrap()).status().unwrap().success());
    assert_host_fails(next_year.path(), &format!("backup {}", file.display()), "a backup of another world");
    assert_host_fails(next_year.path(), "backup server.toml", "end a backup's name in .db");
    host(next_year.path(), &format!("restore {}", file.display()));
    assert_eq!(select(next_year.path(), "SELECT name FROM accounts ORDER BY id"), ["ann", "bo"]);
}

#[test]
fn a_deleted_account_leaves_a_damaged_copy_and_that_of_a_killed_restore() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let copies = ["backups/before-restore-1800000000.db", "restoring/received.db"].map(|it| folder.join(it));
    for file in &copies {
        std::fs::create_dir(file.parent().unwrap()).unwrap();
        std::fs::write(file, "bo's voice ".repeat(500)).unwrap();
    }
    server.join("bo").run(&["account delete secret"]);
    assert!(copies.iter().all(|file| !file.exists()));
}
