//! A compressed buffer of samples. Every walking person has up to two minutes of them, so the older ones are packed.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::Sample;
use crate::recording::SAMPLE_BYTES;

const PAGE_SAMPLES: usize = 48;
/// The number of recent samples that are left uncompressed when older ones are compressed, so that they can still be
/// edited.
pub(crate) const UNPACKED_SAMPLES: usize = 16;

/// A list of a walk's samples, in which the older ones are compressed in pages of a fixed number of samples.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SampleBuffer {
    pages: VecDeque<Box<[u8]>>,
    /// How many samples at the start of the first compressed page count as deleted. The page is freed once all of its
    /// samples do.
    dropped: usize,
    /// The most recent samples, which are not packed.
    pub latest: Vec<Sample>,
}

impl SampleBuffer {
    pub fn of(samples: impl IntoIterator<Item = Sample>) -> Self {
        let mut sample_buffer = Self::default();
        for sample in samples {
            sample_buffer.push(sample);
        }
        sample_buffer
    }

    pub fn len(&self) -> usize {
        self.pages.len() * PAGE_SAMPLES - self.dropped + self.latest.len()
    }

    /// Appends a sample, which must be [`Sample::rounded`].
    pub fn push(&mut self, sample: Sample) {
        if self.latest.len() == PAGE_SAMPLES + UNPACKED_SAMPLES {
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

/// Predicts the bytes of the next sample from the last two.
#[derive(Default)]
struct Predictor([Bytes; 2]);

impl Predictor {
    /// Returns the predicted bytes of the next sample: the position is extrapolated linearly, and the pose is repeated.
    /// It works on the floats' bits as integers, so that the prediction is the same on every machine.
    fn predict(&self) -> Bytes {
        let mut prediction = self.0[1];
        for (bytes, earlier) in prediction.as_chunks_mut::<4>().0.iter_mut().zip(self.0[0].as_chunks::<4>().0).take(2) {
            *bytes =
                u32::from_le_bytes(*bytes).wrapping_mul(2).wrapping_sub(u32::from_le_bytes(*earlier)).to_le_bytes();
        }
        prediction
    }

    fn follow(&mut self, bytes: Bytes) {
        self.0 = [self.0[1], bytes];
    }
}

/// Compresses samples into one page of bytes. Each sample is predicted from the two before, and stored as a 16-bit mask
/// of the bytes that differ from the prediction, followed by those bytes.
fn pack(samples: impl Iterator<Item = Sample>) -> Box<[u8]> {
    let mut page = Vec::new();
    let mut predictor = Predictor::default();
    for bytes in samples.map(Sample::to_bytes) {
        let prediction = predictor.predict();
        let differing = || (0..SAMPLE_BYTES).filter(|index| bytes[*index] != prediction[*index]);
        page.extend(differing().fold(0u16, |mask, index| mask | 1 << index).to_le_bytes());
        page.extend(differing().map(|index| bytes[index]));
        predictor.follow(bytes);
    }
    page.as_slice().into()
}

fn unpack(page: &[u8]) -> impl Iterator<Item = Sample> {
    let mut page = page.iter().copied();
    let mut predictor = Predictor::default();
    std::iter::from_fn(move || {
        let mask = u16::from_le_bytes([page.next()?, page.next()?]);
        let mut bytes = predictor.predict();
        for index in (0..SAMPLE_BYTES).filter(|index| mask & 1 << index != 0) {
            bytes[index] = page.next()?;
        }
        predictor.follow(bytes);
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
        let mut sample_buffer = SampleBuffer::default();
        let mut list = Vec::new();
        for step in 0..3000 {
            let [x, heading, yaw] = [(); 3].map(|()| random.random_range(-4.0..4.0));
            let sample =
                Sample { position: Vec2::new(x, 1.0), heading, pitch: 0.0, yaw, jumps: step % 7 == 0 }.rounded();
            sample_buffer.push(sample);
            list.push(sample);
            if random.random_bool(0.02) {
                let count = random.random_range(0..list.len());
                sample_buffer.drop_first(count);
                list.drain(..count);
                assert_eq!((sample_buffer.len(), &sample_buffer.clone().into_samples()), (list.len(), &list));
            }
        }
    }
}
