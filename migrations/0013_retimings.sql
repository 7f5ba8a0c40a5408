-- Since a schedule's times last changed, the run at `served_at` counts as its occurrence `served_for`, and the one
-- at `carried_at` as its occurrence `carried_for`.
CREATE TABLE retimings (
    schedule BIGINT PRIMARY KEY REFERENCES schedules ON DELETE CASCADE,
    served_at BIGINT,
    served_for BIGINT,
    carried_at BIGINT,
    carried_for BIGINT
);
