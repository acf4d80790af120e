CREATE TABLE results (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    time TEXT NOT NULL,
    lot TEXT,
    sack TEXT,
    declared TEXT,
    verdict TEXT NOT NULL,
    body TEXT NOT NULL  -- the JSON, exactly as it is published
);
CREATE INDEX results_by_lot ON results (lot);
CREATE INDEX results_by_declared ON results (declared);
CREATE INDEX results_by_verdict ON results (verdict);
CREATE INDEX results_by_declared_and_verdict ON results (declared, verdict);

CREATE TRIGGER results_never_change BEFORE UPDATE ON results
BEGIN SELECT RAISE(ABORT, 'a result is never altered'); END;
CREATE TRIGGER results_never_go BEFORE DELETE ON results
BEGIN SELECT RAISE(ABORT, 'a result is never removed'); END;

-- Kept by a trigger, so that health costs the same with a million results.
CREATE TABLE verdict_counts (verdict TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER results_are_counted AFTER INSERT ON results
BEGIN
    INSERT INTO verdict_counts VALUES (NEW.verdict, 1)
    ON CONFLICT (verdict) DO UPDATE SET count = count + 1;
END;

-- Results that the broker has yet to acknowledge.
CREATE TABLE outbox (seq INTEGER PRIMARY KEY REFERENCES results);
CREATE TABLE set_aside (seq INTEGER PRIMARY KEY REFERENCES results, cause TEXT NOT NULL);

CREATE TABLE evidence (
    id TEXT PRIMARY KEY,
    seq INTEGER NOT NULL REFERENCES results,
    worth INTEGER NOT NULL,  -- the lowest is removed first
    bytes INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX evidence_by_worth ON evidence (worth, seq, bytes);

CREATE TABLE evidence_size (bytes INTEGER NOT NULL);
INSERT INTO evidence_size VALUES (0);
CREATE TRIGGER evidence_grows AFTER INSERT ON evidence
BEGIN UPDATE evidence_size SET bytes = bytes + NEW.bytes; END;
CREATE TRIGGER evidence_shrinks AFTER DELETE ON evidence
BEGIN UPDATE evidence_size SET bytes = bytes - OLD.bytes; END;

-- MQTT commands already heard, so that none is executed twice.
CREATE TABLE commands (id TEXT PRIMARY KEY, time TEXT NOT NULL) WITHOUT ROWID;
