-- Notes whose shared copy an admin removed, which cannot be shared again. A row outlives its note, because importing
-- the note again gives it the same id.
CREATE TABLE removed_notes (note BIGINT PRIMARY KEY);

-- The notices to their authors are the only record of earlier removals.
INSERT INTO removed_notes (note)
SELECT DISTINCT notes.id FROM outbox JOIN notes ON notes.author = outbox.conversation
WHERE outbox.key LIKE 'removed:%' AND outbox.key LIKE 'removed:' || CAST(notes.id AS TEXT) || ':%';

CREATE INDEX posts_removed ON posts (channel, ts) WHERE state = 'removed';

-- The post's revision when its message was last drawn.
ALTER TABLE digest_entries ADD COLUMN revision TEXT NOT NULL DEFAULT '';
-- False if the hall of fame, as last drawn, is known not to name the post's author.
ALTER TABLE digest_entries ADD COLUMN honoured BOOLEAN NOT NULL DEFAULT TRUE;
-- The numbers that it was ranked by. Null in the digests of 0.1.0.
ALTER TABLE digest_entries ADD COLUMN reactions BIGINT;
ALTER TABLE digest_entries ADD COLUMN replies BIGINT;

-- 0.1.0 took Slack's notices, and its own exports, for a person's writing.
DELETE FROM draft_parts WHERE note IN (
    SELECT id FROM notes WHERE author IN (SELECT bot_user FROM installation UNION ALL SELECT 'USLACK'));
DELETE FROM notes WHERE author IN (SELECT bot_user FROM installation UNION ALL SELECT 'USLACK');
DELETE FROM posts WHERE author = 'USLACK';
