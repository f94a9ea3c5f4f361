//! Matching of names as people type them, and suggestions for misspelt ones.

use unicode_normalization::UnicodeNormalization;

/// Invisible suffix on the name of a scripted member of staff, so that no person can be mistaken for one.
pub(crate) const SCRIPT_MARK: char = '\u{2060}';

/// Normalises a name for comparison, so that case, spacing and Unicode form make no difference.
pub(crate) fn key(name: &str) -> String {
    if name.is_ascii() {
        return name.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase()).collect();
    }
    let folded = name.nfkc().collect::<String>().to_uppercase().to_lowercase();
    folded.nfkc().filter(|c| !c.is_whitespace() && *c != SCRIPT_MARK).collect()
}

/// Returns a name for display, without the suffix that marks scripted staff.
pub(crate) fn shown(name: &str) -> &str {
    name.trim_end_matches(SCRIPT_MARK)
}

pub(crate) fn is_script(name: &str) -> bool {
    name.ends_with(SCRIPT_MARK)
}

/// Returns whether a character is a control character, or a Unicode mark that hides or reorders text.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Returns whether a character can be part of a variable's name. Many writing systems need marks that are not letters.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c) || c == '\u{200c}'
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(is_word_char)
}

/// Finds a typed name among `names`: an exact match if there is one, or else one that differs only in case or spacing.
pub(crate) fn find<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let wanted = key(typed);
    names.clone().find(|name| *name == typed).or_else(|| names.into_iter().find(|name| key(name) == wanted))
}

/// Suggests a correction for a name that is not among `names`: the nearest of them, or else a list of them.
pub(crate) fn advice<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const LISTED: usize = 16;
    let names: Vec<&str> = names.into_iter().map(shown).collect();
    let wanted: String = key(typed).chars().take(2 * crate::limits::NAME_CHARS).collect();
    let distances = names.iter().map(|name| (strsim::osa_distance(&wanted, &key(name)), name));
    let (distance, nearest) = distances.min_by_key(|(distance, _)| *distance)?;
    Some(if distance <= wanted.chars().count() / 3 {
        format!("did you mean {nearest}?")
    } else {
        let more = if names.len() > LISTED { ", …" } else { "" };
        format!("use one of: {}{more}", names[..names.len().min(LISTED)].join(", "))
    })
}

/// Returns the error message for a typed name that matches no thing of its `kind`, with a suggestion.
pub(crate) fn unknown<'a>(kind: &str, typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let advice = advice(typed, names).map(|advice| format!("; {advice}")).unwrap_or_default();
    format!("there is no {kind} called {:?}{advice}", typed.chars().take(80).collect::<String>())
}
