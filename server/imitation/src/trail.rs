//! The samples of a leg under way. Everybody who walks has two minutes of them, so the older ones are packed.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::Sample;
use crate::recording::SAMPLE_BYTES;

const PAGE_SAMPLES: usize = 48;
/// So many of the latest can always be changed.
pub(crate) const LOOSE_SAMPLES: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trail {
    pages: VecDeque<Box<[u8]>>,
    /// How many of the first page's have been dropped.
    dropped: usize,
    pub latest: Vec<Sample>,
}

impl Trail {
    pub fn of(samples: impl IntoIterator<Item = Sample>) -> Self {
        let mut trail = Self::default();
        for sample in samples {
            trail.push(sample);
        }
        trail
    }

    pub fn len(&self) -> usize {
        self.pages.len() * PAGE_SAMPLES - self.dropped + self.latest.len()
    }

    /// It must be [`Sample::rounded`].
    pub fn push(&mut self, sample: Sample) {
        if self.latest.len() == PAGE_SAMPLES + LOOSE_SAMPLES {
            self.pages.push_back(pack(self.latest.drain(..PAGE_SAMPLES)));
        }
        self.latest.push(sample);
    }

    pub fn drop_first(&mut self, count: usize) {
        self.dropped += count;
        while self.dropped >= PAGE_SAMPLES && self.pages.pop_front().is_some() {
            self.dropped -= PAGE_SAMPLES;
        }
        if self.pages.is_empty() {
            self.latest.drain(..std::mem::take(&mut self.dropped));
        }
    }

    pub fn into_samples(self) -> Vec<Sample> {
        self.pages.iter().flat_map(|page| unpack(page)).skip(self.dropped).chain(self.latest).collect()
    }
}

type Bytes = [u8; SAMPLE_BYTES];

/// The last two samples, from which the next is guessed.
#[derive(Default)]
struct Course([Bytes; 2]);

impl Course {
    /// The two floats of the position go on changing as they did. Their bits stand in for them, so the guess is exact
    /// on every machine.
    fn guess(&self) -> Bytes {
        let mut guess = self.0[1];
        for (bytes, earlier) in guess.as_chunks_mut::<4>().0.iter_mut().zip(self.0[0].as_chunks::<4>().0).take(2) {
            *bytes =
                u32::from_le_bytes(*bytes).wrapping_mul(2).wrapping_sub(u32::from_le_bytes(*earlier)).to_le_bytes();
        }
        guess
    }

    fn follow(&mut self, bytes: Bytes) {
        self.0 = [self.0[1], bytes];
    }
}

/// For each, 16 bits that say which of its bytes differ from the guess, and then those bytes.
fn pack(samples: impl Iterator<Item = Sample>) -> Box<[u8]> {
    let mut page = Vec::new();
    let mut course = Course::default();
    for bytes in samples.map(Sample::to_bytes) {
        let guess = course.guess();
        let differing = || (0..SAMPLE_BYTES).filter(|index| bytes[*index] != guess[*index]);
        page.extend(differing().fold(0u16, |mask, index| mask | 1 << index).to_le_bytes());
        page.extend(differing().map(|index| bytes[index]));
        course.follow(bytes);
    }
    page.as_slice().into()
}

fn unpack(page: &[u8]) -> impl Iterator<Item = Sample> {
    let mut page = page.iter().copied();
    let mut course = Course::default();
    std::iter::from_fn(move || {
        let mask = u16::from_le_bytes([page.next()?, page.next()?]);
        let mut bytes = course.guess();
        for index in (0..SAMPLE_BYTES).filter(|index| mask & 1 << index != 0) {
            bytes[index] = page.next()?;
        }
        course.follow(bytes);
        Some(Sample::from_bytes(&bytes))
    })
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_gives_back_just_what_a_list_would() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut trail = Trail::default();
        let mut list = Vec::new();
        for step in 0..3000 {
            let [x, heading, yaw] = [(); 3].map(|()| random.random_range(-4.0..4.0));
            let sample =
                Sample { position: Vec2::new(x, 1.0), heading, pitch: 0.0, yaw, jumps: step % 7 == 0 }.rounded();
            trail.push(sample);
            list.push(sample);
            if random.random_bool(0.02) {
                let count = random.random_range(0..list.len());
                trail.drop_first(count);
                list.drain(..count);
                assert_eq!((trail.len(), &trail.clone().into_samples()), (list.len(), &list));
            }
        }
    }
}
