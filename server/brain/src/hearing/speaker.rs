//! Speaker verification: whether a word was the trainer's, or somebody else's in the room.
//!
//! No one sign is enough. Trainers move away from the microphone and raise their pitch, and a bystander may be as loud.

use std::ops::Range;

use super::ramp;
use super::search::Delivery;

// The three signs of another speaker. Each counts for nothing at the start of its range, and in full at the end.
const OTHER_VOICE_DISTANCE: Range<f32> = 0.24..0.44;
const QUIETER_DB: Range<f32> = 0.0..5.0;
const OTHER_PITCH_SEMITONES: Range<f32> = 2.0..4.5;

/// The share by which a word's distance from a cue grows for each unit by which its voice differs from the examples'
/// more than usual. Voices are compared by the cosine distance of their speaker embeddings.
const SPEAKER_DISTANCE_COST: f32 = 0.7;
const USUAL_SPEAKER_DISTANCE: f32 = 0.2;
const MAX_SPEAKER_DISTANCE: f32 = 0.5;
/// The share by which a word's distance from a cue grows, at most, for being both quieter than the cue's examples and
/// in another voice, as a bystander's would be.
const QUIET_OTHER_VOICE: f32 = 2.0;
/// The share by which a word's distance from a cue grows, at most, for being both quieter than the cue's examples and
/// at another pitch, as a bystander's would be.
const QUIET_OTHER_PITCH: f32 = 1.35;
/// The amount taken off the penalty for sounding like a bystander (quieter, and in another voice or pitch), since the
/// trainer's own words often show a trace of those signs.
const FORGIVEN: f32 = 0.25;

/// The range of pitch above a cue's examples across which a word goes from ordinary to fully excited. People call a dog
/// in a higher voice, which sounds like another person's, so an excited word is spared the penalty for that unless it
/// is too high or too quiet.
const EXCITED_SEMITONES: Range<f32> = 1.5..2.5;
const TOO_HIGH_SEMITONES: Range<f32> = 6.5..8.0;
const TOO_QUIET_DB: Range<f32> = 4.0..7.0;
/// The share taken off a word's distance from a cue when it is said in a high, excited voice, since it then fits the
/// cue's examples less well.
const EXCITED_ALLOWANCE: f32 = 0.12;

/// The factor on a word's distance from a cue that penalises signs of another speaker: about 1 if there are none.
/// `quieter_db` is how far the word is below the cue's examples.
pub(super) fn penalty(delivery: Delivery, quieter_db: f32) -> f32 {
    let speaker_distance = 1.0 - delivery.speaker_similarity;
    let other_voice = ramp(speaker_distance, OTHER_VOICE_DISTANCE);
    let quiet = ramp(quieter_db, QUIETER_DB);
    let other_pitch = ramp(delivery.pitch.abs(), OTHER_PITCH_SEMITONES);
    let excited = ramp(delivery.pitch, EXCITED_SEMITONES)
        * (1.0 - ramp(delivery.pitch, TOO_HIGH_SEMITONES))
        * (1.0 - ramp(quieter_db, TOO_QUIET_DB));
    let unlike = SPEAKER_DISTANCE_COST * (speaker_distance.min(MAX_SPEAKER_DISTANCE) - USUAL_SPEAKER_DISTANCE);
    let bystander = (quiet * (QUIET_OTHER_VOICE * other_voice + QUIET_OTHER_PITCH * other_pitch) - FORGIVEN).max(0.0);
    (1.0 - excited) * (1.0 + unlike) * (1.0 + bystander) + excited * (1.0 - EXCITED_ALLOWANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_several_signs_together_rule_a_word_out() {
        let penalty = |speaker_similarity, pitch, quieter_db| {
            penalty(Delivery { speaker_similarity, pitch, contour: 0.0 }, quieter_db)
        };
        assert!(penalty(0.8, 0.5, 20.0) < 1.01, "the trainer, farther off");
        assert!(penalty(0.2, 4.0, 0.0) <= 1.0, "the trainer, excited");
        assert!(penalty(0.4, 0.0, 0.0) < 1.5, "perhaps the trainer, with a cold");
        assert!(penalty(0.4, 0.0, 10.0) > 2.0 && penalty(0.2, 4.0, 10.0) > 2.0, "a bystander");
    }
}
