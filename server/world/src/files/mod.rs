//! What the files that people export and import have in common: text decoding, a JSON header and a checksum.

pub(crate) mod checksum;
pub(crate) mod json_file;
pub(crate) mod text;
