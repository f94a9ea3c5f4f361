//! Random keys, tokens and invitation codes. Each is long enough to be stored safely as an unsalted SHA-256 hash.

use rand::seq::IndexedRandom;
use sha2::{Digest, Sha256};

/// The characters of invitation codes and generated passwords. Those that are easily confused, such as 0 and O, are
/// left out.
const LETTERS: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Returns a random 128-bit key in hexadecimal.
pub(crate) fn key() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// Returns a random code that is easy to read aloud or copy by hand, such as `K7QM-2XPA-9FHD`.
pub(crate) fn code() -> String {
    let group = || String::from_iter((0..4).filter_map(|_| LETTERS.choose(&mut rand::rng())).map(|it| char::from(*it)));
    [group(), group(), group()].join("-")
}

pub(crate) fn hash(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

/// Hashes an invitation code as somebody typed it, ignoring its case, spaces and hyphens.
pub(crate) fn hash_of_code(typed: &str) -> Vec<u8> {
    hash(&courtyard_protocol::name_key(typed).replace(|it: char| !it.is_alphanumeric(), "").to_uppercase())
}

/// Compares two secrets by their hashes, so that the time taken reveals nothing about them.
pub(crate) fn are_same(a: &str, b: &str) -> bool {
    hash(a) == hash(b)
}
