//! The reader and the checker, as a host meets them: a text goes in, and rules or findings come out.

mod diagrams;
mod faulty_files;
mod hostile_input;
mod limits;
mod sound_files;

use std::fs;
use std::path::{Path, PathBuf};

use courtyard_institution::{Finding, Report, Rules, Senses};

fn read(text: &str) -> Result<Rules, Report> {
    let mut senses = Senses::default();
    senses.facts = ["dog", "doing", "posture"].map(String::from).into();
    senses.reports = ["Performed", "Answered"].map(|report| (report.into(), vec!["trick".into()])).into();
    Rules::read(text, &senses)
}

/// Errors and warnings alike.
fn findings(text: &str) -> Vec<Finding> {
    read(text).map_or_else(|report| report.findings().to_vec(), |rules| rules.warnings().findings().to_vec())
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn text_of(path: &str) -> String {
    fs::read_to_string(in_crate(path)).unwrap().replace("\r\n", "\n")
}

/// The name and text of each file in a folder of the crate.
fn files_in(folder: &str) -> Vec<(String, String)> {
    let names = fs::read_dir(in_crate(folder)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut files: Vec<_> = names.map(|name| (name.clone(), text_of(&format!("{folder}/{name}")))).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files.sort();
    files
}

fn shipped_files() -> [(String, String); 2] {
    ["simple-institution.toml", "dog-show.toml"].map(|name| (name.into(), text_of(&format!("../world/worlds/{name}"))))
}
