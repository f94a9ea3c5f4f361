-- Staff and timeouts go on for as long as anybody waits in their room, and repeat themselves. So a record that is a
-- whole step of theirs, and moves no credit or goods, is kept as a form and an entry of a run, and not in audit_log.
CREATE TABLE audit_forms (
    id INTEGER PRIMARY KEY,
    -- The CRC-32 of its step and its text, by which it is found.
    digest INTEGER NOT NULL,
    -- As in audit_log.
    kind TEXT NOT NULL,
    institution TEXT NOT NULL,
    place TEXT NOT NULL,
    instance INTEGER,
    person TEXT NOT NULL,
    is_scripted INTEGER NOT NULL CHECK (is_scripted IN (0, 1)),
    role TEXT NOT NULL,
    particle TEXT NOT NULL,
    receiver TEXT NOT NULL,
    message TEXT NOT NULL,
    text TEXT NOT NULL,
    step TEXT NOT NULL
) STRICT;
CREATE INDEX audit_forms_by_digest ON audit_forms (digest);

-- Records of that sort with consecutive numbers.
CREATE TABLE audit_runs (
    -- The number of its first record.
    first INTEGER PRIMARY KEY,
    -- When its last record happened, and when that was committed, in milliseconds since 1970.
    last_at_ms INTEGER NOT NULL,
    last_saved_ms INTEGER NOT NULL,
    -- A JSON list of [form, at_ms, saved_ms]. After the first entry, each time is counted from the one before.
    entries TEXT NOT NULL
) STRICT;

-- Where the log begins, once its oldest records have been archived. It has at most one row.
CREATE TABLE audit_start (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    -- The last record that was archived. Any row up to it is about to be deleted.
    archived INTEGER NOT NULL,
    -- The books and the seed after that record, as JSON. A replay goes on from them.
    checkpoint TEXT NOT NULL
) STRICT;

-- What the archived records add to each person's results.
CREATE TABLE archived_results (
    person TEXT PRIMARY KEY,
    -- A JSON object of numbers, by the names of the export's columns.
    totals TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- What the institutions have told people who were away, until they come back.
CREATE TABLE missed_notices (
    person TEXT PRIMARY KEY,
    -- A JSON list of sentences, the oldest first.
    notices TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Every record that has not been archived, with the columns of audit_log.
CREATE VIEW audit_records AS
SELECT * FROM audit_log WHERE number > (SELECT coalesce(max(archived), 0) FROM audit_start)
UNION ALL
SELECT number, at_ms, strftime('%Y-%m-%dT%H:%M:%fZ', saved_ms / 1000.0, 'unixepoch'), kind, institution, place, instance,
       person, is_scripted, role, particle, receiver, message, text, step
FROM (
    SELECT first + key AS number, value ->> 0 AS form,
           sum(value ->> 1) OVER so_far AS at_ms, sum(value ->> 2) OVER so_far AS saved_ms
    FROM audit_runs, json_each(entries)
    WINDOW so_far AS (PARTITION BY first ORDER BY key)
) CROSS JOIN audit_forms ON audit_forms.id = form
WHERE number > (SELECT coalesce(max(archived), 0) FROM audit_start);

-- When an account was made, and when its sign-ins were last revoked and its password, standing and mute last changed, in
-- milliseconds since 1970. A restore knows an account by its name and the first, and keeps the later decision of each kind.
ALTER TABLE accounts ADD COLUMN registered_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN revoked_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN password_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN standing_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN mute_at INTEGER NOT NULL DEFAULT 0;

-- A random number that tells this world's backups from another's. An older world takes its seed, which its backups share.
ALTER TABLE world ADD COLUMN identity INTEGER NOT NULL DEFAULT 0;
UPDATE world SET identity = seed;
