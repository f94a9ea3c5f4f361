//! Crosstalk: two people in one real room are heard by each other's microphones. Comparing their streams shows whose
//! word a sound was, and what to take out of it when both spoke at once.

use std::cmp::Reverse;

use courtyard_brain::hearing::Spectrum;
use courtyard_protocol::{Cepstrum, TICK_SECONDS};

use super::voice::Speech;

/// How far two clients' timestamps for the same instant may differ, in audio frames of 10 ms.
const SLACK_FRAMES: i64 = 20;
/// How many dB below the peak of a neighbour's word a time-frequency cell may be and still count as strong. Only strong
/// cells are used to estimate how much that word leaks into another microphone.
const STRONG_DB: f32 = 25.0;
/// The fewest strong time-frequency cells that a neighbour's word must share with a speaker's for its leak into their
/// microphone to be estimated.
const MIN_CELLS: usize = 40;
/// The percentile of the level differences between two microphones that is taken as the gain with which one word leaks
/// into the other. It is low, since the speaker's own voice only adds to the leak.
const LEAK_PERCENTILE: usize = 10;
/// The most dB that are cut from a time-frequency cell to remove a neighbour's leaked speech. The estimate is rough,
/// and a deeper cut would remove the speaker's own word too.
const DEEPEST_CUT_DB: f32 = 10.0;
/// After a neighbour's leaked speech is removed from a word, what remains of it is treated as background noise this
/// many dB below the leak's mean level.
const RESIDUE_DB: f32 = 4.0;
/// A neighbour's leaked speech that is this many dB or more below the speaker's word is not removed. It changes the
/// word by less than the precision with which words are stored.
const NEGLIGIBLE_DB: f32 = 15.0;
const DB_PER_DOUBLING: f32 = 10.0 * std::f32::consts::LOG10_2;
/// The share of a word's energy that must be left, once a neighbour's leaked speech is removed, for it to count as a
/// second voice. With less, both microphones heard one voice.
const MIN_LEFT: f32 = 0.3;
/// How far below a microphone's best lead a word's lead must be, in dB, for the word to count as a neighbour's. A
/// word's lead is how much louder it is in this microphone than in the neighbour's.
const OVERHEARD_DB: f32 = 10.0;
/// The dB by which a microphone's record of being louder than a neighbour's decays with each word that both hear, in
/// case a microphone is moved.
const BEST_LEAD_FADES_DB: f32 = 0.2;

/// What a word has in common with a neighbour's simultaneous word.
pub(super) enum Crosstalk {
    /// The same voice in both microphones. `lead` is how many dB louder it is in this one.
    OneVoice { lead: f32 },
    /// The two microphones may have heard two voices. This holds the speaker's word with the neighbour's estimated leak
    /// removed. It is only a guess, because nothing shows that the two people share a room.
    TwoVoices(Speech),
}

/// The most dB by which one person's microphone has been louder than a neighbour's on a word that both heard. It tells
/// their own words from overheard ones. Microphones differ in gain, so being the quieter proves nothing, unless this
/// one has been much louder at other times.
#[derive(Default)]
pub(super) struct Leads {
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
    (level / DB_PER_DOUBLING).exp2()
}

/// Returns how many frames after this word the other began, if the two overlap.
pub(super) fn overlap(word: &Speech, other: &Speech) -> Option<i64> {
    let frames_per_tick = (TICK_SECONDS / Cepstrum::SECONDS).round() as i64;
    let offset = (other.began as i64 - word.began as i64) * frames_per_tick;
    (-(other.frames.len() as i64)..word.frames.len() as i64).contains(&offset).then_some(offset)
}

/// Returns the pairs of levels that two words have in the same frequency band at the same time, when `other` is delayed
/// by `offset` frames.
fn aligned<'a>(word: &'a [Spectrum], other: &'a [Spectrum], offset: i64) -> impl Iterator<Item = (f32, f32)> {
    let from = |frames: &'a [Spectrum], start: i64| frames.get(start.max(0) as usize..).unwrap_or_default();
    from(word, offset).as_flattened().iter().copied().zip(from(other, -offset).as_flattened().iter().copied())
}

/// Estimates how `other` leaks into `word`. It tries delays near `offset`, and picks the one at which `other` can be
/// scaled the loudest while staying mostly below `word`. Returns that delay in frames, and the gain in dB.
fn fit(word: &Speech, other: &Speech, offset: i64) -> Option<(i64, f32)> {
    let least = other.frames.as_flattened().iter().copied().fold(f32::MIN, f32::max) - STRONG_DB;
    // A coarse pass comes first, so that a mere count rules out most offsets.
    let mut shifts = Vec::from_iter(-SLACK_FRAMES..=SLACK_FRAMES);
    shifts.sort_by_key(|shift| (Reverse(shift.trailing_zeros()), shift.abs()));
    let mut best: Option<(i64, f32)> = None;
    let mut differences = Vec::new();
    for offset in shifts.into_iter().map(|shift| offset + shift) {
        let cells = || aligned(&word.frames, &other.frames, offset);
        let to_beat = best.map_or(f32::MIN, |it| it.1);
        // This is the hot loop, so it counts without branches.
        let (strong, under) = cells().fold((0u32, 0u32), |(strong, under), (mine, theirs)| {
            (strong + u32::from(theirs > least), under + u32::from((theirs > least) & (mine - theirs <= to_beat)))
        });
        let index = strong as usize * LEAK_PERCENTILE / 100;
        if strong as usize >= MIN_CELLS && under as usize <= index {
            differences.clear();
            differences.extend(cells().filter(|(_, theirs)| *theirs > least).map(|(mine, theirs)| mine - theirs));
            best = Some((offset, *differences.select_nth_unstable_by(index, f32::total_cmp).1));
        }
    }
    best
}

pub(super) fn compare(word: &Speech, other: &Speech) -> Option<Crosstalk> {
    let (offset, leak) = fit(word, other, overlap(word, other)?)?;
    let mut frames = word.frames.clone();
    let mut energy = 0.0;
    let mut removed = 0.0;
    for (index, frame) in frames.iter_mut().enumerate() {
        let theirs = usize::try_from(index as i64 - offset).ok().and_then(|index| other.frames.get(index));
        for (band, level) in frame.iter_mut().enumerate() {
            let whole = power(*level);
            let lowest = (*level - DEEPEST_CUT_DB).max(level.min(word.noise[band]));
            let leaked = theirs.map(|theirs| theirs[band] + leak).filter(|it| *it > *level - NEGLIGIBLE_DB);
            if let Some(leaked) = leaked
                && lowest < *level
            {
                let left = (whole - power(leaked)).max(power(lowest));
                *level = DB_PER_DOUBLING * left.log2();
                removed = removed + whole - left;
            }
            energy += whole;
        }
    }
    if energy - removed < MIN_LEFT * energy {
        return Some(Crosstalk::OneVoice { lead: leak });
    }
    let noise = std::array::from_fn(|band| {
        let mean = other.frames.iter().map(|frame| power(frame[band])).sum::<f32>() / other.frames.len() as f32;
        word.noise[band].max(10.0 * mean.log10() + leak - RESIDUE_DB)
    });
    Some(Crosstalk::TwoVoices(Speech { frames, noise, intonation: Vec::new(), ..*word }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leak_is_found_at_any_offset_within_the_slack() {
        let level = |frame: usize, band: usize| -30.0 - ((frame * frame * 7 + band * 13 + frame * band) % 43) as f32;
        let speech = |frames| Speech {
            began: 0,
            noise: [-100.0; 26],
            frames,
            pitch: None,
            intonation: Vec::new(),
            is_clipped: false,
        };
        let own = |shift: usize, gain: f32| {
            (0..60).map(move |frame| std::array::from_fn(|it| level(frame + shift, it) + gain))
        };
        for offset in -SLACK_FRAMES..=SLACK_FRAMES {
            let word = own(30, -12.0).collect();
            let other = own((30 + offset) as usize, 0.0).collect();
            assert_eq!(fit(&speech(word), &speech(other), 0), Some((offset, -12.0)));
        }
    }

    #[test]
    fn a_faint_microphone_keeps_its_own_words() {
        // Its gain is 25 dB below the neighbour's, so it trails even when its owner speaks.
        let mut leads = Leads::default();
        let own = -15.0;
        let neighbours = -35.0;
        assert_eq!([own, neighbours, own].map(|lead| leads.is_overheard(lead)), [false, true, false]);
    }
}
