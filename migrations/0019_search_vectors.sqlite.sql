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
    embedding BLOB,
    PRIMARY KEY (kind, item)
);
CREATE INDEX search_vectors_waiting ON search_vectors (at) WHERE embedding IS NULL;

CREATE TRIGGER vector_insert_note AFTER INSERT ON notes
WHEN NEW.state = 'done' BEGIN
    INSERT INTO search_vectors (kind, item, at) VALUES ('note', NEW.id, coalesce(NEW.finished_at, NEW.created_at));
END;
CREATE TRIGGER vector_update_note AFTER UPDATE OF state, title, tags, body ON notes
WHEN NEW.state = 'done'
    AND (OLD.state, OLD.title, OLD.tags, OLD.body)
    IS NOT (NEW.state, NEW.title, NEW.tags, NEW.body)
BEGIN
    INSERT INTO search_vectors (kind, item, at) VALUES ('note', NEW.id, coalesce(NEW.finished_at, NEW.created_at))
    ON CONFLICT (kind, item) DO UPDATE
    SET at = (SELECT now FROM clock), claim = NULL, leased_until = 0, attempts = 0, embedding = NULL;
END;
CREATE TRIGGER vector_withdraw_note AFTER UPDATE OF state ON notes
WHEN NOT (NEW.state = 'done') BEGIN
    DELETE FROM search_vectors WHERE kind = 'note' AND item = OLD.id;
END;
CREATE TRIGGER vector_delete_note AFTER DELETE ON notes BEGIN
    DELETE FROM search_vectors WHERE kind = 'note' AND item = OLD.id;
END;
INSERT INTO search_vectors (kind, item, at)
SELECT 'note', id, coalesce(finished_at, created_at) FROM notes WHERE state = 'done';

-- A shared note is found as the note.
CREATE TRIGGER vector_insert_post AFTER INSERT ON posts
WHEN NEW.state = 'live' AND NEW.note IS NULL BEGIN
    INSERT INTO search_vectors (kind, item, at) VALUES ('post', NEW.id, NEW.posted_at);
END;
CREATE TRIGGER vector_update_post AFTER UPDATE OF state, note, title, tags, body ON posts
WHEN NEW.state = 'live' AND NEW.note IS NULL
    AND (OLD.state, OLD.note, OLD.title, OLD.tags, OLD.body)
    IS NOT (NEW.state, NEW.note, NEW.title, NEW.tags, NEW.body)
BEGIN
    INSERT INTO search_vectors (kind, item, at) VALUES ('post', NEW.id, NEW.posted_at)
    ON CONFLICT (kind, item) DO UPDATE
    SET at = (SELECT now FROM clock), claim = NULL, leased_until = 0, attempts = 0, embedding = NULL;
END;
CREATE TRIGGER vector_withdraw_post AFTER UPDATE OF state, note ON posts
WHEN NOT (NEW.state = 'live' AND NEW.note IS NULL) BEGIN
    DELETE FROM search_vectors WHERE kind = 'post' AND item = OLD.id;
END;
CREATE TRIGGER vector_delete_post AFTER DELETE ON posts BEGIN
    DELETE FROM search_vectors WHERE kind = 'post' AND item = OLD.id;
END;
INSERT INTO search_vectors (kind, item, at)
SELECT 'post', id, posted_at FROM posts WHERE state = 'live' AND note IS NULL;

-- A bookmark of a post is found as the post.
CREATE TRIGGER vector_insert_bookmark AFTER INSERT ON bookmarks
WHEN NEW.removed_at IS NULL AND NEW.post IS NULL AND NEW.body <> '' BEGIN
    INSERT INTO search_vectors (kind, item, at) VALUES ('bookmark', NEW.id, NEW.saved_at);
END;
CREATE TRIGGER vector_update_bookmark AFTER UPDATE OF removed_at, post, title, tags, body ON bookmarks
WHEN NEW.removed_at IS NULL AND NEW.post IS NULL AND NEW.body <> ''
    AND (OLD.removed_at, OLD.post, OLD.title, OLD.tags, OLD.body)
    IS NOT (NEW.removed_at, NEW.post, NEW.title, NEW.tags, NEW.body)
BEGIN
    INSERT INTO search_vectors (kind, item, at) VALUES ('bookmark', NEW.id, NEW.saved_at)
    ON CONFLICT (kind, item) DO UPDATE
    SET at = (SELECT now FROM clock), claim = NULL, leased_until = 0, attempts = 0, embedding = NULL;
END;
CREATE TRIGGER vector_withdraw_bookmark AFTER UPDATE OF removed_at, post, body ON bookmarks
WHEN NOT (NEW.removed_at IS NULL AND NEW.post IS NULL AND NEW.body <> '') BEGIN
    DELETE FROM search_vectors WHERE kind = 'bookmark' AND item = OLD.id;
END;
CREATE TRIGGER vector_delete_bookmark AFTER DELETE ON bookmarks BEGIN
    DELETE FROM search_vectors WHERE kind = 'bookmark' AND item = OLD.id;
END;
INSERT INTO search_vectors (kind, item, at)
SELECT 'bookmark', id, saved_at FROM bookmarks WHERE removed_at IS NULL AND post IS NULL AND body <> '';

-- Pods learn of a new vector from the change feed. One that goes needs no row: its text's change has one.
CREATE TRIGGER feed_update_vector AFTER UPDATE OF embedding ON search_vectors WHEN NEW.embedding IS NOT NULL BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT NEW.kind || ' vector', NEW.item, now FROM clock;
END;
