-- A JSON object: what a trial's clients have noted on it; NULL if nothing.
ALTER TABLE trials ADD COLUMN attributes TEXT;
