-- For a checkpoint that a paused execution made after its rung: the steps between the two, as a JSON list. Until the
-- execution goes on, they are in no other table and the checkpoint is not its latest. NULL otherwise.
ALTER TABLE snapshots ADD COLUMN held_steps TEXT;

-- The ends of studies for which `on_end` has yet to run to its own end.
CREATE TABLE due_ends (
    -- Never reused, so that a command which outlives its study cannot clear the row of another.
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    study  INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    state  TEXT    NOT NULL CHECK (state IN ('finished', 'halted')),
    reason TEXT    NOT NULL
) STRICT;

-- A trigger, so that no way of ending a study can commit without the row.
CREATE TRIGGER study_ends AFTER UPDATE OF state ON studies
WHEN NEW.state != OLD.state AND NEW.state IN ('finished', 'halted') AND json_array_length(NEW.spec, '$.on_end') > 0
BEGIN
    INSERT INTO due_ends (study, state, reason) VALUES (NEW.id, NEW.state, NEW.reason);
END;
