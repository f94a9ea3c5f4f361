//! The values that messages carry and variables hold, and their types.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{limits, name};

/// A person, a choice and a good are all text. A record is a map.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Text(String),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

/// Values by the names of their variables.
#[doc(hidden)]
pub type Values = BTreeMap<String, Value>;

impl Value {
    pub(crate) fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub(crate) fn int(&self) -> i64 {
        if let Self::Int(number) = self { *number } else { 0 }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Self> {
        if let Self::Map(entries) = self { entries.get(key) } else { None }
    }

    /// The people that a person, or a list of them, names. The empty name is nobody.
    pub(crate) fn people(&self) -> Vec<String> {
        let items = if let Self::List(items) = self { items.as_slice() } else { std::slice::from_ref(self) };
        let mut names: Vec<String> = items.iter().map(|it| it.text().to_owned()).filter(|it| !it.is_empty()).collect();
        names.sort();
        names.dedup();
        names
    }

    /// As a rule file would have it.
    pub(crate) fn to_toml(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let joined = |parts: Vec<String>| parts.join(", ");
        match self {
            Self::Text(text) => quoted(text),
            Self::List(items) => format!("[{}]", joined(items.iter().map(Self::to_toml).collect())),
            Self::Map(entries) => {
                let entry = |(key, value): (&String, &Self)| {
                    let is_bare = name::is_identifier(key) && key.is_ascii();
                    format!("{} = {}", if is_bare { key.clone() } else { quoted(key) }, value.to_toml())
                };
                format!("{{ {} }}", joined(entries.iter().map(entry).collect()))
            }
            other => other.to_string(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// As a person would read it.
impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<String> = match self {
            Self::Bool(truth) => return truth.fmt(out),
            Self::Int(number) => return number.fmt(out),
            Self::Text(text) => return text.replace(name::SCRIPT_MARK, "").fmt(out),
            Self::List(items) => items.iter().map(Self::to_string).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| format!("{} {value}", name::shown(key))).collect(),
        };
        parts.join(", ").fmt(out)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Int,
    Bool,
    Text,
    Person,
    /// Typed as text. The rules see only whether it was the sender's.
    Password,
    Choice(Arc<Named<String>>),
    Record(Arc<Named<(String, Type)>>),
    List(Box<Type>),
    /// Its keys are text.
    Map(Box<Type>),
    /// What is in an empty list, or has been reported already. It fits everywhere.
    Any,
}

/// A declared type, with its options or its fields.
#[derive(Debug, PartialEq)]
pub(crate) struct Named<Part> {
    pub name: String,
    pub parts: Vec<Part>,
}

impl Type {
    pub fn choice(name: &str, options: impl IntoIterator<Item = String>) -> Self {
        Self::Choice(Arc::new(Named { name: name.into(), parts: options.into_iter().collect() }))
    }

    pub fn list_of(self) -> Self {
        Self::List(self.into())
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Person | Self::Choice(_))
    }

    pub fn is_single(&self) -> bool {
        !matches!(self, Self::Record(_) | Self::List(_) | Self::Map(_))
    }

    /// The type as expressions see it.
    pub fn bound(&self) -> Self {
        if *self == Self::Password { Self::Bool } else { self.clone() }
    }

    /// Whether a value of one type could be a value of the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Text, it) | (it, Self::Text) => it.is_text(),
            (Self::Choice(a), Self::Choice(b)) => a.parts.iter().any(|option| b.parts.contains(option)),
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => a.agrees_with(b),
            (a, b) => a == b,
        }
    }

    /// What a variable starts as when the file does not say.
    pub fn blank(&self) -> Value {
        match self {
            Self::Int | Self::Any => Value::Int(0),
            Self::Bool | Self::Password => Value::Bool(false),
            Self::Text | Self::Person => "".into(),
            Self::Choice(choice) => choice.parts.first().map_or("", String::as_str).into(),
            Self::Record(record) => {
                Value::Map(record.parts.iter().map(|(name, it)| (name.clone(), it.blank())).collect())
            }
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(_) => Value::Map(BTreeMap::new()),
        }
    }

    /// Says why a value is not of this type, or is past a limit.
    pub fn admit(&self, value: &Value) -> Result<(), String> {
        let at_most = |size: usize, limit: usize, what: &str| {
            if size <= limit { Ok(()) } else { Err(format!("it has more than {limit} {what}")) }
        };
        match (self, value) {
            (Self::Any, _) | (Self::Bool | Self::Password, Value::Bool(_)) => Ok(()),
            (Self::Int, Value::Int(number)) if (-limits::NUMBER..=limits::NUMBER).contains(number) => Ok(()),
            (Self::Int, Value::Int(number)) => Err(format!("{number} is beyond the limit of {}", limits::NUMBER)),
            (Self::Text | Self::Person, Value::Text(text)) => {
                at_most(text.chars().count(), limits::TEXT_CHARS, "characters")
            }
            (Self::Choice(choice), Value::Text(text)) if choice.parts.contains(text) => Ok(()),
            (Self::Choice(choice), Value::Text(text)) => Err(choice.unknown(text)),
            (Self::List(item), Value::List(items)) => {
                at_most(items.len(), limits::ITEMS, "items")?;
                items.iter().try_for_each(|each| item.admit(each))
            }
            (Self::Map(item), Value::Map(entries)) => {
                at_most(entries.len(), limits::ITEMS, "entries")?;
                entries
                    .keys()
                    .try_for_each(|key| at_most(key.chars().count(), limits::TEXT_CHARS, "characters in a key"))?;
                entries.values().try_for_each(|each| item.admit(each))
            }
            (Self::Record(record), Value::Map(entries)) if entries.len() == record.parts.len() => record
                .parts
                .iter()
                .try_for_each(|(name, kind)| kind.admit(entries.get(name).ok_or(format!("it has no {name}"))?)),
            _ => Err(format!("it is not of the type {self}")),
        }
    }

    /// A single value from what a person typed, in any case and with any spacing.
    pub fn read(&self, typed: &str) -> Result<Value, String> {
        let value = match self {
            Self::Int => {
                let digits: String = typed.trim().nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
                Value::Int(digits.parse().map_err(|_| "it must be a whole number, such as 40".to_owned())?)
            }
            Self::Bool => Value::Bool(match name::key(typed).as_str() {
                "true" | "yes" | "on" => true,
                "false" | "no" | "off" => false,
                _ => return Err("it must be true or false".into()),
            }),
            Self::Choice(choice) => name::find(typed, choice.options()).ok_or_else(|| choice.unknown(typed))?.into(),
            _ => match typed.chars().find(|&c| name::is_invisible(c) && !c.is_whitespace()) {
                Some(c) => return Err(format!("it holds the invisible character U+{:04X}", u32::from(c))),
                None => Value::Text(typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()),
            },
        };
        self.admit(&value).map(|()| value)
    }
}

impl Named<String> {
    pub fn options(&self) -> impl Iterator<Item = &str> + Clone {
        self.parts.iter().map(String::as_str)
    }

    fn unknown(&self, typed: &str) -> String {
        name::unknown(&self.name, typed, self.options())
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int => out.write_str("int"),
            Self::Bool => out.write_str("bool"),
            Self::Text => out.write_str("text"),
            Self::Person => out.write_str("person"),
            Self::Password => out.write_str("password"),
            Self::Choice(choice) => out.write_str(&choice.name),
            Self::Record(record) => out.write_str(&record.name),
            Self::List(item) => write!(out, "list of {item}"),
            Self::Map(item) => write!(out, "map of {item}"),
            Self::Any => out.write_str("anything"),
        }
    }
}
