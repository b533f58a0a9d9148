-- The highest step that was ever checkpointed. Only a higher one forgives an execution its setbacks.
ALTER TABLE executions ADD COLUMN checkpoint_step INTEGER;

-- Each row of these two tables names a file in `artifacts/`. A file that no row names is deleted.
CREATE TABLE snapshots (
    study     INTEGER NOT NULL,
    trial     INTEGER NOT NULL,
    execution INTEGER NOT NULL,
    kind      TEXT    NOT NULL CHECK (kind IN ('checkpoint', 'model')),
    step      INTEGER NOT NULL CHECK (step >= 0),
    sha256    TEXT    NOT NULL,
    bytes     INTEGER NOT NULL,
    PRIMARY KEY (study, trial, execution, kind, step),
    FOREIGN KEY (study, trial, execution) REFERENCES executions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE UNIQUE INDEX one_model_per_execution ON snapshots (study, trial, execution) WHERE kind = 'model';
CREATE INDEX snapshots_by_hash ON snapshots (sha256);

CREATE TABLE study_data (
    sha256 TEXT    NOT NULL,
    study  INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    PRIMARY KEY (sha256, study)
) STRICT, WITHOUT ROWID;
