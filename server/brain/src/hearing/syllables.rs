//! The dips in a voice, which are the only places where one word may end and the next begin.

use std::ops::Range;

use super::strength;
use super::word::{CORE_LEVEL, Frame, Word, span_of};

/// A syllable has this many voiced frames of this level or more: 60 ms within 15 dB of the loudest.
const LEAST_VOICED_FRAMES: usize = 3;
const VOICED_LEVEL: f32 = 0.42;
/// A dip is at most this share of the level of the syllables on both sides, which is 7 dB below them.
const DIP: f32 = 0.66;
/// A pause is so many frames below this level, which is 33 dB down. The closure of a stop consonant is shorter, and so is
/// the gap between words that are said in one breath.
const SHORTEST_PAUSE: usize = 7;
const PAUSE_LEVEL: f32 = 0.15;
/// The most frames that are kept on each side of a word that is cut out. The encoder hears about as far.
const MARGIN: usize = 8;
/// Another word has begun where the level has risen by this much from a dip, and is that of a syllable.
const RISE: f32 = 0.12;
/// A word runs into its neighbour if, for so many frames beyond it, the level stays above a share of its own in this
/// range. That is from 24 to 14 dB down.
const FLOWING_FRAMES: usize = 5;
const FLOWING_SHARES: Range<f32> = 0.25..0.45;

fn is_syllable(frames: &[Frame]) -> bool {
    frames.iter().filter(|frame| frame.is_voiced && frame.level >= VOICED_LEVEL).count() >= LEAST_VOICED_FRAMES
}

fn voiced_peak(frames: &[Frame]) -> f32 {
    frames.iter().filter(|frame| frame.is_voiced).map(|frame| frame.level).fold(0.0, f32::max)
}

impl Word {
    /// Its core, cut at each clear dip. There is always one, and a whistle has no more.
    pub(super) fn syllables(&self) -> Vec<Range<usize>> {
        let mut syllables = Vec::new();
        let mut uncut = vec![self.core.clone()];
        while let Some(span) = uncut.pop() {
            match self.deepest_dip(span.clone()).filter(|_| self.tune.is_none()) {
                Some(dip) => uncut.extend([self.loud_part(dip + 1..span.end), self.loud_part(span.start..dip)]),
                None => syllables.push(span),
            }
        }
        syllables
    }

    /// The pauses between its syllables, in order.
    pub(super) fn pauses(&self) -> Vec<Range<usize>> {
        let loud = Vec::from_iter(self.core.clone().filter(|index| self.frames[*index].level >= PAUSE_LEVEL));
        let gaps = loud.windows(2).map(|pair| pair[0] + 1..pair[1]);
        gaps.filter(|gap| gap.len() >= SHORTEST_PAUSE && is_syllable(&self.frames[..gap.start])).collect()
    }

    /// How surely the word in these frames runs into the one before or after it, from 0 to 1.
    pub(super) fn flow_round(&self, span: &Range<usize>) -> f32 {
        let peak = self.frames[span.clone()].iter().map(|frame| frame.level).fold(f32::MIN_POSITIVE, f32::max);
        let sides = [span.start.checked_sub(FLOWING_FRAMES), Some(span.end)].into_iter().flatten();
        let sides = sides.filter_map(|start| self.frames.get(start..start + FLOWING_FRAMES));
        let dips = sides.map(|frames| frames.iter().map(|frame| frame.level).fold(1.0, f32::min));
        strength(dips.fold(0.0, f32::max) / peak, FLOWING_SHARES)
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

    /// The frames to keep of a word that lies here: with its faint edges, and without the words beside it.
    pub(super) fn with_edges(&self, span: Range<usize>) -> Range<usize> {
        let peak = self.frames[span.clone()].iter().map(|frame| frame.level).fold(0.0, f32::max);
        let inside_start = span.start + span.len() / 8;
        let inside_end = span.end - span.len() / 8;
        let before = self.frames[span.start.saturating_sub(MARGIN)..inside_start].iter().rev();
        let after = self.frames[inside_end..self.frames.len().min(span.end + MARGIN)].iter();
        inside_start - edge_length(before, peak)..inside_end + edge_length(after, peak)
    }
}

/// How many of these frames, which lead away from a word, come before the dip ahead of the next word.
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
