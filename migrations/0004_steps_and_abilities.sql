-- How many steps the attempt has sent. Its worker counts too, so a gap shows after a backup is restored.
ALTER TABLE attempts ADD COLUMN steps_received INTEGER NOT NULL DEFAULT 0;
-- Set when a backup is restored, for the attempts that were live in it and may have sent more since.
ALTER TABLE attempts ADD COLUMN is_restored INTEGER NOT NULL DEFAULT 0;

-- No paused trial is needed any more, and some have yet to be pruned.
ALTER TABLE studies ADD COLUMN is_pruning INTEGER NOT NULL DEFAULT 0;

-- A JSON object that says what the worker can train; NULL for an outside client.
ALTER TABLE workers ADD COLUMN abilities TEXT;
-- Why it takes no work at all, and why a study has dismissed it.
ALTER TABLE workers ADD COLUMN problem TEXT;
ALTER TABLE workers ADD COLUMN dismissal TEXT;

CREATE INDEX blocked_workers ON workers (due_at) WHERE problem IS NOT NULL;
