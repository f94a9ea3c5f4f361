//! A person's body: how it walks through doors, and what it holds and throws.

pub(crate) mod ball;
pub(crate) mod doorkeeper;
pub(crate) mod hand;
pub(crate) mod walking;
