//! Serialises a random generator with its position in its stream. Use it with `#[serde(with = "...")]`.

use rand::rngs::ChaCha8Rng;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(random: &ChaCha8Rng, serializer: S) -> Result<S::Ok, S::Error> {
    random.serialize_state().as_slice().serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ChaCha8Rng, D::Error> {
    let state = Vec::<u8>::deserialize(deserializer)?.try_into();
    Ok(ChaCha8Rng::deserialize_state(&state.map_err(|_| D::Error::custom("a generator of the wrong length"))?))
}
