//! What a brain decides.

/// One of a brain's tricks. It means nothing to another brain, or after this one is stored and recalled.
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
    /// Comes to a trainer who is far off. It has finished on arriving.
    Approach,
    /// Looks to the trainer for the treat that a click has promised.
    LookForFood,
    /// Goes to the food first, if need be.
    Eat,
    /// Answers being petted.
    Nuzzle,
    /// Answers being scolded.
    Cower,
    /// Gets its nose as near to the lure as it can.
    Follow,
    /// Wanders about, until the brain finds something else to do.
    Explore,
    /// Runs after the butterfly, likewise.
    Chase,
    /// Goes home first. It has finished when it is lying there, and then goes on lying.
    Rest,
}

/// What an action is done to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The trainer that it is attending to.
    Trainer,
    /// The next treat.
    Food,
    /// The lure that is held out.
    Lure,
    /// A trick that is aimed at the ball is done beside it.
    Ball,
    /// Whatever small thing is worth chasing.
    Butterfly,
    /// Where it rests.
    Home,
    /// Nothing in particular.
    Surroundings,
}

/// The action under way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// What to do.
    pub action: Action,
    /// What to do it to, and so where to look.
    pub target: Target,
    /// When it began, anew for each repetition. When this changes, start the animation again.
    pub since: f64,
    /// The size of a trick that has an [`crate::Amount`], from 0 to 1.
    pub amount: f32,
    /// How much longer than usual a pose is to be held. It may be negative.
    pub extra_seconds: f32,
}

impl Activity {
    pub(crate) fn new(action: Action, target: Target, since: f64) -> Self {
        Self { action, target, since, amount: 0.5, extra_seconds: 0.0 }
    }
}

/// A passing sign that an onlooker could notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reaction {
    /// It heard a word, and did or did not take it for a cue.
    Heard {
        /// Whether it was a cue.
        known: bool,
    },
    /// It saw a gesture, and did or did not take it for a cue.
    Saw {
        /// Whether it was a cue.
        known: bool,
    },
    /// It showed a feeling.
    Shows(Feeling),
    /// Why it took a sound for no cue. This is for the trainer who spoke, and not for onlookers. It follows
    /// [`Reaction::Heard`], or comes alone if the sound was too faint to be a word.
    Missed(Miss),
}

/// Why a spoken word was taken for no cue. A word that is simply unlike every cue has no such reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Miss {
    /// It hardly stood out from the background.
    TooQuiet,
    /// It was so loud that the microphone distorted it.
    Clipped,
    /// Other talk covered it.
    TalkBehind,
    /// It was close to a cue, but not close enough.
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
    /// A click has promised food.
    Expectant,
    /// A reward came that its rate model did not foresee.
    Surprised,
    /// A reward that it counted on did not come.
    Disappointed,
    /// It has been petted.
    Pleased,
    /// It has been scolded.
    Sorry,
    /// It has just formed a new trick or chain.
    Inspired,
}

impl Feeling {
    /// In lower case, such as `expectant`.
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
