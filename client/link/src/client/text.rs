//! Small helpers that prepare text for display.

use std::path::Path;

/// The most characters of a server's text that are shown.
const MAX_CHARS: usize = 400;

/// Cuts a server's text to a length that cannot swamp the window.
pub fn clipped(words: &str) -> String {
    words.chars().take(MAX_CHARS).collect()
}

/// Returns a trick's name as people read it: `roll over` for `roll_over`.
pub fn trick_name(name: &str) -> &str {
    if name == "roll_over" { "roll over" } else { name }
}

/// Rewrites any trick's name in a sentence as people read it.
pub fn readable(text: &str) -> String {
    text.replace("roll_over", trick_name("roll_over"))
}

/// Returns the notice that a file has been written.
pub fn saved_as(path: &Path) -> String {
    format!("saved as {}", path.display())
}
