CREATE TABLE drops (
    -- Only orders them.
    number :serial,
    -- Random, so that a restored backup never gives a forgotten drop's id to a new one.
    id BIGINT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    -- Null when it is claimed over the API.
    channel TEXT,
    state TEXT NOT NULL,
    quantity BIGINT NOT NULL,
    -- Moved by the statement that inserts the claims.
    issued BIGINT NOT NULL DEFAULT 0,
    -- How many codes it has, spare ones included.
    stock BIGINT NOT NULL,
    own_codes BOOLEAN NOT NULL,
    opens_at BIGINT NOT NULL,
    closes_at BIGINT,
    -- The first and last day on which sharing earns a place in the audience. Null for everyone.
    shared_from TEXT,
    shared_to TEXT,
    announced BOOLEAN NOT NULL DEFAULT FALSE,
    -- Moves with every change but a claim. It follows the clock, so no value comes again after a restore.
    revision BIGINT NOT NULL,
    touched_at BIGINT NOT NULL,
    CONSTRAINT drops_cap CHECK (issued <= quantity AND issued <= stock)
);

-- A slot is the drop's id times 1,000,000, plus the code's place from 0 in the order of giving out.
CREATE TABLE codes (
    code TEXT PRIMARY KEY,
    slot BIGINT UNIQUE,
    -- Set in place of the slot when a restored backup cannot say whether the code was given out.
    withheld_from BIGINT
);
CREATE INDEX codes_withheld ON codes (withheld_from) WHERE withheld_from IS NOT NULL;

-- No foreign keys: checking them would cost a rush more than the inserts do.
CREATE TABLE claims (
    slot BIGINT NOT NULL,
    drop_id BIGINT NOT NULL,
    -- Null once the person is erased.
    claimant TEXT,
    won_at BIGINT NOT NULL,
    CONSTRAINT one_person_per_code PRIMARY KEY (slot),
    CONSTRAINT one_per_person UNIQUE (claimant, drop_id)
);

-- Until the opening, an admin's amendments. From then on, also everyone who shared.
CREATE TABLE audiences (drop_id BIGINT NOT NULL, person TEXT NOT NULL, included BOOLEAN NOT NULL, PRIMARY KEY (drop_id, person));
