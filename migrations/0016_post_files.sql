-- The names of a post's files, one on each line, for search. Empty for a shared TIL, whose note has them.
ALTER TABLE posts ADD COLUMN file_names TEXT NOT NULL DEFAULT '';
