-- Captures handed out by the watched folder. One is screened once a later result has its path.
CREATE TABLE watched_captures (
    path TEXT PRIMARY KEY,
    version TEXT NOT NULL,  -- tells it from a later capture under the same name
    after_seq INTEGER  -- the newest result when it was handed out; null once it is screened
) WITHOUT ROWID;
