//! Tone of voice: how a word's pitch and loudness differ from what is usual for its speaker.

/// How many of a speaker's first words are used to set their usual pitch and loudness.
const FIRST_WORDS: usize = 3;

/// The thresholds by which pitch (in semitones) or loudness (in dB) is compared with what is usual for a speaker.
struct Scale {
    /// The greatest difference from a speaker's usual pitch or loudness that counts as ordinary speech.
    ordinary: f32,
    /// The difference from a speaker's usual pitch or loudness at which a tone of voice has its full effect.
    marked: f32,
    /// The most that one word changes the estimate of a speaker's usual pitch or loudness, so that a run of stern words
    /// stays stern.
    longest_step: f32,
}

const SEMITONES: Scale = Scale { ordinary: 2.0, marked: 5.0, longest_step: 0.07 };
const DECIBELS: Scale = Scale { ordinary: 5.0, marked: 12.0, longest_step: 0.15 };
/// The share of the way that the estimate of a speaker's usual pitch or loudness moves toward each new word.
const BASELINE_RATE: f32 = 0.15;
/// How much louder than usual a low-pitched word must be to count as fully stern. A low, soft one is only calm.
const STERN_DB: f32 = 4.0;
/// The difference from a speaker's usual pitch beyond which a measurement is ignored as a mistake.
const FARTHEST_SEMITONES: f32 = 18.0;

/// One speaker's usual pitch and loudness.
#[derive(Default)]
pub(crate) struct Tone {
    pitch: Baseline,
    loudness: Baseline,
}

impl Tone {
    /// Returns a word's warmth (from its pitch) and energy (from its loudness), each from -1 to 1, and updates what is
    /// usual for the speaker. Both are 0 for an ordinary word, and for the speaker's first three.
    pub fn hear(&mut self, pitch_hertz: Option<f32>, loudness_db: f32) -> [f32; 2] {
        let higher = pitch_hertz.map_or(0.0, |hertz| self.pitch.compare(12.0 * hertz.log2(), &SEMITONES));
        let higher = if higher.abs() > FARTHEST_SEMITONES { 0.0 } else { higher };
        let louder = self.loudness.compare(loudness_db, &DECIBELS);
        let sternness = if higher < 0.0 { (louder / STERN_DB).clamp(0.0, 1.0) } else { 1.0 };
        [SEMITONES.strength(higher) * sternness, DECIBELS.strength(louder)]
    }
}

impl Scale {
    fn strength(&self, difference: f32) -> f32 {
        ((difference.abs() - self.ordinary) / (self.marked - self.ordinary)).clamp(0.0, 1.0).copysign(difference)
    }
}

#[derive(Default)]
struct Baseline {
    first: Vec<f32>,
    usual: Option<f32>,
}

impl Baseline {
    /// Returns how far a value lies above the baseline, and moves the baseline toward it.
    fn compare(&mut self, value: f32, scale: &Scale) -> f32 {
        if !value.is_finite() {
            return 0.0;
        }
        let Some(usual) = &mut self.usual else {
            self.first.push(value);
            self.first.sort_by(f32::total_cmp);
            // A median, so that one odd word among the first does no harm.
            self.usual = (self.first.len() == FIRST_WORDS).then(|| self.first[FIRST_WORDS / 2]);
            return 0.0;
        };
        let difference = value - *usual;
        *usual += (BASELINE_RATE * difference).clamp(-scale.longest_step, scale.longest_step);
        difference
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn say(tone: &mut Tone, semitones: f32, decibels: f32) -> [f32; 2] {
        tone.hear(Some(140.0 * (semitones / 12.0).exp2()), decibels - 25.0)
    }

    fn acquainted() -> Tone {
        let mut tone = Tone::default();
        for (semitones, decibels) in [(12.0, 0.5), (-0.5, -20.0), (0.0, 0.0)] {
            assert_eq!(say(&mut tone, semitones, decibels), [0.0; 2], "there is no baseline yet");
        }
        tone
    }

    #[test]
    fn each_way_of_speaking_has_its_tone() {
        let sign = |value: f32| if value == 0.0 { 0 } else { (value / 0.3).clamp(-1.0, 1.0) as i32 };
        for (semitones, decibels, expected) in [
            (1.5, -3.0, [0, 0]),
            (5.0, 0.0, [1, 0]),
            (26.0, 0.0, [0, 0]),
            (-4.0, 9.0, [-1, 1]),
            (-4.0, -9.0, [0, -1]),
            (0.0, 9.0, [0, 1]),
        ] {
            assert_eq!(say(&mut acquainted(), semitones, decibels).map(sign), expected, "{semitones}, {decibels}");
        }
    }

    #[test]
    fn ten_stern_words_stay_stern_but_a_lasting_change_becomes_usual() {
        let mut tone = acquainted();
        assert!((0..10).all(|_| say(&mut tone, -4.0, 6.0)[0] < -0.3));
        assert_eq!((0..60).map(|_| say(&mut tone, -4.0, 6.0)).last(), Some([0.0; 2]));
    }

    #[test]
    fn values_that_mean_nothing_leave_the_baseline_alone() {
        let mut tone = Tone::default();
        for pitch in [None, Some(0.0), Some(-1.0), Some(f32::NAN), Some(f32::INFINITY)] {
            assert_eq!(tone.hear(pitch, f32::NAN), [0.0; 2]);
        }
        for _ in 0..3 {
            say(&mut tone, 0.0, 0.0);
        }
        assert_eq!(say(&mut tone, 12.0, 20.0), [1.0; 2]);
    }
}
