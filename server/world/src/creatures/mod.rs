//! The dogs and the butterfly: their bodies, whom they attend to, and who owns them.

pub(crate) mod attention;
pub(crate) mod butterfly;
pub(crate) mod dog;
pub(crate) mod ownership;
pub(crate) mod rig;
pub(crate) mod treat;
pub(crate) mod turns;
