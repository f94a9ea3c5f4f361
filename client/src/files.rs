//! Helpers for the paths that people type: suggesting one, reading one, and listing a folder's files.

use std::path::{Path, PathBuf};

pub const DOG_EXTENSION: &str = "dog";
pub(crate) const GRAPH_EXTENSION: &str = "graph";
pub(crate) const PEDESTRIANS_EXTENSION: &str = "txt";
const MAX_STEM_CHARS: usize = 50;
const MAX_READ: usize = 2000;
const MAX_OFFERED: usize = 40;

/// Returns the Documents folder, or else the home folder.
pub(crate) fn usual_folder() -> PathBuf {
    let home = std::env::home_dir().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    Some(home.join("Documents")).filter(|documents| documents.is_dir()).unwrap_or(home)
}

pub fn suggested(name: &str, extension: &str) -> PathBuf {
    usual_folder().join(format!("{}.{extension}", safe_stem(name)))
}

/// Turns any name into a safe file name, without an extension.
pub fn safe_stem(name: &str) -> String {
    let safe = |letter: char| if letter.is_ascii() && !letter.is_alphanumeric() { '-' } else { letter };
    let stem: String = name.chars().take(MAX_STEM_CHARS).map(safe).collect();
    Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("dog").into()
}

/// Parses a typed path, which may be in a file manager's quotes or begin with a shell's `~`.
pub fn parse_typed_path(typed: &str) -> PathBuf {
    let path = Path::new(typed.trim().trim_matches('"'));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// Returns `path` itself if it is a folder, and otherwise its parent folder.
pub(crate) fn folder_of(path: &Path) -> &Path {
    if path.is_dir() { path } else { path.parent().unwrap_or(path) }
}

/// Lists the entries for a file picker, each with the name to show: the parent folder, the files in `folder` with this
/// extension, and then its subfolders.
pub(crate) fn choices(folder: &Path, extension: &str) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_READ);
    let choices = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let path = entry.path();
        let is_folder = entry.file_type().ok()?.is_dir();
        let is_wanted = is_folder || path.extension().is_some_and(|its| its.eq_ignore_ascii_case(extension));
        (is_wanted && !name.starts_with('.')).then_some((is_folder, name, path))
    });
    let mut choices: Vec<_> = choices.collect();
    choices.sort();
    let named = |(is_folder, name, path)| (if is_folder { format!("{name}/") } else { name }, path);
    let parent = if folder.is_dir() { folder.parent() } else { None };
    let up = parent.map(|parent| ("../".into(), parent.into()));
    up.into_iter().chain(choices.into_iter().take(MAX_OFFERED).map(named)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_dogs_name_makes_a_file_in_the_usual_folder() {
        for (dog, file) in [("Mr Rex", "Mr-Rex.csv"), ("../..", "dog.csv"), ("ポチ/2", "ポチ-2.csv")] {
            assert_eq!(suggested(dog, "csv"), usual_folder().join(file));
        }
    }
}
