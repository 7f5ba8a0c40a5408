-- How many conversations had a message parked in each hour since 1970, which bounds the notices to admins.
CREATE TABLE parkings (hour BIGINT PRIMARY KEY, count BIGINT NOT NULL);
