//! Every reason for which an agent's order fails, with its wording.

use courtyard_protocol::OrderReport;

use crate::refusal::{Refusal, Refused};

/// Why an order failed. Its `Display` is the text of the report.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{}", OrderReport::TAKEN_OVER)]
    TakenOver,
    #[error("{}", OrderReport::STOPPED)]
    Stopped,
    #[error("{}", OrderReport::CANCELLED)]
    Cancelled,
    /// The server has put the person out, for the reason that it gives.
    #[error("{0}")]
    Kicked(String),
    #[error("the rules have changed: {0}")]
    RulesChanged(Refusal),
    /// The rules leave no way to the goal, for the reason that they give.
    #[error("{0}")]
    Rules(String),
    #[error("{} was refused: {}", .0.command, .0.reason)]
    MessageRefused(Refused),
    #[error("{0}")]
    NoSeat(Refusal),
    #[error("the budget is spent, with {score}")]
    BudgetSpent { score: String },
    #[error("its time ran out before its turn came")]
    ExpiredInQueue,
    #[error("its time ran out while {doing}")]
    Expired { doing: String },
    #[error("something blocks the way there")]
    Blocked,
    #[error("it has never been shown how to play {game}; show it first, with: record {game}")]
    NeverShown { game: String },
}
