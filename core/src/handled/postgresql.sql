CREATE TABLE IF NOT EXISTS hookstamp_handled (
    key bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    unfinished_by bytea,
    CONSTRAINT hookstamp_handled_expiry UNIQUE (expires_at, key)
);

CREATE TABLE IF NOT EXISTS hookstamp_handled_format (version integer PRIMARY KEY);

INSERT INTO hookstamp_handled_format VALUES (1) ON CONFLICT DO NOTHING;

CREATE OR REPLACE FUNCTION hookstamp_handled_claim(
    event bytea, attempt bytea, keep_ms bigint, wait_ms bigint
) RETURNS integer LANGUAGE plpgsql
-- This clause brings the caller's own lock_timeout back when the function returns.
SET lock_timeout = 0 AS $$
BEGIN
    PERFORM set_config('lock_timeout', wait_ms::text, true);
    INSERT INTO hookstamp_handled AS held (key, expires_at, unfinished_by)
    VALUES (event, now() + keep_ms * interval '1 millisecond', attempt)
    ON CONFLICT (key) DO UPDATE SET expires_at = excluded.expires_at, unfinished_by = attempt
    WHERE held.unfinished_by IS NOT NULL OR held.expires_at <= now();
    RETURN FOUND::integer;
END $$;

CREATE OR REPLACE FUNCTION hookstamp_handled_finish(event bytea, attempt bytea)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    was_held boolean;
BEGIN
    -- An UPDATE would take a predicate lock, and unrelated SERIALIZABLE transactions would clash.
    INSERT INTO hookstamp_handled AS held (key, expires_at, unfinished_by)
    VALUES (event, now(), attempt)
    ON CONFLICT (key) DO UPDATE SET unfinished_by = NULL WHERE held.unfinished_by = attempt
    RETURNING unfinished_by IS NULL INTO was_held;
    IF was_held IS NOT TRUE THEN
        RAISE 'the transaction that claimed this event has ended' USING ERRCODE = 'HS001';
    END IF;
    RETURN 1;
END $$;
