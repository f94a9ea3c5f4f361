//! The real server and bot, as processes on loopback. `tests/run` builds them first.

mod bad_input;
mod contract;
mod harness;
mod learning;
mod minds;
mod speech;
