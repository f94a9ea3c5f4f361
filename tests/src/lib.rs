//! The measurements behind every figure in the docs, shared by `courtyard-eval` and the tests.

pub mod ear;
mod glimpse;
pub mod lessons;
pub mod market;
pub mod report;
pub mod sound;
pub mod stage;
pub mod trainer;
pub mod voices;
