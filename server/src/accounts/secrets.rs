//! Random texts that admit their bearer. Each is long enough that a plain hash keeps it safe.

use rand::seq::IndexedRandom;
use sha2::{Digest, Sha256};

/// No two of these look alike.
const LETTERS: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";

pub(crate) fn key() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// For reading aloud or copying by hand, such as `K7QM-2XPA-9FHD`.
pub(crate) fn code() -> String {
    let group = || String::from_iter((0..4).filter_map(|_| LETTERS.choose(&mut rand::rng())).map(|it| char::from(*it)));
    [group(), group(), group()].join("-")
}

pub(crate) fn hash(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

/// Whatever its case, spaces and hyphens.
pub(crate) fn hash_of_code(typed: &str) -> Vec<u8> {
    hash(&courtyard_protocol::name_key(typed).replace(|it: char| !it.is_alphanumeric(), "").to_uppercase())
}

/// Hashes are compared, so that timing tells nothing about the secret.
pub(crate) fn are_same(a: &str, b: &str) -> bool {
    hash(a) == hash(b)
}
