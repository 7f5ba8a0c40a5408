-- Any role may call these two built-in functions, but some hosted servers lack or forbid them.
CREATE FUNCTION server_identifier() RETURNS TEXT LANGUAGE plpgsql STABLE AS $$ BEGIN
    RETURN (SELECT system_identifier FROM pg_control_system());
EXCEPTION WHEN feature_not_supported OR insufficient_privilege OR undefined_function THEN
    RETURN '';
END $$;

-- A log file's name begins with the timeline. The control file's copy would lag until the next checkpoint.
CREATE FUNCTION server_timeline() RETURNS TEXT LANGUAGE plpgsql STABLE AS $$ BEGIN
    RETURN left(pg_walfile_name(pg_current_wal_lsn()), 8);
EXCEPTION WHEN feature_not_supported OR insufficient_privilege OR undefined_function OR object_not_in_prerequisite_state THEN
    RETURN '';
END $$;

CREATE VIEW lineage AS SELECT
    -- A promotion changes the timeline, and restoring a dump changes the server or the table's number.
    concat_ws('/', server_identifier(), server_timeline(), CAST(CAST('installation' AS regclass) AS oid)) AS id,
    -- Whether a commit waits for every connected standby. If only for some, another may be the one that is promoted.
    CASE WHEN current_setting('synchronous_standby_names') = '' OR current_setting('synchronous_commit') IN ('off', 'local')
        THEN FALSE
        ELSE (SELECT count(*) FROM pg_stat_replication) BETWEEN 1 AND coalesce(
            CAST(substring(current_setting('synchronous_standby_names') FROM '^[A-Za-z\s]*(\d+)\s*\(') AS BIGINT), 1)
    END AS is_synchronous;
