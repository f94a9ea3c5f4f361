//! One moment of a mind, laid open for people to read. Tricks and cues are given by name.

use glam::Vec2;

use crate::kernel::Temper;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Insight {
    /// A plain sentence on why it did the latest thing that it did.
    pub why: String,
    pub clicker_charge: f32,
    pub temper: Temper,
    /// Parents come before their children.
    pub percepts: Vec<PerceptInsight>,
    pub tuples: Vec<TupleInsight>,
    pub tricks: Vec<TrickInsight>,
    /// The last minute, oldest first.
    pub timeline: Vec<Happening>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PerceptInsight {
    pub name: String,
    pub depth: u8,
    /// Whether it was active within the last second.
    pub active: bool,
    pub novelty: f32,
    pub detail: String,
    pub cue: Option<u32>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TupleInsight {
    pub trick: String,
    pub when: String,
    pub cue: Option<u32>,
    pub target: &'static str,
    pub value: f32,
    pub reliability: f32,
    pub novelty: f32,
    pub specialised: bool,
    pub active: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrickInsight {
    pub name: String,
    /// `inborn`, `lured` or `chain`.
    pub kind: &'static str,
    pub links: Vec<String>,
    pub track: Vec<Vec2>,
    /// The middle of each shaped parameter, from 0 to 1.
    pub parameters: Vec<(String, f32)>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Happening {
    /// `word`, `gesture`, `throw`, `trick`, `click`, `treat`, `pet` or `scold`.
    pub kind: &'static str,
    pub label: String,
    pub began: f64,
    pub ended: f64,
    /// What had the credit for it, and when that began.
    pub credited: Option<(String, f64)>,
}
