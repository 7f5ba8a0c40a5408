-- Writers share a person's lock, and an erasure begins by taking it alone. People share 64 locks, so that a statement
-- for thousands of them cannot fill the server's lock table.
CREATE FUNCTION erasure_lock(who TEXT) RETURNS BIGINT LANGUAGE sql IMMUTABLE AS $$
    SELECT CAST(hashtext('tilbot erasures') AS BIGINT) * 64 + (hashtext(who) & 63)
$$;

-- Being volatile, it sees an erasure that was committed after the calling statement began.
CREATE FUNCTION not_erased_since(who TEXT, began BIGINT) RETURNS BOOLEAN LANGUAGE plpgsql VOLATILE AS $$ BEGIN
    PERFORM pg_advisory_xact_lock_shared(erasure_lock(who));
    RETURN NOT EXISTS (SELECT 1 FROM erasures WHERE person = who AND (under_way OR at >= began));
END $$;
