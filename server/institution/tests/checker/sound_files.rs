//! Files that deserve no finding, however they were typed.

use unicode_normalization::UnicodeNormalization;

use crate::{files_in, read, shipped_files};

fn sound_files() -> impl Iterator<Item = (String, String)> {
    files_in("tests/checker/sound").into_iter().chain(shipped_files())
}

#[test]
fn they_give_no_finding() {
    for (name, text) in sound_files() {
        let rules = read(&text).unwrap_or_else(|report| panic!("{name}\n{report}"));
        assert!(rules.warnings().findings().is_empty(), "{name}\n{}", rules.warnings());
    }
}

#[test]
fn what_editors_do_to_a_file_changes_nothing() {
    for (name, text) in sound_files() {
        let clean = read(&text).unwrap().diagrams();
        let variants = [
            ("a byte order mark", format!("\u{feff}{text}")),
            ("CRLF", text.replace('\n', "\r\n")),
            ("tabs", text.replace('\n', "\t\n\t").replace(" = {", "\t=\t{")),
            ("no-break spaces", text.replace(" = [", "\u{a0}=\u{a0}[")),
            ("accents apart from their letters", text.nfd().collect()),
        ];
        for (variant, text) in variants {
            let rules = read(&text).unwrap_or_else(|report| panic!("{name} with {variant}\n{report}"));
            assert_eq!(rules.diagrams(), clean, "{name} with {variant}");
            assert!(rules.warnings().findings().is_empty(), "{name} with {variant}");
        }
    }
}
