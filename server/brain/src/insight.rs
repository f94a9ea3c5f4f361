//! A read-only report of a mind at one moment, for people to read. Tricks and cues are given by name.

use glam::Vec2;

use crate::kernel::Temper;

/// A read-only report of a creature's mind at one moment, which [`Brain::inspect`](crate::Brain::inspect) returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Insight {
    /// A plain sentence that explains the creature's latest choice.
    pub why: String,
    /// How surely a click foretells a treat, from 0 to 1. A click counts as a reward once this reaches 0.5.
    pub clicker_charge: f32,
    /// The signals besides the click that have become markers or release cues, or are on the way to it.
    pub markers: Vec<MarkerInsight>,
    /// The creature's drives and mood.
    pub temper: Temper,
    /// The percept tree: all that the creature can notice. Parents come before their children.
    pub percepts: Vec<PerceptInsight>,
    /// The action tuples: what has come of each trick, unasked and on each cue.
    pub tuples: Vec<TupleInsight>,
    /// Every trick that the creature has.
    pub tricks: Vec<TrickInsight>,
    /// What happened in the last minute, oldest first.
    pub timeline: Vec<Happening>,
    /// Sentences for the trainer, such as that two cues sound alike.
    pub warnings: Vec<String>,
}

/// A signal that foretells a treat, as the click does, or that releases a held pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MarkerInsight {
    /// The signal's number, which [`Brain::forget_cue`](crate::Brain::forget_cue) takes.
    pub cue: u32,
    /// The signal's name, such as `word 7`.
    pub name: String,
    /// How surely the signal foretells a treat, from 0 to 1. It counts as a reward once this reaches 0.5.
    pub charge: f32,
    /// How surely the signal means that a held pose is over, from 0 to 1. It is a release cue once this reaches 0.5.
    pub release: f32,
}

/// A percept: something that a creature can notice. Learned cues are the leaves of the percept tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PerceptInsight {
    /// The percept's name, such as `sound` or `click`.
    pub name: String,
    /// The percept's depth in the tree, which is 0 for the root.
    pub depth: u8,
    /// Whether the percept was active within the last second.
    pub active: bool,
    /// How rare the percept is: 1 if it is seldom active, and 0 if it always is.
    pub novelty: f32,
    /// A description of the percept's model. It may be empty.
    pub detail: String,
    /// The number of a learned cue, which [`Brain::forget_cue`](crate::Brain::forget_cue) takes.
    pub cue: Option<u32>,
}

/// An action tuple: one trick, done on one cue or unasked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TupleInsight {
    /// The name of the tuple's trick.
    pub trick: String,
    /// The name of the percept that sets the trick off.
    pub when: String,
    /// The number of the tuple's cue. None for the trick done unasked.
    pub cue: Option<u32>,
    /// What the trick is aimed at, as [`Target::name`](crate::Target::name) gives it.
    pub target: &'static str,
    /// What else must hold for the tuple to apply, each in words that can follow "only when".
    pub conditions: Vec<String>,
    /// How long the trick is kept up, such as `until released`. It is empty if that has not been trained.
    pub duration: String,
    /// The reward that the creature expects from doing the trick on this tuple's cue, or unasked if it has none.
    pub value: f32,
    /// The chance of a reward, less the chance of a scolding.
    pub reliability: f32,
    /// How rare the percept that sets the trick off is: 1 if it is seldom active, and 0 if it always is.
    pub novelty: f32,
    /// Whether the cue sets the trick off. It is false while the creature is only gathering statistics on the cue.
    pub specialised: bool,
    /// Whether the creature is carrying this tuple out now.
    pub active: bool,
}

/// One trick, and what training has made of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrickInsight {
    /// The trick's name. A learned one is `trick-N` or `chain-N` until it is given another.
    pub name: String,
    /// Where the trick came from: `inborn`, `lured`, `chain`, or `aimed` for one with a learned target.
    pub kind: &'static str,
    /// A chain's tricks, in order.
    pub links: Vec<String>,
    /// Where a lured trick walks, as in [`Path::track`](crate::motion::Path::track).
    pub track: Vec<Vec2>,
    /// The name and the mean value, from 0 to 1, of each aspect of the trick that rewards can shape, such as its height
    /// or how long it is held.
    pub parameters: Vec<(String, f32)>,
}

/// One event on the timeline of the creature's last minute, such as a word, a trick or a reward.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Happening {
    /// The kind of event: `word`, `gesture`, `throw`, `trick`, `click`, `marker`, `treat`, `pet` or `scold`.
    pub kind: &'static str,
    /// The name of the trick, or of the cue that a word, a gesture or a marker was recognised as. It may be empty.
    pub label: String,
    /// When the event began, on the clock of [`Brain::tick`](crate::Brain::tick).
    pub began: f64,
    /// When the event ended, or the present time if it is still going on.
    pub ended: f64,
    /// For a reward or a scolding, the trick that got the credit, and when that trick began.
    pub credited: Option<(String, f64)>,
    /// Whether this is a reward or a scolding that was credited to nothing.
    pub is_wasted: bool,
}
