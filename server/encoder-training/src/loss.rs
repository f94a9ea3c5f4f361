//! The training losses, and their gradients.

use std::ops::Range;

use courtyard_brain::hearing::alignment::Alignment;
use courtyard_brain::hearing::encoder::{EMBEDDING, LEVEL_OUTPUT};
use ndarray::{Array2, Axis, s};

use crate::group::{Group, WARP_PENALTIES};

const FRAME_TEMPERATURE: f32 = 0.1;
const WORD_TEMPERATURE: f32 = 0.05;
/// The weight of each pair of different words in the contrastive word loss, where the pair of clips of the same word
/// weighs 1.
const WRONG_PAIRS_SHARE: f32 = 1.0 / 6.0;
/// The weight of a silent frame in the losses. The loudest frame weighs 1 more.
const MIN_WEIGHT: f32 = 0.1;
/// The weight of the frame loss in the total loss, where the word loss weighs 1.
const FRAME_LOSS_WEIGHT: f32 = 0.6;
/// The weight of the level loss in the total loss, where the word loss weighs 1.
const LEVEL_LOSS_WEIGHT: f32 = 5.0;
/// The weight of the speaker loss in the total loss, where the word loss weighs 1.
const SPEAKER_LOSS_WEIGHT: f32 = 0.7;
/// The mean cosine between speaker embeddings at which two recordings are as likely as not to be one person's.
const SAME_SPEAKER: f32 = 0.6;
const SPEAKER_TEMPERATURE: f32 = 0.1;
/// The Huber loss's threshold: an error in the level is squared only up to this.
const HUBER_DELTA: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    frames: f32,
    words: f32,
    level: f32,
    speaker: f32,
}

impl Losses {
    pub fn add(&mut self, other: Self, share: f32) {
        self.frames += share * other.frames;
        self.words += share * other.words;
        self.level += share * other.level;
        self.speaker += share * other.speaker;
    }
}

/// One axis of the matrix that compares a mini-batch's example clips with its query clips: the frames of all the clips
/// of one kind, numbered as rows without the gaps between clips.
struct Side {
    /// For each row of the comparison, the index of its frame in the encoder's output.
    frames: Vec<usize>,
    /// For each word of the mini-batch, the range of rows that its clip's frames take up.
    words: Vec<Range<usize>>,
}

impl Side {
    fn new(clips: impl Iterator<Item = Range<usize>>) -> Self {
        let mut side = Self { frames: Vec::new(), words: Vec::new() };
        for clip in clips {
            side.words.push(side.frames.len()..side.frames.len() + clip.len());
            side.frames.extend(clip);
        }
        side
    }
}

/// The cosine between each frame of the examples and each frame of the queries.
struct Comparison {
    examples: Side,
    queries: Side,
    /// The weight of each row of `cosines`. The weights of one example sum to 1.
    weights: Vec<f32>,
    cosines: Array2<f32>,
}

/// The losses on a mini-batch, and the gradient of their weighted sum with respect to the encoder's outputs.
pub fn evaluate(group: &Group, outputs: &Array2<f32>) -> (Losses, Array2<f32>) {
    let mut sounds = Embeddings::new(outputs, 0..EMBEDDING);
    let mut speakers = Embeddings::new(outputs, EMBEDDING..LEVEL_OUTPUT);
    let examples = Side::new(group.pairs.iter().map(|pair| pair.example.clone()));
    let queries = Side::new(group.pairs.iter().map(|pair| pair.query.clone()));
    let [rows, columns] = [&examples, &queries].map(|side| sounds.vectors.select(Axis(0), &side.frames));
    let weights = group.pairs.iter().flat_map(|pair| frame_weights(group, pair.example.clone())).collect();
    let comparison = Comparison { examples, queries, weights, cosines: rows.dot(&columns.t()) };

    let mut cosine_gradient = Array2::zeros(comparison.cosines.dim());
    let mut gradient = Array2::zeros(outputs.dim());
    let losses = Losses {
        frames: comparison.frame_loss(group, &mut cosine_gradient),
        words: comparison.word_loss(&mut cosine_gradient),
        level: level_loss(group, outputs, &mut gradient),
        speaker: speaker_loss(group, &mut speakers),
    };
    let sides =
        [(&comparison.examples, cosine_gradient.dot(&columns)), (&comparison.queries, cosine_gradient.t().dot(&rows))];
    for (side, vector_gradient) in sides {
        for (&frame, slope) in side.frames.iter().zip(vector_gradient.rows()) {
            sounds.gradient.row_mut(frame).assign(&slope);
        }
    }
    sounds.backward(&mut gradient);
    speakers.backward(&mut gradient);
    (losses, gradient)
}

/// Either the sound embedding or the speaker embedding of every frame, scaled to unit length, with its gradient.
struct Embeddings {
    outputs: Range<usize>,
    vectors: Array2<f32>,
    lengths: Array2<f32>,
    /// The gradient of the loss with respect to the unit vectors.
    gradient: Array2<f32>,
}

impl Embeddings {
    fn new(all: &Array2<f32>, outputs: Range<usize>) -> Self {
        let raw = all.slice(s![.., outputs.clone()]);
        let lengths = raw.map_axis(Axis(1), |row| row.dot(&row).sqrt().max(1e-6)).insert_axis(Axis(1));
        Self { outputs, vectors: &raw / &lengths, lengths, gradient: Array2::zeros(raw.dim()) }
    }

    /// Backpropagates the gradient through the normalisation. That undoes any move along the vector itself, so only the
    /// rest reaches the outputs.
    fn backward(self, output_gradient: &mut Array2<f32>) {
        let along = (&self.gradient * &self.vectors).sum_axis(Axis(1)).insert_axis(Axis(1));
        let across = (self.gradient - self.vectors * along) / self.lengths;
        output_gradient.slice_mut(s![.., self.outputs]).assign(&across);
    }
}

/// The speaker loss, which is logistic: the mean cosine along an example and its query must say whether one person said
/// both.
fn speaker_loss(group: &Group, speakers: &mut Embeddings) -> f32 {
    let mut loss = 0.0;
    for pair in &group.pairs {
        let Some(is_same) = pair.is_same_speaker else { continue };
        let weights = frame_weights(group, pair.example.clone());
        let columns = pair.aligned.iter().map(|frame| pair.query.start + frame);
        let cells = pair.example.clone().zip(columns).zip(weights);
        let Embeddings { vectors, gradient, .. } = speakers;
        let cosine: f32 = cells.clone().map(|((a, b), weight)| weight * vectors.row(a).dot(&vectors.row(b))).sum();
        // Pairs with two speakers are the fewer, and count for more.
        let (sign, share) = if is_same { (1.0, 1.0) } else { (-1.0, 2.0) };
        let margin = sign * (cosine - SAME_SPEAKER) / SPEAKER_TEMPERATURE;
        let share = share / group.pairs.len() as f32;
        loss += share * (-margin).exp().ln_1p();
        let slope = -SPEAKER_LOSS_WEIGHT * share * sign / SPEAKER_TEMPERATURE / (1.0 + margin.exp());
        for ((a, b), weight) in cells {
            gradient.row_mut(a).scaled_add(slope * weight, &vectors.row(b));
            gradient.row_mut(b).scaled_add(slope * weight, &vectors.row(a));
        }
    }
    loss
}

fn frame_weights(group: &Group, frames: Range<usize>) -> Vec<f32> {
    let weights = group.levels[frames].iter().flatten().map(|level| MIN_WEIGHT + level);
    let total: f32 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

impl Comparison {
    /// The frame loss, which is InfoNCE: each frame of an example must pick the frame of its query that has the same
    /// sound.
    fn frame_loss(&self, group: &Group, cosine_gradient: &mut Array2<f32>) -> f32 {
        let mut loss = 0.0;
        for ((pair, rows), columns) in group.pairs.iter().zip(&self.examples.words).zip(&self.queries.words) {
            for (row, aligned) in rows.clone().zip(&pair.aligned) {
                let weight = self.weights[row] / group.pairs.len() as f32;
                let mut odds = self.cosines.row(row).mapv(|cosine| ((cosine - 1.0) / FRAME_TEMPERATURE).exp());
                // The alignment is rough, so its neighbours are half right, and theirs are neither right nor wrong.
                let aligned = columns.start + aligned;
                for (column, share) in (aligned - 2..).zip([0.0, 0.5, 1.0, 0.5, 0.0]) {
                    odds[column] *= share;
                }
                let right = odds.slice(s![aligned - 1..=aligned + 1]);
                let all = odds.sum();
                loss += weight * (all / right.sum()).ln();
                let slope = FRAME_LOSS_WEIGHT * weight / FRAME_TEMPERATURE;
                cosine_gradient.row_mut(row).scaled_add(slope / all, &odds);
                cosine_gradient.slice_mut(s![row, aligned - 1..=aligned + 1]).scaled_add(-slope / right.sum(), &right);
            }
        }
        loss
    }

    /// The word loss. Each example is matched with each query as a dog would match it. Every right pair must beat every
    /// wrong one, since the dog has one threshold for all words.
    fn word_loss(&self, cosine_gradient: &mut Array2<f32>) -> f32 {
        let mut matches = Vec::new();
        for (example, rows) in self.examples.words.iter().enumerate() {
            for (query, columns) in self.queries.words.iter().enumerate() {
                matches.push((example == query, self.best_match(rows.clone(), columns.clone())));
            }
        }
        let odds_of = |wanted: bool| matches.iter().filter(move |it| it.0 == wanted).map(|it| it.1.odds);
        let wrong = WRONG_PAIRS_SHARE * odds_of(false).sum::<f32>();
        let words = self.examples.words.len() as f32;
        let pressure: f32 = odds_of(true).map(|right| WRONG_PAIRS_SHARE / (right + wrong)).sum();
        for (is_right, Match { odds, cells }) in &matches {
            let slope = if *is_right { -wrong / (odds + wrong) } else { odds * pressure } / WORD_TEMPERATURE / words;
            for &(row, column) in cells {
                cosine_gradient[[row, column]] += slope * self.weights[row];
            }
        }
        odds_of(true).map(|right| (wrong / right).ln_1p()).sum::<f32>() / words
    }

    fn best_match(&self, rows: Range<usize>, columns: Range<usize>) -> Match {
        let cosines = self.cosines.slice(s![rows.clone(), columns.clone()]);
        let alignment = Alignment::new(rows.len(), columns.len(), WARP_PENALTIES, |row, costs| {
            for (cost, cosine) in costs.iter_mut().zip(cosines.row(row)) {
                *cost = self.weights[rows.start + row] * (1.0 - cosine);
            }
        });
        let (end, distance) = alignment.best_end();
        let path = alignment.path(end).into_iter().map(|column| columns.start + column);
        Match { odds: (-distance / WORD_TEMPERATURE).exp(), cells: rows.zip(path).collect() }
    }
}

/// The best time warping path of an example clip through a query clip, with the softmax weight that its distance gives
/// it.
struct Match {
    odds: f32,
    cells: Vec<(usize, usize)>,
}

/// Writes the gradient of the level's Huber loss, and returns the mean absolute error.
fn level_loss(group: &Group, outputs: &Array2<f32>, gradient: &mut Array2<f32>) -> f32 {
    let share = 1.0 / group.levels.iter().flatten().count() as f32;
    let mut loss = 0.0;
    for (frame, level) in group.levels.iter().enumerate() {
        if let Some(level) = level {
            let error = outputs[[frame, LEVEL_OUTPUT]] - level;
            gradient[[frame, LEVEL_OUTPUT]] = LEVEL_LOSS_WEIGHT * share * (error / HUBER_DELTA).clamp(-1.0, 1.0);
            loss += share * error.abs();
        }
    }
    loss
}
