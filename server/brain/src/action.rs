//! What a brain decides.

/// One of a brain's tricks. It means nothing to another brain, or after this one is stored and recalled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trick(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// During a chain, this is the present link.
    Trick(Trick),
    Wait,
    Approach,
    LookForFood,
    /// Goes to the food first, if need be.
    Eat,
    Nuzzle,
    Cower,
    /// Gets its nose as near to the lure as it can.
    Follow,
    Explore,
    Chase,
    /// Goes home first. It has finished when it is lying there, and then goes on lying.
    Rest,
}

/// What an action is done to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    Trainer,
    Food,
    Lure,
    /// A trick that is aimed at the ball is done beside it.
    Ball,
    Butterfly,
    Home,
    Surroundings,
}

/// The action under way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    pub action: Action,
    pub target: Target,
    /// When it began, anew for each repetition.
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
        known: bool,
    },
    /// It saw a gesture, and did or did not take it for a cue.
    Saw {
        known: bool,
    },
    Shows(Feeling),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feeling {
    /// A click has promised food.
    Expectant,
    /// A reward came that its rate model did not foresee.
    Surprised,
    /// A reward that it counted on did not come.
    Disappointed,
    Pleased,
    Sorry,
    /// It has just formed a new trick or chain.
    Inspired,
}

impl Feeling {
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
