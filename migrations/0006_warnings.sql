-- A JSON object: what the study's first trials show to be wrong, and what its workers have warned of.
ALTER TABLE studies ADD COLUMN warnings TEXT;
