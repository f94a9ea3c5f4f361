//! A take: one recording of a word, as the ear measures it.

use std::ops::Range;

use courtyard_brain::hearing::{BANDS, Spectrum};
use courtyard_ear::band_powers;

use crate::room::{LONGEST_SOUND, Room};

/// The lowest threshold for counting a frame as part of the word, as a share of the recording's peak energy. It is
/// raised for a noisy recording.
const WORD_SHARE: f32 = 0.001;
/// The longest quiet stretch inside a word, in frames.
const LONGEST_PAUSE: usize = 20;
/// The number of frames kept on each side of a word, which hold the recording's own background.
const MARGIN: usize = 4;
const SAMPLES_PER_FRAME: usize = 160;
const SHORTEST_WORD: usize = 12;

pub fn energy(frame: &Spectrum) -> f32 {
    frame.iter().sum()
}

pub fn product(a: &Spectrum, b: &Spectrum) -> Spectrum {
    std::array::from_fn(|band| a[band] * b[band])
}

pub fn peak(frames: &[Spectrum]) -> f32 {
    frames.iter().map(energy).fold(f32::MIN_POSITIVE, f32::max)
}

/// One recording of a word, as band powers every 10 ms, scaled to a peak energy of 1. All its versions begin at the
/// same instant.
#[derive(Clone)]
pub struct Take {
    pub dry: Vec<Spectrum>,
    /// The word's band powers as heard in each of a few simulated rooms. Reverberation makes these longer than the
    /// original.
    pub in_rooms: Vec<Vec<Spectrum>>,
}

impl Take {
    /// Trims the samples to their word, and plays it in each room. None if they hold no word of a usable length.
    pub fn new<'a>(samples: &[f32], rooms: impl Iterator<Item = &'a Room>) -> Option<Self> {
        let silence = [0.0; (MARGIN + 3) * SAMPLES_PER_FRAME];
        let padded = [&silence, samples, &silence].concat();
        let frames = band_powers(&padded);
        let word = extent(&frames, word_share(&frames));
        let kept = word.start.saturating_sub(MARGIN)..frames.len().min(word.end + MARGIN);
        let samples = &padded[kept.start * SAMPLES_PER_FRAME..(kept.end + 1) * SAMPLES_PER_FRAME];
        if word.len() < SHORTEST_WORD || samples.len() > LONGEST_SOUND {
            return None;
        }

        let dry = scaled(frames[kept].to_vec());
        let in_rooms = rooms.map(|room| scaled(band_powers(&room.play(samples)))).collect();
        Some(Self { dry, in_rooms })
    }

    /// The number of frames in the recording's longest version, with or without a room's reverberation.
    pub fn longest(&self) -> usize {
        self.in_rooms.iter().map(Vec::len).fold(self.dry.len(), usize::max)
    }

    /// The range of frames round the peak whose energy is above this share of it.
    pub fn extent(&self, share: f32) -> Range<usize> {
        extent(&self.dry, share)
    }

    /// Coarse features by which two recordings can be aligned: a unit vector for every 20 ms of these frames, without
    /// reverberation.
    pub fn outline(&self, frames: Range<usize>) -> Vec<Spectrum> {
        let compressed = Vec::from_iter(self.dry[frames].iter().step_by(2).map(|frame| {
            let smoothed = |band: usize| frame[band.saturating_sub(1)] + frame[band] + frame[(BANDS - 1).min(band + 1)];
            std::array::from_fn::<_, BANDS, _>(|band| smoothed(band).sqrt().sqrt().sqrt())
        }));
        let mean: Spectrum =
            std::array::from_fn(|band| compressed.iter().map(|it| it[band]).sum::<f32>() / compressed.len() as f32);
        let normalised = |frame: &Spectrum| {
            let centred: Spectrum = std::array::from_fn(|band| frame[band] - 0.85 * mean[band]);
            let length = centred.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
            centred.map(|part| part / length)
        };
        compressed.iter().map(normalised).collect()
    }
}

/// The share of the peak energy that bounds a word: [`WORD_SHARE`], or more in a recording whose own noise is above
/// that.
fn word_share(frames: &[Spectrum]) -> f32 {
    let mut energies = Vec::from_iter(frames.iter().map(energy));
    energies.sort_by(f32::total_cmp);
    (4.0 * energies[energies.len() / 4] / peak(frames)).clamp(WORD_SHARE, 0.01)
}

fn extent(frames: &[Spectrum], share: f32) -> Range<usize> {
    let energies = Vec::from_iter(frames.iter().map(energy));
    let loudest = (0..frames.len()).max_by(|&a, &b| energies[a].total_cmp(&energies[b])).unwrap_or(0);
    let is_loud = |frame: &usize| energies[*frame] > share * energies[loudest];
    let reach = |end: usize, frame: usize| if frame.abs_diff(end) <= LONGEST_PAUSE { frame } else { end };
    (0..loudest).rev().filter(is_loud).fold(loudest, reach)
        ..(loudest..frames.len()).filter(is_loud).fold(loudest, reach) + 1
}

pub fn scaled(frames: Vec<Spectrum>) -> Vec<Spectrum> {
    let peak = peak(&frames);
    frames.into_iter().map(|frame| frame.map(|power| power / peak)).collect()
}
