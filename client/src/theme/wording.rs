//! Tidies the server's text for display.

/// A trick's name as people read it: `roll over` for `roll_over`.
pub fn trick_name(name: &str) -> &str {
    if name == "roll_over" { "roll over" } else { name }
}

/// Rewrites any trick's name in a sentence as people read it.
pub fn readable(text: &str) -> String {
    text.replace("roll_over", trick_name("roll_over"))
}

/// Makes a sentence of an error's text, with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    let stop = (!text.ends_with(['!', '?', '。'])).then_some('.');
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(stop).collect()
}
