//! A server's words, as they are shown.

/// A trick's name as it is read.
pub fn trick_name(name: &str) -> &str {
    if name == "roll_over" { "roll over" } else { name }
}

/// A sentence that may name a trick.
pub fn readable(text: &str) -> String {
    text.replace("roll_over", trick_name("roll_over"))
}

/// An error's text, with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    let stop = (!text.ends_with(['!', '?', '。'])).then_some('.');
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(stop).collect()
}
