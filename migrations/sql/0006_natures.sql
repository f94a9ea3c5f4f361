-- What a dog is born with. Clients choose its colours by the number of its coat.
ALTER TABLE dogs ADD COLUMN coat INTEGER NOT NULL DEFAULT 0;
-- steady, bouncy, mellow, nosy or sensitive.
ALTER TABLE dogs ADD COLUMN temperament TEXT NOT NULL DEFAULT 'steady';
