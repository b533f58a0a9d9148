-- A JSON object that names the snapshot of the code that the trial runs; NULL if it runs none.
-- The snapshot's row in `study_data` stays for as long as a trial names it.
ALTER TABLE trials ADD COLUMN code TEXT;
CREATE INDEX trials_by_code ON trials (study, code ->> 'sha256') WHERE code IS NOT NULL;

-- A JSON object with the hashes of the scripts that the command names, in a study without a snapshot.
ALTER TABLE studies ADD COLUMN scripts TEXT;
