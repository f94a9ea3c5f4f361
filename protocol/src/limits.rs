//! Every limit that a client can meet.

/// The largest frame that a server reads.
pub const CLIENT_FRAME_BYTES: usize = 32 * 1024;

/// The largest frame that a client reads. One may carry a whole dog file.
pub const SERVER_FRAME_BYTES: usize = 8 * 1024 * 1024;

/// The longest name of a person or a dog, and the longest typed word.
pub const NAME_CHARS: usize = 32;

/// The longest line of chat, and the longest institutional message as typed.
pub const CHAT_CHARS: usize = 300;
pub const MESSAGE_BYTES: usize = 2048;

/// How often the server pings, and how long either side waits on a silent peer.
pub const HEARTBEAT_SECONDS: u64 = 5;
pub const SILENCE_SECONDS: u64 = 20;

/// The longest password.
pub const PASSWORD_BYTES: usize = 256;

/// The longest phrase, in cepstra of 10 ms: 6 s, with the silence round it and a room's ringing.
pub const WORD_CEPSTRA: usize = 700;

/// The most intents from one client that may wait for one tick.
pub const INTENTS_PER_TICK: usize = 512;

/// The most dogs that one person may own.
pub const DOGS_PER_PERSON: usize = 8;

/// The most people besides its owner who may train one dog.
pub const TRAINERS_PER_DOG: usize = 32;

/// The largest file that is imported, and the largest part of one that is sent at once.
pub const UPLOAD_BYTES: usize = 6 * 1024 * 1024;
pub const UPLOAD_PART_BYTES: usize = 24 * 1024;

/// The most open orders of one person's agent, with the one under way.
pub const ORDERS_PER_PERSON: usize = 16;

/// The most takes that one person may keep for one side of one game, and their most minutes in all.
pub const TAKES_PER_GAME: usize = 24;
pub const TAKE_MINUTES_PER_GAME: u32 = 15;

/// How high a lure or a hand can be held, in metres.
pub const HIGHEST_HAND: f32 = 2.5;

/// How far back a click or a word may be dated, in ticks.
pub const BACKDATE_TICKS: u64 = crate::TICKS_PER_SECOND;

/// The farthest that a point of a world can be from its centre along either axis, in metres.
pub const WORLD_HALF_WIDTH: f32 = 300.0;
