CREATE TABLE world (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    -- The 64 bits of the seed, read as a signed number.
    seed INTEGER NOT NULL,
    -- World time, in twentieths of a second.
    tick INTEGER NOT NULL CHECK (tick >= 0),
    next_dog_id INTEGER NOT NULL
) STRICT;

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    -- The name without its case and Unicode form.
    name_key TEXT NOT NULL UNIQUE,
    -- An argon2 PHC string. NULL for the owner of a window's own world, whom no password admits.
    password_hash TEXT
) STRICT;

CREATE TABLE avatars (
    account_id INTEGER PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    x REAL NOT NULL,
    z REAL NOT NULL,
    heading REAL NOT NULL,
    addressed_dog_id INTEGER
) STRICT;

CREATE TABLE dogs (
    id INTEGER PRIMARY KEY,
    owner_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    x REAL NOT NULL,
    z REAL NOT NULL,
    heading REAL NOT NULL,
    -- From 0 to 1: how surely a click foretells a treat.
    clicker_charge REAL NOT NULL DEFAULT 0,
    -- The id of this dog's next cue or example.
    next_memory_id INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX dogs_by_owner ON dogs (owner_id);

CREATE TABLE cues (
    dog_id INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    id INTEGER NOT NULL,
    -- The trick whose reward made this cue.
    trick TEXT NOT NULL,
    -- NULL for a spoken cue, which has examples instead.
    typed_word TEXT,
    PRIMARY KEY (dog_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE examples (
    dog_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    cue_id INTEGER NOT NULL,
    -- Layout 1: rows of 26 bytes, one for each mel band. The first row is the background noise, and
    -- each later one is 10 ms of the word. A byte b stands for b / 2 - 110 dB.
    layout INTEGER NOT NULL,
    sound BLOB NOT NULL,
    PRIMARY KEY (dog_id, id),
    FOREIGN KEY (dog_id, cue_id) REFERENCES cues ON DELETE CASCADE
) STRICT;

CREATE TABLE tuples (
    dog_id INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    trick TEXT NOT NULL,
    -- 0 for the tuple that needs no cue.
    cue_id INTEGER NOT NULL,
    -- 0 while the cue is only being watched for reliability.
    specialised INTEGER NOT NULL CHECK (specialised IN (0, 1)),
    -- For each of the last few rewards, oldest first, how many performances it took: "3 1 1".
    reward_trials TEXT NOT NULL,
    since_reward INTEGER NOT NULL,
    scold_trials TEXT NOT NULL,
    since_scold INTEGER NOT NULL,
    -- What a reward has lately been worth, from 0 to 1.
    worth REAL NOT NULL,
    -- Value handed back by cued tricks that followed this one.
    propagated REAL NOT NULL,
    PRIMARY KEY (dog_id, trick, cue_id)
) STRICT, WITHOUT ROWID;
