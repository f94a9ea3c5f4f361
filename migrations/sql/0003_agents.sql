CREATE TABLE agents (
    account_id INTEGER PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    -- Whether it has been told not to learn.
    is_paused INTEGER NOT NULL DEFAULT 0 CHECK (is_paused IN (0, 1)),
    -- The node of the last message that the avatar sent, or 0 in the garden.
    at_node INTEGER NOT NULL DEFAULT 0,
    -- The number of the latest order.
    last_order INTEGER NOT NULL DEFAULT 0,
    -- The leg that the person was on when they left, laid out as in graph_recordings. NULL while they are here.
    leg_views TEXT,
    leg_samples BLOB
) STRICT;

-- The learning graphs: one for each account, institution and role. P(node) is taken / possible.
CREATE TABLE graph_nodes (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- From 1, within the account.
    id INTEGER NOT NULL,
    institution TEXT NOT NULL,
    role TEXT NOT NULL,
    -- A door's message whole, such as EnterScene(Meeting), or the name of one that is said, such as Bid.
    message TEXT NOT NULL,
    -- The places on the two sides of the door, or twice the room. The garden is empty.
    from_place TEXT NOT NULL,
    to_place TEXT NOT NULL,
    taken INTEGER NOT NULL,
    possible INTEGER NOT NULL,
    -- How a message that is said was last written, with *** for a password.
    said TEXT NOT NULL,
    PRIMARY KEY (account_id, id)
) STRICT;

CREATE TABLE graph_arcs (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- 0 is the start, which has no row.
    from_node INTEGER NOT NULL,
    to_node INTEGER NOT NULL,
    PRIMARY KEY (account_id, from_node, to_node)
) STRICT;

CREATE TABLE graph_recordings (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id INTEGER NOT NULL,
    -- Its arc.
    from_node INTEGER NOT NULL,
    to_node INTEGER NOT NULL,
    -- How many walks it stands for, and whether it came from a file.
    times INTEGER NOT NULL,
    is_imported INTEGER NOT NULL CHECK (is_imported IN (0, 1)),
    -- Where the member of staff stood who was spoken to at its end, if one was.
    partner_x REAL,
    partner_z REAL,
    -- What was in view when it began, and whenever the person set off again, as a JSON list of
    -- [index of the sample, {"objects": [[name, distance]], "avatars": [{"name", "role", "distance"}]}].
    views TEXT NOT NULL,
    -- The layout's version, 1, and then 15 bytes for each 50 ms, little-endian: x and z as f32; the heading, the head's
    -- pitch and the body's yaw as i16, in ten-thousandths of a radian; and a byte whose lowest bit is a jump.
    samples BLOB NOT NULL,
    PRIMARY KEY (account_id, id)
) STRICT;

-- Orders that are open. Each account's lowest number is under way.
CREATE TABLE orders (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    number INTEGER NOT NULL,
    -- Such as Buy(cod, 40). It holds no password.
    goal TEXT NOT NULL,
    -- NULL for one whose time starts with its turn.
    expires_tick INTEGER,
    -- Whether the institution has accepted the goal.
    is_achieved INTEGER NOT NULL CHECK (is_achieved IN (0, 1)),
    -- A JSON object: won, spent, tried, owes, turn (what it has tried in the present state) and notes.
    tally TEXT NOT NULL,
    PRIMARY KEY (account_id, number)
) STRICT;

-- How the latest orders ended.
CREATE TABLE order_reports (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- From 0, in the order in which they ended.
    rank INTEGER NOT NULL,
    number INTEGER NOT NULL,
    goal TEXT NOT NULL,
    -- NULL if it was done.
    failure TEXT,
    -- A JSON list of sentences.
    lines TEXT NOT NULL,
    -- Whether the person has been sent it.
    is_told INTEGER NOT NULL CHECK (is_told IN (0, 1)),
    PRIMARY KEY (account_id, rank)
) STRICT;
