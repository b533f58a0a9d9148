-- Rises whenever an oracle becomes the writer.
ALTER TABLE oracle ADD COLUMN term INTEGER NOT NULL DEFAULT 0;
-- The folder or bucket with the artifacts, and this database's own folder within it. NULL for `artifacts/`.
ALTER TABLE oracle ADD COLUMN artifacts TEXT;
ALTER TABLE oracle ADD COLUMN artifacts_id TEXT;
-- The folder of the oracle that last used them, by which a copy of that folder is told from it.
ALTER TABLE oracle ADD COLUMN artifacts_user TEXT;

-- What each artifact is called there. No name is used twice, so an object that has lost its row can go at any time.
CREATE TABLE objects (
    sha256 TEXT    PRIMARY KEY,
    name   TEXT    NOT NULL,
    bytes  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
