-- Rowid tables with a unique index: large bodies make a clustered text key slow.
-- Times are seconds since 1970, UTC. Bodies come last, so that listing rows does not read them.

CREATE TABLE graphs (
    number     INTEGER PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL DEFAULT (CAST(strftime('%s') AS INTEGER)),
    body       BLOB NOT NULL -- canonical JSON
) STRICT;

CREATE TABLE reports (
    number            INTEGER PRIMARY KEY,
    id                TEXT NOT NULL UNIQUE, -- follows from the next three
    graph_hash        TEXT NOT NULL REFERENCES graphs (hash),
    sku               TEXT NOT NULL,
    settings_hash     TEXT NOT NULL,
    estimator_version TEXT NOT NULL,
    graph_name        TEXT NOT NULL,
    created_at        INTEGER NOT NULL DEFAULT (CAST(strftime('%s') AS INTEGER)),
    replay            BLOB NOT NULL, -- a request, by graph_hash, that gives this report again
    body              BLOB NOT NULL
) STRICT;

CREATE INDEX reports_by_graph ON reports (graph_hash, sku);

CREATE TABLE sv (
    number    INTEGER PRIMARY KEY,
    report_id TEXT NOT NULL UNIQUE REFERENCES reports (id) ON DELETE CASCADE,
    body      BLOB NOT NULL
) STRICT;
