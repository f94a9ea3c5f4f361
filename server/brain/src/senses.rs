//! What a brain is told. Times are seconds, on any clock that only goes forward.

use std::sync::Arc;

use glam::Vec3;

use crate::hearing::Utterance;
use crate::motion::Moment;

/// Something that the trainer did. `at` is the moment that the trainer saw, which may be up to a
/// second before the tick that reports it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stimulus {
    Click {
        at: f64,
    },
    /// A treat was tossed to the creature.
    Treat {
        at: f64,
    },
    /// A treat as good as `worth` plain ones. What it rewards is learned as if from that many.
    Delicacy {
        at: f64,
        worth: u32,
    },
    Pet {
        at: f64,
    },
    Scold {
        at: f64,
    },
    /// A spoken word has just ended. It began `at` that moment. A second guess is the same word
    /// heard another way, such as with a neighbour's voice removed, and is used if it fits a cue better.
    Word {
        sound: Arc<Utterance>,
        second_guess: Option<Arc<Utterance>>,
        /// Its middle pitch, in hertz.
        pitch: Option<f32>,
        at: f64,
    },
    TypedWord {
        word: String,
        at: f64,
    },
    /// A gesture has just ended. These are the places of the hand, in metres from the trainer's point of view.
    Gesture {
        hand: Vec<Vec3>,
        at: f64,
    },
    /// A ball has been thrown.
    Throw {
        at: f64,
    },
    /// The trainer has asked for its attention, and nothing more.
    Call,
    /// A sound that is no word, from anywhere.
    Noise,
}

/// How things stand at one tick.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Situation {
    /// The body has carried out the present activity.
    pub finished: bool,
    /// There is food to go to.
    pub food: bool,
    /// The trainer is too far off for a lesson.
    pub trainer_away: bool,
    /// The trainer is in the middle of a word.
    pub speech: bool,
    /// A lure is held out.
    pub lure: bool,
    /// There is a ball to go to, or in its mouth.
    pub ball: bool,
    /// A butterfly is near.
    pub butterfly: bool,
    /// How the body stands. It matters only while following a lure.
    pub body: Moment,
}
