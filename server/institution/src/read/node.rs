//! TOML as a tree in the order written, in which every value knows its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::report::Flaw;
use crate::value::Type;
use crate::{Value, Values, name};

pub(crate) struct Node {
    pub line: usize,
    pub form: Form,
}

pub(crate) enum Form {
    Text(String),
    Int(i64),
    Float(f64),
    Bool(bool),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
}

/// Where each line of a text starts.
struct Lines(Vec<usize>);

impl Lines {
    fn of(source: &str) -> Self {
        Self([0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|start| *start <= offset)
    }

    fn node(&self, value: &Spanned<DeValue>, offset: usize) -> Node {
        let form = match value.get_ref() {
            DeValue::String(text) => Form::Text(text.to_string()),
            DeValue::Integer(it) => Form::Int(i64::from_str_radix(it.as_str(), it.radix()).unwrap_or(i64::MAX)),
            DeValue::Float(number) => Form::Float(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(truth) => Form::Bool(*truth),
            DeValue::Datetime(date) => Form::Text(date.to_string()),
            DeValue::Array(items) => Form::List(items.iter().map(|item| self.node(item, item.span().start)).collect()),
            DeValue::Table(table) => self.table(table),
        };
        Node { line: self.at(offset), form }
    }

    fn table(&self, table: &DeTable) -> Form {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        Form::Table(
            entries.into_iter().map(|(key, it)| (key.get_ref().to_string(), self.node(it, key.span().start))).collect(),
        )
    }
}

impl Node {
    pub fn document(source: &str) -> Result<Self, (usize, Flaw)> {
        let lines = Lines::of(source);
        let table = DeTable::parse(source).map_err(|error| {
            let line = lines.at(error.span().map_or(0, |span| span.start));
            let written = source.lines().nth(line - 1).unwrap_or_default();
            let fix = if written.contains(['“', '”', '‘', '’']) {
                "use straight quotes"
            } else if written.contains('\u{a0}') {
                "replace the no-break space with a plain one"
            } else {
                "put text in double quotes, a comma between items, and each key once"
            };
            (line, Flaw::new("syntax", format!("this is not TOML: {}", error.message()), fix))
        })?;
        Ok(Self { line: 1, form: lines.table(table.get_ref()) })
    }

    /// One value, such as `[1, 2]`.
    pub fn single(source: &str) -> Result<Self, String> {
        let value = DeValue::parse(source)
            .map_err(|error| format!("it is not written as in a rule file: {}", error.message()))?;
        Ok(Lines::of(source).node(&value, 0))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Form::Table(entries) = &self.form else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// A list's items. Anything else stands for a list of one.
    pub fn items(&self) -> &[Node] {
        if let Form::List(items) = &self.form { items } else { std::slice::from_ref(self) }
    }

    /// This as a value of a type, or the line of the part that is not one, and why.
    pub fn value(&self, kind: &Type) -> Result<Value, (usize, String)> {
        let here = |cause: String| (self.line, cause);
        let value = match (&self.form, kind) {
            (Form::Text(text), _) if kind.is_single() => kind.read(text).map_err(here)?,
            (Form::Int(number), _) if kind.is_text() => kind.read(&number.to_string()).map_err(here)?,
            (Form::Int(number), _) => Value::Int(*number),
            (Form::Bool(truth), _) => Value::Bool(*truth),
            (Form::List(items), Type::List(item)) => {
                Value::List(items.iter().map(|it| it.value(item)).collect::<Result<_, _>>()?)
            }
            (Form::Table(entries), Type::Map(item)) => Value::Map(
                entries.iter().map(|(key, it)| Ok((key.clone(), it.value(item)?))).collect::<Result<_, _>>()?,
            ),
            (Form::Table(entries), Type::Record(record)) => {
                let fields = || record.parts.iter().map(|(name, _)| name.as_str());
                if let Some((key, node)) = entries.iter().find(|(key, _)| !fields().any(|field| field == key)) {
                    return Err((node.line, name::unknown(&format!("field of {}", record.name), key, fields())));
                }
                let field = |(name, kind): &(String, Type)| {
                    let node = self.get(name).ok_or_else(|| here(format!("a {} needs a {name}", record.name)))?;
                    Ok((name.clone(), node.value(kind).map_err(|(line, cause)| (line, format!("{name}: {cause}")))?))
                };
                Value::Map(record.parts.iter().map(field).collect::<Result<Values, _>>()?)
            }
            _ => return Err(here(format!("it is not of the type {kind}"))),
        };
        kind.admit(&value).map(|()| value).map_err(here)
    }
}

/// TOML wants quotes round a key that is not ASCII, which nobody expects of a name in their own
/// language. This adds them, and leaves every line where it was.
pub(crate) fn with_keys_quoted(source: &str) -> String {
    let is_bare = |c: char| name::is_word_char(c) || c == '-';
    let (mut quoted, mut rest) = (String::with_capacity(source.len()), source);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest, first),
            _ if is_bare(first) => rest.find(|c| !is_bare(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        if is_bare(first) && !token.is_ascii() {
            quoted.extend(["\"", token, "\""]);
        } else {
            quoted.push_str(if matches!(first, '\u{a0}' | '\u{3000}') { " " } else { token });
        }
        rest = after;
    }
    quoted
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
            // A long string may end with one or two quotes of its own.
            let run = if fence.len() == 1 { 1 } else { text[at..].chars().take_while(|c| *c == quote).count() };
            return at + run;
        }
    }
    text.len()
}
