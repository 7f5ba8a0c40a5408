-- Up to when each channel's posts have been offered to a digest.
CREATE TABLE digest_cursors (channel TEXT PRIMARY KEY, until BIGINT NOT NULL);

-- A digest keeps no text. It is drawn from its posts, so that what leaves them leaves it.
CREATE TABLE digests (
    id :serial,
    -- The outbox key of its first message.
    message TEXT NOT NULL,
    starts_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    -- Counts its redrawings, so that an older one never overwrites a newer.
    revision BIGINT NOT NULL DEFAULT 0
);

-- The key makes sure that no post is in two digests.
CREATE TABLE digest_entries (
    post BIGINT PRIMARY KEY,
    digest BIGINT NOT NULL REFERENCES digests,
    position BIGINT NOT NULL,
    -- The outbox key of the message that lists it, and whether that message shows it now.
    message TEXT NOT NULL,
    shown BOOLEAN NOT NULL DEFAULT TRUE
);
CREATE INDEX digest_entries_in_order ON digest_entries (digest, position);
