-- From schema 1, after `schema.sql`.

INSERT INTO hookstamp_migrations SELECT version, applied_at FROM schema_migrations;
INSERT INTO hookstamp_settings SELECT name, value FROM settings;
INSERT INTO hookstamp_api_keys (id, hash, space, scopes, created_at, revoked_at)
SELECT id, hash, space, scopes, created_at, revoked_at FROM api_keys;
INSERT INTO hookstamp_endpoint_health
SELECT endpoint_id, period_start, attempts, successes FROM endpoint_health
UNION ALL
SELECT p.space, h.period_start, SUM(h.attempts), SUM(h.successes)
FROM endpoint_health h JOIN endpoints p ON p.id = h.endpoint_id GROUP BY p.space, h.period_start;

INSERT INTO hookstamp_tenants
SELECT substr(space, 1, 4), substr(space, 6), MIN(created_at), (
    SELECT COUNT(*) FROM endpoints p WHERE p.space = k.space AND p.deleted_at IS NULL)
FROM api_keys k GROUP BY space;

INSERT INTO hookstamp_endpoints (id, space, url, description, event_types, scheme, sealed_secrets,
    created_at, paused_at, paused_reason, paused_ms, deleted_at)
SELECT id, space, url, description, event_types, scheme, sealed_secrets,
    created_at, paused_at, paused_reason, paused_ms, deleted_at
FROM endpoints;

INSERT INTO hookstamp_deliveries
    (event_id, endpoint_id, space, correlation_id, attempts, started_at, due_at, claim)
SELECT d.event_id, d.endpoint_id, p.space, d.correlation_id, d.attempts, d.started_at, d.due_at,
    d.claim
FROM deliveries d JOIN endpoints p ON p.id = d.endpoint_id;

DROP TABLE deliveries;
DROP TABLE endpoints;
DROP TABLE endpoint_health;
DROP TABLE api_keys;
DROP TABLE settings;
DROP TABLE schema_migrations;
