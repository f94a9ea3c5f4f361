//! A brain's outputs: the action to perform, and the reactions to show.

use serde::{Deserialize, Serialize};

use crate::{Circumstance, Circumstances};

/// The id of one of a brain's tricks. It is not valid in another brain, or after this one is saved and restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trick(pub(crate) u32);

/// What a creature does. Take any that your game has no use for as [`Action::Wait`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Performs a trick, which [`Brain::trick_name`](crate::Brain::trick_name) names. During a chain, this is the
    /// present link.
    Trick(Trick),
    /// Stands by, and faces the trainer.
    Wait,
    /// Comes to a trainer who is far off. The action counts as finished once the creature arrives.
    Approach,
    /// Looks to the trainer for the treat that a click has promised.
    LookForFood,
    /// Eats the treat or the bait, walking to it first if need be.
    Eat,
    /// Responds to being petted.
    Nuzzle,
    /// Responds to being scolded.
    Cower,
    /// Gets its nose as near to the lure as it can.
    Follow,
    /// Wanders about, until the brain finds something else to do.
    Explore,
    /// Runs after the butterfly, until the brain finds something else to do.
    Chase,
    /// Goes home and lies down. The action counts as finished once the creature is lying there, and it then stays.
    Rest,
}

/// What an action is done to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// The trainer that the creature is attending to.
    Trainer,
    /// The next treat to be eaten.
    Food,
    /// The lure that is held out.
    Lure,
    /// The ball. A trick that is aimed at it is done beside it.
    Ball,
    /// Whatever small thing is worth chasing.
    Butterfly,
    /// The place where the creature rests.
    Home,
    /// Nothing in particular.
    Surroundings,
    /// The toy bone.
    Bone,
    /// The rope toy.
    Rope,
    /// The frisbee.
    Frisbee,
    /// The mat.
    Mat,
    /// The hand that the trainer holds out.
    Hand,
    /// Food that lies on the ground, and was not given as a reward.
    Bait,
}

impl Target {
    /// The things that any trick can be aimed at, and is then done beside.
    pub(crate) const THINGS: [Self; 5] = [Self::Ball, Self::Bone, Self::Rope, Self::Frisbee, Self::Mat];

    /// The target's name in lower case, such as `mat`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trainer => "trainer",
            Self::Food => "food",
            Self::Lure => "lure",
            Self::Ball => "ball",
            Self::Butterfly => "butterfly",
            Self::Home => "home",
            Self::Surroundings => "surroundings",
            Self::Bone => "bone",
            Self::Rope => "rope",
            Self::Frisbee => "frisbee",
            Self::Mat => "mat",
            Self::Hand => "hand",
            Self::Bait => "bait",
        }
    }

    pub(crate) fn is_in_view(self, present: Circumstances) -> bool {
        self.in_view().is_none_or(|circumstance| present.contains(circumstance))
    }

    /// The circumstance of this target being in view. None for a target that always is, such as the trainer.
    pub fn in_view(self) -> Option<Circumstance> {
        match self {
            Self::Ball => Some(Circumstance::Ball),
            Self::Butterfly => Some(Circumstance::Butterfly),
            Self::Bone => Some(Circumstance::Bone),
            Self::Rope => Some(Circumstance::Rope),
            Self::Frisbee => Some(Circumstance::Frisbee),
            Self::Mat => Some(Circumstance::Mat),
            Self::Hand => Some(Circumstance::Hand),
            Self::Bait => Some(Circumstance::Bait),
            Self::Trainer | Self::Food | Self::Lure | Self::Home | Self::Surroundings => None,
        }
    }
}

/// The action under way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// What to do.
    pub action: Action,
    /// What the action is done to, and so where to look.
    pub target: Target,
    /// The time at which the action began, reset for each repetition. When this changes, start the animation again.
    pub since: f64,
    /// The size at which to perform the trick, such as the height of a jump, from 0 to 1. It matters only for a trick
    /// that has an [`crate::Amount`].
    pub amount: f32,
    /// How much longer than usual to hold a pose, in seconds. Negative values shorten the hold.
    pub extra_seconds: f32,
    /// When the creature noticed the cue that it is answering. None if the action was not cued.
    pub cued_at: Option<f64>,
}

impl Activity {
    pub(crate) fn new(action: Action, target: Target, since: f64) -> Self {
        Self { action, target, since, amount: 0.5, extra_seconds: 0.0, cued_at: None }
    }
}

/// A brief response of the creature that an onlooker could notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reaction {
    /// The creature heard a word.
    Heard {
        /// Whether the word was recognised as a cue.
        known: bool,
    },
    /// The creature saw a gesture.
    Saw {
        /// Whether the gesture was recognised as a cue.
        known: bool,
    },
    /// The creature showed a feeling.
    Shows(Feeling),
    /// The reason why a sound was not recognised as a cue. This is for the trainer who spoke, and not for onlookers. It
    /// follows [`Reaction::Heard`], or comes alone if the sound was too faint to be a word.
    Missed(Miss),
}

/// The reason why a spoken word was not recognised as a cue. None is given for a word that is simply unlike every cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Miss {
    /// The word hardly stood out from the background noise.
    TooQuiet,
    /// The word was so loud that the microphone distorted it.
    Clipped,
    /// Other people's talk covered the word.
    TalkBehind,
    /// The word was close to a cue, but not close enough.
    Close {
        /// The cue's number, for [`Brain::cue_name`](crate::Brain::cue_name) and
        /// [`Brain::cue_trick`](crate::Brain::cue_trick).
        cue: u32,
    },
}

/// Something that a creature feels for a moment. Each also moves its [`Temper`](crate::Temper).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feeling {
    /// A click, or another marker, has promised food.
    Expectant,
    /// A reward came for a trick that is seldom rewarded.
    Surprised,
    /// A reward that the creature counted on did not come.
    Disappointed,
    /// The creature has been petted.
    Pleased,
    /// The creature has been scolded.
    Sorry,
    /// The creature has just formed a new trick or chain.
    Inspired,
}

impl Feeling {
    /// The feeling's name in lower case, such as `expectant`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Expectant => "expectant",
            Self::Surprised => "surprised",
            Self::Disappointed => "disappointed",
            Self::Pleased => "pleased",
            Self::Sorry => "sorry",
            Self::Inspired => "inspired",
        }
    }
}
