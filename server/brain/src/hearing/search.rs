//! Looking for an example in another sound.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::alignment::{Alignment, Prices};
use super::encoder::EMBEDDING;
use super::word::{EMBEDDING_STEPS, Frame, quantised};

const LANES: usize = 16;
/// The frames of an example that are multiplied at once, so that no addition has to wait for the last.
const TILE: usize = 4;
/// Half or twice the pace costs little, and anything quicker costs much.
const PRICES: Prices = Prices { stretch: 0.03, linger: 2.0 };
/// No frame's pitch counts as farther out than this, since the ear may have mistaken its octave.
const MOST_SEMITONES: f32 = 4.0;

/// The embeddings of some frames in a row, with a lane for each frame. Those past the end of the sound are zero.
type Run = [[f32; LANES]; EMBEDDING];

/// The frames of a sound, laid out for vector instructions so that examples can be looked for in it.
pub struct Searchable {
    frames: usize,
    runs: Vec<Run>,
}

/// Where an example fits a sound, and how well.
pub(super) struct Fit {
    /// The weighted mean of 1 less the cosine between aligned frames: 0 for the very same sound, and 1 for noise.
    pub distance: f32,
    /// The frame of the sound for each frame of the example.
    pub path: Vec<usize>,
}

/// How a sound differs from an example that it fits, in what the distance leaves out.
#[derive(Clone, Copy)]
pub(super) struct Delivery {
    /// How much higher its pitch is on the whole, in semitones.
    pub pitch: f32,
    /// The mean difference in pitch that is left. That is the rise and fall, which is a tonal language's tone.
    pub contour: f32,
    /// The mean cosine between the speaker embeddings.
    pub speaker_likeness: f32,
}

impl Delivery {
    /// As one take of a word usually is beside another.
    pub const USUAL: Self = Self { pitch: 0.0, contour: 0.6, speaker_likeness: 0.8 };

    /// There must be at least one.
    pub fn mean(all: impl ExactSizeIterator<Item = Self> + Clone) -> Self {
        let mean = |part: fn(Self) -> f32| all.clone().map(part).sum::<f32>() / all.len() as f32;
        Self {
            pitch: mean(|it| it.pitch),
            contour: mean(|it| it.contour),
            speaker_likeness: mean(|it| it.speaker_likeness),
        }
    }
}

impl Searchable {
    pub(super) fn new(frames: &[Frame]) -> Self {
        let run = |frames: &[Frame]| {
            let mut run = [[0.0; LANES]; EMBEDDING];
            for (lane, frame) in frames.iter().enumerate() {
                for (lanes, part) in run.iter_mut().zip(frame.embedding) {
                    lanes[lane] = f32::from(part) / (EMBEDDING_STEPS * EMBEDDING_STEPS);
                }
            }
            run
        };
        Self { frames: frames.len(), runs: frames.chunks(LANES).map(run).collect() }
    }

    /// Every way in which the example could lie in this sound.
    pub(super) fn align(&self, example: &[Frame]) -> Alignment {
        dispatch!(Level::new(), simd => self.align_with(simd, example))
    }

    pub(super) fn best_fit(&self, example: &[Frame]) -> Fit {
        let alignment = self.align(example);
        let (end, distance) = alignment.best_end();
        Fit { distance, path: alignment.path(end) }
    }

    /// It must be inlined, to get the caller's vector instructions.
    #[inline(always)]
    fn align_with<S: Simd>(&self, simd: S, example: &[Frame]) -> Alignment {
        let total_weight: f32 = example.iter().map(Frame::weight).sum();
        let cosines = self.cosines(simd, example);
        let width = self.runs.len();
        Alignment::new(
            example.len(),
            self.frames,
            PRICES,
            #[inline(always)]
            |row, costs| {
                let weight = example[row].weight() / total_weight;
                for (cost, cosine) in costs.iter_mut().zip(cosines[row * width..].as_flattened()) {
                    *cost = (1.0 - cosine) * weight;
                }
            },
        )
    }

    /// For each frame of the example in turn, its cosine with each run of this sound.
    #[inline(always)]
    fn cosines<S: Simd>(&self, simd: S, example: &[Frame]) -> Vec<[f32; LANES]> {
        let width = self.runs.len();
        let mut cosines = vec![[0.0; LANES]; example.len().next_multiple_of(TILE) * width];
        for (frames, rows) in example.chunks(TILE).zip(cosines.chunks_exact_mut(TILE * width)) {
            let mut embeddings = [[0.0; EMBEDDING]; TILE];
            for (embedding, frame) in embeddings.iter_mut().zip(frames) {
                for (part, byte) in embedding.iter_mut().zip(&frame.embedding) {
                    *part = f32::from(*byte);
                }
            }
            for (index, run) in self.runs.iter().enumerate() {
                let mut sums = [f32x16::splat(simd, 0.0); TILE];
                for (part, lanes) in run.iter().enumerate() {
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

    /// The distance of the half of the example that fits worse.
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
        let contour: f32 = differences.iter().map(|difference| (difference - pitch).abs().min(MOST_SEMITONES)).sum();

        Delivery {
            pitch,
            contour: contour / differences.len().max(1) as f32,
            speaker_likeness: mean_cosine(example, &self.path, sound, |frame| &frame.speaker),
        }
    }
}

/// The weighted mean along a path, between one of the frames' two embeddings.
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

/// A made-up sound, for timing one comparison.
pub struct Specimen {
    frames: Vec<Frame>,
    searchable: Searchable,
}

impl Specimen {
    /// From embeddings of length 1.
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
        Self { searchable: Searchable::new(&frames), frames }
    }

    /// The distance of its best fit in the other.
    pub fn distance(&self, other: &Self) -> f32 {
        other.searchable.align(&self.frames).best_end().1
    }
}
