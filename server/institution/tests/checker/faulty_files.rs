//! A faulty file marks each line that is at fault with `# <- error RULE: words of the fix`, or `warning`.

use std::collections::BTreeSet;

use crate::{files_in, findings, read, text_of};

const FOLDER: &str = "tests/checker/faulty";

struct Mark<'a> {
    line: usize,
    is_error: bool,
    rule: &'a str,
    fix: &'a str,
}

fn marks(text: &str) -> Vec<Mark<'_>> {
    let marked = text.lines().zip(1..).filter_map(|(text, line)| Some((text.split_once("# <- ")?.1, line)));
    marked
        .map(|(mark, line)| {
            let (severity, rest) = mark.split_once(' ').unwrap();
            let (rule, fix) = rest.split_once(": ").unwrap();
            Mark { line, is_error: severity == "error", rule, fix }
        })
        .collect()
}

#[test]
fn each_file_gives_just_the_findings_that_it_marks() {
    let mut surprises = String::new();
    for (name, text) in files_in(FOLDER) {
        let marks = marks(&text);
        let found = findings(&text);
        assert!(!marks.is_empty(), "{name} marks nothing");
        let is_as_marked = marks.len() == found.len()
            && marks.iter().zip(&found).all(|(mark, it)| {
                (mark.line, mark.is_error, mark.rule) == (it.line, it.is_error, it.rule) && it.fix.contains(mark.fix)
            });
        let shown: String = found.iter().map(|finding| format!("{finding}\n")).collect();
        println!("{name}\n{shown}");
        if !is_as_marked || read(&text).is_err() != marks.iter().any(|mark| mark.is_error) {
            surprises += &format!("{name} gave:\n{shown}\n");
        }
    }
    assert!(surprises.is_empty(), "{surprises}");
}

#[test]
fn each_rule_has_a_faulty_file() {
    let sources = ["src/read", "src/check", "src/expression"].into_iter().flat_map(files_in).map(|(_, text)| text);
    let code: String = sources.chain([text_of("src/report.rs")]).collect();
    let calls = ["Flaw::new(", "Self::new("].into_iter().flat_map(|call| code.split(call).skip(1));
    let rules: BTreeSet<&str> = calls
        .map(|arguments| arguments.trim_start().strip_prefix('"').expect("a rule is named where it is reported"))
        .filter_map(|arguments| arguments.split('"').next())
        .collect();
    let files = files_in(FOLDER);
    let tripped: BTreeSet<&str> = files.iter().flat_map(|(_, text)| marks(text)).map(|mark| mark.rule).collect();
    assert_eq!(rules, tripped);
}

#[test]
fn lines_are_counted_alike_with_any_line_ending() {
    for (name, text) in files_in(FOLDER) {
        for ending in ["\r\n", "\r"] {
            assert_eq!(findings(&format!("\u{feff}{}", text.replace('\n', ending))), findings(&text), "{name}");
        }
    }
}

#[test]
fn a_finding_shows_the_line_and_the_fix() {
    let report = read("name = \"Club\"\nroles.guest = {}\nscenes.Hall.roles.geust = {}").unwrap_err();
    assert_eq!(
        report.to_string(),
        "line 3: error[undefined-name]: there is no role called \"geust\"\n    \
         3 | scenes.Hall.roles.geust = {}\n  fix: did you mean guest?"
    );
}
