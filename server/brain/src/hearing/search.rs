//! Aligns one example with another sound, using vector instructions.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::alignment::{Alignment, Prices};
use super::encoder::EMBEDDING;
use super::word::{EMBEDDING_STEPS, Frame, quantised};

const LANES: usize = 16;
/// The number of an example's frames that are multiplied at once, so that no addition has to wait for the last.
const TILE: usize = 4;
/// The penalties for warping time when a word is aligned with an example. A word at half or twice the example's pace
/// costs little, and one at more than twice the pace costs much.
const WARP_PENALTIES: Prices = Prices { stretch: 0.03, linger: 2.0 };
/// The cap on one frame's difference in pitch, since the pitch tracker may have mistaken the octave.
const MAX_SEMITONES: f32 = 4.0;

/// The embeddings of consecutive frames, with a vector lane for each frame. Lanes past the end of the sound are zero.
type FrameBlock = [[f32; LANES]; EMBEDDING];

/// The frames of a sound, laid out for vector instructions so that examples can be looked for in it.
pub struct SearchableSound {
    frames: usize,
    blocks: Vec<FrameBlock>,
}

/// Where an example fits a sound, and how well.
pub(super) struct Fit {
    /// The weighted mean of 1 less the cosine between aligned frames: 0 for the very same sound, and 1 for noise.
    pub distance: f32,
    /// For each frame of the example, the index of the frame of the searched sound that it is aligned with.
    pub path: Vec<usize>,
}

/// How a sound differs from the example that it matches in pitch and voice, which the alignment distance leaves out.
#[derive(Clone, Copy)]
pub(super) struct Delivery {
    /// How much higher the sound's pitch is than the example's, as a median in semitones.
    pub pitch: f32,
    /// The mean difference in pitch between the sound and the example, in semitones, once their overall difference in
    /// pitch is removed. It compares rise and fall, which is a tonal language's tone.
    pub contour: f32,
    /// How alike the voices of the sound and the example are: the mean cosine between their speaker embeddings.
    pub speaker_similarity: f32,
}

impl Delivery {
    /// The typical difference in pitch and voice between two recordings of one person saying one word.
    pub const USUAL: Self = Self { pitch: 0.0, contour: 0.6, speaker_similarity: 0.8 };

    /// The mean of each field. `all` must not be empty.
    pub fn mean(all: impl ExactSizeIterator<Item = Self> + Clone) -> Self {
        let mean = |part: fn(Self) -> f32| all.clone().map(part).sum::<f32>() / all.len() as f32;
        Self {
            pitch: mean(|it| it.pitch),
            contour: mean(|it| it.contour),
            speaker_similarity: mean(|it| it.speaker_similarity),
        }
    }
}

impl SearchableSound {
    pub(super) fn new(frames: &[Frame]) -> Self {
        let block = |frames: &[Frame]| {
            let mut block = [[0.0; LANES]; EMBEDDING];
            for (lane, frame) in frames.iter().enumerate() {
                for (lanes, part) in block.iter_mut().zip(frame.embedding) {
                    lanes[lane] = f32::from(part) / (EMBEDDING_STEPS * EMBEDDING_STEPS);
                }
            }
            block
        };
        Self { frames: frames.len(), blocks: frames.chunks(LANES).map(block).collect() }
    }

    /// Computes the time warping table of an example against this sound.
    pub(super) fn align(&self, example: &[Frame]) -> Alignment {
        dispatch!(Level::new(), simd => self.align_with(simd, example))
    }

    pub(super) fn best_fit(&self, example: &[Frame]) -> Fit {
        let alignment = self.align(example);
        let (end, distance) = alignment.best_end();
        Fit { distance, path: alignment.path(end) }
    }

    /// The vectorised body of `align`. It must be inlined, to get the caller's vector instructions.
    #[inline(always)]
    fn align_with<S: Simd>(&self, simd: S, example: &[Frame]) -> Alignment {
        let total_weight: f32 = example.iter().map(Frame::weight).sum();
        let cosines = self.cosines(simd, example);
        let width = self.blocks.len();
        Alignment::new(
            example.len(),
            self.frames,
            WARP_PENALTIES,
            #[inline(always)]
            |row, costs| {
                let weight = example[row].weight() / total_weight;
                for (cost, cosine) in costs.iter_mut().zip(cosines[row * width..].as_flattened()) {
                    *cost = (1.0 - cosine) * weight;
                }
            },
        )
    }

    /// Returns the cosine similarity of each frame of the example with each frame of this sound, in blocks of `LANES`.
    #[inline(always)]
    fn cosines<S: Simd>(&self, simd: S, example: &[Frame]) -> Vec<[f32; LANES]> {
        let width = self.blocks.len();
        let mut cosines = vec![[0.0; LANES]; example.len().next_multiple_of(TILE) * width];
        for (frames, rows) in example.chunks(TILE).zip(cosines.chunks_exact_mut(TILE * width)) {
            let mut embeddings = [[0.0; EMBEDDING]; TILE];
            for (embedding, frame) in embeddings.iter_mut().zip(frames) {
                for (part, byte) in embedding.iter_mut().zip(&frame.embedding) {
                    *part = f32::from(*byte);
                }
            }
            for (index, block) in self.blocks.iter().enumerate() {
                let mut sums = [f32x16::splat(simd, 0.0); TILE];
                for (part, lanes) in block.iter().enumerate() {
                    let lanes = f32x16::load_array_ref(simd, lanes);
                    for row in 0..TILE {
                        sums[row] = lanes.mul_add(embeddings[row][part], sums[row]);
                    }
                }
                for row in 0..TILE {
                    rows[row * width + index] = sums[row].to_array();
                }
            }
        }
        cosines
    }
}

impl Fit {
    /// The frames of the sound that the example covers.
    pub fn span(&self) -> Range<usize> {
        self.path[0]..self.path[self.path.len() - 1] + 1
    }

    /// The alignment distance of whichever half of the example, the first or the second, fits the sound worse.
    pub fn worse_half(&self, example: &[Frame], sound: &[Frame]) -> f32 {
        let halves = [0..example.len() / 2, example.len() / 2..example.len()];
        let cosines =
            halves.map(|half| mean_cosine(&example[half.clone()], &self.path[half], sound, |it| &it.embedding));
        1.0 - cosines[0].min(cosines[1])
    }

    pub fn delivery(&self, example: &[Frame], sound: &[Frame]) -> Delivery {
        let pairs = example.iter().zip(&self.path).map(|(own, &column)| (own, &sound[column]));
        let mut differences =
            Vec::from_iter(pairs.filter_map(|(own, heard)| Some(heard.semitones()? - own.semitones()?)));
        differences.sort_by(f32::total_cmp);
        let pitch = differences.get(differences.len() / 2).copied().unwrap_or(0.0);
        let contour: f32 = differences.iter().map(|difference| (difference - pitch).abs().min(MAX_SEMITONES)).sum();

        Delivery {
            pitch,
            contour: contour / differences.len().max(1) as f32,
            speaker_similarity: mean_cosine(example, &self.path, sound, |frame| &frame.speaker),
        }
    }
}

/// The weighted mean cosine similarity of the frames that a path aligns. `embedding` selects the sound's or the
/// speaker's.
fn mean_cosine(example: &[Frame], path: &[usize], sound: &[Frame], embedding: fn(&Frame) -> &[i8]) -> f32 {
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for (own, &column) in example.iter().zip(path) {
        let parts = embedding(own).iter().zip(embedding(&sound[column]));
        sum += own.weight() * parts.map(|(a, b)| i32::from(*a) * i32::from(*b)).sum::<i32>() as f32;
        total_weight += own.weight();
    }
    sum / (EMBEDDING_STEPS * EMBEDDING_STEPS * total_weight)
}

/// A synthetic sound, with which a benchmark can time one alignment.
pub struct Specimen {
    frames: Vec<Frame>,
    searchable: SearchableSound,
}

impl Specimen {
    /// Makes a sound from one unit-length embedding for each frame.
    pub fn new(embeddings: &[[f32; EMBEDDING]]) -> Self {
        let frame = |embedding: &[f32; EMBEDDING]| Frame {
            embedding: quantised(*embedding),
            is_voiced: true,
            speaker: Default::default(),
            pitch: None,
            level: 1.0,
            loudness: 0.0,
        };
        let frames = Vec::from_iter(embeddings.iter().map(frame));
        Self { searchable: SearchableSound::new(&frames), frames }
    }

    /// The distance of this sound's best alignment within the other.
    pub fn distance(&self, other: &Self) -> f32 {
        other.searchable.align(&self.frames).best_end().1
    }
}
