//! From text to a syntax tree, and taking apart the calls and assignments that hold expressions.

use cel::common::ast::{EntryExpr, Expr, IdedExpr};

use crate::limits::EXPRESSION_CHARS;
use crate::name::is_word_char;
use crate::report::Flaw;

/// The parser recurses, so this keeps it within a thread's stack.
const DEEPEST: u16 = 24;
/// CEL's names are ASCII, so any other letter is spelled out between two of these while it parses.
const ESCAPE: &str = "_0U_";

pub(super) fn parse(source: &str) -> Result<IdedExpr, Flaw> {
    if source.chars().count() > EXPRESSION_CHARS {
        return Err(Flaw::limit("characters in an expression", EXPRESSION_CHARS));
    }
    let ascii: String = scan(source)
        .map(|Spot { c, quoted, .. }| match c {
            _ if quoted || c.is_ascii() => c.to_string(),
            _ if c.is_whitespace() => " ".into(),
            _ if is_word_char(c) => format!("{ESCAPE}{:x}{ESCAPE}", u32::from(c)),
            _ => c.to_string(),
        })
        .collect();
    let parser = cel::parser::Parser::default().max_recursion_depth(DEEPEST).error_recovery_limit(1);
    let mut tree = parser.parse(&ascii).map_err(|errors| {
        let cause = errors.errors.first().map_or("", |error| &error.msg);
        if errors.errors.iter().any(|error| error.msg.contains("Recursion limit")) {
            let text = format!("an expression has more than {DEEPEST} brackets inside each other, or steps in a row");
            return Flaw::new("limit", text, "keep a part of it in a variable, with an effect of its own");
        }
        Flaw::new("syntax", format!("`{}` cannot be read: {}", source.trim(), in_plain_words(cause)), hint(source))
    })?;
    restore_names(&mut tree);
    Ok(tree)
}

/// The parser speaks of tokens and alternatives, and quotes the part that it stumbled on.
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
    parts.map(|(index, part)| letter(part).filter(|_| index % 2 == 1).unwrap_or_else(|| part.into())).collect()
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
            call.target.iter_mut().map(|it| &mut **it).chain(&mut call.args).for_each(restore_names);
        }
        Expr::List(list) => list.elements.iter_mut().for_each(restore_names),
        Expr::Map(map) => {
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                    [&mut entry.key, &mut entry.value].into_iter().for_each(restore_names);
                }
            }
        }
        Expr::Comprehension(each) => {
            each.iter_var = unescaped(&each.iter_var);
            [&mut each.iter_range, &mut each.loop_step].into_iter().for_each(restore_names);
        }
        _ => {}
    }
}

/// One character, and what it is inside of. A bracket is at the depth of what is round it.
pub(super) struct Spot {
    pub at: usize,
    pub c: char,
    pub quoted: bool,
    pub depth: i32,
}

pub(super) fn scan(source: &str) -> impl Iterator<Item = Spot> {
    let mut quote = None;
    let mut escaped = false;
    let mut depth = 0;
    source.char_indices().map(move |(at, c)| {
        let quoted = quote.is_some() || matches!(c, '\'' | '"');
        let mut own_depth = depth;
        match (quote, c) {
            (Some(_), _) if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == c => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => (depth, own_depth) = (depth - 1, depth - 1),
            _ => {}
        }
        Spot { at, c, quoted, depth: own_depth }
    })
}

/// The name and arguments of `name(a, b)`, or of a bare `name`.
pub(crate) fn split_call(source: &str) -> Option<(&str, Vec<&str>)> {
    let Some((name, rest)) = source.split_once('(') else { return Some((source.trim(), Vec::new())) };
    let inside = rest.trim_end().strip_suffix(')')?;
    let mut arguments = Vec::new();
    let mut start = 0;
    for comma in scan(inside).filter(|spot| spot.c == ',' && !spot.quoted && spot.depth == 0) {
        arguments.push(inside[start..comma.at].trim());
        start = comma.at + 1;
    }
    arguments.extend(Some(inside[start..].trim()).filter(|last| start > 0 || !last.is_empty()));
    Some((name.trim(), arguments))
}

/// The two sides of `target = value`. The target keeps the sign of a `+=` or a `-=`.
pub(crate) fn split_assignment(source: &str) -> Option<(&str, &str)> {
    let mut signs = scan(source).filter(|spot| spot.c == '=' && !spot.quoted && spot.depth == 0);
    let (target, value) = source.split_at(signs.next()?.at);
    let is_comparison = target.ends_with(['!', '<', '>']) || value.starts_with("==");
    (!is_comparison).then(|| (target.trim(), value[1..].trim()))
}
