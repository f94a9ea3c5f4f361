//! The runtime, through its public interface.

mod auction;
mod cost;
mod doors;
mod dropping_out;
mod edits;
mod faults;
mod fixture;
mod groups;
mod host;
mod norms;
mod random;
mod show;
mod staff;
mod typed;
