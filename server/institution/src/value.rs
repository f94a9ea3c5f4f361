//! The values that messages carry and variables hold, and their types.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{limits, name};

/// A value in a message or a variable. A person, a choice and a good are all text, and a record is a map.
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

/// The values of some variables, by name.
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

    /// Reads this value as one person or a list of people, and returns their names, sorted and without duplicates. The
    /// empty name means nobody, and is left out.
    pub(crate) fn people(&self) -> Vec<String> {
        let items = if let Self::List(items) = self { items.as_slice() } else { std::slice::from_ref(self) };
        let mut names: Vec<String> = items.iter().map(|it| it.text().to_owned()).filter(|it| !it.is_empty()).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Formats the value in TOML, as a rule file would have it.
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

/// Formats the value for people to read, with no quotes or brackets.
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
    /// A field that is typed in as text, but that the rules see only as whether it was the sender's password.
    Password,
    Choice(Arc<Named<String>>),
    Record(Arc<Named<(String, Type)>>),
    List(Box<Type>),
    /// A map from text to values of the given type.
    Map(Box<Type>),
    /// The type of an empty list's items, and of an expression whose error has been reported. It agrees with every
    /// type.
    Any,
}

/// A type that a rule file declares: its name, and the options of a choice or the fields of a record.
#[derive(Debug, PartialEq)]
pub(crate) struct Named<Part> {
    pub name: String,
    pub parts: Vec<Part>,
}

/// Why a value cannot be used where one of some type is needed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ValueError {
    #[error("it is not of the type {0}")]
    WrongType(Type),
    #[error("it must be a whole number, such as 40")]
    NotANumber,
    #[error("it must be true or false")]
    NotABoolean,
    #[error("{0} is beyond the limit of {limit}", limit = limits::NUMBER)]
    OutOfRange(i64),
    #[error("it has more than {limit} {what}")]
    TooMany { limit: usize, what: &'static str },
    #[error("it holds the invisible character U+{0:04X}")]
    InvisibleCharacter(u32),
    /// No option, field or person has the name that was given. Holds the message from [`name::unknown`].
    #[error("{0}")]
    UnknownName(String),
    /// A stored or computed record lacks a field.
    #[error("it has no {0}")]
    MissingField(String),
    /// A record that is written in TOML lacks a field.
    #[error("a {record} needs a {field}")]
    RecordNeedsField { record: String, field: String },
    #[error("{field}: {cause}")]
    InField { field: String, cause: Box<ValueError> },
    #[error("it has too many lists and tables inside each other")]
    TooDeep,
    #[error("it is not written as in a rule file: {0}")]
    NotToml(String),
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

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::Record(_) | Self::List(_) | Self::Map(_))
    }

    /// Returns the type that expressions see for a message's field of this type. It differs only for a password, which
    /// they see as a boolean: whether it was right.
    pub fn bound(&self) -> Self {
        if *self == Self::Password { Self::Bool } else { self.clone() }
    }

    /// Returns whether a value of one type could also be a value of the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Text, it) | (it, Self::Text) => it.is_text(),
            (Self::Choice(a), Self::Choice(b)) => a.parts.iter().any(|option| b.parts.contains(option)),
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => a.agrees_with(b),
            (a, b) => a == b,
        }
    }

    /// Returns the value that a variable of this type starts with if the file gives none.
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

    /// Checks that a value is of this type and within the limits on size.
    pub fn validate(&self, value: &Value) -> Result<(), ValueError> {
        let at_most = |size: usize, limit: usize, what: &'static str| {
            if size <= limit { Ok(()) } else { Err(ValueError::TooMany { limit, what }) }
        };
        match (self, value) {
            (Self::Any, _) | (Self::Bool | Self::Password, Value::Bool(_)) => Ok(()),
            (Self::Int, Value::Int(number)) if (-limits::NUMBER..=limits::NUMBER).contains(number) => Ok(()),
            (Self::Int, Value::Int(number)) => Err(ValueError::OutOfRange(*number)),
            (Self::Text | Self::Person, Value::Text(text)) => {
                at_most(text.chars().count(), limits::TEXT_CHARS, "characters")
            }
            (Self::Choice(choice), Value::Text(text)) if choice.parts.contains(text) => Ok(()),
            (Self::Choice(choice), Value::Text(text)) => Err(choice.unknown(text)),
            (Self::List(item), Value::List(items)) => {
                at_most(items.len(), limits::ITEMS, "items")?;
                items.iter().try_for_each(|each| item.validate(each))
            }
            (Self::Map(item), Value::Map(entries)) => {
                at_most(entries.len(), limits::ITEMS, "entries")?;
                entries
                    .keys()
                    .try_for_each(|key| at_most(key.chars().count(), limits::TEXT_CHARS, "characters in a key"))?;
                entries.values().try_for_each(|each| item.validate(each))
            }
            (Self::Record(record), Value::Map(entries)) if entries.len() == record.parts.len() => {
                for (name, kind) in &record.parts {
                    kind.validate(entries.get(name).ok_or_else(|| ValueError::MissingField(name.clone()))?)?;
                }
                Ok(())
            }
            _ => Err(ValueError::WrongType(self.clone())),
        }
    }

    /// Parses a single value of this type as a person typed it, in any case and with any spacing.
    pub fn read(&self, typed: &str) -> Result<Value, ValueError> {
        let value = match self {
            Self::Int => {
                let digits: String = typed.trim().nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
                Value::Int(digits.parse().map_err(|_| ValueError::NotANumber)?)
            }
            Self::Bool => Value::Bool(match name::key(typed).as_str() {
                "true" | "yes" | "on" => true,
                "false" | "no" | "off" => false,
                _ => return Err(ValueError::NotABoolean),
            }),
            Self::Choice(choice) => name::find(typed, choice.options()).ok_or_else(|| choice.unknown(typed))?.into(),
            _ => match typed.chars().find(|&c| name::is_invisible(c) && !c.is_whitespace()) {
                Some(c) => return Err(ValueError::InvisibleCharacter(c.into())),
                None => Value::Text(typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()),
            },
        };
        self.validate(&value)?;
        Ok(value)
    }
}

impl Named<String> {
    pub fn options(&self) -> impl Iterator<Item = &str> + Clone {
        self.parts.iter().map(String::as_str)
    }

    fn unknown(&self, typed: &str) -> ValueError {
        ValueError::UnknownName(name::unknown(&self.name, typed, self.options()))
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
