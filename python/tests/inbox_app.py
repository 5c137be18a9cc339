"""The application that test_inbox_processes.py runs, as a server and as a worker."""

import asyncio
import os
import signal
import sys
import threading
import time
from pathlib import Path

import flask
import psycopg
from hookstamp import Inbox
from hookstamp.flask import webhook
from inboxes import STRIPE, event, until_counts
lazy import psycopg_pool
lazy import sqlalchemy

address, folder = os.environ["INBOX"], Path(os.environ["FOLDER"])
inbox = Inbox(
    (lambda: psycopg.connect(address)) if "://" in address else address,
    name=os.environ["NAME"],
    concurrency=2,
    retry=[],
    lease=float(os.environ.get("LEASE", 30)),
)


@inbox.on("stripe", "*")
def note_process(delivery):
    (folder / delivery.id).write_text(str(os.getpid()))


@inbox.on("stripe", "until.released")
def until_released(delivery):
    while not (folder / "released").exists():
        time.sleep(0.01)


@inbox.on("stripe", "kills")
def kills(delivery):
    os.kill(os.getpid(), signal.SIGKILL)


@inbox.on("stripe", "signals")
def signals_its_own_thread(delivery):
    time.sleep(0.2)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)


def serve():
    app = flask.Flask(__name__)
    app.post("/hooks")(webhook(STRIPE, inbox))
    inbox.start()
    return app


def serve_with_database(kind):
    """The client has connected before gunicorn forks, as it does for a migration."""
    if kind == "pool":
        (client := psycopg_pool.ConnectionPool(address, min_size=1, open=True)).wait()
        run = lambda db, text: db.execute(text).fetchone()[0]  # noqa: E731
    else:
        client = sqlalchemy.create_engine(address.replace("postgres:", "postgresql+psycopg:"))
        run = lambda db, text: db.scalar(sqlalchemy.text(text))  # noqa: E731
    with client.connection() if kind == "pool" else client.connect() as db:
        masters = run(db, "SELECT pg_backend_pid()")
    shared = Inbox(client, name=os.environ["NAME"], database=client, retry=[])

    @shared.on("stripe", "*")
    def handler(delivery):
        assert run(delivery.db, "SELECT pg_backend_pid()") != masters

    shared.start()
    return flask.Flask(__name__)


def fork():
    """As a server other than gunicorn would. The parent's worker is gone before the request."""
    app, (body, headers) = serve(), event("in the child")
    inbox.counts()
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.read(reading, 1)
        app.test_client().post("/hooks", data=body, headers=headers)
        until_counts(inbox, done=1)
        sys.exit()
    inbox.stop()
    os.write(writing, b"!")
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    modes = {"run": inbox.run, "drain": inbox.drain, "fork": fork}
    modes["run_async"] = lambda: asyncio.run(inbox.run_async())
    modes[sys.argv[1]]()
