//! Parsing of expressions into syntax trees, and splitting of the assignments that contain them.

use cel::common::ast::{EntryExpr, Expr, IdedExpr};

use crate::limits::EXPRESSION_CHARS;
use crate::name::is_word_char;
use crate::report::Flaw;

/// Maximum nesting of an expression. The parser recurses, so this keeps it within a thread's stack.
const MAX_DEPTH: u16 = 24;
/// Delimiter for escaping non-ASCII letters in an expression's names. CEL's names must be ASCII, so before parsing each
/// other letter is rewritten as its code in hex between two of these delimiters.
const ESCAPE: &str = "_0U_";

pub(super) fn parse(source: &str) -> Result<IdedExpr, Flaw> {
    if source.chars().count() > EXPRESSION_CHARS {
        return Err(Flaw::limit("characters in an expression", EXPRESSION_CHARS));
    }
    let ascii: String = scan(source)
        .map(|ScannedChar { c, quoted, .. }| match c {
            _ if quoted || c.is_ascii() => c.to_string(),
            _ if c.is_whitespace() => " ".into(),
            _ if is_word_char(c) => format!("{ESCAPE}{:x}{ESCAPE}", u32::from(c)),
            _ => c.to_string(),
        })
        .collect();
    let parser = cel::parser::Parser::default().max_recursion_depth(MAX_DEPTH).error_recovery_limit(1);
    let mut tree = parser.parse(&ascii).map_err(|errors| {
        let cause = errors.errors.first().map_or("", |error| &error.msg);
        if errors.errors.iter().any(|error| error.msg.contains("Recursion limit")) {
            let text = format!("an expression has more than {MAX_DEPTH} brackets inside each other, or steps in a row");
            return Flaw::new("limit", text, "keep a part of it in a variable, with an effect of its own");
        }
        Flaw::new("syntax", format!("`{}` cannot be read: {}", source.trim(), in_plain_words(cause)), hint(source))
    })?;
    restore_names(&mut tree);
    Ok(tree)
}

/// Rewords an error from the CEL parser, which speaks of tokens and alternatives, for the author of a rule file.
fn in_plain_words(cause: &str) -> String {
    let cause = cause.split(" expecting").next().unwrap_or_default().trim_start_matches("Syntax error: ");
    let stumbled_on = cause.split_once('\'').map(|(_, part)| part.strip_suffix('\'').unwrap_or(part));
    unescaped(&match stumbled_on {
        _ if cause.contains("<EOF>") => "it ends too soon".into(),
        Some(part) if !cause.starts_with("missing") => format!("`{}` is out of place", part.trim()),
        _ => cause.into(),
    })
}

fn hint(source: &str) -> &'static str {
    if source.contains(['‘', '’', '“', '”']) {
        "use straight quotes, as in 'text'"
    } else if split_assignment(source).is_some() {
        "compare with ==, not ="
    } else if source.split_whitespace().any(|word| ["and", "or", "not"].contains(&word)) {
        "write && for and, || for or, and ! for not"
    } else {
        "check that brackets and quotes are closed, and that each sign has a value on both sides"
    }
}

fn unescaped(text: &str) -> String {
    let letter = |hex: &str| u32::from_str_radix(hex, 16).ok().and_then(char::from_u32).map(String::from);
    let parts = text.split(ESCAPE).enumerate();
    let unescape = |(index, part): (usize, &str)| match letter(part) {
        Some(letter) if index % 2 == 1 => letter,
        _ => part.to_owned(),
    };
    parts.map(unescape).collect()
}

fn restore_names(tree: &mut IdedExpr) {
    match &mut tree.expr {
        Expr::Ident(name) => *name = unescaped(name),
        Expr::Select(select) => {
            select.field = unescaped(&select.field);
            restore_names(&mut select.operand);
        }
        Expr::Call(call) => {
            call.func_name = unescaped(&call.func_name);
            if let Some(target) = &mut call.target {
                restore_names(target);
            }
            for argument in &mut call.args {
                restore_names(argument);
            }
        }
        Expr::List(list) => {
            for element in &mut list.elements {
                restore_names(element);
            }
        }
        Expr::Map(map) => {
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                    restore_names(&mut entry.key);
                    restore_names(&mut entry.value);
                }
            }
        }
        Expr::Comprehension(each) => {
            each.iter_var = unescaped(&each.iter_var);
            restore_names(&mut each.iter_range);
            restore_names(&mut each.loop_step);
        }
        _ => {}
    }
}

/// One character of an expression, with whether it is inside quotes and how deep inside brackets. A bracket has the
/// depth of the text around it.
pub(crate) struct ScannedChar {
    pub at: usize,
    pub c: char,
    pub quoted: bool,
    pub depth: i32,
}

/// Returns each character of an expression, with its quoting and bracket depth.
pub(crate) fn scan(source: &str) -> impl Iterator<Item = ScannedChar> {
    let mut quote = None;
    let mut escaped = false;
    let mut depth = 0;
    source.char_indices().map(move |(at, c)| {
        let quoted = quote.is_some() || matches!(c, '\'' | '"');
        let mut own_depth = depth;
        match (quote, c) {
            (Some(_), _) if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == c => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => {
                depth -= 1;
                own_depth = depth;
            }
            _ => {}
        }
        ScannedChar { at, c, quoted, depth: own_depth }
    })
}

/// Splits `target = value` into its two sides, or returns `None` if the text is no assignment. For `+=` or `-=`, the
/// `+` or `-` stays at the end of the target.
pub(crate) fn split_assignment(source: &str) -> Option<(&str, &str)> {
    let mut signs = scan(source).filter(|scanned| scanned.c == '=' && !scanned.quoted && scanned.depth == 0);
    let (target, value) = source.split_at(signs.next()?.at);
    let is_comparison = target.ends_with(['!', '<', '>']) || value.starts_with("==");
    (!is_comparison).then(|| (target.trim(), value[1..].trim()))
}
