//! What the encoder is trained to lessen, with its gradient.

use std::ops::Range;

use courtyard_brain::hearing::alignment::Alignment;
use courtyard_brain::hearing::encoder::{EMBEDDING, LEVEL_OUTPUT};
use ndarray::{Array2, Axis, s};

use crate::group::{Group, PRICES};

const FRAME_TEMPERATURE: f32 = 0.1;
const WORD_TEMPERATURE: f32 = 0.05;
/// The share of a group's wrong pairs that each right pair is weighed against.
const WRONG_PAIRS_SHARE: f32 = 1.0 / 6.0;
/// The weight of a silent frame. The loudest has 1 more.
const LEAST_WEIGHT: f32 = 0.1;
/// What each loss counts for, where that by whole word counts for 1.
const FRAME_IMPORTANCE: f32 = 0.6;
const LEVEL_IMPORTANCE: f32 = 5.0;
const SPEAKER_IMPORTANCE: f32 = 0.7;
/// Two takes with this mean cosine between their speaker embeddings are as likely as not to be one person's.
const SAME_SPEAKER: f32 = 0.6;
const SPEAKER_TEMPERATURE: f32 = 0.1;
/// An error in the level is squared only up to this.
const SMALL_ERROR: f32 = 0.05;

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

/// A group's examples or its queries, with the gaps between them closed.
struct Side {
    /// The output frame of each row.
    frames: Vec<usize>,
    /// The rows of each word.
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
    /// For each row. Those of one example sum to 1.
    weights: Vec<f32>,
    cosines: Array2<f32>,
}

/// The losses on a group, and the gradient of their sum with respect to the encoder's outputs.
pub fn evaluate(group: &Group, outputs: &Array2<f32>) -> (Losses, Array2<f32>) {
    let mut sounds = Embeddings::new(outputs, 0..EMBEDDING);
    let mut speakers = Embeddings::new(outputs, EMBEDDING..LEVEL_OUTPUT);
    let examples = Side::new(group.pairs.iter().map(|pair| pair.example.clone()));
    let queries = Side::new(group.pairs.iter().map(|pair| pair.query.clone()));
    let [rows, columns] = [&examples, &queries].map(|side| sounds.vectors.select(Axis(0), &side.frames));
    let weights = group.pairs.iter().flat_map(|pair| frame_weights(group, pair.example.clone())).collect();
    let comparison = Comparison { examples, queries, weights, cosines: rows.dot(&columns.t()) };

    let mut of_cosines = Array2::zeros(comparison.cosines.dim());
    let mut gradient = Array2::zeros(outputs.dim());
    let losses = Losses {
        frames: comparison.frame_loss(group, &mut of_cosines),
        words: comparison.word_loss(&mut of_cosines),
        level: level_loss(group, outputs, &mut gradient),
        speaker: speaker_loss(group, &mut speakers),
    };
    let sides = [(&comparison.examples, of_cosines.dot(&columns)), (&comparison.queries, of_cosines.t().dot(&rows))];
    for (side, of_vectors) in sides {
        for (&frame, slope) in side.frames.iter().zip(of_vectors.rows()) {
            sounds.gradient.row_mut(frame).assign(&slope);
        }
    }
    sounds.pass_back(&mut gradient);
    speakers.pass_back(&mut gradient);
    (losses, gradient)
}

/// Some of each frame's outputs, scaled to length 1.
struct Embeddings {
    outputs: Range<usize>,
    vectors: Array2<f32>,
    lengths: Array2<f32>,
    /// With respect to the scaled vectors.
    gradient: Array2<f32>,
}

impl Embeddings {
    fn new(all: &Array2<f32>, outputs: Range<usize>) -> Self {
        let raw = all.slice(s![.., outputs.clone()]);
        let lengths = raw.map_axis(Axis(1), |row| row.dot(&row).sqrt().max(1e-6)).insert_axis(Axis(1));
        Self { outputs, vectors: &raw / &lengths, lengths, gradient: Array2::zeros(raw.dim()) }
    }

    /// Scaling to length 1 undoes any move along the vector itself, so only the rest reaches the outputs.
    fn pass_back(self, of_outputs: &mut Array2<f32>) {
        let along = (&self.gradient * &self.vectors).sum_axis(Axis(1)).insert_axis(Axis(1));
        let across = (self.gradient - self.vectors * along) / self.lengths;
        of_outputs.slice_mut(s![.., self.outputs]).assign(&across);
    }
}

/// Logistic: the mean cosine along an example and its query must say whether one person said both.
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
        let slope = -SPEAKER_IMPORTANCE * share * sign / SPEAKER_TEMPERATURE / (1.0 + margin.exp());
        for ((a, b), weight) in cells {
            gradient.row_mut(a).scaled_add(slope * weight, &vectors.row(b));
            gradient.row_mut(b).scaled_add(slope * weight, &vectors.row(a));
        }
    }
    loss
}

fn frame_weights(group: &Group, frames: Range<usize>) -> Vec<f32> {
    let weights = group.levels[frames].iter().flatten().map(|level| LEAST_WEIGHT + level);
    let total: f32 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

impl Comparison {
    /// InfoNCE: each frame of an example must pick the frame of its query that has the same sound.
    fn frame_loss(&self, group: &Group, of_cosines: &mut Array2<f32>) -> f32 {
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
                let slope = FRAME_IMPORTANCE * weight / FRAME_TEMPERATURE;
                of_cosines.row_mut(row).scaled_add(slope / all, &odds);
                of_cosines.slice_mut(s![row, aligned - 1..=aligned + 1]).scaled_add(-slope / right.sum(), &right);
            }
        }
        loss
    }

    /// Each example is matched with each query as a dog would match it. Every right pair must beat every wrong one,
    /// since the dog has one threshold for all words.
    fn word_loss(&self, of_cosines: &mut Array2<f32>) -> f32 {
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
                of_cosines[[row, column]] += slope * self.weights[row];
            }
        }
        odds_of(true).map(|right| (wrong / right).ln_1p()).sum::<f32>() / words
    }

    fn best_match(&self, rows: Range<usize>, columns: Range<usize>) -> Match {
        let cosines = self.cosines.slice(s![rows.clone(), columns.clone()]);
        let alignment = Alignment::new(rows.len(), columns.len(), PRICES, |row, costs| {
            for (cost, cosine) in costs.iter_mut().zip(cosines.row(row)) {
                *cost = self.weights[rows.start + row] * (1.0 - cosine);
            }
        });
        let (end, distance) = alignment.best_end();
        let path = alignment.path(end).into_iter().map(|column| columns.start + column);
        Match { odds: (-distance / WORD_TEMPERATURE).exp(), cells: rows.zip(path).collect() }
    }
}

/// The best path of an example through a query.
struct Match {
    odds: f32,
    cells: Vec<(usize, usize)>,
}

/// The Huber loss of the level. Returns the mean absolute error.
fn level_loss(group: &Group, outputs: &Array2<f32>, gradient: &mut Array2<f32>) -> f32 {
    let share = 1.0 / group.levels.iter().flatten().count() as f32;
    let mut loss = 0.0;
    for (frame, level) in group.levels.iter().enumerate() {
        if let Some(level) = level {
            let error = outputs[[frame, LEVEL_OUTPUT]] - level;
            gradient[[frame, LEVEL_OUTPUT]] = LEVEL_IMPORTANCE * share * (error / SMALL_ERROR).clamp(-1.0, 1.0);
            loss += share * error.abs();
        }
    }
    loss
}
