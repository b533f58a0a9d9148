-- A JSON list with the mean of each objective, in a completed trial of a study with several.
ALTER TABLE trials ADD COLUMN objective_values TEXT;
-- Why a completed trial is not ranked, and why a person has hidden one.
ALTER TABLE trials ADD COLUMN infeasible TEXT;
ALTER TABLE trials ADD COLUMN set_aside TEXT;
-- The leader whose point it trains again.
ALTER TABLE trials ADD COLUMN confirms INTEGER CHECK (confirms < number);
-- A JSON object with the trial and the step of the checkpoint that it began from.
ALTER TABLE trials ADD COLUMN parent TEXT;
-- Its last step, if that of the study has been raised since it began.
ALTER TABLE trials ADD COLUMN max_steps INTEGER;
-- Each a JSON object with a note and tags.
ALTER TABLE trials ADD COLUMN notes TEXT;
ALTER TABLE studies ADD COLUMN notes TEXT;

CREATE INDEX confirmations ON trials (study, confirms) WHERE confirms IS NOT NULL;

ALTER TABLE studies ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;
ALTER TABLE studies ADD COLUMN derived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE studies ADD COLUMN steps INTEGER NOT NULL DEFAULT 0;

-- What a study has taken from each one in its `warm_start`. It is a copy, so the other may change or go.
CREATE TABLE sources (
    study  INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    name   TEXT    NOT NULL,
    -- A JSON object with points and their losses.
    trials TEXT    NOT NULL,
    PRIMARY KEY (study, name)
) STRICT;
