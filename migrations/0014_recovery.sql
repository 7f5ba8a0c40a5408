-- One row. Nothing is claimed while the view `lineage` has another id than this.
CREATE TABLE continuity (
    single BOOLEAN PRIMARY KEY CHECK (single),
    lineage_id TEXT NOT NULL,
    -- The last recovery, and the last one after which commits may have been missing.
    recovered_at BIGINT NOT NULL DEFAULT 0,
    lost_at BIGINT NOT NULL DEFAULT 0
);
INSERT INTO continuity (single, lineage_id) SELECT TRUE, id FROM lineage;

-- Grows with each heartbeat that finds nothing amiss. The pod remembers it, and so notices a database that went back.
ALTER TABLE pods ADD COLUMN trusted_at BIGINT;
-- The lineage on which the pod found its last heartbeat again, if that heartbeat was replicated synchronously.
ALTER TABLE pods ADD COLUMN vouches_for TEXT;

-- A paused drop is one in review whose withheld codes can go back to their slots. This is how many they are.
ALTER TABLE drops ADD COLUMN kept BIGINT NOT NULL DEFAULT 0;
ALTER TABLE codes ADD COLUMN kept_slot BIGINT;

-- How often a lease ran out with no word from its pod.
ALTER TABLE outbox ADD COLUMN takeovers BIGINT NOT NULL DEFAULT 0;
