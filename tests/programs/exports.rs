//! Tests of `courtyard-server export`.

use std::fs;

use serde_json::json;

use crate::harness::{Server, run_server_in};
use crate::market::{export, log_in_and_go, tamper, wait_until, win_first_lot};

#[test]
fn a_running_world_exports_its_log_and_results() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--lockstep", "--host", "=Zoë"]);
    let mut dropout = server.join("bo");
    log_in_and_go(&mut dropout, "Meeting");
    dropout.finish();

    // Zoë pays for one fish, misses the payment for another, and is expelled for a bid that she cannot cover.
    let mut zoe = server.join("=Zoë");
    win_first_lot(&mut zoe);
    zoe.run(&["Pay()", "wait 0.1"]);
    wait_until(&mut [&mut zoe], |answer| answer["scene"]["state"] == "bidding");
    zoe.run(&["Bid(30)", "wait 60", "host credit =Zoë 5"]);
    wait_until(&mut [&mut zoe], |answer| answer["scene"]["state"] == "bidding");
    assert_eq!(zoe.run(&["Bid(500)", "wait 1"])["me"]["place"], "garden");

    let csv = |what: &str| {
        assert_eq!(run_server_in(data.path(), &format!("export --data . {what} {what}.CSV")).code, Some(0));
        fs::read_to_string(data.path().join(format!("{what}.CSV"))).unwrap()
    };
    assert_eq!(
        csv("results"),
        "\u{feff}person,credit,granted,received,paid,fined,messages,obligations_met,obligations_missed,\
         obligations_open,expulsions,goods.cod,goods.sardine\n\
         '=Zoë,5,115,0,90,20,5,1,1,0,1,1,1\n\
         bo,1000,1000,0,0,0,1,0,0,0,0,0,0\n"
    );
    let results = export(data.path(), "results");
    assert_eq!([&results[0]["person"], &results[0]["goods"]], [&json!("=Zoë"), &json!({"cod": 1, "sardine": 1})]);

    let log = export(data.path(), "log");
    let sheet = csv("log");
    assert!(log.iter().any(|row| row["kind"] == "expulsion" && row["person"] == "bo"), "his visit lapsed");
    assert!(log.iter().zip(1..).all(|(row, number)| row["number"] == number));
    assert_eq!(sheet.lines().count(), 1 + log.len());
    let fine = log.iter().find(|row| row["kind"] == "sanction").unwrap();
    assert_eq!(
        fine["transfers"][2],
        json!({"giver_kind": "person", "giver": "=Zoë", "taker_kind": "house", "taker": "SimpleInstitution",
               "good": null, "amount": 20, "is_fine": true})
    );
    let transfers = "'=Zoë to SimpleInstitution: 30 credit; SimpleInstitution to =Zoë: 1 sardine; \
                     =Zoë to SimpleInstitution: 20 credit (fine)";
    assert!(sheet.contains(&format!(",-50,{transfers}\n")), "{sheet}");
    assert_eq!(zoe.run(&["wait 1"])["me"]["credit"], 5);
}

#[test]
fn a_failed_export_says_why_and_changes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("class");
    Server::lockstep(&data, 1).join("ann").run(&["wait 0.1"]);
    tamper(&data, "UPDATE audit_log SET text = CAST(x'ff' AS TEXT) WHERE number = 2");
    fs::write(folder.path().join("old.csv"), "earlier").unwrap();
    for (arguments, cause) in [
        ("--data typo results old.csv", "holds no world.db"),
        ("--data class log old.csv", "row 2 of the export cannot be read"),
        ("--data class results new.xlsx", "give --format"),
        ("--data class results missing/new.csv", "missing/new.csv"),
        ("--data class results class/../class/world.db --format csv", "the world's own files"),
    ] {
        let ended = run_server_in(folder.path(), &format!("export {arguments}"));
        assert!(ended.code == Some(1) && ended.errors.contains(cause), "{arguments}: {ended:?}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("old.csv")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    assert_eq!(export(&data, "results")[0]["credit"], 1000);
}
