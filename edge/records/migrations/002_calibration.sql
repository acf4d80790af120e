CREATE TABLE reference_sets (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    time TEXT NOT NULL,
    boot TEXT NOT NULL,  -- age comes from these two, never from the wall clock
    uptime_s REAL NOT NULL,
    arrays BLOB NOT NULL  -- a NumPy .npz
);
CREATE INDEX reference_sets_by_kind ON reference_sets (kind);

CREATE TABLE refused_references (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    cause TEXT NOT NULL
);

CREATE TABLE controls (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    product TEXT NOT NULL,
    ok INTEGER NOT NULL,
    seq INTEGER NOT NULL  -- the last result stored when the control ran
);
CREATE INDEX controls_by_product ON controls (product);
