//! A creature that learns by clicker training.

pub mod body;
