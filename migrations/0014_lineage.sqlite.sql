-- A file has no replicas, and nothing tells it from a copy.
CREATE VIEW lineage AS SELECT '' AS id, FALSE AS is_synchronous;
