-- A row for each text that can be found by meaning. Triggers keep it, so a vector goes in the commit that changes or
-- deletes its text, whichever version of tilbot makes that. The rows without an embedding are the queue.
CREATE TABLE search_vectors (
    -- note, post or bookmark
    kind TEXT NOT NULL,
    item BIGINT NOT NULL,
    -- When the text was written or edited. The newest is embedded first.
    at BIGINT NOT NULL,
    -- Set by the first claim and cleared by an edit, so that a vector of the earlier text cannot be stored.
    claim BIGINT,
    leased_until BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    embedding BYTEA,
    PRIMARY KEY (kind, item)
);
CREATE INDEX search_vectors_waiting ON search_vectors (at) WHERE embedding IS NULL;

CREATE FUNCTION queue_search_vector() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE written_at BIGINT; BEGIN
    CASE TG_ARGV[0]
        WHEN 'note' THEN written_at = coalesce(NEW.finished_at, NEW.created_at);
        WHEN 'post' THEN written_at = NEW.posted_at;
        ELSE written_at = NEW.saved_at;
    END CASE;
    INSERT INTO search_vectors (kind, item, at) VALUES (TG_ARGV[0], NEW.id, written_at)
    ON CONFLICT (kind, item) DO UPDATE
    SET at = (SELECT now FROM clock), claim = NULL, leased_until = 0, attempts = 0, embedding = NULL;
    RETURN NULL;
END $$;

CREATE FUNCTION drop_search_vector() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM search_vectors WHERE kind = TG_ARGV[0] AND item = OLD.id;
    RETURN NULL;
END $$;

CREATE TRIGGER vector_insert AFTER INSERT ON notes FOR EACH ROW
    WHEN (NEW.state = 'done')
    EXECUTE FUNCTION queue_search_vector('note');
CREATE TRIGGER vector_update AFTER UPDATE OF state, title, tags, body ON notes FOR EACH ROW
    WHEN (NEW.state = 'done'
        AND (OLD.state, OLD.title, OLD.tags, OLD.body)
        IS DISTINCT FROM (NEW.state, NEW.title, NEW.tags, NEW.body))
    EXECUTE FUNCTION queue_search_vector('note');
CREATE TRIGGER vector_withdraw AFTER UPDATE OF state ON notes FOR EACH ROW
    WHEN (OLD.state = 'done'
        AND NOT (NEW.state = 'done'))
    EXECUTE FUNCTION drop_search_vector('note');
CREATE TRIGGER vector_delete AFTER DELETE ON notes FOR EACH ROW
    EXECUTE FUNCTION drop_search_vector('note');
INSERT INTO search_vectors (kind, item, at)
SELECT 'note', id, coalesce(finished_at, created_at) FROM notes WHERE state = 'done';

-- A shared note is found as the note.
CREATE TRIGGER vector_insert AFTER INSERT ON posts FOR EACH ROW
    WHEN (NEW.state = 'live' AND NEW.note IS NULL)
    EXECUTE FUNCTION queue_search_vector('post');
CREATE TRIGGER vector_update AFTER UPDATE OF state, note, title, tags, body ON posts FOR EACH ROW
    WHEN (NEW.state = 'live' AND NEW.note IS NULL
        AND (OLD.state, OLD.note, OLD.title, OLD.tags, OLD.body)
        IS DISTINCT FROM (NEW.state, NEW.note, NEW.title, NEW.tags, NEW.body))
    EXECUTE FUNCTION queue_search_vector('post');
CREATE TRIGGER vector_withdraw AFTER UPDATE OF state, note ON posts FOR EACH ROW
    WHEN (OLD.state = 'live' AND OLD.note IS NULL
        AND NOT (NEW.state = 'live' AND NEW.note IS NULL))
    EXECUTE FUNCTION drop_search_vector('post');
CREATE TRIGGER vector_delete AFTER DELETE ON posts FOR EACH ROW
    EXECUTE FUNCTION drop_search_vector('post');
INSERT INTO search_vectors (kind, item, at)
SELECT 'post', id, posted_at FROM posts WHERE state = 'live' AND note IS NULL;

-- A bookmark of a post is found as the post.
CREATE TRIGGER vector_insert AFTER INSERT ON bookmarks FOR EACH ROW
    WHEN (NEW.removed_at IS NULL AND NEW.post IS NULL AND NEW.body <> '')
    EXECUTE FUNCTION queue_search_vector('bookmark');
CREATE TRIGGER vector_update AFTER UPDATE OF removed_at, post, title, tags, body ON bookmarks FOR EACH ROW
    WHEN (NEW.removed_at IS NULL AND NEW.post IS NULL AND NEW.body <> ''
        AND (OLD.removed_at, OLD.post, OLD.title, OLD.tags, OLD.body)
        IS DISTINCT FROM (NEW.removed_at, NEW.post, NEW.title, NEW.tags, NEW.body))
    EXECUTE FUNCTION queue_search_vector('bookmark');
CREATE TRIGGER vector_withdraw AFTER UPDATE OF removed_at, post, body ON bookmarks FOR EACH ROW
    WHEN (OLD.removed_at IS NULL AND OLD.post IS NULL AND OLD.body <> ''
        AND NOT (NEW.removed_at IS NULL AND NEW.post IS NULL AND NEW.body <> ''))
    EXECUTE FUNCTION drop_search_vector('bookmark');
CREATE TRIGGER vector_delete AFTER DELETE ON bookmarks FOR EACH ROW
    EXECUTE FUNCTION drop_search_vector('bookmark');
INSERT INTO search_vectors (kind, item, at)
SELECT 'bookmark', id, saved_at FROM bookmarks WHERE removed_at IS NULL AND post IS NULL AND body <> '';

-- Pods learn of a new vector from the change feed. One that goes needs no row: its text's change has one.
CREATE FUNCTION record_search_vector() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO search_changes (stamp, kind, item, at)
    SELECT txid_current(), NEW.kind || ' vector', NEW.item, now FROM clock;
    RETURN NULL;
END $$;
CREATE TRIGGER feed_update AFTER UPDATE OF embedding ON search_vectors FOR EACH ROW WHEN (NEW.embedding IS NOT NULL)
    EXECUTE FUNCTION record_search_vector();
