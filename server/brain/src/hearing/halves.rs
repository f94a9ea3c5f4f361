//! The two words of a phrase, for cues in which both words matter.

use std::sync::Arc;

use super::matching::relative_distance_to;
use super::{Phrase, WordModel};

/// The fewest frames of 20 ms that each word of a pair must have.
const MIN_WORD_FRAMES: usize = 7;
/// The fewest frames between the two words of a pair. The syllables of one word are nearer.
const MIN_GAP_FRAMES: usize = 2;
/// The distance, as a multiple of the match threshold, within which a phrase counts as the first word of a pair. It is
/// loose, since a mistake only makes the creature wait a moment.
const FIRST_WORD: f32 = 1.2;

impl Phrase {
    /// Splits the phrase into two words at the widest gap between its syllables. None if it is one word.
    pub(crate) fn halves(&self) -> Option<[Arc<Self>; 2]> {
        let core = self.core();
        let syllables = self.word().syllables();
        let gaps = syllables.windows(2).map(|pair| pair[0].end..pair[1].start);
        let leaves_words =
            |gap: &std::ops::Range<usize>| (gap.start - core.start).min(core.end - gap.end) >= MIN_WORD_FRAMES;
        let gap = gaps.filter(leaves_words).max_by_key(|gap| gap.len()).filter(|gap| gap.len() >= MIN_GAP_FRAMES)?;
        Some([core.start..gap.start, gap.end..core.end].map(|word| Arc::new(Self::new(self.cut(word)))))
    }

    /// The distance between two single words, as a multiple of the match threshold.
    pub(crate) fn word_distance(&self, other: &Self) -> f32 {
        relative_distance_to(self.word(), other).midpoint(relative_distance_to(other.word(), self))
    }
}

impl WordModel {
    /// Whether a phrase may be only the first word of the pair that this model holds.
    pub(crate) fn may_begin_with(&self, phrase: &Phrase) -> bool {
        let mut firsts = self.compared().filter_map(|sound| Phrase::new(sound.clone()).halves());
        phrase.halves().is_none() && firsts.any(|[first, _]| first.word_distance(phrase) <= FIRST_WORD)
    }
}
