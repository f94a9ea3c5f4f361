//! Tests of `courtyard-server check`.

use std::fs;

use crate::harness::run_server_in;
use crate::market::edited_rules;

fn line_of(text: &str, rules: &str) -> usize {
    1 + rules.lines().position(|line| line.contains(text)).unwrap()
}

#[test]
fn a_sound_file_gets_a_summary_and_diagrams() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("market.toml"), format!("\u{feff}{}", edited_rules(&[("\n", "\r\n")]))).unwrap();
    let printed = run_server_in(folder.path(), "check market.toml");
    let (summary, diagrams) = printed.output.split_once("\n\n").unwrap();
    assert_eq!(printed.code, Some(0));
    assert_eq!(summary, "market.toml: SimpleInstitution can run, with 4 scenes, 3 transitions and 0 warnings");
    assert!(diagrams.contains("```mermaid\nflowchart") && diagrams.contains("bidding"), "{diagrams}");

    assert_eq!(run_server_in(folder.path(), "check market.toml --diagrams market.md").output.trim_end(), summary);
    assert_eq!(fs::read_to_string(folder.path().join("market.md")).unwrap(), diagrams);
    assert_eq!(run_server_in(folder.path(), "check market.toml --diagrams market.toml").code, Some(1));
    assert_eq!(run_server_in(folder.path(), "check market.toml").output, printed.output);
}

#[test]
fn a_finding_starts_with_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let faulty = edited_rules(&[("sender = \"guest\"", "sender = \"gest\"")]);
    fs::write(folder.path().join("faulty.toml"), &faulty).unwrap();
    fs::write(folder.path().join("park.toml"), "size = [30, 30]\nspawn = [0, 0]\ninstitutions = [\"faulty.toml\"]")
        .unwrap();
    for file in ["faulty.toml", "park.toml"] {
        let ended = run_server_in(folder.path(), &format!("check {file}"));
        assert_eq!((ended.code, ended.output.as_str()), (Some(1), ""));
        let start = format!("\nfaulty.toml:{}: error", line_of("\"gest\"", &faulty));
        assert!(ended.errors.contains(&start) && ended.errors.contains("did you mean guest?"), "{ended:?}");
    }

    let doubtful = edited_rules(&[("[messages.Quote]", "[messages.Wave]\nparticle = \"inform\"\n\n[messages.Quote]")]);
    fs::write(folder.path().join("doubtful.toml"), &doubtful).unwrap();
    let ended = run_server_in(folder.path(), "check doubtful.toml");
    let start = format!("doubtful.toml:{}: warning", line_of("Wave", &doubtful));
    assert!(ended.code == Some(0) && ended.output.starts_with(&start), "{ended:?}");

    let missing = run_server_in(folder.path(), "check missing.toml");
    assert!(missing.code == Some(1) && missing.errors.contains("missing.toml"), "{missing:?}");
}
