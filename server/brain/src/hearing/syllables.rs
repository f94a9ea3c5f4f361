//! Segments speech at the dips in its level, which are the only places where one word may end and the next begin.

use std::ops::Range;

use super::ramp;
use super::word::{CORE_LEVEL, EncodedSound, Frame, span_of};

/// The fewest loud voiced frames in a syllable, which is 60 ms.
const MIN_VOICED_FRAMES: usize = 3;
/// The level (from 0 to 1 at the loudest frame) that voiced frames must reach to count toward a syllable. It is 15 dB
/// below the loudest.
const VOICED_LEVEL: f32 = 0.42;
/// The highest level that a dip may have and still divide two syllables, as a share of the peak level on each side. It
/// is 7 dB below them.
const DIP: f32 = 0.66;
/// The fewest frames in a pause. The closure of a stop consonant is shorter, and so is the gap between words that are
/// said in one breath.
const SHORTEST_PAUSE: usize = 7;
/// The level below which a frame can be part of a pause, which is 33 dB below the loudest.
const PAUSE_LEVEL: f32 = 0.15;
/// The most frames that are kept on each side of a word that is cut out. The encoder hears about as far.
const MARGIN: usize = 8;
/// The rise in level after a dip, where the loudest frame's level is 1, that shows that a neighbouring word has begun.
/// The sound must also become as loud as a syllable.
const RISE: f32 = 0.12;
/// The number of frames on each side of a word that are checked for connected speech.
const FLOWING_FRAMES: usize = 5;
/// The range of the level just before or after a word, as a share of the word's peak, across which the word goes from
/// standing alone to running into its neighbour. It is from 24 to 14 dB down.
const FLOWING_SHARES: Range<f32> = 0.25..0.45;

fn is_syllable(frames: &[Frame]) -> bool {
    frames.iter().filter(|frame| frame.is_voiced && frame.level >= VOICED_LEVEL).count() >= MIN_VOICED_FRAMES
}

fn voiced_peak(frames: &[Frame]) -> f32 {
    frames.iter().filter(|frame| frame.is_voiced).map(|frame| frame.level).fold(0.0, f32::max)
}

impl EncodedSound {
    /// Splits the loud part of the sound into syllables at each clear dip. There is always at least one, and a whistle
    /// has only one.
    pub(super) fn syllables(&self) -> Vec<Range<usize>> {
        let mut syllables = Vec::new();
        let mut uncut = vec![self.core.clone()];
        while let Some(span) = uncut.pop() {
            let dip = if self.tune.is_none() { self.deepest_dip(span.clone()) } else { None };
            match dip {
                Some(dip) => uncut.extend([self.loud_part(dip + 1..span.end), self.loud_part(span.start..dip)]),
                None => syllables.push(span),
            }
        }
        syllables
    }

    /// The pauses between the syllables, in order.
    pub(super) fn pauses(&self) -> Vec<Range<usize>> {
        let loud = Vec::from_iter(self.core.clone().filter(|index| self.frames[*index].level >= PAUSE_LEVEL));
        let gaps = loud.windows(2).map(|pair| pair[0] + 1..pair[1]);
        gaps.filter(|gap| gap.len() >= SHORTEST_PAUSE && is_syllable(&self.frames[..gap.start])).collect()
    }

    /// How surely the word in these frames runs into the one before or after it, from 0 to 1.
    pub(super) fn connectedness(&self, span: &Range<usize>) -> f32 {
        let peak = self.frames[span.clone()].iter().map(|frame| frame.level).fold(f32::MIN_POSITIVE, f32::max);
        let sides = [span.start.checked_sub(FLOWING_FRAMES), Some(span.end)].into_iter().flatten();
        let sides = sides.filter_map(|start| self.frames.get(start..start + FLOWING_FRAMES));
        let dips = sides.map(|frames| frames.iter().map(|frame| frame.level).fold(1.0, f32::min));
        ramp(dips.fold(0.0, f32::max) / peak, FLOWING_SHARES)
    }

    fn loud_part(&self, span: Range<usize>) -> Range<usize> {
        let loud = span_of(&self.frames[span.clone()], |frame| frame.level >= CORE_LEVEL);
        span.start + loud.start..span.start + loud.end
    }

    fn deepest_dip(&self, span: Range<usize>) -> Option<usize> {
        let is_dip = |&dip: &usize| {
            let sides = [&self.frames[span.start..dip], &self.frames[dip + 1..span.end]];
            sides.iter().all(|side| self.frames[dip].level <= DIP * voiced_peak(side) && is_syllable(side))
        };
        let mut deepest_first = Vec::from_iter(span.clone());
        deepest_first.sort_by(|&a, &b| self.frames[a].level.total_cmp(&self.frames[b].level));
        deepest_first.into_iter().find(is_dip)
    }

    /// Widens a word's frames to take in its faint edges, but not the words beside it.
    pub(super) fn with_edges(&self, span: Range<usize>) -> Range<usize> {
        let peak = self.frames[span.clone()].iter().map(|frame| frame.level).fold(0.0, f32::max);
        let inside_start = span.start + span.len() / 8;
        let inside_end = span.end - span.len() / 8;
        let before = self.frames[span.start.saturating_sub(MARGIN)..inside_start].iter().rev();
        let after = self.frames[inside_end..self.frames.len().min(span.end + MARGIN)].iter();
        inside_start - edge_length(before, peak)..inside_end + edge_length(after, peak)
    }
}

/// Counts the frames to keep at a word's edge: those up to the dip before the next word. `frames` lead away from the
/// word.
fn edge_length<'a>(frames: impl ExactSizeIterator<Item = &'a Frame>, peak: f32) -> usize {
    let all = frames.len();
    let mut dip = 0;
    let mut dip_level = f32::MAX;
    for (index, frame) in frames.enumerate() {
        if frame.level <= dip_level {
            dip = index;
            dip_level = frame.level;
        } else if frame.level > dip_level + RISE && frame.level > VOICED_LEVEL * peak && dip_level < DIP * peak {
            return dip + 1;
        }
    }
    all
}
