-- What lists of reports are read from. An index on `reports` is one more page to write at every
-- commit, and the orders below would double the cost of storing an estimate. So they index a narrow
-- copy, which is brought up to date in batches. A list reads the copy and the few reports that are
-- newer than its last row.

CREATE TABLE listed_reports (
    number          INTEGER PRIMARY KEY, -- as in reports
    kind            TEXT NOT NULL,
    graph_hash      TEXT,
    sku             TEXT NOT NULL COLLATE NOCASE,
    graph_name      TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    fits            INTEGER,
    lut             INTEGER,
    ff              INTEGER,
    dsp             INTEGER,
    bram_36k        REAL,
    uram            INTEGER,
    latency_cycles  INTEGER,
    interval_cycles INTEGER
) STRICT;

CREATE VIEW unlisted_reports AS
SELECT number, kind, graph_hash, sku, graph_name, created_at, fits, lut, ff, dsp, bram_36k, uram,
       latency_cycles, interval_cycles
FROM reports
WHERE number > (SELECT coalesce(max(number), 0) FROM listed_reports);

INSERT INTO listed_reports SELECT * FROM unlisted_reports;

CREATE TRIGGER list_reports AFTER INSERT ON reports
WHEN new.number >= (SELECT coalesce(max(number), 0) FROM listed_reports) + 256
BEGIN
    INSERT INTO listed_reports SELECT * FROM unlisted_reports;
END;

CREATE TRIGGER unlist_report AFTER DELETE ON reports
BEGIN
    DELETE FROM listed_reports WHERE number = old.number;
END;

DROP INDEX reports_by_kind;

-- `kind` and `fits` have five combinations. Each is a run of its own inside an index, and a list
-- merges the runs that it wants.
CREATE INDEX listed_by_time ON listed_reports (kind, fits, created_at);
CREATE INDEX listed_by_graph_hash ON listed_reports (graph_hash, kind, fits, created_at);
CREATE INDEX listed_by_graph_name ON listed_reports (graph_name, kind, fits, created_at);
CREATE INDEX listed_by_sku ON listed_reports (sku, kind, fits, created_at);

CREATE INDEX listed_by_lut ON listed_reports (fits, lut);
CREATE INDEX listed_by_ff ON listed_reports (fits, ff);
CREATE INDEX listed_by_dsp ON listed_reports (fits, dsp);
CREATE INDEX listed_by_bram_36k ON listed_reports (fits, bram_36k);
CREATE INDEX listed_by_uram ON listed_reports (fits, uram);
CREATE INDEX listed_by_latency_cycles ON listed_reports (fits, latency_cycles);
CREATE INDEX listed_by_interval_cycles ON listed_reports (fits, interval_cycles);
