-- The terms of one note, post or bookmark. Who may see it is decided by its own table at every search.
CREATE TABLE search_entries (
    id INTEGER PRIMARY KEY,
    note BIGINT REFERENCES notes ON DELETE CASCADE,
    post BIGINT REFERENCES posts ON DELETE CASCADE,
    bookmark BIGINT REFERENCES bookmarks ON DELETE CASCADE,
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
CREATE TRIGGER search_update AFTER UPDATE ON search_entries BEGIN
    INSERT INTO search_terms (search_terms, rowid, terms) VALUES ('delete', OLD.id, OLD.terms);
    INSERT INTO search_terms (rowid, terms) VALUES (NEW.id, NEW.terms);
END;

-- Whichever statement drops a text drops its terms.
CREATE TRIGGER search_forget_note AFTER UPDATE OF state ON notes WHEN NEW.state = 'deleted' BEGIN
    DELETE FROM search_entries WHERE note = NEW.id;
END;
CREATE TRIGGER search_forget_post AFTER UPDATE OF state ON posts WHEN NEW.state <> 'live' BEGIN
    DELETE FROM search_entries WHERE post = NEW.id;
END;
CREATE TRIGGER search_forget_bookmark AFTER UPDATE OF removed_at, version ON bookmarks
WHEN NEW.removed_at IS NOT NULL OR (NEW.version = '' AND OLD.version <> '') BEGIN
    DELETE FROM search_entries WHERE bookmark = NEW.id;
END;

-- `@` is the term of what others may be allowed to find.
CREATE TRIGGER search_share AFTER UPDATE OF share_channel ON notes
WHEN OLD.share_channel IS NULL AND NEW.share_channel IS NOT NULL BEGIN
    UPDATE search_entries SET terms = terms || ' @' WHERE note = NEW.id;
END;
