CREATE TABLE IF NOT EXISTS hookstamp_handled (
    key BLOB PRIMARY KEY,
    expires_at INTEGER NOT NULL,
    unfinished_by BLOB
) WITHOUT ROWID;

CREATE INDEX IF NOT EXISTS hookstamp_handled_expiry ON hookstamp_handled (expires_at);

CREATE TABLE IF NOT EXISTS hookstamp_handled_format (version INTEGER PRIMARY KEY);

INSERT OR IGNORE INTO hookstamp_handled_format VALUES (1);
