//! A small lexer that runs before the TOML parser, to do two things that the `toml` crate does not: accept bare keys
//! that are not ASCII, and limit the total depth of nesting.

use crate::name;

/// Maximum nesting of lists and tables in a rule file. Both reading and dropping its tree recurse, so a deeper one
/// could overflow the stack.
pub(super) const MAX_DEPTH: usize = 256;

/// Puts quotes round each bare key that is not ASCII, and turns no-break and ideographic spaces into plain ones. TOML
/// demands the quotes, but nobody expects that of a name in their own language. Line numbers are unchanged.
pub(crate) fn with_keys_quoted(source: &str) -> String {
    let mut quoted = String::with_capacity(source.len());
    for (_, token) in tokens(source) {
        if token.starts_with(is_bare) && !token.is_ascii() {
            quoted.extend(["\"", token, "\""]);
        } else {
            quoted.push_str(if matches!(token, "\u{a0}" | "\u{3000}") { " " } else { token });
        }
    }
    quoted
}

/// Returns the offset at which a text nests too deeply, if it does. The TOML parser limits brackets and dotted keys
/// separately, so the two together can still overflow the stack.
pub(super) fn too_deep_at(source: &str) -> Option<usize> {
    let mut depth = 0;
    let mut open = Vec::new();
    for (at, token) in tokens(source) {
        match token {
            "." => depth += 1,
            "[" | "{" => {
                depth += 1;
                open.push(depth);
            }
            "]" | "}" => depth = open.pop().map_or(0, |inside| inside - 1),
            "," => depth = open.last().copied().unwrap_or(0),
            "\n" if open.is_empty() => depth = 0,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Some(at);
        }
    }
    None
}

fn is_bare(c: char) -> bool {
    name::is_word_char(c) || c == '-'
}

/// Splits TOML into comments, strings, words and single other characters, each with its byte offset.
fn tokens(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &source[at..];
        let length = match rest.chars().next()? {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            quote @ ('"' | '\'') => string_length(rest, quote),
            first if is_bare(first) => rest.find(|c| !is_bare(c)).unwrap_or(rest.len()),
            first => first.len_utf8(),
        };
        at += length;
        Some((at - length, &rest[..length]))
    })
}

fn string_length(text: &str, quote: char) -> usize {
    let triple = quote.to_string().repeat(3);
    let fence = if text.starts_with(&triple) { triple.as_str() } else { &triple[..1] };
    let mut characters = text.char_indices().skip(fence.len());
    while let Some((at, c)) = characters.next() {
        if c == '\\' && quote == '"' {
            characters.next();
        } else if c == '\n' && fence.len() == 1 {
            return at;
        } else if text[at..].starts_with(fence) {
            // A multi-line string may end with one or two quotes of its own, before the closing three.
            let run = if fence.len() == 1 { 1 } else { text[at..].chars().take_while(|c| *c == quote).count() };
            return at + run;
        }
    }
    text.len()
}
