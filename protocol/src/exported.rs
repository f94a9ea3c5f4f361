//! Deciding whether an export may overwrite a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::spreadsheet::BYTE_ORDER_MARK;

/// Reads a file's first 512 bytes, which are enough to tell what kind of export it is.
pub fn start_of(file: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(file)?.take(512).read_to_end(&mut start).map(|_| start)
}

/// Returns what identifies an export's kind, from its first bytes: a JSON file's `format`, or else the first three keys
/// or columns.
fn kind(start: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(&start[..start.len().min(512)]);
    let text = text.trim_start_matches(BYTE_ORDER_MARK).replace(char::is_whitespace, "");
    if text.starts_with(r#"{"format":"#) {
        return text.split(',').take(1).map(String::from).collect();
    }
    text.split(',').take(3).filter_map(|field| field.split(':').next()).map(String::from).collect()
}

/// Checks that a new export, whose first bytes are `start`, may overwrite `file`. It may if the file is missing, empty,
/// or an export of the same kind.
pub fn check_replaceable(file: &Path, start: &[u8]) -> io::Result<()> {
    let earlier = if file.is_file() { start_of(file)? } else { Vec::new() };
    if earlier.is_empty() || kind(&earlier) == kind(start) {
        return Ok(());
    }
    Err(io::Error::other("a file of another kind has that name; choose another, or delete it first"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_of_one_kind_whatever_their_values() {
        let kinds = [
            [r#"{"format": "courtyard-dog", "version": 1"#, "{\n \"format\":\"courtyard-dog\",\"version\":2"],
            [r#"{"format": "courtyard-graph", "version": 1"#; 2],
            ["\u{feff}number,seconds,saved_utc,kind", "number,seconds,saved_utc,kind\r\n1"],
            ["number,minutes,trick,prompt"; 2],
            [r#"{"number":1,"seconds":0,"saved_utc":"a""#, r#"{"number":7,"seconds":2.5,"saved_utc":"b""#],
            ["SQLite format 3\0"; 2],
        ];
        for (index, [one, _]) in kinds.iter().enumerate() {
            let alike = kinds.map(|[_, other]| kind(one.as_bytes()) == kind(other.as_bytes()));
            assert_eq!(alike, std::array::from_fn(|other| other == index), "{one}");
        }
    }
}
