-- The index of 0.1.0 is no longer filled. Its tables stay, because 0.1.0 names them.
DROP TRIGGER search_insert;
DROP TRIGGER search_delete;
DROP TRIGGER search_new_note;
DROP TRIGGER search_new_post;
DROP TRIGGER search_change_note;
DROP TRIGGER search_change_post;
DROP TRIGGER search_change_bookmark;
DROP TRIGGER search_gone_note;
DROP TRIGGER search_gone_post;
DROP TRIGGER search_gone_bookmark;
INSERT INTO search_terms (search_terms) VALUES ('delete-all');
DELETE FROM search_entries;
DELETE FROM search_backlog;

-- The change feed, from which the search index is derived. It holds no text.
CREATE TABLE search_changes (
    stamp :serial,
    -- note, post or bookmark
    kind TEXT NOT NULL,
    item BIGINT NOT NULL,
    at BIGINT NOT NULL
);

CREATE TRIGGER feed_insert_note AFTER INSERT ON notes WHEN NEW.state = 'done' BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'note', NEW.id, now FROM clock;
END;
CREATE TRIGGER feed_update_note
AFTER UPDATE OF state, finished_at, share_channel, title, tags, files, body ON notes
WHEN 'done' IN (OLD.state, NEW.state)
    AND (OLD.state, OLD.finished_at, OLD.share_channel, OLD.title, OLD.tags, OLD.files, OLD.body)
    IS NOT (NEW.state, NEW.finished_at, NEW.share_channel, NEW.title, NEW.tags, NEW.files, NEW.body)
BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'note', NEW.id, now FROM clock;
END;
CREATE TRIGGER feed_delete_note AFTER DELETE ON notes WHEN OLD.state = 'done' BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'note', OLD.id, now FROM clock;
END;

CREATE TRIGGER feed_insert_post AFTER INSERT ON posts WHEN NEW.state = 'live' BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'post', NEW.id, now FROM clock;
END;
CREATE TRIGGER feed_update_post
AFTER UPDATE OF state, channel, author, note, named, title, tags, file_names, body ON posts
WHEN (OLD.state, OLD.channel, OLD.author, OLD.note, OLD.named, OLD.title, OLD.tags, OLD.file_names, OLD.body)
    IS NOT (NEW.state, NEW.channel, NEW.author, NEW.note, NEW.named, NEW.title, NEW.tags, NEW.file_names, NEW.body)
BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'post', NEW.id, now FROM clock;
END;
CREATE TRIGGER feed_delete_post AFTER DELETE ON posts WHEN OLD.state = 'live' BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'post', OLD.id, now FROM clock;
END;

CREATE TRIGGER feed_insert_bookmark AFTER INSERT ON bookmarks WHEN NEW.removed_at IS NULL BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'bookmark', NEW.id, now FROM clock;
END;
CREATE TRIGGER feed_update_bookmark
AFTER UPDATE OF removed_at, saved_at, channel, post, author, remark, title, tags, body ON bookmarks
WHEN (OLD.removed_at, OLD.saved_at, OLD.channel, OLD.post, OLD.author, OLD.remark, OLD.title, OLD.tags, OLD.body)
    IS NOT (NEW.removed_at, NEW.saved_at, NEW.channel, NEW.post, NEW.author, NEW.remark, NEW.title, NEW.tags, NEW.body)
BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'bookmark', NEW.id, now FROM clock;
END;
CREATE TRIGGER feed_delete_bookmark AFTER DELETE ON bookmarks WHEN OLD.removed_at IS NULL BEGIN
    INSERT INTO search_changes (kind, item, at) SELECT 'bookmark', OLD.id, now FROM clock;
END;
