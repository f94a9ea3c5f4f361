//! What a brain decides.

/// One of the tricks that a brain was made with, by its place in that list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trick(pub(crate) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    Trick(Trick),
    Wait,
    Approach,
    LookForFood,
    /// Goes to the food first, if need be.
    Eat,
    Nuzzle,
    Cower,
}

/// What an action is done to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    Trainer,
    Food,
}

/// The action under way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    pub action: Action,
    pub target: Target,
    /// When it began, anew for each repetition.
    pub since: f64,
}

/// A passing sign that an onlooker could notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reaction {
    /// It heard a word, and did or did not take it for a cue.
    Heard {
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
}

impl Feeling {
    pub fn name(self) -> &'static str {
        match self {
            Self::Expectant => "expectant",
            Self::Surprised => "surprised",
            Self::Disappointed => "disappointed",
            Self::Pleased => "pleased",
            Self::Sorry => "sorry",
        }
    }
}
