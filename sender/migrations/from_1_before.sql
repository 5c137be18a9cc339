-- From schema 1, before `schema.sql`. History may be huge, so it is renamed and not copied.

ALTER TABLE events RENAME TO hookstamp_events;
ALTER TABLE attempts RENAME TO hookstamp_attempts;
ALTER TABLE hookstamp_events ADD COLUMN own_id TEXT;
ALTER TABLE hookstamp_events ADD COLUMN about_space TEXT;
DROP INDEX events_by_idempotency_key;
DROP INDEX attempts_by_event;
