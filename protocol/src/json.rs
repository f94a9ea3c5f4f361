//! The JSON form of a frame: a list of envelopes, in one text message.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::frame::check_size;
use crate::{Envelope, FrameError, Message};

/// The most characters of a message's kind, such as `Intent.Click`, that a decoding error quotes.
const MAX_KIND_CHARS: usize = 60;
/// The most characters of the JSON parser's explanation that a decoding error quotes.
const MAX_CAUSE_CHARS: usize = 700;

/// Encodes one frame as JSON.
pub fn encode_json<M: Message>(envelopes: &[Envelope<M>]) -> String {
    serde_json::to_string(envelopes).expect("every sendable message can be written to memory")
}

/// Decodes one frame of JSON.
///
/// # Errors
///
/// As [`decode_frame`](crate::decode_frame). These frames are often written by hand, so an error names the message.
pub fn decode_json<M: Message>(frame: &str) -> Result<Vec<Envelope<M>>, FrameError> {
    const NOT_A_LIST: &str = "a text frame is a JSON list";
    check_size::<M>(frame.len())?;
    match serde_json::from_str(frame) {
        Ok(Value::Array(envelopes)) => envelopes.iter().map(decode_envelope).collect(),
        Ok(_) => Err(FrameError::Malformed(NOT_A_LIST.into())),
        Err(error) => Err(FrameError::Malformed(format!("{NOT_A_LIST}: {error}"))),
    }
}

fn decode_envelope<M: Message>(value: &Value) -> Result<Envelope<M>, FrameError> {
    let envelope = Envelope::<M>::deserialize(value).map_err(|error| {
        let kind: String = kind_of(&value["message"]).chars().take(MAX_KIND_CHARS).collect();
        let bare = without_fields(&kind);
        if bare != value["message"] && M::deserialize(&bare).is_ok() {
            return FrameError::Malformed(format!("{kind:?} takes no fields; write it as {bare}"));
        }
        let cause: String = hide_strings(error.to_string(), value).chars().take(MAX_CAUSE_CHARS).collect();
        FrameError::Malformed(format!("in {kind:?}: {cause}"))
    })?;
    envelope.message.check()?;
    Ok(envelope)
}

/// Replaces each quotation in `text` of a string from `value` with an ellipsis, since any such string may be a
/// password.
fn hide_strings(text: String, value: &Value) -> String {
    match value {
        Value::String(string) => text.replace(&format!("{string:?}"), "\"…\""),
        Value::Array(items) => items.iter().fold(text, hide_strings),
        Value::Object(fields) => fields.values().fold(text, hide_strings),
        Value::Null | Value::Bool(_) | Value::Number(_) => text,
    }
}

/// Returns how a kind such as `Intent.Jump` is written if it has no fields: `{"Intent": "Jump"}`.
fn without_fields(kind: &str) -> Value {
    match kind.split_once('.') {
        Some((outer, inner)) => json!({outer: without_fields(inner)}),
        None => json!(kind),
    }
}

/// Returns the kind of a message, such as `Intent.Click`.
fn kind_of(message: &Value) -> String {
    match message {
        Value::String(kind) => kind.clone(),
        Value::Object(only) => match only.iter().next() {
            Some((kind, inner)) if matches!(kind.as_str(), "Intent" | "Host" | "Agent" | "Game" | "Event") => {
                format!("{kind}.{}", kind_of(inner))
            }
            Some((kind, _)) => kind.clone(),
            None => String::new(),
        },
        _ => "message".into(),
    }
}
