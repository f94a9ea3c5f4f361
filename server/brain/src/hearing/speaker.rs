//! Whether a word was the trainer's, or somebody else's in the room.
//!
//! No one sign is enough. Trainers move away from the microphone and raise their pitch, and a bystander may be as loud.

use std::ops::Range;

use super::search::Delivery;
use super::strength;

// Each sign counts for nothing at the start of its range, and in full at the end.
const SPEAKER_UNLIKENESS: Range<f32> = 0.24..0.44;
const QUIETER_DB: Range<f32> = 0.0..5.0;
const OTHER_PITCH_SEMITONES: Range<f32> = 2.0..4.5;

/// A relative distance grows by this share for each unit by which the voice is more unlike the examples than usual, up to the most.
const UNLIKENESS_COST: f32 = 0.7;
const USUAL_UNLIKENESS: f32 = 0.2;
const MOST_UNLIKENESS: f32 = 0.5;
/// It grows by far more for a quieter word in another voice or at another pitch. The trainer's own words often show a
/// trace of these signs, so some is forgiven.
const QUIET_OTHER_VOICE: f32 = 2.0;
const QUIET_OTHER_PITCH: f32 = 1.35;
const FORGIVEN: f32 = 0.25;

/// People call a dog in a higher voice, which sounds like another's. So a word is not doubted if it is higher by an
/// amount between these two, unless it is also much quieter.
const EXCITED_SEMITONES: Range<f32> = 1.5..2.5;
const TOO_HIGH_SEMITONES: Range<f32> = 6.5..8.0;
const TOO_QUIET_DB: Range<f32> = 4.0..7.0;
/// Such a word also fits less well, and is let off this share of its relative distance.
const EXCITED_ALLOWANCE: f32 = 0.12;

/// What a word's relative distance is multiplied by: about 1 if nothing suggests another speaker. `quieter_db` is how far it is below
/// the cue's examples.
pub(super) fn doubt(delivery: Delivery, quieter_db: f32) -> f32 {
    let unlikeness = 1.0 - delivery.speaker_likeness;
    let other_voice = strength(unlikeness, SPEAKER_UNLIKENESS);
    let quiet = strength(quieter_db, QUIETER_DB);
    let other_pitch = strength(delivery.pitch.abs(), OTHER_PITCH_SEMITONES);
    let excited = strength(delivery.pitch, EXCITED_SEMITONES)
        * (1.0 - strength(delivery.pitch, TOO_HIGH_SEMITONES))
        * (1.0 - strength(quieter_db, TOO_QUIET_DB));
    let unlike = UNLIKENESS_COST * (unlikeness.min(MOST_UNLIKENESS) - USUAL_UNLIKENESS);
    let bystander = (quiet * (QUIET_OTHER_VOICE * other_voice + QUIET_OTHER_PITCH * other_pitch) - FORGIVEN).max(0.0);
    (1.0 - excited) * (1.0 + unlike) * (1.0 + bystander) + excited * (1.0 - EXCITED_ALLOWANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_several_signs_together_rule_a_word_out() {
        let doubt =
            |speaker_likeness, pitch, quieter_db| doubt(Delivery { speaker_likeness, pitch, contour: 0.0 }, quieter_db);
        assert!(doubt(0.8, 0.5, 20.0) < 1.01, "the trainer, farther off");
        assert!(doubt(0.2, 4.0, 0.0) <= 1.0, "the trainer, excited");
        assert!(doubt(0.4, 0.0, 0.0) < 1.5, "perhaps the trainer, with a cold");
        assert!(doubt(0.4, 0.0, 10.0) > 2.0 && doubt(0.2, 4.0, 10.0) > 2.0, "a bystander");
    }
}
