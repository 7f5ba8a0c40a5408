-- Comparing by a language's rules would be the larger part of an insert.
ALTER TABLE claims ALTER COLUMN claimant TYPE TEXT COLLATE "C";
ALTER TABLE codes ALTER COLUMN code TYPE TEXT COLLATE "C";
