-- Users' data, not cache: rows are never changed or removed, and nor are the reports they name.

CREATE TABLE projects (
    number          INTEGER PRIMARY KEY,
    name            TEXT NOT NULL UNIQUE,
    checks          INTEGER NOT NULL,
    last_status     TEXT NOT NULL,
    last_checked_at TEXT NOT NULL
) STRICT;

CREATE TABLE checks (
    number             INTEGER PRIMARY KEY,
    id                 TEXT NOT NULL UNIQUE,
    project            TEXT NOT NULL REFERENCES projects (name),
    design             TEXT NOT NULL,
    branch             TEXT NOT NULL,
    commit_name        TEXT NOT NULL,
    -- The number of the first check of this commit, design and branch. A re-run keeps it, so that
    -- an old commit that is checked again does not pass for the branch's latest.
    place              INTEGER NOT NULL,
    target             TEXT NOT NULL,
    status             TEXT NOT NULL CHECK (status IN ('pass', 'fail')),
    created_at         TEXT NOT NULL, -- RFC 3339
    report_id          TEXT NOT NULL REFERENCES reports (id),
    baseline_report_id TEXT REFERENCES reports (id),
    body               TEXT NOT NULL -- the reply, but for its report
) STRICT;

-- For lists. An index ends with the row's number, which is the order of a page.
CREATE INDEX checks_by_project ON checks (project, status);
CREATE INDEX checks_by_branch ON checks (project, branch, status);
CREATE INDEX checks_by_design ON checks (project, design, status);
CREATE INDEX checks_by_design_and_branch ON checks (project, design, branch, status);
CREATE INDEX checks_by_commit ON checks (project, commit_name, status);

CREATE INDEX checks_by_run ON checks (project, design, branch, commit_name);
CREATE INDEX baselines ON checks (project, design, branch, place) WHERE status = 'pass';
CREATE INDEX baselines_by_target ON checks (project, design, branch, target, place)
    WHERE status = 'pass';

-- Without these, evicting any report would read every check.
CREATE INDEX checks_by_report ON checks (report_id);
CREATE INDEX checks_by_baseline_report ON checks (baseline_report_id);
