//! Training clips: takes in rooms, beside other words, over talk and noise, and through many microphones.
//!
//! Apart from the rooms, all is mixed as band powers, which is quick enough to do anew for every clip.

use std::f32::consts::PI;
use std::ops::Range;

use courtyard_brain::hearing::alignment::Alignment;
use courtyard_brain::hearing::encoder::{self, CONTEXT, STRIDE};
use courtyard_brain::hearing::{BANDS, Spectrum};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::corpus::{Corpus, Vocabulary, Voice};
use crate::take::{Take, energy, peak};

pub const WORDS_PER_GROUP: usize = 14;
/// The price of an uneven pace in an alignment.
pub const STRETCH_COST: f32 = 0.15;

/// An example is its take within this share of the peak energy. A query has fainter edges, and some frames more.
const EXAMPLE_SHARE: f32 = 0.006;
const QUERY_SHARE: f32 = 0.002;
const QUERY_MARGIN: usize = 8;

/// The chance of each kind of harm to a clip.
struct Hardship {
    room: f64,
    neighbours: f64,
    talk: f64,
    noise: f64,
    /// That the word has been cut out of what was round it, as a stored example is.
    cut: f64,
    /// How far above its own the peak of its utterance may be, in dB.
    peak_above_db: f32,
}

const EXAMPLE: Hardship =
    Hardship { room: 0.45, neighbours: 0.2, talk: 0.12, noise: 0.2, cut: 0.5, peak_above_db: 2.0 };
const QUERY: Hardship = Hardship { room: 0.55, neighbours: 0.5, talk: 0.4, noise: 0.35, cut: 0.0, peak_above_db: 9.0 };

/// One word of a group, as an example and as a query.
pub struct Pair {
    /// Their output frames.
    pub example: Range<usize>,
    pub query: Range<usize>,
    /// For each frame of the example, the frame of the query that has the same sound, counted from its start.
    pub aligned: Vec<usize>,
    /// Whether one person says both. None if they are a little apart, as one person may be on two days.
    pub is_same_speaker: Option<bool>,
}

/// Different words, taught in one voice and through one microphone, so that only the words tell the examples apart.
#[derive(Default)]
pub struct Group {
    /// The clips end to end, each with its context.
    pub inputs: Vec<Spectrum>,
    /// The true level of each output frame. None between clips.
    pub levels: Vec<Option<f32>>,
    pub pairs: Vec<Pair>,
}

/// Where a clip's sounds come from.
struct Source<'a> {
    corpus: &'a Corpus,
    /// Words by the same speaker that are not in the group.
    neighbours: Vec<&'a Take>,
    microphone: Spectrum,
    /// For each band, the place among the bands that it is read from.
    warp: Spectrum,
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

    /// It has too few pairs if its voices have too few usable takes.
    fn try_drawing<'a>(corpus: &'a Corpus, random: &mut ChaCha8Rng) -> Self {
        let vocabulary = draw_vocabulary(corpus, random);
        let teacher = draw_voice(vocabulary, random);
        let teaching = teacher.voice;
        // A run of words, since those that differ in one sound lie side by side.
        let mut words = Vec::from_iter(0..teaching.len());
        words.rotate_left(random.random_range(0..teaching.len()));
        let spare = words.split_off(WORDS_PER_GROUP + 2);
        let (shared, warp) = (microphone(1.0, 0.3, random), warp(random));
        let [example_microphone, query_microphone] =
            [0.12, 0.2].map(|it| product(&shared, &microphone(0.6, it, random)));
        let source = |voice: &'a Voice, microphone: Spectrum| {
            let neighbours = spare.iter().flat_map(|&word| voice[word].iter().flatten()).collect();
            Source { corpus, neighbours, microphone, warp }
        };
        let example_source = source(teaching, example_microphone);

        let mut group = Self::default();
        for word in words {
            let (asking, is_same_speaker) = teacher.draw_asker(vocabulary, random);
            let query_source = source(asking, query_microphone);
            let mut order = Vec::from_iter(0..teaching[word].len().min(asking[word].len()));
            order.shuffle(random);
            if let [first, second, ..] = order[..]
                && let (Some(example), Some(query)) = (&teaching[word][first], &asking[word][second])
                && group.pairs.len() < WORDS_PER_GROUP
            {
                let (example_frames, query_frames) = (example.extent(EXAMPLE_SHARE), query.extent(QUERY_SHARE));
                let aligned = align(&example.outline(example_frames.clone()), &query.outline(query_frames.clone()));
                let pair = Pair {
                    example: group.add(example_source.mix(example, example_frames, 0, &EXAMPLE, random)),
                    query: group.add(query_source.mix(query, query_frames, QUERY_MARGIN, &QUERY, random)),
                    aligned: aligned.into_iter().map(|frame| frame + QUERY_MARGIN / STRIDE).collect(),
                    is_same_speaker,
                };
                group.pairs.push(pair);
            }
        }
        group
    }

    /// Returns the clip's output frames.
    fn add(&mut self, (inputs, levels): (Vec<Spectrum>, Vec<f32>)) -> Range<usize> {
        let start = self.inputs.len() / STRIDE;
        self.levels.resize_with(start, || None);
        self.levels.extend(levels.into_iter().map(Some));
        self.inputs.extend(inputs);
        start..self.levels.len()
    }
}

fn draw_vocabulary<'a>(corpus: &'a Corpus, random: &mut ChaCha8Rng) -> &'a Vocabulary {
    match random.random_range(0..100) {
        0..30 => &corpus.recorded,
        30..48 => &corpus.reversed,
        _ => &corpus.synthetic[random.random_range(0..corpus.synthetic.len())],
    }
}

/// A voice, with its speaker's place in the vocabulary and its own among that speaker's shifts.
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
    /// The voice of a query, and whether it is this speaker's. Another speaker or shift stands in for another day.
    fn draw_asker(&self, vocabulary: &'a Vocabulary, random: &mut ChaCha8Rng) -> (&'a Voice, Option<bool>) {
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

/// Aligns two dry takes, keeping near to an even pace.
fn align(example: &[Spectrum], query: &[Spectrum]) -> Vec<usize> {
    let alignment = Alignment::new(example.len(), query.len(), STRETCH_COST, |row, costs| {
        for (column, cost) in costs.iter_mut().enumerate() {
            let unlikeness = 1.0 - energy(&product(&example[row], &query[column]));
            let stray = (row as f32 + 0.5) / example.len() as f32 - (column as f32 + 0.5) / query.len() as f32;
            *cost = (unlikeness + 2.0 * stray * stray) / example.len() as f32;
        }
    });
    alignment.path(alignment.best_end().0)
}

impl Source<'_> {
    /// The encoder's input for these frames of a take and a margin round them, and the true level of each output frame.
    fn mix(
        &self,
        take: &Take,
        word: Range<usize>,
        margin: usize,
        hardship: &Hardship,
        random: &mut ChaCha8Rng,
    ) -> (Vec<Spectrum>, Vec<f32>) {
        let outputs = (word.len() + 2 * margin).div_ceil(STRIDE);
        let length = STRIDE * outputs + 2 * CONTEXT;
        let lead = CONTEXT + margin;
        let start = lead as isize - word.start as isize;
        let colour = product(&self.microphone, &microphone(0.25, 0.0, random));

        let (mut heard, mut dry) = (vec![[0.0; BANDS]; length], vec![[0.0; BANDS]; length]);
        let is_in_room = random.random_bool(hardship.room);
        let mut say = |take: &Take, start: isize, gain: f32, random: &mut ChaCha8Rng| {
            let in_room = take.in_rooms.choose(random).filter(|_| is_in_room);
            add(&mut heard, &self.warped(in_room.unwrap_or(&take.dry)), start, &colour.map(|it| it * gain));
            add(&mut dry, &self.warped(&take.dry), start, &colour.map(|it| it * gain));
        };
        say(take, start, 1.0, random);
        if random.random_bool(hardship.neighbours) {
            for is_before in [true, false] {
                let Some(other) = self.neighbours.choose(random).filter(|_| random.random_bool(0.75)) else { continue };
                let (its, gap) = (other.extent(EXAMPLE_SHARE), random.random_range(-4..16i32) as isize);
                let start = if is_before {
                    lead as isize - gap - its.end as isize
                } else {
                    (lead + word.len()) as isize + gap - its.start as isize
                };
                say(other, start, ratio(random.random_range(-6.0..7.0)), random);
            }
        }
        let own_peak = peak(&heard[lead..lead + word.len()]);
        let dry_scale = own_peak / peak(&dry[lead..lead + word.len()]);

        if random.random_bool(hardship.talk) {
            let below = ratio(random.random_range(-24.0..-5.0));
            add_at_peak(&mut heard, &self.talk(length, random), own_peak * below, &colour);
        }
        let is_noisy = random.random_bool(hardship.noise);
        let below = ratio(if is_noisy { random.random_range(-30.0..-9.0) } else { random.random_range(-70.0..-32.0) });
        let background = add_at_peak(&mut heard, &self.noise(length, random), own_peak * below, &colour);
        if random.random_bool(hardship.cut) {
            let kept = lead - random.random_range(0..8)..lead + word.len() + random.random_range(0..10);
            for outside in [0..kept.start, kept.end..length] {
                heard[outside.clone()].fill(background);
                dry[outside].fill([0.0; BANDS]);
            }
        }

        let assumed_peak = peak(&heard).max(own_peak * ratio(hardship.peak_above_db * random.random::<f32>().powi(3)));
        let level = |output: usize| {
            let frame = CONTEXT + STRIDE * output;
            let share = (energy(&dry[frame]) + energy(&dry[frame + 1])) / 2.0 * dry_scale / assumed_peak;
            share.sqrt().sqrt()
        };
        (heard.iter().map(|frame| encoder::input(frame, assumed_peak)).collect(), (0..outputs).map(level).collect())
    }

    fn warped(&self, frames: &[Spectrum]) -> Vec<Spectrum> {
        let between = |frame: &Spectrum, place: f32| {
            let below = (place as usize).min(BANDS - 2);
            frame[below] + (place - below as f32) * (frame[below + 1] - frame[below])
        };
        frames.iter().map(|frame| self.warp.map(|place| between(frame, place))).collect()
    }

    /// Somebody else, who says one word after another.
    fn talk(&self, length: usize, random: &mut ChaCha8Rng) -> Vec<Spectrum> {
        let mut talk = vec![[0.0; BANDS]; length];
        let voice = draw_voice(draw_vocabulary(self.corpus, random), random).voice;
        let (is_in_room, colour) = (random.random(), microphone(0.7, 0.0, random));
        let mut start = random.random_range(-40..0i32) as isize;
        while start < length as isize {
            let take = voice.choose(random).and_then(|takes| takes.choose(random)?.as_ref());
            if let Some(take) = take {
                add(&mut talk, if is_in_room { &take.in_rooms[0] } else { &take.dry }, start, &colour);
            }
            start += take.map_or(40, |take| take.dry.len()) as isize + random.random_range(-14..6i32) as isize;
        }
        talk
    }

    /// Coloured noise, with a crowd or a clatter in some of it.
    fn noise(&self, length: usize, random: &mut ChaCha8Rng) -> Vec<Spectrum> {
        let white = &self.corpus.white_noise;
        let white = &white[random.random_range(0..white.len() - length)..][..length];
        let (colour, tilt_db) = (microphone(1.5, 0.1, random), random.random_range(-1.8..0.0));
        let colour: Spectrum = std::array::from_fn(|band| colour[band] * ratio(tilt_db * band as f32));
        let mut noise = Vec::from_iter(white.iter().map(|frame| product(frame, &colour)));
        let steady_peak = peak(&noise);
        if random.random_bool(0.25) {
            for _ in 0..4 {
                add_at_peak(&mut noise, &self.talk(length, random), steady_peak * 2.0, &[1.0; BANDS]);
            }
        }
        if random.random_bool(0.2) {
            let (mut clatter, decay) = (vec![[0.0; BANDS]; length], random.random_range(0.1..0.7));
            let mut ringing = microphone(2.0, 0.1, random);
            for (frame, white) in clatter.iter_mut().zip(white).skip(random.random_range(0..length)).take(20) {
                *frame = product(white, &ringing);
                ringing = ringing.map(|power| power * decay);
            }
            add_at_peak(&mut noise, &clatter, steady_peak * ratio(random.random_range(3.0..15.0)), &[1.0; BANDS]);
        }
        noise
    }
}

/// The gain of each band: a smooth curve of this roughness, a cut in the bass, and by chance a telephone's limits.
fn microphone(roughness: f32, narrow_chance: f64, random: &mut ChaCha8Rng) -> Spectrum {
    let swings = [1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
        .map(|order| (order, roughness * random.random_range(-8.0..8.0) / order.powf(0.8)));
    let mut bass_edge = random.random_range(-6.0..2.0) * roughness.min(1.0) - 1.0;
    let mut treble_edge = BANDS as f32;
    let is_narrow = random.random_bool(narrow_chance);
    if is_narrow {
        treble_edge = random.random_range(17.5..20.5);
    }
    if random.random_bool(if is_narrow { 0.4 } else { narrow_chance / 3.0 }) {
        bass_edge = random.random_range(1.0..3.5);
    }
    let (bass_slope, treble_slope) = (random.random_range(4.0..25.0), random.random_range(5.0..40.0));
    std::array::from_fn(|band| {
        let band = band as f32;
        let curve: f32 = swings.iter().map(|(order, db)| db * (PI * order * (band + 0.5) / BANDS as f32).cos()).sum();
        let cut = bass_slope * (bass_edge - band).max(0.0) + treble_slope * (band - treble_edge).max(0.0);
        ratio(curve - cut.min(70.0))
    })
}

/// A smooth bending of the frequency axis. It moves formants apart and together, which makes new sounds of old ones.
fn warp(random: &mut ChaCha8Rng) -> Spectrum {
    let strength = if random.random_bool(0.7) { 1.0 } else { 0.0 };
    let bends = [1.0, 2.0, 3.0].map(|order: f32| (order, strength * random.random_range(-1.3..1.3) / order.sqrt()));
    let last = (BANDS - 1) as f32;
    let bent =
        |band: f32| band + bends.iter().map(|(order, bend)| bend * (PI * order * band / last).sin()).sum::<f32>();
    std::array::from_fn(|band| bent(band as f32).clamp(0.0, last))
}

fn ratio(decibels: f32) -> f32 {
    10f32.powf(decibels / 10.0)
}

fn product(a: &Spectrum, b: &Spectrum) -> Spectrum {
    std::array::from_fn(|band| a[band] * b[band])
}

/// Adds a sound that starts at this frame of the mix, which may be before its first.
fn add(mix: &mut [Spectrum], sound: &[Spectrum], start: isize, gains: &Spectrum) {
    for (sum, frame) in mix.iter_mut().skip(start.max(0) as usize).zip(sound.iter().skip((-start).max(0) as usize)) {
        *sum = std::array::from_fn(|band| sum[band] + gains[band] * frame[band]);
    }
}

/// Adds a sound in this colour, with this peak energy. Returns the mean of what was added.
fn add_at_peak(mix: &mut [Spectrum], sound: &[Spectrum], wanted_peak: f32, colour: &Spectrum) -> Spectrum {
    let coloured = Vec::from_iter(sound.iter().map(|frame| product(frame, colour)));
    let gain = wanted_peak / peak(&coloured).max(1e-20);
    add(mix, &coloured, 0, &[gain; BANDS]);
    std::array::from_fn(|band| gain * coloured.iter().map(|frame| frame[band]).sum::<f32>() / sound.len() as f32)
}
