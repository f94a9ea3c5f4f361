use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use unicode_normalization::UnicodeNormalization;

use crate::limits::NAME_CHARS;

/// Why a name cannot be used.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {0} characters")]
    TooLong(usize),
    #[error("it holds the invisible character U+{:04X}", u32::from(*.0))]
    Invisible(char),
}

/// Returns a name or a typed word as it is stored and shown: in Unicode's composed form (NFC), trimmed, and with single
/// spaces between words.
#[doc(hidden)]
pub fn clean_name(typed: &str) -> Result<String, NameError> {
    clean_text(typed, NAME_CHARS)
}

/// Cleans a line of text as [`clean_name`] does, with another limit on its length.
#[doc(hidden)]
pub fn clean_text(typed: &str, longest: usize) -> Result<String, NameError> {
    let name: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
    if let Some(invisible) = name.chars().find(|&c| is_invisible(c)) {
        Err(NameError::Invisible(invisible))
    } else if name.chars().all(|c| c == ' ' || is_blank(c)) {
        Err(NameError::Empty)
    } else if name.chars().count() > longest {
        Err(NameError::TooLong(longest))
    } else {
        Ok(name)
    }
}

/// Returns the key by which names are compared. It ignores case, Unicode form and characters that show nothing.
#[doc(hidden)]
pub fn name_key(name: &str) -> String {
    if name.is_ascii() {
        return name.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    }
    let shown: String = name.nfkc().filter(|&c| !is_blank(c)).collect();
    shown.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase().to_lowercase().nfkc().collect()
}

/// Whether a character shows nothing: it is one of Unicode's default ignorable code points, or the Braille pattern with
/// no dots.
fn is_blank(c: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) || c == '\u{2800}'
}

/// Whether a character is a control, or a mark that hides or reorders text. Joiners are not: Persian and emoji need
/// them.
fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_tidied_or_refused() {
        assert_eq!(clean_name("  Zoe\u{308}   Two\r\n").as_deref(), Ok("Zoë Two"));
        assert_eq!(clean_name(" \t"), Err(NameError::Empty));
        assert_eq!(clean_name("\u{3164} \u{200d}"), Err(NameError::Empty));
        assert_eq!(clean_name(&"犬".repeat(33)), Err(NameError::TooLong(32)));
        assert_eq!(clean_name("a\u{1b}[2J"), Err(NameError::Invisible('\u{1b}')));
    }

    #[test]
    fn keys_ignore_case_and_form() {
        assert_eq!(name_key("STRASSE"), name_key("Straße"));
        assert_eq!(name_key("Ａnn"), name_key("ann"));
        for disguise in ["a\u{ad}nn", "ann\u{200d}", "ann \u{3164}", "\u{2800}ann\u{fe0f}", "ann\u{e0041}"] {
            assert_eq!(name_key(disguise), "ann");
        }
        assert_ne!(name_key("ann"), name_key("anne"));
    }
}
