//! Tidies the server's text for display.

pub use courtyard_link::client::text::{qualifiers, readable, trick_name};

/// Makes a sentence of an error's text, with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    let stop = (!text.ends_with(['!', '?', '。'])).then_some('.');
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(stop).collect()
}
