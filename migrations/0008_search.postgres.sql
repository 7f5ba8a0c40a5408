-- The terms of one note, post or bookmark. Who may see it is decided by its own table at every search.
CREATE TABLE search_entries (
    id :serial,
    note BIGINT REFERENCES notes ON DELETE CASCADE,
    post BIGINT REFERENCES posts ON DELETE CASCADE,
    bookmark BIGINT REFERENCES bookmarks ON DELETE CASCADE,
    terms TSVECTOR NOT NULL,
    -- A common word visits most rows, for their ids alone, so rows must be narrow. PostgreSQL moves values out of a
    -- row only once it passes 2 kB; this takes it there, and is itself compressed to a few bytes.
    ballast TEXT GENERATED ALWAYS AS (CASE WHEN length(terms) > 40 THEN repeat(' ', 2048) END) STORED
) WITH (toast_tuple_target = 128);
ALTER TABLE search_entries ALTER terms SET STORAGE EXTERNAL;
CREATE UNIQUE INDEX search_entries_by_note ON search_entries (note) WHERE note IS NOT NULL;
CREATE UNIQUE INDEX search_entries_by_post ON search_entries (post) WHERE post IS NOT NULL;
CREATE UNIQUE INDEX search_entries_by_bookmark ON search_entries (bookmark) WHERE bookmark IS NOT NULL;
-- Every search reads the pending list, and a write that fills it waits while it is merged, so it is kept short.
CREATE INDEX search_entries_by_terms ON search_entries USING gin (terms) WITH (gin_pending_list_limit = 1024);

-- Newest first. The planner does not count the cost of fetching each row's terms, so only the index is left to it.
CREATE FUNCTION search_matches(wanted TSQUERY) RETURNS TABLE (id BIGINT, note BIGINT, post BIGINT, bookmark BIGINT)
LANGUAGE plpgsql STABLE ROWS 30
SET enable_seqscan = off SET enable_indexscan = off SET max_parallel_workers_per_gather = 0 SET work_mem = '32MB'
AS $$ BEGIN
    RETURN QUERY SELECT e.id, e.note, e.post, e.bookmark FROM search_entries e WHERE e.terms @@ wanted ORDER BY e.id DESC;
END $$;

-- Whichever statement drops a text drops its terms.
CREATE FUNCTION search_forget() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    EXECUTE format('DELETE FROM search_entries WHERE %I = $1', TG_ARGV[0]) USING NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER search_forget AFTER UPDATE OF state ON notes
    FOR EACH ROW WHEN (NEW.state = 'deleted') EXECUTE FUNCTION search_forget('note');
CREATE TRIGGER search_forget AFTER UPDATE OF state ON posts
    FOR EACH ROW WHEN (NEW.state <> 'live') EXECUTE FUNCTION search_forget('post');
CREATE TRIGGER search_forget AFTER UPDATE OF removed_at, version ON bookmarks
    FOR EACH ROW WHEN (NEW.removed_at IS NOT NULL OR (NEW.version = '' AND OLD.version <> ''))
    EXECUTE FUNCTION search_forget('bookmark');

-- `@` is the term of what others may be allowed to find.
CREATE FUNCTION search_share() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    UPDATE search_entries SET terms = terms || CAST('@' AS TSVECTOR) WHERE note = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER search_share AFTER UPDATE OF share_channel ON notes
    FOR EACH ROW WHEN (OLD.share_channel IS NULL AND NEW.share_channel IS NOT NULL) EXECUTE FUNCTION search_share();
