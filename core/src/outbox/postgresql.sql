DO $outbox$ BEGIN
    CREATE TABLE hookstamp_outbox (
        tenant text NOT NULL,
        mode text NOT NULL,
        type text NOT NULL,
        data text NOT NULL,
        id text,
        error text,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        -- Unlike the number, it never comes round again after a restore or a failover.
        token uuid NOT NULL DEFAULT gen_random_uuid()
    ) WITH (
        autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
        vacuum_index_cleanup = true
    );
    COMMENT ON TABLE hookstamp_outbox IS 'Hookstamp outbox, format 1';
    CREATE INDEX hookstamp_outbox_waiting ON hookstamp_outbox (hashtext(tenant), number)
        WHERE error IS NULL;

    -- Transactions that notify commit one at a time, so they do so only while a relay sleeps.
    -- A relay holds this lock to sleep, and cannot get it until those that kept quiet have ended.
    CREATE OR REPLACE FUNCTION hookstamp_outbox_wake() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF NOT pg_try_advisory_xact_lock_shared(1214992226, TG_RELID::integer) THEN
            NOTIFY hookstamp_outbox;
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER hookstamp_outbox_wake AFTER INSERT ON hookstamp_outbox
        FOR EACH STATEMENT EXECUTE FUNCTION hookstamp_outbox_wake();
EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN
    -- It exists, or another transaction has just made it.
    NULL;
END $outbox$;
