CREATE TABLE notes (
    -- A hash of the author and of where the note came from, so that a request delivered twice makes one note.
    id BIGINT PRIMARY KEY,
    author TEXT NOT NULL,
    -- draft, trashed (by the cleanup), done, or deleted: an empty row that keeps late events from bringing it back.
    state TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    finished_at BIGINT,
    updated_at BIGINT,
    dropped_at BIGINT,
    title TEXT NOT NULL DEFAULT '',
    excerpt TEXT NOT NULL DEFAULT '',
    tags TEXT NOT NULL DEFAULT '[]',
    -- The draft's thread, and the outbox key of the message there that holds its buttons.
    dm TEXT,
    thread_ts TEXT,
    card TEXT,
    -- The outbox key of the last reminder that named it, and the time of deletion which that stated.
    reminder TEXT,
    reminded_at BIGINT,
    delete_at BIGINT,
    share TEXT,
    share_channel TEXT,
    share_ts TEXT,
    shared_at BIGINT,
    files TEXT NOT NULL DEFAULT '[]',
    -- Markdown. It comes last, so that SQLite reads a list's columns without walking over it.
    body TEXT NOT NULL DEFAULT ''
);
CREATE INDEX notes_by_author ON notes (author, state, finished_at, id);
-- Only for statements that spell this condition. While it believes that drafts are few, PostgreSQL would otherwise read
-- them all to find one.
CREATE INDEX notes_unfinished ON notes (state, dropped_at) WHERE state || '' <> 'done';
CREATE INDEX notes_shared ON notes (share_channel, share_ts) WHERE share_channel IS NOT NULL;

-- A draft's messages as events told of them. A deletion can arrive first, and then has no note.
CREATE TABLE draft_parts (
    dm TEXT NOT NULL,
    ts TEXT NOT NULL,
    note BIGINT,
    version TEXT NOT NULL,
    gone_at BIGINT,
    excerpt TEXT NOT NULL DEFAULT '',
    body TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (dm, ts)
);
CREATE INDEX draft_parts_by_note ON draft_parts (note, ts);
