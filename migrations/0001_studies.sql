-- One row, which tells this database from every other.
CREATE TABLE oracle (
    id TEXT NOT NULL
) STRICT;

INSERT INTO oracle (id) VALUES (lower(hex(randomblob(16))));

CREATE TABLE studies (
    -- Never reused, since leases hold it.
    id                   INTEGER PRIMARY KEY AUTOINCREMENT,
    name                 TEXT    NOT NULL UNIQUE,
    -- The study file as JSON.
    spec                 TEXT    NOT NULL CHECK (json_valid(spec)),
    state                TEXT    NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'paused', 'finished', 'halted')),
    reason               TEXT    CHECK ((reason IS NULL) = (state IN ('running', 'paused'))),
    -- A pause outlasts a halt, and a finish that a higher budget undoes.
    is_paused            INTEGER NOT NULL DEFAULT 0,
    -- The search has no point left.
    exhausted            INTEGER NOT NULL DEFAULT 0,
    failure_streak       INTEGER NOT NULL DEFAULT 0,
    trials               INTEGER NOT NULL DEFAULT 0,
    running              INTEGER NOT NULL DEFAULT 0,
    paused               INTEGER NOT NULL DEFAULT 0,
    completed            INTEGER NOT NULL DEFAULT 0,
    pruned               INTEGER NOT NULL DEFAULT 0,
    failed               INTEGER NOT NULL DEFAULT 0,
    completed_executions INTEGER NOT NULL DEFAULT 0,
    best_score           REAL,
    -- For racing: a JSON list of the latest trials' variances between seeds, with their degrees of freedom.
    noise                TEXT    NOT NULL DEFAULT '[]',
    -- The time that counts towards `max_duration`.
    elapsed_ms           INTEGER NOT NULL DEFAULT 0,
    -- The sums of the ended attempts' training time.
    kept_seconds         REAL    NOT NULL DEFAULT 0,
    lost_seconds         REAL    NOT NULL DEFAULT 0,
    -- The highest revision among the study's trials.
    revision             INTEGER NOT NULL DEFAULT 0,
    -- Times are Unix seconds, for people to read. No decision depends on them.
    created_at           REAL    NOT NULL DEFAULT (unixepoch('subsec'))
) STRICT;

CREATE TABLE trials (
    study    INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    number   INTEGER NOT NULL CHECK (number >= 1),
    state    TEXT    NOT NULL CHECK (state IN ('pending', 'running', 'paused', 'completed', 'pruned', 'failed')),
    -- A JSON object. A parameter that was added later is absent, and had its default.
    params   TEXT    NOT NULL,
    score    REAL    CHECK ((score IS NOT NULL) = (state = 'completed')),
    stddev   REAL,
    message  TEXT,
    -- Rises within the study at every change, so that a reader can catch up.
    revision INTEGER NOT NULL,
    PRIMARY KEY (study, number)
) STRICT, WITHOUT ROWID;

CREATE INDEX trials_by_score ON trials (study, score) WHERE state = 'completed';
CREATE INDEX trials_by_revision ON trials (study, revision);
CREATE INDEX open_trials ON trials (study) WHERE state IN ('pending', 'running', 'paused');

CREATE TABLE executions (
    study        INTEGER NOT NULL,
    trial        INTEGER NOT NULL,
    number       INTEGER NOT NULL CHECK (number >= 1),
    state        TEXT    NOT NULL
        CHECK (state IN ('pending', 'running', 'unscored', 'paused', 'completed', 'pruned', 'failed', 'skipped')),
    seed         INTEGER NOT NULL CHECK (seed BETWEEN 1 AND 2147483647),
    attempts     INTEGER NOT NULL,
    -- The failed and the lost attempts that count against the execution's limits.
    failures     INTEGER NOT NULL,
    losses       INTEGER NOT NULL,
    score        REAL    CHECK (score IS NOT NULL OR state NOT IN ('paused', 'completed', 'pruned')),
    best_step    INTEGER,
    -- Kept up to date only for a completed execution.
    steps        INTEGER NOT NULL,
    -- A JSON object: the metrics of the scored step, merged with the final ones.
    metrics      TEXT    NOT NULL,
    failure_kind TEXT,
    message      TEXT    CHECK ((message IS NULL) = (failure_kind IS NULL)),
    -- Under a scheduler: the rungs that it has marked, and the decision that ends it at a step.
    rungs        INTEGER NOT NULL,
    ruling       TEXT    CHECK (ruling IN ('stop', 'pause')),
    ruling_step  INTEGER CHECK ((ruling_step IS NULL) = (ruling IS NULL)),
    -- It goes to the top without another pause.
    is_finalist  INTEGER NOT NULL,
    PRIMARY KEY (study, trial, number),
    FOREIGN KEY (study, trial) REFERENCES trials ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE attempts (
    study          INTEGER NOT NULL,
    trial          INTEGER NOT NULL,
    execution      INTEGER NOT NULL,
    number         INTEGER NOT NULL CHECK (number >= 1),
    -- The random part of the lease.
    secret         INTEGER NOT NULL,
    worker         TEXT    NOT NULL,
    host           TEXT    NOT NULL,
    device         TEXT    NOT NULL,
    request_id     TEXT,
    started_at     REAL    NOT NULL DEFAULT (unixepoch('subsec')),
    -- Its last sign of life, and its last checkpoint.
    seen_at        REAL    NOT NULL DEFAULT (unixepoch('subsec')),
    saved_at       REAL,
    -- The step of the checkpoint that it went on from.
    resumed_from   INTEGER,
    ended_at       REAL    CHECK ((ended_at IS NULL) = (outcome IS NULL)),
    outcome        TEXT    CHECK (outcome IN ('completed', 'paused', 'pruned', 'failed', 'handed_back', 'lost')),
    failure_kind   TEXT    CHECK ((failure_kind IS NOT NULL) = (outcome IS 'failed')),
    message        TEXT,
    -- The attempt in the same trial that the report of this one was answered with.
    next_execution INTEGER,
    next_attempt   INTEGER CHECK ((next_attempt IS NULL) = (next_execution IS NULL)),
    -- Diverging is a result, and so no loss.
    lost_seconds   REAL    AS (iif(outcome IN ('handed_back', 'lost') OR failure_kind != 'diverged',
                                   max(0, seen_at - coalesce(saved_at, started_at)), 0)),
    PRIMARY KEY (study, trial, execution, number),
    FOREIGN KEY (study, trial, execution) REFERENCES executions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE UNIQUE INDEX one_owner_per_execution ON attempts (study, trial, execution) WHERE outcome IS NULL;
CREATE UNIQUE INDEX one_attempt_per_request ON attempts (worker, request_id, study) WHERE request_id IS NOT NULL;

-- The workers of the last week.
CREATE TABLE workers (
    id      TEXT    PRIMARY KEY,
    host    TEXT    NOT NULL,
    device  TEXT    NOT NULL,
    -- The study that it last called about; NULL if it waits for any.
    study   INTEGER REFERENCES studies ON DELETE SET NULL,
    seen_at REAL    NOT NULL,
    -- When it counts as silent; NULL once it has left.
    due_at  REAL
) STRICT, WITHOUT ROWID;

CREATE INDEX workers_by_age ON workers (seen_at);

CREATE TABLE metrics (
    study     INTEGER NOT NULL,
    trial     INTEGER NOT NULL,
    execution INTEGER NOT NULL,
    -- -1 for a final metric.
    step      INTEGER NOT NULL CHECK (step >= -1),
    name      TEXT    NOT NULL,
    -- SQLite has no NaN, and would silently store NULL for it.
    value     REAL,
    is_nan    INTEGER NOT NULL CHECK (is_nan = (value IS NULL)),
    PRIMARY KEY (study, trial, execution, step, name),
    FOREIGN KEY (study, trial, execution) REFERENCES executions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Each trial's score at each rung of the scheduler that it has reached. NULL is a score that is not finite.
CREATE TABLE rungs (
    study INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    rung  INTEGER NOT NULL CHECK (rung >= 0),
    score REAL,
    PRIMARY KEY (study, trial, rung),
    FOREIGN KEY (study, trial) REFERENCES trials ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
