//! The Mermaid diagrams.

use crate::{read, shipped_files, text_of};

#[test]
fn the_structure_and_each_protocol_are_drawn() {
    let [(_, market), _] = shipped_files();
    let diagrams = read(&market).unwrap().diagrams();
    let titles: Vec<&str> = diagrams.iter().map(|(title, _)| title.as_str()).collect();
    assert_eq!(titles, ["The structure of SimpleInstitution", "The protocol of Registration", "The protocol of Trade"]);
    for (diagram, part) in [
        (0, "door <-->|\"guest\"| s0"),
        (0, "s1 -->|\"if me.logged_in\"| t1"),
        (0, "t2 -->|\"guest becomes buyer\"| s3"),
        (2, "state \"bidding\" as q2"),
        (2, "[*] --> q0"),
        (2, "q2 --> q2 : Bid(amount) from buyer to auctioneer"),
        (2, "q2 --> q3 : after max(seconds, 1) s"),
        (2, "anywhere --> anywhere : Pay(amount)"),
    ] {
        assert!(diagrams[diagram].1.contains(part), "{part} is not in\n{}", diagrams[diagram].1);
    }
}

#[test]
fn gathering_is_on_the_edges() {
    let diagrams = read(&text_of("tests/checker/sound/either-of-two-roles.toml")).unwrap().diagrams();
    assert!(diagrams[0].1.contains("t2 -->|\"in groups of 1 buyer and 1 seller\"| s1"), "{}", diagrams[0].1);
}

#[test]
fn names_and_guards_stay_text() {
    let diagrams = read(&text_of("tests/checker/sound/awkward-names.toml")).unwrap().diagrams();
    let all: String = diagrams.iter().map(|(_, source)| source.as_str()).collect();
    for markup in ["%%", "`", "<b>", "<script", "direction ", ":::", "__", "--x", "\"]; "] {
        assert!(!all.contains(markup), "{markup} is in\n{all}");
    }
    assert!(all.contains("#34;#93;#59; #37;#37; #35;35#59; #96;x#96; #60;b#62;"), "{all}");
    assert!(all.contains("if 1 #60; 2 #38;#38; 3 #62; 2\n"), "{all}");
}
