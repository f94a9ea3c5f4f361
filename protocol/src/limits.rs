//! Every ceiling that a client can meet.

/// The largest frame that a server reads.
pub const CLIENT_FRAME_BYTES: usize = 32 * 1024;

/// The largest frame that a client reads. The first one carries the map and the rig.
pub const SERVER_FRAME_BYTES: usize = 4 * 1024 * 1024;

/// The longest name of a person or a dog, and the longest typed word.
pub const NAME_CHARS: usize = 32;

/// The longest password.
pub const PASSWORD_BYTES: usize = 256;

/// The longest word, in cepstra of 10 ms, with the silence round it.
pub const WORD_CEPSTRA: usize = 260;

/// Intents from one client that may wait for one tick.
pub const INTENTS_PER_TICK: usize = 512;

/// Dogs that one person may own.
pub const DOGS_PER_PERSON: usize = 8;

/// How far back a click or a word may be dated, in ticks.
pub const BACKDATE_TICKS: u64 = crate::TICKS_PER_SECOND;

/// No point of a world is farther from its centre, in metres, along either axis.
pub const WORLD_HALF_WIDTH: f32 = 300.0;
