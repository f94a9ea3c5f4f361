//! Data augmentation: mixes recorded words into training clips, in rooms, beside other words, over talk and noise, and
//! through many microphones.
//!
//! Apart from the rooms, all is mixed as band powers, which is quick enough to do anew for every clip.

use std::f32::consts::PI;
use std::ops::Range;

use courtyard_brain::hearing::encoder::{self, CONTEXT, STRIDE};
use courtyard_brain::hearing::{BANDS, Spectrum};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::corpus::Corpus;
use crate::flowing::{Timing, flowing};
use crate::take::{Take, energy, peak, product};

/// The range of the gap between a word and its neighbour when they are said one by one, in frames. Negative gaps
/// overlap.
const GAPS: Range<i32> = -4..16;
/// The range of the gap between a word and its neighbour in connected speech, in frames.
const FLOWING_GAPS: Range<i32> = -7..2;
/// In a clip that has neighbouring words, the chance of one before the main word, and separately of one after it.
const SIDE_CHANCE: f64 = 0.9;

/// The augmentation settings for one kind of clip: examples, or queries.
pub struct Augmentation {
    /// The share of a recording's peak energy above which its frames count as the word.
    share: f32,
    /// The number of frames that the clip has on each side of the word.
    margin: usize,
    /// The chance that the word is said in connected speech.
    flowing: f64,
    /// The chance that a word which is not in connected speech has neighbours all the same.
    neighbours: f64,
    /// The chance that the clip has a room's reverberation.
    room: f64,
    /// The chance that the clip has background talk.
    talk: f64,
    /// The chance that the clip has loud noise.
    noise: f64,
    /// The chance that the word is cut out of its surroundings, as a stored example is.
    cut: f64,
    /// How far the peak of the whole utterance may be above the word's own, in dB.
    peak_above_db: f32,
}

pub const EXAMPLE: Augmentation = Augmentation {
    share: 0.006,
    margin: 0,
    flowing: 0.12,
    neighbours: 0.14,
    room: 0.45,
    talk: 0.12,
    noise: 0.2,
    cut: 0.5,
    peak_above_db: 2.0,
};

/// The augmentation settings for queries, the clips in which a word is looked for. The wide margin takes in much of the
/// neighbouring words, so that sounds which straddle two words are among the wrong answers.
pub const QUERY: Augmentation = Augmentation {
    share: 0.002,
    margin: 22,
    flowing: 0.5,
    neighbours: 0.35,
    room: 0.55,
    talk: 0.4,
    noise: 0.35,
    cut: 0.0,
    peak_above_db: 9.0,
};

/// One training input: a recorded word with its augmentations.
pub struct Clip {
    /// The encoder's input frames, with the `CONTEXT` frames of padding that it needs at each end.
    pub inputs: Vec<Spectrum>,
    /// The level that the encoder should give for each output frame: that of the voice without room, noise or other
    /// talk.
    pub levels: Vec<f32>,
    /// The range of the original recording's frames that holds the word, before any change of pace.
    pub word: Range<usize>,
    timing: Timing,
    margin: usize,
}

impl Clip {
    /// The frame of the original recording that is heard in one of the encoder's output frames.
    pub fn take_frame(&self, output: usize) -> usize {
        self.timing.old_frame(self.timing.new_frames(&self.word).start + STRIDE * output - self.margin)
    }

    /// The output frame in which a frame of the word is heard.
    pub fn output_of(&self, take_frame: usize) -> usize {
        let place = self.timing.new_place(take_frame) - self.timing.new_frames(&self.word).start as f32;
        ((place + self.margin as f32) / STRIDE as f32).round() as usize
    }
}

/// The sounds and the microphone from which one voice's clips are mixed.
pub struct Source<'a> {
    pub corpus: &'a Corpus,
    /// Recordings to put before and after a clip's word. They are the same speaker's, of words that are not in the
    /// mini-batch.
    pub neighbours: Vec<&'a Take>,
    pub microphone: Spectrum,
    /// The frequency warp: for each band, the fractional band that it is read from.
    pub warp: Spectrum,
}

impl Source<'_> {
    pub fn mix(&self, take: &Take, augmentation: &Augmentation, random: &mut ChaCha8Rng) -> Clip {
        let word = take.extent(augmentation.share);
        let is_flowing = random.random_bool(augmentation.flowing);
        let (said, timing) = if is_flowing { flowing(take, random) } else { (take.clone(), Timing::unchanged(take)) };
        let (inputs, levels) = self.surround(&said, timing.new_frames(&word), is_flowing, augmentation, random);
        Clip { inputs, levels, word, timing, margin: augmentation.margin }
    }

    /// Mixes a word with neighbours, talk and noise. Returns the encoder's input, and the true level of each output
    /// frame.
    fn surround(
        &self,
        take: &Take,
        word: Range<usize>,
        is_flowing: bool,
        augmentation: &Augmentation,
        random: &mut ChaCha8Rng,
    ) -> (Vec<Spectrum>, Vec<f32>) {
        let outputs = (word.len() + 2 * augmentation.margin).div_ceil(STRIDE);
        let length = STRIDE * outputs + 2 * CONTEXT;
        let lead = CONTEXT + augmentation.margin;
        let start = lead as isize - word.start as isize;
        let colour = product(&self.microphone, &microphone(0.25, 0.0, random));

        let mut heard = vec![[0.0; BANDS]; length];
        let mut dry = vec![[0.0; BANDS]; length];
        let is_in_room = random.random_bool(augmentation.room);
        let mut say = |take: &Take, start: isize, gain: f32, random: &mut ChaCha8Rng| {
            let in_room = take.in_rooms.choose(random);
            let sound = match in_room {
                Some(in_room) if is_in_room => in_room,
                _ => &take.dry,
            };
            add(&mut heard, &self.warped(sound), start, &colour.map(|it| it * gain));
            add(&mut dry, &self.warped(&take.dry), start, &colour.map(|it| it * gain));
        };
        say(take, start, 1.0, random);
        if is_flowing || random.random_bool(augmentation.neighbours) {
            for is_before in [true, false] {
                let Some(other) = self.neighbours.choose(random) else { continue };
                if !random.random_bool(SIDE_CHANCE) {
                    continue;
                }
                let (other, gaps) = if is_flowing { (&flowing(other, random).0, FLOWING_GAPS) } else { (*other, GAPS) };
                let its = other.extent(EXAMPLE.share);
                let gap = random.random_range(gaps) as isize;
                let start = if is_before {
                    lead as isize - gap - its.end as isize
                } else {
                    (lead + word.len()) as isize + gap - its.start as isize
                };
                say(other, start, power_ratio(random.random_range(-6.0..7.0)), random);
            }
        }
        let own_peak = peak(&heard[lead..lead + word.len()]);
        let dry_scale = own_peak / peak(&dry[lead..lead + word.len()]);

        if random.random_bool(augmentation.talk) {
            let below = power_ratio(random.random_range(-24.0..-5.0));
            add_at_peak(&mut heard, &self.talk(length, random), own_peak * below, &colour);
        }
        let is_noisy = random.random_bool(augmentation.noise);
        let below =
            power_ratio(if is_noisy { random.random_range(-30.0..-9.0) } else { random.random_range(-70.0..-32.0) });
        let background = add_at_peak(&mut heard, &self.noise(length, random), own_peak * below, &colour);
        if random.random_bool(augmentation.cut) {
            let kept = lead - random.random_range(0..8)..lead + word.len() + random.random_range(0..10);
            for outside in [0..kept.start, kept.end..length] {
                heard[outside.clone()].fill(background);
                dry[outside].fill([0.0; BANDS]);
            }
        }

        let assumed_peak =
            peak(&heard).max(own_peak * power_ratio(augmentation.peak_above_db * random.random::<f32>().powi(3)));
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

    /// Makes background talk: a random speaker who says one word after another.
    fn talk(&self, length: usize, random: &mut ChaCha8Rng) -> Vec<Spectrum> {
        let mut talk = vec![[0.0; BANDS]; length];
        let speaker = self.corpus.draw_vocabulary(random).choose(random);
        let voice = speaker.and_then(|speaker| speaker.choose(random)).expect("the corpus has voices");
        let is_in_room = random.random();
        let colour = microphone(0.7, 0.0, random);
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

    /// Makes coloured noise, sometimes with a crowd or a clatter in it.
    fn noise(&self, length: usize, random: &mut ChaCha8Rng) -> Vec<Spectrum> {
        let white = &self.corpus.white_noise;
        let white = &white[random.random_range(0..white.len() - length)..][..length];
        let colour = microphone(1.5, 0.1, random);
        let tilt_db = random.random_range(-1.8..0.0);
        let colour: Spectrum = std::array::from_fn(|band| colour[band] * power_ratio(tilt_db * band as f32));
        let mut noise = Vec::from_iter(white.iter().map(|frame| product(frame, &colour)));
        let steady_peak = peak(&noise);
        if random.random_bool(0.25) {
            for _ in 0..4 {
                add_at_peak(&mut noise, &self.talk(length, random), steady_peak * 2.0, &[1.0; BANDS]);
            }
        }
        if random.random_bool(0.2) {
            let mut clatter = vec![[0.0; BANDS]; length];
            let decay = random.random_range(0.1..0.7);
            let mut ringing = microphone(2.0, 0.1, random);
            for (frame, white) in clatter.iter_mut().zip(white).skip(random.random_range(0..length)).take(20) {
                *frame = product(white, &ringing);
                ringing = ringing.map(|power| power * decay);
            }
            add_at_peak(&mut noise, &clatter, steady_peak * power_ratio(random.random_range(3.0..15.0)), &[1.0; BANDS]);
        }
        noise
    }
}

/// Draws a microphone's frequency response, as a gain for each band: a smooth curve of this roughness, a cut in the
/// bass, and by chance a telephone's limits.
pub fn microphone(roughness: f32, narrow_chance: f64, random: &mut ChaCha8Rng) -> Spectrum {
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
    let bass_slope = random.random_range(4.0..25.0);
    let treble_slope = random.random_range(5.0..40.0);
    std::array::from_fn(|band| {
        let band = band as f32;
        let curve: f32 = swings.iter().map(|(order, db)| db * (PI * order * (band + 0.5) / BANDS as f32).cos()).sum();
        let cut = bass_slope * (bass_edge - band).max(0.0) + treble_slope * (band - treble_edge).max(0.0);
        power_ratio(curve - cut.min(70.0))
    })
}

/// Draws a smooth warp of the frequency axis. It moves formants apart and together, which makes new sounds of old ones.
pub fn warp(random: &mut ChaCha8Rng) -> Spectrum {
    let strength = if random.random_bool(0.7) { 1.0 } else { 0.0 };
    let bends = [1.0, 2.0, 3.0].map(|order: f32| (order, strength * random.random_range(-1.3..1.3) / order.sqrt()));
    let last = (BANDS - 1) as f32;
    let bent =
        |band: f32| band + bends.iter().map(|(order, bend)| bend * (PI * order * band / last).sin()).sum::<f32>();
    std::array::from_fn(|band| bent(band as f32).clamp(0.0, last))
}

fn power_ratio(decibels: f32) -> f32 {
    10f32.powf(decibels / 10.0)
}

/// Adds a sound that starts at this frame of the mix, which may be before its first.
fn add(mix: &mut [Spectrum], sound: &[Spectrum], start: isize, gains: &Spectrum) {
    for (sum, frame) in mix.iter_mut().skip(start.max(0) as usize).zip(sound.iter().skip((-start).max(0) as usize)) {
        *sum = std::array::from_fn(|band| sum[band] + gains[band] * frame[band]);
    }
}

/// Adds a sound, filtered by `colour` and scaled to this peak energy. Returns the mean spectrum of what was added.
fn add_at_peak(mix: &mut [Spectrum], sound: &[Spectrum], wanted_peak: f32, colour: &Spectrum) -> Spectrum {
    let coloured = Vec::from_iter(sound.iter().map(|frame| product(frame, colour)));
    let gain = wanted_peak / peak(&coloured).max(1e-20);
    add(mix, &coloured, 0, &[gain; BANDS]);
    std::array::from_fn(|band| gain * coloured.iter().map(|frame| frame[band]).sum::<f32>() / sound.len() as f32)
}
