-- Items on which background work has begun and not finished, or has given up. Ids only, never anyone's text.
CREATE TABLE set_aside (
    work TEXT NOT NULL,
    item TEXT NOT NULL,
    -- Since the item was last set aside.
    attempts BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    set_aside_at BIGINT,
    PRIMARY KEY (work, item)
);
