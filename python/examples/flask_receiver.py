"""A whole Bona Fide receiver. docs/flask.md walks through it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from flask import Flask
from hookstamp import Delivery, Inbox, Webhook
from hookstamp.flask import webhook

DATA = Path(os.environ.get("DATA_DIR", "."))


def connect() -> sqlite3.Connection:
    return sqlite3.connect(DATA / "app.db")


with closing(connect()) as database:
    database.execute("CREATE TABLE IF NOT EXISTS envelopes (id TEXT PRIMARY KEY, status, as_of)")

app = Flask(__name__)
# Newest first, with spaces between them.
bona_fide = Webhook(os.environ["BONA_FIDE_SECRETS"].split(), scheme="bona-fide")
inbox = Inbox(DATA / "inbox.db", database=connect)
app.post("/hooks/bona-fide")(webhook(bona_fide, inbox))


@inbox.on("bona-fide", "envelope.*")
def record(delivery: Delivery) -> None:
    if delivery.secret_index > 0:
        app.logger.warning("an old secret is still in use")
    event = delivery.json()
    envelope = event["data"]["envelope"]
    delivery.db.execute(
        """INSERT INTO envelopes VALUES (:id, :status, :as_of)
           ON CONFLICT (id) DO UPDATE SET status = :status, as_of = :as_of
           WHERE as_of < :as_of""",
        {"id": envelope["id"], "status": envelope["status"], "as_of": event["createdAt"]},
    )


@app.cli.command()
def work() -> None:
    """Runs the handlers until it is stopped."""
    inbox.run()
