//! The JSON form of a frame: a list of envelopes, in one text message.

use serde_json::Value;

use crate::frame::check_size;
use crate::{Envelope, FrameError, Message};

/// The text of one frame.
pub fn encode_json<M: Message>(envelopes: &[Envelope<M>]) -> String {
    serde_json::to_string(envelopes).expect("every sendable message can be written to memory")
}

/// The messages in one frame.
///
/// # Errors
///
/// As [`decode_frame`](crate::decode_frame), and for a kind that is not known, since these are often written by hand.
pub fn decode_json<M: Message>(frame: &str) -> Result<Vec<Envelope<M>>, FrameError> {
    check_size::<M>(frame.len())?;
    // Where a value is quoted in an error, it could be a password.
    let fault = |what: &str, error: serde_json::Error| {
        let cause = error.to_string();
        let cause = match (cause.find("string \""), cause.rfind(", expected")) {
            (Some(start), Some(end)) if start < end => format!("{}string{}", &cause[..start], &cause[end..]),
            _ => cause,
        };
        FrameError::Malformed(format!("{what}: {cause}"))
    };
    let values: Vec<Value> = serde_json::from_str(frame).map_err(|it| fault("a text frame is a JSON list", it))?;
    let read = |value: Value| {
        let kind = kind_of(&value["message"]);
        let envelope: Envelope<M> = serde_json::from_value(value).map_err(|error| match error.to_string() {
            cause if cause.ends_with("expected unit") => unknown(&kind),
            _ => fault(&format!("in {kind:?}"), error),
        })?;
        if envelope.message.is_unknown() {
            return Err(unknown(&kind));
        }
        envelope.message.check().map(|()| envelope)
    };
    values.into_iter().map(read).collect()
}

fn unknown(kind: &str) -> FrameError {
    FrameError::Malformed(format!("{kind:?} is not a kind of message, or it takes no fields"))
}

/// Such as `Intent.Click`.
fn kind_of(message: &Value) -> String {
    let kind = match message {
        Value::String(kind) => kind.clone(),
        Value::Object(only) => match only.iter().next() {
            Some((kind, inner)) if matches!(kind.as_str(), "Intent" | "Host" | "Agent" | "Game" | "Event") => {
                format!("{kind}.{}", kind_of(inner))
            }
            Some((kind, _)) => kind.clone(),
            None => String::new(),
        },
        _ => "message".into(),
    };
    kind.chars().take(60).collect()
}
