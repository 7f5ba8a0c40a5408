-- How many Socket Mode connections a pod holds. One that does not say is taken to hold one.
ALTER TABLE pods ADD COLUMN sockets BIGINT NOT NULL DEFAULT 1;
