//! Small helpers that prepare text for display.

use std::path::Path;

use courtyard_protocol::TupleLine;

/// The most characters of a server's text that are shown.
const MAX_CHARS: usize = 400;

/// Cuts a server's text to a length that cannot swamp the window.
pub fn clipped(words: &str) -> String {
    words.chars().take(MAX_CHARS).collect()
}

/// Returns a trick's name as people read it: `roll over` for `roll_over`.
pub fn trick_name(name: &str) -> String {
    if name == "leave" { "leave it".into() } else { readable(name) }
}

/// Rewrites any trick's name in a sentence as people read it.
pub fn readable(text: &str) -> String {
    text.replace("roll_over", "roll over").replace("go_to", "go to mat")
}

/// Says what an action tuple's trick is done to, how long it lasts and what else must hold, with a comma before each
/// part: `, aimed at the mat, until released, only when you are walking`. It is empty for a plain tuple.
pub fn qualifiers(tuple: &TupleLine) -> String {
    let mut words = String::new();
    if !["", "trainer"].contains(&tuple.target.as_str()) {
        words += &format!(", aimed at the {}", tuple.target);
    }
    if !tuple.duration.is_empty() {
        words += &format!(", {}", tuple.duration);
    }
    if !tuple.conditions.is_empty() {
        words += &format!(", only when {}", tuple.conditions.join(" and "));
    }
    words
}

/// Returns the notice that a file has been written.
pub fn saved_as(path: &Path) -> String {
    format!("saved as {}", path.display())
}
