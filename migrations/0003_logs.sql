-- The end of what each attempt's child printed, in the pieces in which it arrived.
CREATE TABLE logs (
    study     INTEGER NOT NULL,
    trial     INTEGER NOT NULL,
    execution INTEGER NOT NULL,
    attempt   INTEGER NOT NULL,
    -- The position of `bytes` in the whole output.
    start     INTEGER NOT NULL CHECK (start >= 0),
    bytes     BLOB    NOT NULL,
    PRIMARY KEY (study, trial, execution, attempt, start),
    FOREIGN KEY (study, trial, execution, attempt) REFERENCES attempts ON DELETE CASCADE
) STRICT;
