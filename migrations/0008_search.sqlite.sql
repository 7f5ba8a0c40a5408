-- The terms of one note, post or bookmark. Who may see it is decided by its own table at every search.
CREATE TABLE search_entries (
    id INTEGER PRIMARY KEY,
    note BIGINT,
    post BIGINT,
    bookmark BIGINT,
    terms TEXT NOT NULL
);
CREATE UNIQUE INDEX search_entries_by_note ON search_entries (note) WHERE note IS NOT NULL;
CREATE UNIQUE INDEX search_entries_by_post ON search_entries (post) WHERE post IS NOT NULL;
CREATE UNIQUE INDEX search_entries_by_bookmark ON search_entries (bookmark) WHERE bookmark IS NOT NULL;

-- FTS5 is part of the SQLite that is compiled into tilbot. Here it only splits at spaces.
CREATE VIRTUAL TABLE search_terms USING fts5 (
    terms, content = search_entries, content_rowid = id, detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '^!=~@_+#'"
);
CREATE TRIGGER search_insert AFTER INSERT ON search_entries BEGIN
    INSERT INTO search_terms (rowid, terms) VALUES (NEW.id, NEW.terms);
END;
CREATE TRIGGER search_delete AFTER DELETE ON search_entries BEGIN
    INSERT INTO search_terms (search_terms, rowid, terms) VALUES ('delete', OLD.id, OLD.terms);
END;

-- What has changed and is not in the index yet. An item stands here once for each change.
CREATE TABLE search_backlog (id :serial, note BIGINT, post BIGINT, bookmark BIGINT);

CREATE TRIGGER search_new_note AFTER INSERT ON notes WHEN NEW.state = 'done' BEGIN
    INSERT INTO search_backlog (note) VALUES (NEW.id);
END;
-- A shared TIL is found as its note.
CREATE TRIGGER search_new_post AFTER INSERT ON posts WHEN NEW.state = 'live' AND NEW.note IS NULL BEGIN
    INSERT INTO search_backlog (post) VALUES (NEW.id);
END;

-- Whichever statement changes or drops a text drops its terms.
CREATE TRIGGER search_change_note AFTER UPDATE OF state, title, tags, files, body, share_channel ON notes
WHEN 'done' IN (OLD.state, NEW.state)
    AND (OLD.state, OLD.title, OLD.tags, OLD.files, OLD.body, OLD.share_channel IS NULL)
        <> (NEW.state, NEW.title, NEW.tags, NEW.files, NEW.body, NEW.share_channel IS NULL)
BEGIN
    DELETE FROM search_entries WHERE note = NEW.id;
    INSERT INTO search_backlog (note) VALUES (NEW.id);
END;
CREATE TRIGGER search_change_post AFTER UPDATE OF state, named, title, tags, body ON posts
WHEN NEW.note IS NULL
    AND (OLD.state, OLD.named, OLD.title, OLD.tags, OLD.body) <> (NEW.state, NEW.named, NEW.title, NEW.tags, NEW.body)
BEGIN
    DELETE FROM search_entries WHERE post = NEW.id;
    INSERT INTO search_backlog (post) VALUES (NEW.id);
END;
CREATE TRIGGER search_change_bookmark AFTER UPDATE OF remark, title, tags, body ON bookmarks
WHEN (OLD.remark, OLD.title, OLD.tags, OLD.body) <> (NEW.remark, NEW.title, NEW.tags, NEW.body) BEGIN
    DELETE FROM search_entries WHERE bookmark = NEW.id;
    INSERT INTO search_backlog (bookmark) VALUES (NEW.id);
END;

-- In place of foreign keys, at which a batch of terms would fail if one of its texts had just been deleted.
CREATE TRIGGER search_gone_note AFTER DELETE ON notes BEGIN
    DELETE FROM search_entries WHERE note = OLD.id;
    INSERT INTO search_backlog (note) VALUES (OLD.id);
END;
CREATE TRIGGER search_gone_post AFTER DELETE ON posts BEGIN
    DELETE FROM search_entries WHERE post = OLD.id;
    INSERT INTO search_backlog (post) VALUES (OLD.id);
END;
CREATE TRIGGER search_gone_bookmark AFTER DELETE ON bookmarks BEGIN
    DELETE FROM search_entries WHERE bookmark = OLD.id;
    INSERT INTO search_backlog (bookmark) VALUES (OLD.id);
END;
