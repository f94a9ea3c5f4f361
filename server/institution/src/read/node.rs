//! TOML as a tree in the order written, in which every value knows its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tokens::{DEEPEST, too_deep_at};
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
        if let Some(at) = too_deep_at(source) {
            return Err((lines.at(at), Flaw::limit("lists and tables inside each other", DEEPEST)));
        }
        let table = DeTable::parse(source).map_err(|error| {
            let line = lines.at(error.span().map_or(0, |span| span.start));
            let written = source.lines().nth(line - 1).unwrap_or_default();
            let fix = if written.contains(['“', '”', '‘', '’']) {
                "use straight quotes"
            } else if written
                .split('=')
                .nth(1)
                .is_some_and(|it| it.trim().starts_with("True") || it.trim().starts_with("False"))
            {
                "write true and false in lower case"
            } else if error.message().contains("duplicate key")
                && [".arcs]", ".staff]"].iter().any(|it| written.contains(it))
            {
                "give every arc and every member of staff double brackets, as in [[scenes.Hall.arcs]]"
            } else if error.message().contains("duplicate key") {
                "this key or heading is written twice: remove or rename one of them"
            } else if error.message().contains("recurs") {
                "do not put so many lists or tables inside each other"
            } else if error.message().contains("escape") {
                "inside double quotes, write a backslash twice"
            } else {
                "put text in double quotes and a comma between items, and close every quote and bracket"
            };
            (line, Flaw::new("syntax", format!("this line cannot be read as TOML: {}", error.message()), fix))
        })?;
        Ok(Self { line: 1, form: lines.table(table.get_ref()) })
    }

    /// One value, such as `[1, 2]`.
    pub fn single(source: &str) -> Result<Self, String> {
        if too_deep_at(source).is_some() {
            return Err("it has too many lists and tables inside each other".into());
        }
        let value = DeValue::parse(source)
            .map_err(|error| format!("it is not written as in a rule file: {}", error.message()))?;
        Ok(Lines::of(source).node(&value, 0))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Form::Table(entries) = &self.form else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// The line of a key, or else of its table.
    pub fn line_of(&self, key: &str) -> usize {
        self.get(key).unwrap_or(self).line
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
