//! The facts that every subsystem may read.

use courtyard_protocol::{Id, Map};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::people::People;
use crate::space::garden::Garden;

/// The facts that every subsystem may read: the garden, the time and who is here. Only the world changes them.
pub(crate) struct Context {
    pub garden: Garden,
    pub people: People,
    /// The seed from which all of the world's chance comes.
    pub seed: u64,
    /// The number of ticks that the world has ever run.
    pub now: u64,
    /// How many threads may share independent work. The number changes no result.
    pub threads: usize,
}

impl Context {
    pub fn map(&self) -> &Map {
        self.garden.map()
    }

    /// Returns a new random generator for one consumer, such as a dog, which must have its own `stream` number. The
    /// present tick is part of the seed, or a dog would act the same way each time that its owner joined.
    pub fn generator(&self, stream: Id) -> ChaCha8Rng {
        let mut seed = [0; 32];
        for (part, number) in seed.chunks_mut(8).zip([self.seed, stream, self.now]) {
            part.copy_from_slice(&number.to_le_bytes());
        }
        ChaCha8Rng::from_seed(seed)
    }
}
