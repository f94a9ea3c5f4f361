//! A parsed TOML document as a tree that keeps the order of keys and the line of every value.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::lexer::{MAX_DEPTH, too_deep_at};
use crate::report::Flaw;
use crate::value::{Type, ValueError};
use crate::{Value, Values, name};

/// A TOML value, with the line on which it is written.
pub(crate) struct Node {
    pub line: usize,
    pub content: Content,
}

pub(crate) enum Content {
    Text(String),
    Int(i64),
    Float(f64),
    Bool(bool),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
}

/// The byte offset at which each line of a text starts, for turning offsets into line numbers.
struct Lines(Vec<usize>);

impl Lines {
    fn of(source: &str) -> Self {
        Self([0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|start| *start <= offset)
    }

    fn node(&self, value: &Spanned<DeValue>, offset: usize) -> Node {
        let content = match value.get_ref() {
            DeValue::String(text) => Content::Text(text.to_string()),
            DeValue::Integer(it) => Content::Int(i64::from_str_radix(it.as_str(), it.radix()).unwrap_or(i64::MAX)),
            DeValue::Float(number) => Content::Float(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(truth) => Content::Bool(*truth),
            DeValue::Datetime(date) => Content::Text(date.to_string()),
            DeValue::Array(items) => {
                Content::List(items.iter().map(|item| self.node(item, item.span().start)).collect())
            }
            DeValue::Table(table) => self.table(table),
        };
        Node { line: self.at(offset), content }
    }

    fn table(&self, table: &DeTable) -> Content {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        Content::Table(
            entries.into_iter().map(|(key, it)| (key.get_ref().to_string(), self.node(it, key.span().start))).collect(),
        )
    }
}

/// Suggests a fix for a line that is not valid TOML. The parser's errors have no kinds, so this goes by their text.
fn syntax_fix(line: &str, error: &str) -> &'static str {
    let value = line.split('=').nth(1).unwrap_or_default().trim();
    let is_duplicate = error.contains("duplicate key");
    if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes"
    } else if value.starts_with("True") || value.starts_with("False") {
        "write true and false in lower case"
    } else if is_duplicate && (line.contains(".arcs]") || line.contains(".staff]")) {
        "give every arc and every member of staff double brackets, as in [[scenes.Hall.arcs]]"
    } else if is_duplicate {
        "this key or heading is written twice: remove or rename one of them"
    } else if error.contains("recurs") {
        "do not put so many lists or tables inside each other"
    } else if error.contains("escape") {
        "inside double quotes, write a backslash twice"
    } else {
        "put text in double quotes and a comma between items, and close every quote and bracket"
    }
}

impl Node {
    pub fn document(source: &str) -> Result<Self, (usize, Flaw)> {
        let lines = Lines::of(source);
        if let Some(at) = too_deep_at(source) {
            return Err((lines.at(at), Flaw::limit("lists and tables inside each other", MAX_DEPTH)));
        }
        let table = DeTable::parse(source).map_err(|error| {
            let line = lines.at(error.span().map_or(0, |span| span.start));
            let written = source.lines().nth(line - 1).unwrap_or_default();
            let fix = syntax_fix(written, error.message());
            (line, Flaw::new("syntax", format!("this line cannot be read as TOML: {}", error.message()), fix))
        })?;
        Ok(Self { line: 1, content: lines.table(table.get_ref()) })
    }

    /// Parses a single TOML value, such as `[1, 2]`.
    pub fn single(source: &str) -> Result<Self, ValueError> {
        if too_deep_at(source).is_some() {
            return Err(ValueError::TooDeep);
        }
        let value = DeValue::parse(source).map_err(|error| ValueError::NotToml(error.message().into()))?;
        Ok(Lines::of(source).node(&value, 0))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Content::Table(entries) = &self.content else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// Returns the line of a key in this table, or the table's own line if the key is missing.
    pub fn line_of(&self, key: &str) -> usize {
        self.get(key).unwrap_or(self).line
    }

    /// Returns the items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    /// Converts this node to a value of the given type. An error comes with the line of the part at fault.
    pub fn value(&self, kind: &Type) -> Result<Value, (usize, ValueError)> {
        let here = |cause: ValueError| (self.line, cause);
        let value = match (&self.content, kind) {
            (Content::Text(text), _) if kind.is_scalar() => kind.read(text).map_err(here)?,
            (Content::Int(number), _) if kind.is_text() => kind.read(&number.to_string()).map_err(here)?,
            (Content::Int(number), _) => Value::Int(*number),
            (Content::Bool(truth), _) => Value::Bool(*truth),
            (Content::List(items), Type::List(item)) => {
                Value::List(items.iter().map(|it| it.value(item)).collect::<Result<_, _>>()?)
            }
            (Content::Table(entries), Type::Map(item)) => Value::Map(
                entries.iter().map(|(key, it)| Ok((key.clone(), it.value(item)?))).collect::<Result<_, _>>()?,
            ),
            (Content::Table(entries), Type::Record(record)) => {
                let fields = || record.parts.iter().map(|(name, _)| name.as_str());
                if let Some((key, node)) = entries.iter().find(|(key, _)| !fields().any(|field| field == key)) {
                    let unknown = name::unknown(&format!("field of {}", record.name), key, fields());
                    return Err((node.line, ValueError::UnknownName(unknown)));
                }
                let field = |(name, kind): &(String, Type)| {
                    let missing = || ValueError::RecordNeedsField { record: record.name.clone(), field: name.clone() };
                    let node = self.get(name).ok_or_else(|| here(missing()))?;
                    let in_field = |cause| ValueError::InField { field: name.clone(), cause: Box::new(cause) };
                    let value = node.value(kind).map_err(|(line, cause)| (line, in_field(cause)))?;
                    Ok((name.clone(), value))
                };
                Value::Map(record.parts.iter().map(field).collect::<Result<Values, _>>()?)
            }
            _ => return Err(here(ValueError::WrongType(kind.clone()))),
        };
        kind.validate(&value).map_err(here)?;
        Ok(value)
    }
}
