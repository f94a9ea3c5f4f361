//! Tests that the audit log stays small while nothing happens, and that its old records can be moved to a file.

use super::*;
use crate::market::{assert_audit_agrees, export, tamper, wait_until, win_first_lot};

#[test]
fn an_auction_with_no_bids_takes_little_room_and_keeps_every_record() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let mut ann = server.join("ann");
    ann.run(&["Do:Buy(cod, 1, expiry = 7 d)", "wait 300"]);
    let bytes =
        || select(folder, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0].parse::<u64>();
    let before = bytes().unwrap();
    ann.run(&["wait 1800"]);
    let in_a_week = (bytes().unwrap() - before) * 2 * 24 * 7;
    assert!(in_a_week < 20_000_000, "{in_a_week}");

    let log = export(folder, "log");
    assert!(log.len() > 1500 && log.iter().zip(1..).all(|(row, number)| row["number"] == number));
    assert!(log.is_sorted_by_key(|row| (row["seconds"].as_f64(), row["saved_utc"].as_str())));
    let quotes = Vec::from_iter(log.iter().filter(|row| row["message"] == "Quote(55)"));
    assert!(quotes.len() > 10 && quotes.iter().all(|row| row["person"] == "Auctioneer" && row["place"] == "Trade"));
    assert_audit_agrees(folder);
    tamper(folder, "DELETE FROM audit_runs WHERE first = (SELECT min(first) FROM audit_runs)");
    assert_host_fails(folder, "audit", "cannot be replayed");
}

#[test]
fn archiving_loses_no_record_and_changes_no_result_or_audit() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::lockstep(data.path(), 1);
    let folder = data.path();
    let mut ann = server.join("ann");
    win_first_lot(&mut ann);
    assert!(host(folder, "archive none.jsonl").contains("nothing is archived") && !folder.join("none.jsonl").exists());

    let mut archived = Vec::new();
    let mut archive = |file: &str| {
        let log = export(folder, "log");
        let results = export(folder, "results");
        host(folder, &format!("archive --days 0 {file}"));
        let text = std::fs::read_to_string(folder.join(file)).unwrap();
        let mut rows = Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        for row in &mut rows {
            row.as_object_mut().unwrap().retain(|key, _| key != "at_ms" && key != "step");
        }
        let left = export(folder, "log");
        assert!(left.len() < 5 && [&rows[..], &left].concat() == log, "{left:?}");
        assert_eq!(export(folder, "results"), results);
        assert_audit_agrees(folder);
        archived.extend(rows);
    };
    // An obligation is open across the first archive, and the house's buyers draw random lots after it.
    archive("1.jsonl");
    ann.run(&["Pay()", "HouseBuyers(true)", "wait 200"]);
    wait_until(&mut [&mut ann], |answer| answer["scene"]["state"] == "bidding");
    archive("2.jsonl");
    ann.run(&["Bid()", "wait 60"]);
    ann.finish();
    server.stop();
    archive("3.jsonl");
    assert!(archived.iter().zip(1..).all(|(row, number)| row["number"] == number));
    assert_eq!(
        select(folder, "SELECT count(*) < 5 FROM (SELECT 1 FROM audit_log UNION ALL SELECT 1 FROM audit_runs)"),
        ["1"]
    );
    Server::lockstep(folder, 1).join("ann").run(&["wait 30"]);
    assert_audit_agrees(folder);

    assert_host_fails(folder, "archive --days 0 1.jsonl", "that name is taken");
    assert_host_fails(folder, "export log 1.jsonl", "another kind");
    assert_host_fails(folder, "archive --days 0 old.csv", ".jsonl");
    tamper(folder, "UPDATE credit SET amount = amount + 1 WHERE holder = 'ann'");
    assert_host_fails(folder, "audit", "ann has 1 more credit");
}
