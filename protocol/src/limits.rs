//! Every limit that a client can meet.

/// The largest frame that a server reads.
pub const CLIENT_FRAME_BYTES: usize = 32 * 1024;

/// The largest frame that a client reads. One may carry a whole dog file.
pub const SERVER_FRAME_BYTES: usize = 8 * 1024 * 1024;

/// The most characters in the name of a person or a dog, or in a word that is typed to a dog.
pub const NAME_CHARS: usize = 32;

/// The most characters in a line of chat.
pub const CHAT_CHARS: usize = 300;
/// The most bytes in a typed institutional message, or in a typed order to an agent.
pub const MESSAGE_BYTES: usize = 2048;

/// The seconds between the server's pings to a client.
pub const HEARTBEAT_SECONDS: u64 = 5;
/// The seconds for which a client or a server waits on a silent peer before it drops the connection.
pub const SILENCE_SECONDS: u64 = 20;

/// The longest password.
pub const PASSWORD_BYTES: usize = 256;

/// The most cepstra, of 10 ms each, in one spoken phrase. It allows for 6 s of speech, the silence round it, and a
/// room's reverberation.
pub const WORD_CEPSTRA: usize = 700;

/// The most intents from one client that may wait for one tick.
pub const INTENTS_PER_TICK: usize = 512;

/// The most dogs that one person may own.
pub const DOGS_PER_PERSON: usize = 8;

/// The most people besides its owner who may train one dog.
pub const TRAINERS_PER_DOG: usize = 32;

/// The size of the largest file that a person may import.
pub const UPLOAD_BYTES: usize = 6 * 1024 * 1024;
/// The most bytes of an imported file that are sent in one message.
pub const UPLOAD_PART_BYTES: usize = 24 * 1024;

/// The most open orders that one person's agent may have, including the one under way.
pub const ORDERS_PER_PERSON: usize = 16;

/// The most takes that one person may keep for one side of one game.
pub const TAKES_PER_GAME: usize = 24;
/// The total minutes of one person's takes for one side of one game at which they may record no more.
pub const TAKE_MINUTES_PER_GAME: u32 = 15;

/// How high a lure or a hand can be held, in metres.
pub const HIGHEST_HAND: f32 = 2.5;

/// The most ticks into the past that a client may date a click or a word, to match what was on its screen.
pub const BACKDATE_TICKS: u64 = crate::TICKS_PER_SECOND;

/// The farthest that a point of a world can be from its centre along either axis, in metres.
pub const WORLD_HALF_WIDTH: f32 = 300.0;
/// How far from a person, in metres, they may put a thing down.
pub const PUT_METRES: f32 = 30.0;
/// The highest that a hand can be, in metres, for a dog to take it as held out to be touched.
pub const HIGHEST_TARGET_HAND: f32 = 0.9;
