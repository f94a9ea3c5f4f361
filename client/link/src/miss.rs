//! The advice that a trainer gets when their dog misses a word. The window and the bot share it.

use courtyard_protocol::Miss;

/// One sentence that says what happened to a word, and what to do about it.
#[doc(hidden)]
pub fn miss_advice(miss: &Miss) -> String {
    match miss {
        Miss::TooQuiet => "That was too quiet: speak up, or move nearer to the microphone.".into(),
        Miss::Clipped => "That was so loud that it distorted: move back, or turn the microphone down.".into(),
        Miss::TalkBehind => "Other talk covered that: wait for a pause, or move nearer to the microphone.".into(),
        Miss::Close { name, trick, .. } => {
            format!("That was close to {name}, the cue for {trick}: say it again, the way that you taught it.")
        }
        _ => "That was not understood: say it again.".into(),
    }
}
