CREATE TABLE bookmarks (
    -- A hash of its owner, its first channel id and its ts.
    id BIGINT PRIMARY KEY,
    owner TEXT NOT NULL,
    channel TEXT NOT NULL,
    ts TEXT NOT NULL,
    thread_ts TEXT,
    saved_at BIGINT NOT NULL,
    -- When its owner last added or removed it, in microseconds, which orders reactions.
    decided_at BIGINT NOT NULL,
    -- A removed bookmark stays a while as an empty row, so that a late reaction cannot bring it back.
    removed_at BIGINT,
    remark TEXT NOT NULL DEFAULT '',
    -- A tech channel's post, whose text stays in `posts` alone. Any other message is copied into the columns below.
    post BIGINT,
    -- The original was deleted, or its author erased.
    gone BOOLEAN NOT NULL DEFAULT FALSE,
    author TEXT,
    -- The ts of the copy's last edit. Empty until there is a copy.
    version TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    excerpt TEXT NOT NULL DEFAULT '',
    tags TEXT NOT NULL DEFAULT '[]',
    -- Markdown. It comes last, so that SQLite reads a list's columns without walking over it.
    body TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX bookmarks_by_place ON bookmarks (channel, ts, owner);
CREATE INDEX bookmarks_kept ON bookmarks (owner, saved_at, id) WHERE removed_at IS NULL;
CREATE INDEX bookmarks_by_author ON bookmarks (author) WHERE author IS NOT NULL;
CREATE INDEX bookmarks_removed ON bookmarks (removed_at) WHERE removed_at IS NOT NULL;
