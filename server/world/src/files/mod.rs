//! The files that people export and import.

pub(crate) mod checksum;
pub(crate) mod dog_file;
pub(crate) mod json_file;
pub(crate) mod text;
