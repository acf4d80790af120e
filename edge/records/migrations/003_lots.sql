CREATE TABLE lots (
    number INTEGER PRIMARY KEY,
    lot TEXT NOT NULL UNIQUE COLLATE NOCASE,
    supplier TEXT NOT NULL COLLATE NOCASE,
    supplier_lot TEXT COLLATE NOCASE,
    body TEXT NOT NULL
);
CREATE INDEX lots_by_supplier ON lots (supplier);
CREATE INDEX lots_by_supplier_lot ON lots (supplier, supplier_lot);

-- One row for each result of an opened lot. Supplier, product and verdict are copies, for search.
CREATE TABLE lot_trays (
    seq INTEGER PRIMARY KEY REFERENCES results,
    supplier TEXT NOT NULL COLLATE NOCASE,
    declared TEXT,
    verdict TEXT NOT NULL,
    retest_reason TEXT,
    same_tray_as INTEGER  -- an earlier sack whose capture this one repeats
);
CREATE INDEX lot_trays_by_supplier ON lot_trays (supplier, seq, declared, verdict);

-- Working data, dropped when the lot is decided.
CREATE TABLE lot_fingerprints (
    seq INTEGER PRIMARY KEY REFERENCES results,
    lot TEXT NOT NULL,
    sack INTEGER NOT NULL,
    fingerprint BLOB NOT NULL
);
CREATE INDEX lot_fingerprints_by_lot ON lot_fingerprints (lot);

CREATE TABLE lot_decisions (number INTEGER PRIMARY KEY, lot TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX lot_decisions_by_lot ON lot_decisions (lot);
CREATE TABLE lab_findings (number INTEGER PRIMARY KEY, lot TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX lab_findings_by_lot ON lab_findings (lot);

-- Kept as trays are noted, so that trends cost the same with a million results.
CREATE TABLE supplier_months (
    supplier TEXT NOT NULL COLLATE NOCASE,
    month TEXT NOT NULL,
    judged INTEGER NOT NULL,
    held INTEGER NOT NULL,
    quantified INTEGER NOT NULL,
    adulterant_sum REAL NOT NULL,
    PRIMARY KEY (supplier, month)
) WITHOUT ROWID;

-- Turns any range of dates into a range of results, without reading those in between.
CREATE TABLE result_hours (
    hour TEXT PRIMARY KEY,
    first_seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER results_are_dated AFTER INSERT ON results
BEGIN
    INSERT INTO result_hours VALUES (substr(NEW.time, 1, 13), NEW.seq, NEW.seq)
    ON CONFLICT (hour) DO UPDATE SET last_seq = NEW.seq;
END;

CREATE TRIGGER lots_never_change BEFORE UPDATE ON lots
BEGIN SELECT RAISE(ABORT, 'a lot is never altered'); END;
CREATE TRIGGER lots_never_go BEFORE DELETE ON lots
BEGIN SELECT RAISE(ABORT, 'a lot is never removed'); END;
CREATE TRIGGER lot_decisions_never_change BEFORE UPDATE ON lot_decisions
BEGIN SELECT RAISE(ABORT, 'a decision is never altered'); END;
CREATE TRIGGER lot_decisions_never_go BEFORE DELETE ON lot_decisions
BEGIN SELECT RAISE(ABORT, 'a decision is never removed'); END;
CREATE TRIGGER lab_findings_never_change BEFORE UPDATE ON lab_findings
BEGIN SELECT RAISE(ABORT, 'a lab finding is never altered'); END;
CREATE TRIGGER lab_findings_never_go BEFORE DELETE ON lab_findings
BEGIN SELECT RAISE(ABORT, 'a lab finding is never removed'); END;
