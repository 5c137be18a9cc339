"""Fills an inbox with copies of its first entry. Saving a million would take minutes."""

import contextlib
import sqlite3

import psycopg
from stack import Stack

COPIED = "inbox, source, nonce, scope, event_id, topic, event_type, received_at, due_at"


def fill(stack: Stack, entries: int) -> None:
    if stack.is_sqlite:
        with contextlib.closing(sqlite3.connect(stack.storage)) as database, database:
            database.execute(
                f"""WITH RECURSIVE copies (n) AS
                    (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {entries})
                INSERT INTO hookstamp_inbox (key, {COPIED})
                SELECT randomblob(20), {COPIED}
                FROM copies, (SELECT * FROM hookstamp_inbox ORDER BY number LIMIT 1)"""
            )
            database.execute(
                """INSERT OR IGNORE INTO hookstamp_inbox_bodies SELECT number, request, body
                FROM hookstamp_inbox, (SELECT * FROM hookstamp_inbox_bodies LIMIT 1)"""
            )
        return
    with psycopg.connect(stack.storage, autocommit=True) as connection:
        connection.execute(
            f"""INSERT INTO hookstamp_inbox (key, request, body, {COPIED})
            SELECT substring(sha256(uuid_send(gen_random_uuid())) FOR 20),
                request, body, {COPIED}
            FROM generate_series(1, %s), (SELECT * FROM hookstamp_inbox LIMIT 1) AS first""",
            (entries,),
        )
        # What autovacuum and the checkpointer would have done while the backlog grew.
        connection.execute("VACUUM ANALYZE hookstamp_inbox")
        connection.execute("CHECKPOINT")
