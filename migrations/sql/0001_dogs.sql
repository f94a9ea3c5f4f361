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
    addressed_dog_id INTEGER,
    -- "person" or "fridge".
    wears TEXT NOT NULL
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
    next_memory_id INTEGER NOT NULL DEFAULT 1,
    -- The seconds that it has been awake.
    age REAL NOT NULL DEFAULT 0,
    -- Drives are from 0 to 1, and mood from -1 to 1.
    hunger REAL NOT NULL DEFAULT 0,
    curiosity REAL NOT NULL DEFAULT 0,
    fatigue REAL NOT NULL DEFAULT 0,
    valence REAL NOT NULL DEFAULT 0,
    arousal REAL NOT NULL DEFAULT 0,
    -- How many of each it has ever had, which numbers the next.
    lured_ever INTEGER NOT NULL DEFAULT 0,
    chains_ever INTEGER NOT NULL DEFAULT 0,
    -- Lured paths that are not yet tricks, as JSON: [{"path": PATH, "rewards": {"trials": [1], "since_last": 0}}].
    watched_paths TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX dogs_by_owner ON dogs (owner_id);

-- Who may train a dog besides its owner. They need not have an account yet.
CREATE TABLE trainers (
    dog_id INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (dog_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE tricks (
    dog_id INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    -- An inborn name, "trick-N" or "chain-N". Other tables name a trick by this.
    key TEXT NOT NULL,
    -- A chain ranks after its links.
    rank INTEGER NOT NULL,
    -- What its owner calls a learned trick.
    name TEXT,
    -- A lured trick's PATH, as JSON: {"track": [[x, z]], "pace", "turn", "examples", "holds": [{"along", "shape",
    -- "seconds"}]}. A shape is how far the chest, the hips and a front paw are above their standing heights.
    path TEXT,
    -- A chain's keys, as a JSON list.
    links TEXT NOT NULL,
    -- The distributions that shaping moves. Middles and the chance of aiming at a ball are from 0 to 1.
    amount REAL NOT NULL,
    amount_width REAL NOT NULL,
    hold REAL NOT NULL,
    hold_width REAL NOT NULL,
    aim REAL NOT NULL,
    -- Its latest performances, as JSON: [{"after": [key, "nothing" | "pause" | "reward"] | null, "cued", "rewarded"}].
    history TEXT NOT NULL,
    PRIMARY KEY (dog_id, key)
) STRICT;

CREATE TABLE cues (
    dog_id INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    id INTEGER NOT NULL,
    -- The trick whose reward made this cue.
    trick TEXT NOT NULL,
    -- "spoken" and "gesture", which have examples, "typed" or "throw".
    kind TEXT NOT NULL,
    typed_word TEXT,
    PRIMARY KEY (dog_id, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE examples (
    dog_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    cue_id INTEGER NOT NULL,
    -- The trainer who said it. It is empty for a gesture.
    voice TEXT NOT NULL,
    -- Whether it is the cue: "is", "may_not_be" or "is_not".
    verdict TEXT NOT NULL,
    -- Layout 1, a sound: rows of 26 bytes, one for each mel band. The first row is the background noise,
    -- and each later one is 10 ms of the word. A byte b stands for b / 2 - 110 dB.
    -- Layout 2, a gesture: x, y and z of each place of the hand, as little-endian 32-bit floats.
    layout INTEGER NOT NULL,
    data BLOB NOT NULL,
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
    -- The rewards that it has ever had.
    practice INTEGER NOT NULL,
    PRIMARY KEY (dog_id, trick, cue_id)
) STRICT, WITHOUT ROWID;

-- A dog's latest performances.
CREATE TABLE trials (
    dog_id INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    -- The dog's age then.
    age REAL NOT NULL,
    trick TEXT NOT NULL,
    -- "unasked", "cued" or "lured".
    prompt TEXT NOT NULL,
    -- "rewarded", "unrewarded" or "scolded".
    outcome TEXT NOT NULL,
    -- The rewards of its life, with this one.
    rewards INTEGER NOT NULL,
    PRIMARY KEY (dog_id, number)
) STRICT, WITHOUT ROWID;
