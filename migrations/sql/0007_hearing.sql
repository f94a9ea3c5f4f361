-- What its owner calls a spoken cue or a gesture. It is only shown to people.
ALTER TABLE cues ADD COLUMN label TEXT;

-- The pitch of a sound, with a byte for every 20 ms. A byte b stands for b / 5 semitones above 50 Hz, and 0 for no pitch.
-- It is empty if the pitch was not measured.
ALTER TABLE examples ADD COLUMN intonation BLOB NOT NULL DEFAULT x'';
