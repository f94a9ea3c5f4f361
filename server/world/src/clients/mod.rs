//! What a connection asks of the world besides intents: imports and questions, and their rate limiting.

pub(crate) mod imports;
pub(crate) mod questions;
pub(crate) mod rate_limit;
