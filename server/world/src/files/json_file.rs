//! What the files that people export have in common: JSON that names its format and version.
//!
//! A file is never read into a `serde_json::Value`, which can take fifty times its size.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Number;

/// One kind of exported file, and the latest version of it.
pub(crate) struct Format {
    pub name: &'static str,
    /// What people call such a file.
    pub kind: &'static str,
    pub version: u64,
}

#[derive(Deserialize)]
struct Head {
    format: Option<String>,
    version: Option<Number>,
}

impl Format {
    /// Checks a file's format and version, and returns its text. An error says why the bytes are not such a file.
    pub fn open(&self, bytes: &[u8]) -> Result<String, String> {
        let Self { name, kind, version: latest } = self;
        let text = crate::files::text::decode(bytes).ok_or(format!("it is not text, so it is not a {kind}"))?;
        if text.trim().is_empty() {
            return Err("it is empty".into());
        }
        let head: Head = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
            true => format!("it is cut short, at line {}", error.line()),
            false => format!("it is damaged, or is not a {kind}: {}", briefly(&error)),
        })?;
        if head.format.as_deref() != Some(name) {
            return Err(format!("it is not a {kind}: its \"format\" should be \"{name}\""));
        }
        match head.version.and_then(|version| version.as_u64()) {
            Some(version) if version > *latest => {
                Err(format!("it has version {version}, and this server reads up to {latest}; update the server"))
            }
            Some(1..) => Ok(text),
            _ => Err("it is damaged: its \"version\" is not a whole number from 1".into()),
        }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| format!("it is damaged: {}", briefly(&error)))
}

/// Returns an error's text, cut short, since it may quote any amount of the file.
fn briefly(error: &serde_json::Error) -> String {
    error.to_string().escape_debug().take(200).collect()
}
