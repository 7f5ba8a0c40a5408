-- While an erasure is under way nothing is written for its person, and `at` follows its progress.
ALTER TABLE erasures ADD COLUMN under_way BOOLEAN NOT NULL DEFAULT FALSE;
-- Whether Redis and the SQLite files are known to have been cleared since.
ALTER TABLE erasures ADD COLUMN scrubbed BOOLEAN NOT NULL DEFAULT FALSE;

-- Which versions of its thread's messages a finished note was made from, without their text.
ALTER TABLE notes ADD COLUMN sources TEXT;
-- The quotes and files that the author left out when sharing. They are not in `body` and `files`, which others read.
ALTER TABLE notes ADD COLUMN left_out TEXT;
CREATE INDEX notes_by_thread ON notes (dm, thread_ts) WHERE dm IS NOT NULL;

-- A refused update used to keep its text after its message was changed again or taken back.
UPDATE outbox SET state = 'cancelled', payload = NULL
WHERE state = 'parked' AND op = 'update' AND EXISTS (
    SELECT 1 FROM outbox later WHERE later.target = outbox.target
        AND (later.op = 'delete' OR (later.op = 'update' AND later.id > outbox.id)));
