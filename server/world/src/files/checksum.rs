//! The checksum in a dog file.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// No object of a dog file has nearly so many keys, and each takes far more memory than its text.
const MOST_KEYS: usize = 1000;

/// Any JSON, as the bytes that are summed: each value with a comma after it, and an object's in the order of its keys.
/// So a file survives being indented, sorted or saved on another system.
pub(crate) struct Summed(Vec<u8>);

impl Summed {
    pub fn checksum(&self) -> String {
        format!("{:08x}", crc32fast::hash(&self.0))
    }

    fn of<E>(bytes: impl Into<Vec<u8>>) -> Result<Self, E> {
        let mut bytes = bytes.into();
        bytes.push(b',');
        Ok(Self(bytes))
    }
}

impl<'de> Deserialize<'de> for Summed {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Summing)
    }
}

struct Summing;

impl<'de> Visitor<'de> for Summing {
    type Value = Summed;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Summed, E> {
        Summed::of([])
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Summed, E> {
        Summed::of([u8::from(truth)])
    }

    fn visit_f64<E>(self, number: f64) -> Result<Summed, E> {
        // Adding zero makes -0 into 0.
        Summed::of((number as f32 + 0.0).to_le_bytes())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Summed, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Summed, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E>(self, text: &str) -> Result<Summed, E> {
        Summed::of(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Summed, A::Error> {
        let mut bytes = Vec::new();
        while let Some(Summed(item)) = items.next_element()? {
            bytes.extend(item);
        }
        Summed::of(bytes)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Summed, A::Error> {
        let mut sorted = BTreeMap::<String, Vec<u8>>::new();
        while let Some((key, Summed(value))) = entries.next_entry()? {
            sorted.insert(key, value);
            if sorted.len() > MOST_KEYS {
                return Err(A::Error::custom(format!("an object has more than {MOST_KEYS} keys")));
            }
        }
        Summed::of(Vec::from_iter(sorted.into_values()).concat())
    }
}
