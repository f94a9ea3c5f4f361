//! Two people in one room are in each other's microphones. Comparing their streams shows whose word
//! a sound was, and what to take out of it when both spoke at once.

use courtyard_brain::hearing::Spectrum;
use courtyard_protocol::{Cepstrum, TICK_SECONDS};

use crate::voice::Speech;

/// How far two people's dating of the same instant may differ, in frames.
const SLACK_FRAMES: i64 = 20;
/// The cells of the other's word that are compared: those this near to its peak, in dB.
const STRONG_DB: f32 = 25.0;
const LEAST_CELLS: usize = 40;
/// Leaked speech lies under everything else, so its level is a low quantile of the differences.
const LEAK_PERCENTILE: usize = 10;
/// The fit is rough, and cutting deep would take the word too. What is left of the leak is instead
/// reported as noise, this far below its mean level.
const DEEPEST_CUT_DB: f32 = 10.0;
const RESIDUE_DB: f32 = 4.0;
/// With less than this share of the energy left, it was one voice in both microphones.
const LEAST_LEFT: f32 = 0.3;
/// A word whose lead is this far short of the best was the neighbour's. The best fades with each
/// shared word, in case a microphone is moved.
const OVERHEARD_DB: f32 = 10.0;
const BEST_LEAD_FADES_DB: f32 = 0.2;

/// What a word has in common with a neighbour's.
pub(crate) enum Shared {
    /// One voice in both microphones, and louder in this one by so many dB.
    Voice { lead: f32 },
    /// Possibly two voices: here is the word with as much of the other removed as fits under it.
    /// It is only a guess, because nothing shows that the two people share a room.
    Moment(Speech),
}

/// Tells a person's own words from a neighbour's. Microphones differ in gain, so being the quieter
/// proves nothing, unless this one has led by much more at other times.
#[derive(Default)]
pub(crate) struct Leads {
    best: Option<f32>,
}

impl Leads {
    pub fn is_overheard(&mut self, lead: f32) -> bool {
        let best = self.best.map_or(lead, |best| lead.max(best - BEST_LEAD_FADES_DB));
        self.best = Some(best);
        lead < 0.0 && lead < best - OVERHEARD_DB
    }
}

fn power(level: f32) -> f32 {
    10f32.powf(level / 10.0)
}

/// By how many frames the other's word began after this one, if the two overlap.
pub(crate) fn overlap(word: &Speech, other: &Speech) -> Option<i64> {
    let frames_per_tick = (TICK_SECONDS / Cepstrum::SECONDS).round() as i64;
    let offset = (other.began as i64 - word.began as i64) * frames_per_tick;
    (-(other.frames.len() as i64)..word.frames.len() as i64).contains(&offset).then_some(offset)
}

pub(crate) fn compare(word: &Speech, other: &Speech) -> Option<Shared> {
    let offset = overlap(word, other)?;
    let peak = other.frames.iter().flatten().copied().fold(f32::MIN, f32::max);
    let other_at = |offset: i64, index: usize| other.frames.get(usize::try_from(index as i64 - offset).ok()?);
    let leak_at = |offset: i64| {
        let pairs = word.frames.iter().enumerate().filter_map(|(index, mine)| Some((mine, other_at(offset, index)?)));
        let cells = pairs.flat_map(|(mine, theirs)| mine.iter().zip(theirs));
        let mut differences: Vec<f32> =
            cells.filter(|(_, theirs)| **theirs > peak - STRONG_DB).map(|(mine, theirs)| mine - theirs).collect();
        let index = differences.len() * LEAK_PERCENTILE / 100;
        (differences.len() >= LEAST_CELLS)
            .then(|| (offset, *differences.select_nth_unstable_by(index, f32::total_cmp).1))
    };
    let offsets = offset - SLACK_FRAMES..=offset + SLACK_FRAMES;
    let (offset, leak) = offsets.filter_map(leak_at).max_by(|a, b| a.1.total_cmp(&b.1))?;

    let clean = |(index, mine): (usize, &Spectrum)| {
        let Some(theirs) = other_at(offset, index) else { return *mine };
        std::array::from_fn(|band| {
            let left = power(mine[band]) - power(theirs[band] + leak);
            (10.0 * left.max(0.0).log10()).max(mine[band] - DEEPEST_CUT_DB).max(mine[band].min(word.noise[band]))
        })
    };
    let frames: Vec<Spectrum> = word.frames.iter().enumerate().map(clean).collect();
    let noise = std::array::from_fn(|band| {
        let mean = other.frames.iter().map(|frame| power(frame[band])).sum::<f32>() / other.frames.len() as f32;
        word.noise[band].max(10.0 * mean.log10() + leak - RESIDUE_DB)
    });
    let energy = |frames: &[Spectrum]| frames.iter().flatten().copied().map(power).sum::<f32>();
    Some(if energy(&frames) < LEAST_LEFT * energy(&word.frames) {
        Shared::Voice { lead: leak }
    } else {
        Shared::Moment(Speech { frames, noise, ..*word })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faint_microphone_keeps_its_own_words() {
        // Its gain is 25 dB below the neighbour's, so it trails even when its owner speaks.
        let mut leads = Leads::default();
        let (own, neighbours) = (-15.0, -35.0);
        assert_eq!([own, neighbours, own].map(|lead| leads.is_overheard(lead)), [false, true, false]);
    }
}
