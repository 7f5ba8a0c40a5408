-- The company's own groups of terms, as an admin typed them. At most one row.
CREATE TABLE search_synonyms (
    single BOOLEAN PRIMARY KEY CHECK (single),
    -- Tells a pod whether its parsed copy is current.
    changed_at BIGINT NOT NULL,
    content TEXT NOT NULL
);

-- A post that is bookmarked with a remark is indexed together with that remark.
CREATE INDEX bookmarks_remarked_by_owner ON bookmarks (owner) WHERE remark <> '';
CREATE INDEX bookmarks_remarked_by_post ON bookmarks (post) WHERE remark <> '';
