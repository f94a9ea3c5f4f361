//! The parts that need an operating system: the socket, TLS and files. A browser client supplies its own.

pub mod files;
pub(crate) mod socket;
mod tls;
