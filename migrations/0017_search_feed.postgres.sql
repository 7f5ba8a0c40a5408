-- The index of 0.1.0 is no longer filled. Its tables and query functions stay, because pods of 0.1.0 name them.
DROP FUNCTION search_new_notes, search_new_posts, search_change, search_gone CASCADE;

-- The change feed, from which each pod derives its search index. Triggers write it, so that it also has what pods of
-- 0.1.0 change. It holds no text.
CREATE TABLE search_changes (
    stamp BIGINT NOT NULL,
    -- note, post or bookmark
    kind TEXT NOT NULL,
    item BIGINT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX search_changes_in_order ON search_changes (stamp, kind, item);
-- Without a key, a table that is published for logical replication could not be pruned.
ALTER TABLE search_changes REPLICA IDENTITY FULL;

CREATE FUNCTION record_search_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO search_changes (stamp, kind, item, at)
    SELECT txid_current(), TG_ARGV[0], coalesce(NEW.id, OLD.id), now FROM clock;
    RETURN NULL;
END $$;

CREATE TRIGGER feed_insert AFTER INSERT ON notes FOR EACH ROW WHEN (NEW.state = 'done')
    EXECUTE FUNCTION record_search_change('note');
CREATE TRIGGER feed_update AFTER UPDATE OF state, finished_at, share_channel, title, tags, files, body ON notes
    FOR EACH ROW WHEN ('done' IN (OLD.state, NEW.state)
        AND (OLD.state, OLD.finished_at, OLD.share_channel, OLD.title, OLD.tags, OLD.files, OLD.body) IS DISTINCT FROM
            (NEW.state, NEW.finished_at, NEW.share_channel, NEW.title, NEW.tags, NEW.files, NEW.body))
    EXECUTE FUNCTION record_search_change('note');
CREATE TRIGGER feed_delete AFTER DELETE ON notes FOR EACH ROW WHEN (OLD.state = 'done')
    EXECUTE FUNCTION record_search_change('note');

CREATE TRIGGER feed_insert AFTER INSERT ON posts FOR EACH ROW WHEN (NEW.state = 'live')
    EXECUTE FUNCTION record_search_change('post');
CREATE TRIGGER feed_update AFTER UPDATE OF state, channel, author, note, named, title, tags, file_names, body ON posts
    FOR EACH ROW WHEN (
        (OLD.state, OLD.channel, OLD.author, OLD.note, OLD.named, OLD.title, OLD.tags, OLD.file_names, OLD.body)
        IS DISTINCT FROM
        (NEW.state, NEW.channel, NEW.author, NEW.note, NEW.named, NEW.title, NEW.tags, NEW.file_names, NEW.body))
    EXECUTE FUNCTION record_search_change('post');
CREATE TRIGGER feed_delete AFTER DELETE ON posts FOR EACH ROW WHEN (OLD.state = 'live')
    EXECUTE FUNCTION record_search_change('post');

CREATE TRIGGER feed_insert AFTER INSERT ON bookmarks FOR EACH ROW WHEN (NEW.removed_at IS NULL)
    EXECUTE FUNCTION record_search_change('bookmark');
CREATE TRIGGER feed_update AFTER UPDATE OF removed_at, saved_at, channel, post, author, remark, title, tags, body
    ON bookmarks FOR EACH ROW WHEN (
        (OLD.removed_at, OLD.saved_at, OLD.channel, OLD.post, OLD.author, OLD.remark, OLD.title, OLD.tags, OLD.body)
        IS DISTINCT FROM
        (NEW.removed_at, NEW.saved_at, NEW.channel, NEW.post, NEW.author, NEW.remark, NEW.title, NEW.tags, NEW.body))
    EXECUTE FUNCTION record_search_change('bookmark');
CREATE TRIGGER feed_delete AFTER DELETE ON bookmarks FOR EACH ROW WHEN (OLD.removed_at IS NULL)
    EXECUTE FUNCTION record_search_change('bookmark');

-- Last, because writers lock the tables above before these.
TRUNCATE search_backlog, search_entries;
