//! A brain's inputs. Times are seconds, on any clock that only goes forward.

use std::sync::Arc;

use glam::Vec3;

use crate::Circumstances;
use crate::hearing::Utterance;
use crate::motion::Moment;

/// Something that the trainer did. `at` is the moment that the trainer saw, which may be up to a
/// second before the tick that reports it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stimulus {
    /// The clicker sounded. It is a reward only once treats have often followed it.
    Click {
        /// When the clicker sounded.
        at: f64,
    },
    /// A treat was tossed to the creature.
    Treat {
        /// When the treat was tossed.
        at: f64,
    },
    /// A treat as good as `worth` plain ones. What it rewards is learned as if from that many.
    Delicacy {
        /// When the treat was tossed.
        at: f64,
        /// The treat's worth in plain treats, from 1 to 5. Any other number is clamped to that range.
        worth: u32,
    },
    /// The creature was petted, which is a smaller reward than a treat.
    Pet {
        /// When the creature was petted.
        at: f64,
    },
    /// The creature was scolded, which deters what it was doing.
    Scold {
        /// When the creature was scolded.
        at: f64,
    },
    /// A spoken word or phrase has just ended. The brain finds its cues anywhere in it.
    Word {
        /// The word as it was heard.
        sound: Arc<Utterance>,
        /// Another version of the word's sound, such as one with a neighbour's voice removed. It is used if it fits a
        /// cue better.
        second_guess: Option<Arc<Utterance>>,
        /// The word's median pitch, in hertz.
        pitch: Option<f32>,
        /// When the word began.
        at: f64,
    },
    /// A cue that needs no hearing: a typed word, or the name of a button.
    TypedWord {
        /// The text. It matches a cue only if it is exactly the same.
        word: String,
        /// When the word was given.
        at: f64,
    },
    /// A gesture has just ended.
    Gesture {
        /// The places that the hand passed, in metres from the trainer's point of view.
        hand: Vec<Vec3>,
        /// When the gesture began.
        at: f64,
    },
    /// A ball has been thrown.
    Throw {
        /// When the ball left the hand.
        at: f64,
    },
    /// The trainer has asked for the creature's attention, which also invites it to offer tricks.
    Call,
    /// A sound of the trainer's that was too short to be a word, such as a real clicker's. It becomes a reward if treats
    /// often follow it.
    Bang {
        /// The sound as it was heard.
        sound: Arc<Utterance>,
        /// When the sound began.
        at: f64,
    },
    /// A sound that is no word, from anywhere.
    Noise,
}

/// What is present round the creature at one tick, and what its body is doing. Start from the default, in which nothing
/// is there, and set what your game has.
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
    /// There is a ball to go to, or in the creature's mouth.
    pub ball: bool,
    /// A butterfly is near.
    pub butterfly: bool,
    /// Whatever else holds, such as a mat in view. A trick can come to depend on any of it.
    pub circumstances: Circumstances,
    /// The body's position and pose. A trick can come to depend on the position. The rest matters only while following a
    /// lure.
    pub body: Moment,
}
