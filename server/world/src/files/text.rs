//! Turning a file's bytes into text.

/// Reads UTF-8, or UTF-16 with a byte order mark as Windows tools save it. Every line ending becomes `\n`.
/// None if the bytes are neither.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}
