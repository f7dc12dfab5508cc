-- What lists filter and sort by, and what eviction goes by. The table is made anew, since an added
-- column would lie behind the body.

CREATE TABLE new_reports (
    number            INTEGER PRIMARY KEY,
    id                TEXT NOT NULL UNIQUE, -- follows from graph_hash, sku and settings_hash
    kind              TEXT NOT NULL,
    graph_hash        TEXT REFERENCES graphs (hash),
    sku               TEXT NOT NULL COLLATE NOCASE,
    settings_hash     TEXT NOT NULL,
    estimator_version TEXT NOT NULL,
    graph_name        TEXT NOT NULL,
    created_at        INTEGER NOT NULL DEFAULT (CAST(strftime('%s') AS INTEGER)),
    used_at_us        INTEGER, -- NULL for a report that is never evicted
    -- An estimate's headline figures; NULL for the other kinds.
    fits              INTEGER,
    lut               INTEGER,
    ff                INTEGER,
    dsp               INTEGER,
    bram_36k          REAL,
    uram              INTEGER,
    latency_cycles    INTEGER,
    interval_cycles   INTEGER,
    replay            BLOB NOT NULL, -- a request that gives an estimate again; otherwise empty
    body              BLOB NOT NULL
) STRICT;

INSERT INTO new_reports
SELECT number, id, kind, graph_hash, sku, settings_hash, estimator_version, graph_name, created_at,
       created_at * 1000000, json_extract(figures, '$.fits'),
       json_extract(figures, '$.lut_estimated'), json_extract(figures, '$.ff_estimated'),
       json_extract(figures, '$.dsp_estimated'), json_extract(figures, '$.bram_36k_estimated'),
       json_extract(figures, '$.uram_estimated'), json_extract(figures, '$.latency_cycles'),
       json_extract(figures, '$.interval_cycles'), replay, body
FROM (SELECT *, iif(kind = 'estimate', CAST(body AS TEXT), NULL) AS figures FROM reports);

DROP TABLE reports;
ALTER TABLE new_reports RENAME TO reports;

CREATE INDEX reports_by_graph ON reports (graph_hash);
CREATE INDEX reports_by_kind ON reports (kind);
CREATE INDEX reports_by_use ON reports (used_at_us) WHERE used_at_us IS NOT NULL;
