//! End-to-end tests of the real server and bot, as processes on loopback. `tests/run` builds them first.

mod agents;
mod bad_input;
mod benchmarks;
mod check;
mod contract;
mod crashes;
mod edits;
mod exports;
mod fixtures;
mod games;
mod harness;
mod hearing;
mod hosting;
mod learning;
mod market;
mod minds;
mod obedience;
mod passwords;
mod speech;
mod story;
mod visits;
