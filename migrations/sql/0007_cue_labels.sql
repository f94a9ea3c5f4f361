-- What its owner calls a spoken cue or a gesture. It is only shown to people.
ALTER TABLE cues ADD COLUMN label TEXT;
