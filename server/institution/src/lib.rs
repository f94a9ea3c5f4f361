//! Electronic institutions.

mod check;
mod expression;
pub mod limits;
mod name;
mod read;
mod report;
mod rules;
mod value;

pub use report::{Finding, Report};
pub use rules::{Rules, Senses};
pub use value::{Value, Values};
