//! Errands as a rule file declares them. An errand is a goal that an agent pursues by listening and speaking in one
//! scene.

use crate::expression::{Expression, Template};
use crate::rules::{Delay, Pattern};
use crate::value::Type;

/// Names of the arguments that any order for an errand may give, besides the errand's own fields.
pub(crate) const TERMS: [&str; 3] = ["quantity", "budget", "expiry"];
/// Name of the errand variable that is true from when the agent speaks until it hears an outcome.
pub(crate) const TRIED: &str = "tried";

#[derive(Clone, Debug)]
pub(crate) struct Errand {
    pub name: String,
    pub about: String,
    pub fields: Vec<(String, Type)>,
    pub scene: String,
    /// How long an agent keeps at the errand if its order gives no time limit, in milliseconds.
    pub expiry: u64,
    pub lines: Vec<ErrandLine>,
    pub outcomes: Vec<ErrandOutcome>,
    /// Names of the norms whose obligations the agent meets after the errand wins something, such as paying for a lot
    /// at an auction.
    pub settles: Vec<String>,
}

/// A message that an agent on an errand says, once each time that the scene enters one of the given states.
#[derive(Clone, Debug)]
pub(crate) struct ErrandLine {
    pub states: Vec<String>,
    pub after: Delay,
    pub test: Option<Expression>,
    pub message: String,
    pub arguments: Vec<Expression>,
    /// Expression for the most credit that saying this message can cost the agent's owner.
    pub cost: Option<Expression>,
}

/// A message that an agent on an errand listens for, and notes in its report to its owner. It may count as a win: one
/// success towards the quantity ordered, such as a lot bought.
#[derive(Clone, Debug)]
pub(crate) struct ErrandOutcome {
    pub pattern: Pattern,
    pub test: Option<Expression>,
    pub text: Template,
    pub wins: bool,
    pub cost: Option<Expression>,
}
