-- A column that ends in _ms is milliseconds of world time. People are named as in accounts.name. The name of a scripted
-- member of staff ends in the invisible U+2060, except in audit_log, so that no person can be taken for one.
-- A VALUE is JSON: a number, true, false, a text, a list or an object.

CREATE TABLE rule_files (
    -- The name that the file gives.
    institution TEXT PRIMARY KEY,
    -- The whole file, as it last ran. An edit is found by comparing with this.
    source TEXT NOT NULL
) STRICT;

-- How far each running copy of a scene has got.
CREATE TABLE scenes (
    -- The scene's institution and name, and which copy it is, from 1.
    institution TEXT NOT NULL,
    scene TEXT NOT NULL,
    instance INTEGER NOT NULL,
    -- A state of its protocol.
    state TEXT NOT NULL,
    -- Whether it has left its first state.
    is_under_way INTEGER NOT NULL CHECK (is_under_way IN (0, 1)),
    -- When the state's clock started.
    since_ms INTEGER NOT NULL,
    -- Whether its clock runs and its staff act.
    is_running INTEGER NOT NULL CHECK (is_running IN (0, 1)),
    -- NULL unless it is paused.
    paused_since_ms INTEGER,
    -- A JSON object of VALUEs, by name.
    variables TEXT NOT NULL,
    -- What its scripts have said in this state, as a JSON list.
    said TEXT NOT NULL,
    -- When it gives up on somebody who has gone. NULL if it waits for no such person.
    stalls_at_ms INTEGER,
    PRIMARY KEY (institution, scene, instance)
) STRICT;

-- Who is inside an institution now.
CREATE TABLE visits (
    -- The visitor, and where they are: a scene or a transition.
    person TEXT PRIMARY KEY,
    institution TEXT NOT NULL,
    place TEXT NOT NULL,
    -- Which copy of the scene. NULL in a transition.
    instance INTEGER,
    -- Their role now, and every role of this visit as a JSON list.
    role TEXT NOT NULL,
    played TEXT NOT NULL,
    -- In a transition, the scene before it.
    came_from TEXT,
    -- Shared by those whom a transition has gathered.
    group_number INTEGER,
    -- The audit_log number of the record that brought them to this place.
    arrived_record INTEGER NOT NULL,
    -- When they dropped out. NULL while they are connected.
    away_since_ms INTEGER,
    -- The rule file's [visitor] variables, as a JSON object of VALUEs.
    variables TEXT NOT NULL,
    -- What the world last reported of them, as a JSON object of texts.
    facts TEXT NOT NULL
) STRICT;

-- Everybody who has ever joined has a row. Credit only moves, so the amounts sum to zero.
CREATE TABLE credit (
    -- A house is an institution. The world is where a newcomer's credit and a host's grants come from.
    holder_kind TEXT NOT NULL CHECK (holder_kind IN ('person', 'house', 'world')),
    -- The person or the institution. It is empty for the world.
    holder TEXT NOT NULL,
    -- Never below zero for a person.
    amount INTEGER NOT NULL,
    PRIMARY KEY (holder_kind, holder)
) STRICT, WITHOUT ROWID;

-- The amounts of each good sum to zero too. What is eaten goes to the world.
CREATE TABLE goods (
    -- As in credit.
    holder_kind TEXT NOT NULL CHECK (holder_kind IN ('person', 'house', 'world')),
    holder TEXT NOT NULL,
    -- A name from a rule file's [goods].
    good TEXT NOT NULL,
    -- Never zero.
    amount INTEGER NOT NULL,
    PRIMARY KEY (holder_kind, holder, good)
) STRICT, WITHOUT ROWID;

-- Those that are open. audit_log has those that were met or missed.
CREATE TABLE obligations (
    -- The audit_log number of the record that created it.
    record INTEGER PRIMARY KEY,
    -- The norm, by its institution and its name.
    institution TEXT NOT NULL,
    norm TEXT NOT NULL,
    -- Who must meet it.
    debtor TEXT NOT NULL,
    -- The variables of the message that created it, as a JSON object of VALUEs.
    terms TEXT NOT NULL,
    -- Where it was created. Its deadline waits while that scene is paused.
    scene TEXT NOT NULL,
    -- NULL if it has no deadline.
    due_ms INTEGER
) STRICT;

-- The staff roles that a host has given.
CREATE TABLE appointments (
    -- A person has at most one in each institution.
    person TEXT NOT NULL,
    institution TEXT NOT NULL,
    -- A role that the rule file marks as staff.
    role TEXT NOT NULL,
    PRIMARY KEY (person, institution)
) STRICT, WITHOUT ROWID;

-- The settings that a host has changed.
CREATE TABLE settings (
    -- The setting, by its institution and its name.
    institution TEXT NOT NULL,
    setting TEXT NOT NULL,
    -- The host's VALUE.
    value TEXT NOT NULL,
    -- The rule file's VALUE at the time. The host's lapses when this one is edited.
    in_file TEXT NOT NULL,
    PRIMARY KEY (institution, setting)
) STRICT;

-- All that was accepted, in order. Rows are only ever added, and none holds a password. A text that does not apply is empty.
CREATE TABLE audit_log (
    -- From 1, with no gaps.
    number INTEGER PRIMARY KEY,
    -- When it happened.
    at_ms INTEGER NOT NULL,
    -- When it was committed, by the server's own clock: "2026-03-01T09:30:00.125Z".
    saved_utc TEXT NOT NULL,
    -- "move" (an Enter or Exit message), "message", "timeout", "notice", "obligation", "discharge", "sanction",
    -- "expulsion", "restart" (of a scene), "host", "presence", "fact", "use" (of a good) or "opening" (of the world).
    kind TEXT NOT NULL,
    -- Where: a scene with its copy, or a transition.
    institution TEXT NOT NULL,
    place TEXT NOT NULL,
    instance INTEGER,
    -- The sender, or the person whom it concerns.
    person TEXT NOT NULL,
    -- Whether that is a scripted member of staff, or the world.
    is_scripted INTEGER NOT NULL CHECK (is_scripted IN (0, 1)),
    -- The role that they had.
    role TEXT NOT NULL,
    -- The message's illocutionary particle, such as "request".
    particle TEXT NOT NULL,
    -- "all", a role, or names.
    receiver TEXT NOT NULL,
    -- Such as "Bid(40)". For an obligation, its norm.
    message TEXT NOT NULL,
    -- The same as a sentence.
    text TEXT NOT NULL,
    -- On the first record of each step, the step as JSON. Replaying these makes every table above again.
    step TEXT
) STRICT;
CREATE INDEX audit_log_by_person ON audit_log (person, is_scripted, kind);

-- Every movement of credit or goods.
CREATE TABLE transfers (
    -- The record that caused it, and its place among that record's, from 1.
    record INTEGER NOT NULL REFERENCES audit_log,
    rank INTEGER NOT NULL,
    -- The two holders, as in credit.
    giver_kind TEXT NOT NULL CHECK (giver_kind IN ('person', 'house', 'world')),
    giver TEXT NOT NULL,
    taker_kind TEXT NOT NULL CHECK (taker_kind IN ('person', 'house', 'world')),
    taker TEXT NOT NULL,
    -- NULL for credit.
    good TEXT,
    -- Above zero.
    amount INTEGER NOT NULL,
    -- Whether it is a fine, and not a payment.
    is_fine INTEGER NOT NULL CHECK (is_fine IN (0, 1)),
    PRIMARY KEY (record, rank)
) STRICT, WITHOUT ROWID;
CREATE INDEX transfers_by_giver ON transfers (giver_kind, giver);
CREATE INDEX transfers_by_taker ON transfers (taker_kind, taker);
