//! A mini-batch for training. Each of its words appears twice: as an example, such as a dog would store, and as a query
//! that the example is looked for in.

use std::ops::Range;

use courtyard_brain::hearing::Spectrum;
use courtyard_brain::hearing::alignment::{Alignment, Prices};
use courtyard_brain::hearing::encoder::STRIDE;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::corpus::{Corpus, Vocabulary, Voice};
use crate::mixing::{Clip, EXAMPLE, QUERY, Source, microphone, warp};
use crate::take::{Take, energy, product};

pub const WORDS_PER_GROUP: usize = 14;
/// The time warping penalties of every alignment in training.
pub const WARP_PENALTIES: Prices = Prices { stretch: 0.15, linger: 0.0 };

/// Two clips of one word in a mini-batch: an example, such as a dog would store, and a query that the example is looked
/// for in.
pub struct Pair {
    /// The range of the mini-batch's output frames that holds the example, which is the clip to look for.
    pub example: Range<usize>,
    /// The range of the mini-batch's output frames that holds the query, which is the clip that is searched.
    pub query: Range<usize>,
    /// For each frame of the example, the frame of the query that has the same sound, counted from its start.
    pub aligned: Vec<usize>,
    /// Whether one person says both clips. None if the voices are a little apart, as one person's may be on two days.
    pub is_same_speaker: Option<bool>,
}

/// A mini-batch of different words, taught in one voice and through one microphone, so that only the words tell the
/// examples apart.
#[derive(Default)]
pub struct Group {
    /// The encoder's input: the clips end to end, each with its context.
    pub inputs: Vec<Spectrum>,
    /// The level that the encoder should give for each output frame: that of the voice without room, noise or other
    /// talk. None between clips.
    pub levels: Vec<Option<f32>>,
    pub pairs: Vec<Pair>,
}

impl Group {
    pub fn draw(corpus: &Corpus, random: &mut ChaCha8Rng) -> Self {
        loop {
            let group = Self::try_drawing(corpus, random);
            if group.pairs.len() == WORDS_PER_GROUP {
                return group;
            }
        }
    }

    /// Makes one attempt at drawing a random mini-batch. The result has too few words if the chosen voices have too few
    /// usable recordings.
    fn try_drawing<'a>(corpus: &'a Corpus, random: &mut ChaCha8Rng) -> Self {
        let vocabulary = corpus.draw_vocabulary(random);
        let teacher = draw_voice(vocabulary, random);
        let teaching = teacher.voice;
        // A run of words, since those that differ in one sound lie side by side.
        let mut words = Vec::from_iter(0..teaching.len());
        words.rotate_left(random.random_range(0..teaching.len()));
        let spare = words.split_off(WORDS_PER_GROUP + 2);
        let shared = microphone(1.0, 0.3, random);
        let warp = warp(random);
        let [example_microphone, query_microphone] =
            [0.12, 0.2].map(|it| product(&shared, &microphone(0.6, it, random)));
        let source = |voice: &'a Voice, microphone: Spectrum| {
            let neighbours = spare.iter().flat_map(|&word| voice[word].iter().flatten()).collect();
            Source { corpus, neighbours, microphone, warp }
        };
        let example_source = source(teaching, example_microphone);

        let mut group = Self::default();
        for word in words {
            let (asking, is_same_speaker) = teacher.draw_query_voice(vocabulary, random);
            let query_source = source(asking, query_microphone);
            let mut order = Vec::from_iter(0..teaching[word].len().min(asking[word].len()));
            order.shuffle(random);
            if let [first, second, ..] = order[..]
                && let (Some(example), Some(query)) = (&teaching[word][first], &asking[word][second])
                && group.pairs.len() < WORDS_PER_GROUP
            {
                let clips = [example_source.mix(example, &EXAMPLE, random), query_source.mix(query, &QUERY, random)];
                let aligned = align([example, query], &clips);
                let [example, query] = clips.map(|clip| group.add(clip));
                group.pairs.push(Pair { example, query, aligned, is_same_speaker });
            }
        }
        group
    }

    /// Appends a clip, and returns the range of its output frames.
    fn add(&mut self, Clip { inputs, levels, .. }: Clip) -> Range<usize> {
        let start = self.inputs.len() / STRIDE;
        self.levels.resize_with(start, || None);
        self.levels.extend(levels.into_iter().map(Some));
        self.inputs.extend(inputs);
        start..self.levels.len()
    }
}

/// The voice that says a mini-batch's examples, with the index of its speaker in the vocabulary, and the index of its
/// pitch shift.
struct Teacher<'a> {
    voice: &'a Voice,
    speaker: usize,
    shift: usize,
}

fn draw_voice<'a>(vocabulary: &'a Vocabulary, random: &mut ChaCha8Rng) -> Teacher<'a> {
    let speaker = random.random_range(0..vocabulary.len());
    let shift = random.random_range(0..vocabulary[speaker].len());
    Teacher { voice: &vocabulary[speaker][shift], speaker, shift }
}

impl<'a> Teacher<'a> {
    /// Draws the voice that says a query clip, and returns whether it counts as the examples' speaker, or None if its
    /// pitch is too near to say. Another speaker or pitch shift imitates how one person's voice differs from day to
    /// day.
    fn draw_query_voice(&self, vocabulary: &'a Vocabulary, random: &mut ChaCha8Rng) -> (&'a Voice, Option<bool>) {
        let other = draw_voice(vocabulary, random);
        match random.random_range(0..100) {
            0..25 => (&vocabulary[other.speaker][self.shift], Some(other.speaker == self.speaker)),
            25..60 => {
                let steps = other.shift.abs_diff(self.shift);
                (&vocabulary[self.speaker][other.shift], (steps != 1).then_some(steps == 0))
            }
            _ => (self.voice, Some(true)),
        }
    }
}

/// Returns, for each output frame of an example's clip, the frame of the query's clip that has the same sound.
fn align([example, query]: [&Take; 2], [example_clip, query_clip]: &[Clip; 2]) -> Vec<usize> {
    let path = align_outlines(&example.outline(example_clip.word.clone()), &query.outline(query_clip.word.clone()));
    let in_query = |output: usize| {
        let row = example_clip.take_frame(output).saturating_sub(example_clip.word.start) / STRIDE;
        query_clip.output_of(query_clip.word.start + STRIDE * path[row.min(path.len() - 1)])
    };
    (0..example_clip.levels.len()).map(in_query).collect()
}

/// Aligns two recordings of a word by their coarse features, keeping near to an even pace. Returns the query's frame
/// for each frame of the example.
fn align_outlines(example: &[Spectrum], query: &[Spectrum]) -> Vec<usize> {
    let alignment = Alignment::new(example.len(), query.len(), WARP_PENALTIES, |row, costs| {
        for (column, cost) in costs.iter_mut().enumerate() {
            let distance = 1.0 - energy(&product(&example[row], &query[column]));
            let stray = (row as f32 + 0.5) / example.len() as f32 - (column as f32 + 0.5) / query.len() as f32;
            *cost = (distance + 2.0 * stray * stray) / example.len() as f32;
        }
    });
    alignment.path(alignment.best_end().0)
}
