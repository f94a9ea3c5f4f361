-- From 0 to 1: how wholly the dog's recent rewards have been for cued tricks. A high one makes it wait for cues.
ALTER TABLE dogs ADD COLUMN cue_reliance REAL NOT NULL DEFAULT 0;

-- For a trick with a learned target, such as "fetch rope", as JSON: [key of the trick that the body performs, target].
-- A trick whose "aim" is over a half becomes such a trick, with the ball as its target, when the dog next wakes.
ALTER TABLE tricks ADD COLUMN aimed TEXT;

-- 1 for two words that ask for their trick only together.
ALTER TABLE cues ADD COLUMN is_pair INTEGER NOT NULL DEFAULT 0 CHECK (is_pair IN (0, 1));
-- For a marker or a release cue, from 0 to 1: how surely it foretells a treat, and how surely it ends a held pose. Such a
-- row's trick is empty. Its kind may also be "bang", a sound that is too short to be a word, whose examples have no voice.
ALTER TABLE cues ADD COLUMN charge REAL;
ALTER TABLE cues ADD COLUMN release REAL;

-- What else must hold for the tuple to apply, as JSON: [{"present": "on_mat"}, {"absent": "ball"}]. A place is
-- {"near": [[x, z], metres]} or {"beyond": [[x, z], metres]}.
ALTER TABLE tuples ADD COLUMN conditions TEXT NOT NULL DEFAULT '[]';
-- How many seconds the dog is ready to keep the trick up while it waits for its reward.
ALTER TABLE tuples ADD COLUMN hold_seconds REAL NOT NULL DEFAULT 0;
-- From 0 to 1: how surely the trick ends with a release cue.
ALTER TABLE tuples ADD COLUMN release REAL NOT NULL DEFAULT 0;
