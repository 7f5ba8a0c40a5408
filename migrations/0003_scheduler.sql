CREATE TABLE schedules (
    id :serial,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    job TEXT NOT NULL,
    payload TEXT NOT NULL,
    cron TEXT,
    once_at BIGINT,
    -- Null follows the workspace's zone.
    zone TEXT,
    on_days_off TEXT NOT NULL,
    catch_up BIGINT NOT NULL,
    paused BOOLEAN NOT NULL DEFAULT FALSE,
    paused_until BIGINT,
    skip_at BIGINT,
    -- Null when paused, finished or broken.
    next_at BIGINT,
    broken TEXT,
    -- Counts every change, so that an edit never overwrites what it did not see.
    revision BIGINT NOT NULL DEFAULT 0,
    -- A number that is no time would fail the reading of every schedule beside it.
    CHECK (abs(next_at) < 8e15 AND abs(skip_at) < 8e15 AND abs(paused_until) < 8e15 AND catch_up >= 0)
);
CREATE INDEX schedules_due ON schedules (next_at);

CREATE TABLE runs (
    id :serial,
    schedule BIGINT NOT NULL REFERENCES schedules ON DELETE CASCADE,
    scheduled_for BIGINT NOT NULL,
    -- Empty for an occurrence; for Run now, what asked for it.
    request TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL,
    claimed_at BIGINT NOT NULL,
    -- When it may be started: after its backoff, or once its lease has run out.
    due_at BIGINT NOT NULL,
    -- The fencing token: each start counts it up.
    attempt BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    started_at BIGINT,
    finished_at BIGINT,
    region TEXT,
    error TEXT,
    CONSTRAINT runs_once UNIQUE (schedule, scheduled_for, request)
);
CREATE UNIQUE INDEX runs_requested ON runs (schedule, request) WHERE request <> '';
CREATE UNIQUE INDEX runs_one_at_a_time ON runs (schedule) WHERE status = 'running';
CREATE INDEX runs_live ON runs (schedule, id) WHERE status IN ('pending', 'running');
