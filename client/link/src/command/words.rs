//! Helpers that split a typed line into words and names.

use courtyard_protocol::clean_name;

use super::CommandError;

const QUOTES: [(char, char); 3] = [('"', '"'), ('\'', '\''), ('“', '”')];

/// Checks and normalises a name, which may be in quotes. `what` is the noun that an error uses for it.
pub(crate) fn parse_name(what: &'static str, text: &str) -> Result<String, CommandError> {
    clean_name(unquoted(text.trim())).map_err(|error| CommandError::BadName { what, error })
}

/// Parses a name that may have its institution's name before it, as in `DogShow.Ring`.
pub(super) fn parse_qualified_name(what: &'static str, text: &str) -> Result<String, CommandError> {
    match unquoted(text).split_once('.') {
        Some((institution, name)) => Ok(format!("{}.{}", parse_name(what, institution)?, parse_name(what, name)?)),
        None => parse_name(what, text),
    }
}

/// Splits text into its first word and the trimmed rest, which may be empty.
pub(super) fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

/// Splits text into its first word or quoted phrase, and the rest. Returns `None` for a single unquoted word.
pub(super) fn first_and_rest(text: &str) -> Option<(&str, &str)> {
    let quoted = QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.split_once(close));
    let (first, rest) = quoted.or_else(|| text.split_once(char::is_whitespace))?;
    Some((first, rest.trim()))
}

/// Splits text before its last word. Returns `None` for a single word.
pub(super) fn rest_and_last(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(char::is_whitespace).map(|(rest, last)| (rest.trim(), last))
}

/// Strips one pair of surrounding quotes, such as a file manager adds to a copied path.
pub(crate) fn unquoted(text: &str) -> &str {
    QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}
