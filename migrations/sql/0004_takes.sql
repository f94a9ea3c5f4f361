-- Demonstrations of the games. An agent's hierarchy of segments is made from these, and is not stored.
CREATE TABLE takes (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- From 1, within the account, in the order in which they were made.
    number INTEGER NOT NULL,
    -- Such as PredatorPrey.
    game TEXT NOT NULL,
    -- Such as prey. It is empty where the sides play alike.
    side TEXT NOT NULL,
    -- played, correction or imported.
    source TEXT NOT NULL,
    -- A JSON list of unbroken runs. Each is a list of [action, the ticks that it took, where it ended], in metres from
    -- the arena's centre. An action is {"helm": velocity}, {"stride": velocity}, {"run": {"from", "to", "pace"}},
    -- {"chase": {"pace"}}, {"hold": {"at"}} or {"place": {"slot", "colour", "pace"}}.
    runs TEXT NOT NULL,
    PRIMARY KEY (account_id, number)
) STRICT;
