-- Times are milliseconds since 1970, by this clock.
CREATE VIEW clock AS SELECT :wall_time AS now;

-- One row. The Slack columns let a pod start while Slack is away.
CREATE TABLE installation (
    single BOOLEAN PRIMARY KEY CHECK (single),
    id BIGINT NOT NULL,
    settings_revision BIGINT NOT NULL DEFAULT 0,
    people_revision BIGINT NOT NULL DEFAULT 0,
    team TEXT NOT NULL DEFAULT '',
    enterprise TEXT,
    bot_user TEXT NOT NULL DEFAULT '',
    bot TEXT,
    url TEXT NOT NULL DEFAULT ''
);

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE days_off (day TEXT PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE pods (id BIGINT PRIMARY KEY, region TEXT NOT NULL, cache BIGINT, seen_at BIGINT NOT NULL);

-- What Slack last said about the people whom the bot has met.
CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    locale TEXT,
    zone TEXT,
    role TEXT NOT NULL,
    active BOOLEAN NOT NULL,
    fetched_at BIGINT NOT NULL
);

-- People who chose nothing have no row.
CREATE TABLE preferences (
    person TEXT PRIMARY KEY,
    reminders BOOLEAN NOT NULL DEFAULT TRUE,
    hall_of_fame BOOLEAN NOT NULL DEFAULT TRUE
);

-- People whose data was erased. What they posted before then is never read in again.
CREATE TABLE erasures (person TEXT PRIMARY KEY, at BIGINT NOT NULL);

-- Used only while the pods have no Redis in common.
CREATE TABLE home_states (person TEXT PRIMARY KEY, place TEXT NOT NULL, clicked_at BIGINT NOT NULL, version BIGINT NOT NULL);

CREATE TABLE audit (id :serial, at BIGINT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL, detail TEXT NOT NULL);
