//! The encoder: a small convolutional network that turns band powers into features every 20 ms.
//!
//! It was trained so that a speech sound gets the same features in any room, over any noise and beside any other word.
//! It knows no words. `server/encoder-training` makes its weights.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::{BANDS, Spectrum};

/// The kernel size of the first layer, in input frames.
pub const FIRST_KERNEL: usize = 4;
/// The stride of the first layer: the number of 10 ms input frames for each output frame.
pub const STRIDE: usize = 2;
pub const CHANNELS: usize = 96;
/// The dilation of each residual block. A block reads a frame, and the frames this far to either side.
pub const DILATIONS: [usize; 4] = [1, 2, 4, 1];
/// The number of extra input frames that the encoder needs before its first output, and after its last.
pub const CONTEXT: usize = 17;

/// The number of the network's outputs for one frame: the embedding of the speech sound, the embedding of the speaker,
/// and the voice's level.
pub const OUTPUTS: usize = EMBEDDING + SPEAKER_EMBEDDING + 1;
pub const EMBEDDING: usize = 32;
pub const SPEAKER_EMBEDDING: usize = 15;
pub const LEVEL_OUTPUT: usize = OUTPUTS - 1;

/// The quantisation step of the stored weights, each of which is an `i16`.
pub const WEIGHT_STEP: f32 = 1.0 / 4096.0;

/// The exponent that compresses band powers. It is used in place of a logarithm, which would magnify the faintest
/// bands.
const COMPRESSION: f32 = 0.14;
/// A floor added to each band's share of the peak, so that digital silence looks like a quiet room.
const FAINTEST_SHARE: f32 = 1e-6;

const LANES: usize = 16;
/// The number of output frames that the convolution computes together. It is chosen so that their running sums fill the
/// registers of AVX2.
const TILE: usize = 6;

static SHIPPED: LazyLock<Encoder> = LazyLock::new(|| Encoder::from_bytes(include_bytes!("encoder.weights")));

/// The encoder's output for 20 ms of sound.
#[derive(Clone, Copy)]
pub struct Encoded {
    /// The embedding of the speech sound, as a unit vector. Similar sounds have a large dot product.
    pub embedding: [f32; EMBEDDING],
    /// The embedding of the speaker, as a unit vector. For one sound, it is similar when the same person says it.
    pub speaker: [f32; SPEAKER_EMBEDDING],
    /// The fourth root of the nearest voice's share of the peak energy, without the room, noise or other talk.
    pub level: f32,
}

/// Computes one input frame from band powers. `peak` is the largest frame energy of their utterance.
pub fn input(powers: &Spectrum, peak: f32) -> Spectrum {
    powers.map(|power| 5.0 * ((power / peak + FAINTEST_SHARE).powf(COMPRESSION) - 0.35))
}

/// A convolution over time.
struct Layer {
    inputs: usize,
    /// The weights, indexed by tap, then input channel, then output channel.
    weights: Vec<f32>,
    biases: Vec<f32>,
}

pub struct Encoder {
    first: Layer,
    blocks: [Layer; DILATIONS.len()],
    last: Layer,
}

impl Encoder {
    pub fn shipped() -> &'static Self {
        &SHIPPED
    }

    /// Reads each layer's weights and then its biases, as little-endian `i16`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut numbers = bytes.as_chunks().0.iter().map(|pair| f32::from(i16::from_le_bytes(*pair)) * WEIGHT_STEP);
        let mut layer = |taps: usize, inputs: usize, outputs: usize| Layer {
            inputs,
            weights: numbers.by_ref().take(taps * inputs * outputs).collect(),
            biases: numbers.by_ref().take(outputs).collect(),
        };
        Self {
            first: layer(FIRST_KERNEL, BANDS, CHANNELS),
            blocks: DILATIONS.map(|_| layer(3, CHANNELS, CHANNELS)),
            last: layer(1, CHANNELS, OUTPUTS),
        }
    }

    /// Runs the network. It gives one output for every two inputs, not counting the [`CONTEXT`] frames that must pad
    /// each end.
    pub fn encode(&self, inputs: &[Spectrum]) -> Vec<Encoded> {
        let mut frames = (inputs.len() - FIRST_KERNEL) / STRIDE + 1;
        let mut hidden = vec![0.0; frames * CHANNELS];
        self.first.add_to(&mut hidden, inputs.as_flattened(), STRIDE, 1);
        for (block, dilation) in self.blocks.iter().zip(DILATIONS) {
            let active = relu(&hidden);
            frames -= 2 * dilation;
            hidden.drain(..dilation * CHANNELS);
            hidden.truncate(frames * CHANNELS);
            block.add_to(&mut hidden, &active, 1, dilation);
        }
        let mut outputs = vec![0.0; frames * OUTPUTS];
        self.last.add_to(&mut outputs, &relu(&hidden), 1, 1);
        outputs.as_chunks().0.iter().map(Encoded::new).collect()
    }
}

impl Encoded {
    fn new(outputs: &[f32; OUTPUTS]) -> Self {
        Self {
            embedding: normalised(std::array::from_fn(|part| outputs[part])),
            speaker: normalised(std::array::from_fn(|part| outputs[EMBEDDING + part])),
            level: outputs[LEVEL_OUTPUT].max(0.0),
        }
    }
}

fn normalised<const N: usize>(vector: [f32; N]) -> [f32; N] {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.map(|part| part / length)
}

fn relu(values: &[f32]) -> Vec<f32> {
    values.iter().map(|value| value.max(0.0)).collect()
}

impl Layer {
    /// Adds the convolution of `source` to `sums`. Both hold one frame after another.
    fn add_to(&self, sums: &mut [f32], source: &[f32], stride: usize, dilation: usize) {
        dispatch!(Level::new(), simd => self.add_in_tiles(simd, sums, source, stride, dilation));
    }

    /// The vectorised body of `add_to`. It must be inlined, to get the caller's vector instructions.
    #[inline(always)]
    fn add_in_tiles<S: Simd>(&self, simd: S, sums: &mut [f32], source: &[f32], stride: usize, dilation: usize) {
        let inputs = self.inputs;
        let outputs = self.biases.len();
        let frames = sums.len() / outputs;
        for first_output in (0..outputs).step_by(LANES) {
            let lanes = first_output..first_output + LANES;
            for first_frame in (0..frames).step_by(TILE) {
                let mut tile = [f32x16::from_slice(simd, &self.biases[lanes.clone()]); TILE];
                for (tap, weights) in self.weights.chunks_exact(inputs * outputs).enumerate() {
                    // A tile that runs past the end repeats the last frame, and those sums are dropped.
                    let rows: [&[f32]; TILE] = std::array::from_fn(|row| {
                        let frame = (first_frame + row).min(frames - 1) * stride + tap * dilation;
                        &source[frame * inputs..][..inputs]
                    });
                    for (input, weights) in (0..inputs).zip(weights.chunks_exact(outputs)) {
                        let weights = f32x16::from_slice(simd, &weights[lanes.clone()]);
                        for row in 0..TILE {
                            tile[row] = weights.mul_add(rows[row][input], tile[row]);
                        }
                    }
                }
                for (frame, sum) in sums.chunks_exact_mut(outputs).skip(first_frame).zip(tile) {
                    let total = sum + f32x16::from_slice(simd, &frame[lanes.clone()]);
                    frame[lanes.clone()].copy_from_slice(&total.to_array());
                }
            }
        }
    }
}
