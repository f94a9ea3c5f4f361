//! The kinds that messages give as words, such as a trial's outcome.
//!
//! A message holds the word, as its JSON form does, so a client can read one that a later version adds. Code should
//! compare these enums, which the messages' accessors return. `Display` and `FromStr` convert between the two.

use strum::{Display, EnumString};

/// A feeling that a dog shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Feeling {
    /// The dog has heard a click that it has learned to link with food, and expects a treat.
    Expectant,
    /// The dog was rewarded for something that it did not expect to pay.
    Surprised,
    /// A reward that the dog expected has not come.
    Disappointed,
    Pleased,
    Sorry,
    /// The dog has learned a new trick.
    Inspired,
}

/// How a dog came by a trick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum TrickKind {
    Inborn,
    /// A path that the dog learned by following a lure.
    Lured,
    /// Several tricks that the dog learned to do in a row.
    Chain,
    /// A trick that the dog learned to do to another target, as in `fetch rope` or `sit at mat`.
    Aimed,
}

/// What an entry in a dog's timeline is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum HappeningKind {
    Word,
    Gesture,
    Throw,
    Trick,
    Click,
    /// A word or another signal that the dog has learned to take as it does a click.
    Marker,
    Treat,
    Pet,
    Scold,
}

/// What made a dog perform a trick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum TrialPrompt {
    /// The dog offered the trick by itself, with no cue or lure.
    Unasked,
    Cued,
    Lured,
}

/// What one performance of a trick earned the dog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum TrialOutcome {
    Rewarded,
    Unrewarded,
    Scolded,
}

/// The kind of a fixed, round obstacle in the garden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum LandmarkKind {
    Fountain,
    Pine,
    Shrub,
    Rock,
    /// The dogs' kennel, whose door faces the spawn point.
    Kennel,
    /// The water under an arena. A garden file cannot place one.
    Pond,
}

/// The kind of ground that an arena is drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Surface {
    Water,
    Meadow,
    Paving,
    /// Grass that is marked as two sides' halves.
    Halves,
    Sand,
}
