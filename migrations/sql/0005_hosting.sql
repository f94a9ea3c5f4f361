-- A column that ends in _at is seconds since 1970, by the server's own clock.

-- "active", "banned", "deleted", or "deleting" until all that was theirs is gone. The row of a deleted account stays,
-- so that nobody inherits its name's credit and its lines in the audit log.
ALTER TABLE accounts ADD COLUMN standing TEXT NOT NULL DEFAULT 'active';
ALTER TABLE accounts ADD COLUMN is_muted INTEGER NOT NULL DEFAULT 0 CHECK (is_muted IN (0, 1));
ALTER TABLE accounts ADD COLUMN seen_at INTEGER;
-- Drawn anew whenever the account's sign-ins are revoked, which also stops one that is under way.
ALTER TABLE accounts ADD COLUMN stamp INTEGER NOT NULL DEFAULT 0;
-- The name with each letter that can pass for another replaced by that one. It only keeps look-alikes from registering.
ALTER TABLE accounts ADD COLUMN likeness TEXT;
CREATE INDEX accounts_by_likeness ON accounts (likeness);

-- What a client keeps in place of a password.
CREATE TABLE tokens (
    -- The SHA-256 of the token.
    hash BLOB PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    used_at INTEGER NOT NULL,
    -- Whether it has ever signed anybody in. One that has not is the first to make room.
    has_served INTEGER NOT NULL DEFAULT 0 CHECK (has_served IN (0, 1))
) STRICT;
CREATE INDEX tokens_by_account ON tokens (account_id);

CREATE TABLE invitations (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The SHA-256 of the code, in capitals and without its hyphens.
    hash BLOB NOT NULL UNIQUE,
    -- The only name that it admits, or NULL.
    name TEXT,
    places_left INTEGER NOT NULL CHECK (places_left >= 0),
    expires_at INTEGER NOT NULL
) STRICT;

-- Rows of a graph, of orders or of takes that could not be read, and would have kept their owner out.
CREATE TABLE set_aside (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    set_aside_at INTEGER NOT NULL,
    cause TEXT NOT NULL,
    -- The table, and the row's values as SQL, so that INSERT INTO source VALUES (row) puts it back.
    source TEXT NOT NULL,
    row TEXT NOT NULL
) STRICT;

-- What somebody is to be told when they next come. Damage can be found while they are away.
CREATE TABLE notices (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    text TEXT NOT NULL
) STRICT;

-- What was in mid-air at a clean stop, such as an agent's stride. The next start takes it out. Nothing that lasts is
-- only here, so one that does not fit is dropped.
CREATE TABLE interlude (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    state BLOB NOT NULL
) STRICT;
