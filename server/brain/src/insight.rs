//! One moment of a mind, laid open for people to read. Tricks and cues are given by name.

use glam::Vec2;

use crate::kernel::Temper;

/// What [`Brain::inspect`](crate::Brain::inspect) shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Insight {
    /// A plain sentence on why it did the latest thing that it did.
    pub why: String,
    /// From 0 to 1: how surely a click foretells a treat. A click is a reward from 0.5.
    pub clicker_charge: f32,
    /// Its drives and mood.
    pub temper: Temper,
    /// The tree of all that it can notice. Parents come before their children.
    pub percepts: Vec<PerceptInsight>,
    /// What has come of each trick, unasked and on each cue.
    pub tuples: Vec<TupleInsight>,
    /// Every trick that it has.
    pub tricks: Vec<TrickInsight>,
    /// The last minute, oldest first.
    pub timeline: Vec<Happening>,
    /// Sentences for the trainer, such as that two cues sound alike.
    pub warnings: Vec<String>,
}

/// Something that a creature can notice. Learned cues are the leaves of the tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PerceptInsight {
    /// Such as `sound` or `click`.
    pub name: String,
    /// 0 for the root.
    pub depth: u8,
    /// Whether it was active within the last second.
    pub active: bool,
    /// 1 for one that is seldom active, and 0 for one that always is.
    pub novelty: f32,
    /// What its model holds, in words. It may be empty.
    pub detail: String,
    /// The number of a learned cue, which [`Brain::forget_cue`](crate::Brain::forget_cue) takes.
    pub cue: Option<u32>,
}

/// An action tuple: one trick, done on one cue or unasked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TupleInsight {
    /// The name of its trick.
    pub trick: String,
    /// The name of the percept that sets it off.
    pub when: String,
    /// The number of its cue. None for the trick done unasked.
    pub cue: Option<u32>,
    /// `trainer` or `ball`.
    pub target: &'static str,
    /// What the creature expects to gain by it.
    pub value: f32,
    /// The chance of a reward, less the chance of a scolding.
    pub reliability: f32,
    /// That of its percept.
    pub novelty: f32,
    /// False while the cue is only being watched, and sets nothing off.
    pub specialised: bool,
    /// Whether the creature is carrying it out now.
    pub active: bool,
}

/// One trick, and what training has made of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrickInsight {
    /// A learned one is `trick-N` or `chain-N` until it is given a name.
    pub name: String,
    /// `inborn`, `lured` or `chain`.
    pub kind: &'static str,
    /// A chain's tricks, in order.
    pub links: Vec<String>,
    /// Where a lured trick walks, as in [`Path::track`](crate::motion::Path::track).
    pub track: Vec<Vec2>,
    /// The middle of each shaped parameter, from 0 to 1.
    pub parameters: Vec<(String, f32)>,
}

/// One entry of the timeline.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Happening {
    /// `word`, `gesture`, `throw`, `trick`, `click`, `treat`, `pet` or `scold`.
    pub kind: &'static str,
    /// The trick, or the cue that a word or a gesture was taken for. It may be empty.
    pub label: String,
    /// On the clock of [`Brain::tick`](crate::Brain::tick).
    pub began: f64,
    /// For one that is still going on, the present.
    pub ended: f64,
    /// What had the credit for it, and when that began.
    pub credited: Option<(String, f64)>,
}
