-- For an attempt on several nodes, a JSON object with its rendezvous and its members. NULL otherwise.
ALTER TABLE attempts ADD COLUMN gang TEXT;

-- The same for all the slots of one worker; NULL for one that cannot join a gang.
ALTER TABLE workers ADD COLUMN node TEXT;
