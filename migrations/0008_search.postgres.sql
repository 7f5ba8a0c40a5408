-- The terms of one note, post or bookmark. Who may see it is decided by its own table at every search.
CREATE TABLE search_entries (
    id :serial,
    note BIGINT,
    post BIGINT,
    bookmark BIGINT,
    terms TSVECTOR NOT NULL,
    -- A common word visits most rows, for their ids alone, so rows must be narrow. PostgreSQL moves values out of a
    -- row only once it passes 2 kB; this takes it there, and is itself compressed to a few bytes.
    ballast TEXT GENERATED ALWAYS AS (CASE WHEN length(terms) > 40 THEN repeat(' ', 2048) END) STORED
) WITH (toast_tuple_target = 128);
ALTER TABLE search_entries ALTER terms SET STORAGE EXTERNAL;
CREATE UNIQUE INDEX search_entries_by_note ON search_entries (note) WHERE note IS NOT NULL;
CREATE UNIQUE INDEX search_entries_by_post ON search_entries (post) WHERE post IS NOT NULL;
CREATE UNIQUE INDEX search_entries_by_bookmark ON search_entries (bookmark) WHERE bookmark IS NOT NULL;
-- Every search reads the pending list, so it is kept short.
CREATE INDEX search_entries_by_terms ON search_entries USING gin (terms) WITH (gin_pending_list_limit = 1024);

-- Each term is stored as `SEGMENT.TERM`. New entries so write to one small stretch of the index, which stays in memory
-- however large the whole grows, and a search can stop before it reaches the old ones.
CREATE FUNCTION search_newest_segment() RETURNS BIGINT LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$ BEGIN
    RETURN (SELECT coalesce(max(id), 0) / 32768 FROM search_entries);
END $$;

-- Newest first. The planner does not count the cost of fetching each row's terms, so only the index is left to it.
CREATE FUNCTION search_matches(wanted TSQUERY) RETURNS TABLE (id BIGINT, note BIGINT, post BIGINT, bookmark BIGINT)
LANGUAGE plpgsql STABLE ROWS 30
SET enable_seqscan = off SET enable_indexscan = off SET max_parallel_workers_per_gather = 0 SET work_mem = '32MB'
SET plan_cache_mode = force_generic_plan
AS $$ BEGIN
    RETURN QUERY SELECT e.id, e.note, e.post, e.bookmark FROM search_entries e WHERE e.terms @@ wanted ORDER BY e.id DESC;
END $$;

-- What has changed and is not in the index yet. An item stands here once for each change.
CREATE TABLE search_backlog (id :serial, note BIGINT, post BIGINT, bookmark BIGINT);

-- A function, so that a search's plan does not rest on the statistics of a table that is mostly empty.
CREATE FUNCTION search_unindexed() RETURNS TABLE (id BIGINT, note BIGINT, post BIGINT, bookmark BIGINT)
LANGUAGE plpgsql STABLE ROWS 5 AS $$ BEGIN
    RETURN QUERY SELECT max(b.id), b.note, b.post, b.bookmark FROM search_backlog b GROUP BY b.note, b.post, b.bookmark;
END $$;

CREATE FUNCTION search_new_notes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO search_backlog (note) SELECT id FROM added WHERE state = 'done';
    RETURN NULL;
END $$;
CREATE TRIGGER search_new AFTER INSERT ON notes REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION search_new_notes();

-- A shared TIL is found as its note.
CREATE FUNCTION search_new_posts() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO search_backlog (post) SELECT id FROM added WHERE state = 'live' AND note IS NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER search_new AFTER INSERT ON posts REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION search_new_posts();

-- Whichever statement changes or drops a text drops its terms.
CREATE FUNCTION search_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    EXECUTE format('DELETE FROM search_entries WHERE %I = $1', TG_ARGV[0]) USING NEW.id;
    EXECUTE format('INSERT INTO search_backlog (%I) VALUES ($1)', TG_ARGV[0]) USING NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER search_change AFTER UPDATE OF state, title, tags, files, body, share_channel ON notes FOR EACH ROW
    WHEN ('done' IN (OLD.state, NEW.state)
        AND (OLD.state, OLD.title, OLD.tags, OLD.files, OLD.body, OLD.share_channel IS NULL)
            <> (NEW.state, NEW.title, NEW.tags, NEW.files, NEW.body, NEW.share_channel IS NULL))
    EXECUTE FUNCTION search_change('note');
CREATE TRIGGER search_change AFTER UPDATE OF state, named, title, tags, body ON posts FOR EACH ROW
    WHEN (NEW.note IS NULL AND (OLD.state, OLD.named, OLD.title, OLD.tags, OLD.body)
        <> (NEW.state, NEW.named, NEW.title, NEW.tags, NEW.body))
    EXECUTE FUNCTION search_change('post');
CREATE TRIGGER search_change AFTER UPDATE OF remark, title, tags, body ON bookmarks FOR EACH ROW
    WHEN ((OLD.remark, OLD.title, OLD.tags, OLD.body) <> (NEW.remark, NEW.title, NEW.tags, NEW.body))
    EXECUTE FUNCTION search_change('bookmark');

-- In place of foreign keys, at which a batch of terms would fail if one of its texts had just been deleted.
CREATE FUNCTION search_gone() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    EXECUTE format('DELETE FROM search_entries WHERE %I IN (SELECT id FROM gone)', TG_ARGV[0]);
    EXECUTE format('INSERT INTO search_backlog (%I) SELECT id FROM gone', TG_ARGV[0]);
    RETURN NULL;
END $$;
CREATE TRIGGER search_gone AFTER DELETE ON notes REFERENCING OLD TABLE AS gone
    FOR EACH STATEMENT EXECUTE FUNCTION search_gone('note');
CREATE TRIGGER search_gone AFTER DELETE ON posts REFERENCING OLD TABLE AS gone
    FOR EACH STATEMENT EXECUTE FUNCTION search_gone('post');
CREATE TRIGGER search_gone AFTER DELETE ON bookmarks REFERENCING OLD TABLE AS gone
    FOR EACH STATEMENT EXECUTE FUNCTION search_gone('bookmark');
