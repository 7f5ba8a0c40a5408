CREATE TABLE outbox (
    id :serial,
    key TEXT NOT NULL UNIQUE,
    op TEXT NOT NULL,
    -- Rows of one lane go out in order. It is the conversation, except for sweeps, which hold nothing up.
    lane TEXT NOT NULL,
    -- A channel, or a person for a DM. `channel` is Slack's id for it, once known.
    conversation TEXT NOT NULL,
    channel TEXT,
    thread_ts TEXT,
    -- The key of the message that this one replies to, changes or sweeps for.
    target TEXT,
    -- Erased once delivered.
    payload TEXT,
    attachment BYTEA,
    priority BIGINT NOT NULL,
    subject TEXT,
    run BIGINT,
    state TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    expires_at BIGINT,
    -- The fencing token: each claim counts it up.
    attempt BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    -- Sends whose outcome was unknown and that a look then did not find.
    resends BIGINT NOT NULL DEFAULT 0,
    -- No copy can be older than this.
    look_since BIGINT,
    error TEXT,
    file TEXT,
    ts TEXT,
    sent_at BIGINT,
    late_copies BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX outbox_live ON outbox (lane, id) WHERE state IN ('queued', 'sending', 'unsure');
-- Spelled differently, so that no statement can use both: while it believes them empty, PostgreSQL picks either.
CREATE INDEX outbox_by_urgency ON outbox (priority, (state || ''), due_at, id)
    WHERE state || '' IN ('queued', 'sending', 'unsure');
CREATE INDEX outbox_parked ON outbox (id) WHERE state = 'parked';
CREATE INDEX outbox_conversation ON outbox (conversation, sent_at);
CREATE INDEX outbox_target ON outbox (target) WHERE target IS NOT NULL;
CREATE INDEX outbox_subject ON outbox (subject) WHERE subject IS NOT NULL;
CREATE INDEX outbox_run ON outbox (run) WHERE run IS NOT NULL;

-- Slack's budgets, which all pods share.
CREATE TABLE pace (
    budget TEXT PRIMARY KEY,
    next_at BIGINT NOT NULL DEFAULT 0,
    blocked_until BIGINT NOT NULL DEFAULT 0,
    granted BIGINT NOT NULL DEFAULT 0
);
INSERT INTO pace (budget) VALUES
    ('post'), ('update'), ('delete'), ('upload'), ('history'), ('replies'), ('channels'), ('people');

-- How many conversations had a message parked in each hour since 1970, which bounds the notices to admins.
CREATE TABLE parkings (hour BIGINT PRIMARY KEY, count BIGINT NOT NULL);
