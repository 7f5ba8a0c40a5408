-- What Slack last said about the channels that are, or lately were, tech channels.
CREATE TABLE tech_channels (
    channel TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    checked_at BIGINT NOT NULL,
    -- Null while it is public, ours alone and a tech channel.
    closed_at BIGINT,
    -- Nothing older is stored: 90 days before it was added.
    since BIGINT NOT NULL,
    -- When its history was last read whole, and how far back a reading that is under way has come.
    read_at BIGINT,
    read_back_to TEXT
);

-- The tech channels' messages, without thread replies.
CREATE TABLE posts (
    -- A hash of its first channel id and its ts. It stays when the channel's id changes.
    id BIGINT PRIMARY KEY,
    channel TEXT NOT NULL,
    ts TEXT NOT NULL,
    -- live; or, with no author and no text, missing (from history), deleted (by an event) or removed (by an admin).
    state TEXT NOT NULL,
    -- The ts of its last edit, which orders events.
    version TEXT NOT NULL DEFAULT '',
    posted_at BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    -- When an event last said that its reactions or replies have changed.
    stale_at BIGINT,
    author TEXT,
    -- A shared TIL. Its text stays in `notes` alone, so the text columns here are empty.
    note BIGINT,
    -- False for chatter.
    counts BOOLEAN NOT NULL DEFAULT FALSE,
    reactions BIGINT NOT NULL DEFAULT 0,
    replies BIGINT NOT NULL DEFAULT 0,
    -- False while the title and excerpt show mentions by id.
    named BOOLEAN NOT NULL DEFAULT TRUE,
    title TEXT NOT NULL DEFAULT '',
    excerpt TEXT NOT NULL DEFAULT '',
    tags TEXT NOT NULL DEFAULT '[]',
    -- Markdown. It comes last, so that SQLite reads a list's columns without walking over it.
    body TEXT NOT NULL DEFAULT ''
);
CREATE INDEX posts_by_place ON posts (channel, ts);
CREATE INDEX posts_by_time ON posts (posted_at);
CREATE INDEX posts_by_author ON posts (author, posted_at);
CREATE INDEX posts_stale ON posts (channel, ts) WHERE stale_at IS NOT NULL;
CREATE INDEX posts_gone ON posts (stored_at) WHERE state IN ('missing', 'deleted');
CREATE INDEX posts_unnamed ON posts (posted_at) WHERE NOT named;
