//! An errand as a rule file declares it: a goal that an agent pursues by listening and speaking in one scene.

use crate::expression::{Expression, Template};
use crate::rules::{Delay, Pattern};
use crate::value::Type;

/// What an order can add to an errand's own fields.
pub(crate) const TERMS: [&str; 3] = ["quantity", "budget", "expiry"];
/// The variable that is true from when the agent speaks until it hears an outcome.
pub(crate) const TRIED: &str = "tried";

#[derive(Clone, Debug)]
pub(crate) struct Errand {
    pub name: String,
    pub about: String,
    pub fields: Vec<(String, Type)>,
    pub scene: String,
    /// In milliseconds, for an order that gives none.
    pub expiry: u64,
    pub lines: Vec<Line>,
    pub outcomes: Vec<Hearing>,
    /// The norms whose obligations a win brings, and the agent meets.
    pub settles: Vec<String>,
}

/// Something that the agent says, once each time that a state is entered.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub states: Vec<String>,
    pub after: Delay,
    pub test: Option<Expression>,
    pub message: String,
    pub arguments: Vec<Expression>,
    /// The most that saying it can cost.
    pub cost: Option<Expression>,
}

/// A message that goes into the report.
#[derive(Clone, Debug)]
pub(crate) struct Hearing {
    pub pattern: Pattern,
    pub test: Option<Expression>,
    pub text: Template,
    pub wins: bool,
    pub cost: Option<Expression>,
}
