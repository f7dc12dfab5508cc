-- Of a forge's payload, only what its checks need. Times are milliseconds since 1970.

CREATE TABLE webhook_events (
    number          INTEGER PRIMARY KEY,
    forge           TEXT NOT NULL,
    digest          TEXT NOT NULL, -- SHA-256 of the payload
    delivery        TEXT,          -- the forge's id for it, where it gives one
    repository      TEXT NOT NULL,
    branch          TEXT NOT NULL,
    commit_name     TEXT NOT NULL,
    baseline_branch TEXT NOT NULL,
    files_at        TEXT NOT NULL,
    status_at       TEXT NOT NULL,
    status_ref      TEXT NOT NULL,
    state           TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'done', 'failed')),
    attempts        INTEGER NOT NULL DEFAULT 0,
    due_at_ms       INTEGER NOT NULL DEFAULT 0,
    UNIQUE (forge, digest),
    UNIQUE (forge, delivery)
) STRICT;

CREATE INDEX waiting_events ON webhook_events (forge, repository, branch) WHERE state = 'waiting';

-- A rate limit outlasts a restart.
CREATE TABLE forge_pauses (
    forge    TEXT PRIMARY KEY,
    until_ms INTEGER NOT NULL
) STRICT;
