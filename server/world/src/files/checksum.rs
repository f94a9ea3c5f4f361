//! The checksum in a dog file.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// The most keys that one JSON object may have. No dog file comes near it, and each key takes far more memory than its
/// text.
const MAX_KEYS: usize = 1000;

/// A JSON value in the canonical form that is checksummed: each value with a comma after it, and an object's values in
/// the order of its keys. So a file survives being indented, sorted or saved on another system.
pub(crate) struct Canonical(Vec<u8>);

impl Canonical {
    pub fn checksum(&self) -> String {
        format!("{:08x}", crc32fast::hash(&self.0))
    }

    fn of<E>(bytes: impl Into<Vec<u8>>) -> Result<Self, E> {
        let mut bytes = bytes.into();
        bytes.push(b',');
        Ok(Self(bytes))
    }
}

impl<'de> Deserialize<'de> for Canonical {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(CanonicalVisitor)
    }
}

struct CanonicalVisitor;

impl<'de> Visitor<'de> for CanonicalVisitor {
    type Value = Canonical;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Canonical, E> {
        Canonical::of([])
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Canonical, E> {
        Canonical::of([u8::from(truth)])
    }

    fn visit_f64<E>(self, number: f64) -> Result<Canonical, E> {
        // Adding zero makes -0 into 0.
        Canonical::of((number as f32 + 0.0).to_le_bytes())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Canonical, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Canonical, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E>(self, text: &str) -> Result<Canonical, E> {
        Canonical::of(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Canonical, A::Error> {
        let mut bytes = Vec::new();
        while let Some(Canonical(item)) = items.next_element()? {
            bytes.extend(item);
        }
        Canonical::of(bytes)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Canonical, A::Error> {
        let mut sorted = BTreeMap::<String, Vec<u8>>::new();
        while let Some((key, Canonical(value))) = entries.next_entry()? {
            sorted.insert(key, value);
            if sorted.len() > MAX_KEYS {
                return Err(A::Error::custom(format!("an object has more than {MAX_KEYS} keys")));
            }
        }
        Canonical::of(Vec::from_iter(sorted.into_values()).concat())
    }
}
