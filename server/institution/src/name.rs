//! Comparing names as people type them.

use unicode_normalization::UnicodeNormalization;

/// Ends the name of a scripted member of staff, so that no person can be taken for one. It is never shown.
pub(crate) const SCRIPT_MARK: char = '\u{2060}';

/// What two names share when they differ only in case, spacing or Unicode form.
pub(crate) fn key(name: &str) -> String {
    if name.is_ascii() {
        return name.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase()).collect();
    }
    let folded = name.nfkc().collect::<String>().to_uppercase().to_lowercase();
    folded.nfkc().filter(|c| !c.is_whitespace() && *c != SCRIPT_MARK).collect()
}

pub(crate) fn shown(name: &str) -> &str {
    name.trim_end_matches(SCRIPT_MARK)
}

pub(crate) fn is_script(name: &str) -> bool {
    name.ends_with(SCRIPT_MARK)
}

/// Controls, and marks that hide or reorder text.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Whether a character can be part of a variable's name. Many scripts need marks that are not letters.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c) || c == '\u{200c}'
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(is_word_char)
}

/// The name that was typed: the very same if there is one, or else one that differs only in case or spacing.
pub(crate) fn find<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let wanted = key(typed);
    names.clone().find(|name| *name == typed).or_else(|| names.into_iter().find(|name| key(name) == wanted))
}

/// Advice for a name that is not among `names`: the nearest of them, or else what they are.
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

/// A sentence for somebody who typed the name of a `kind` of thing that does not exist.
pub(crate) fn unknown<'a>(kind: &str, typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let advice = advice(typed, names).map(|advice| format!("; {advice}")).unwrap_or_default();
    format!("there is no {kind} called {:?}{advice}", typed.chars().take(80).collect::<String>())
}
