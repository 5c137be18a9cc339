"""What the Python programs of the exactly-once tests share. ledger.mjs is the same for Node."""

import os
import random
import signal
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psycopg
from hookstamp import Delivery, Inbox, Webhook

FOLDER = Path(os.environ["FOLDER"])
DATABASE = os.environ["DATABASE"]
USES_POSTGRES = DATABASE.startswith("postgres://")
USES_INBOX = os.environ["MECHANISM"] == "inbox"
WORKS_BESIDE = os.environ["WORKS_BESIDE"] == "True"
WEBHOOK = Webhook(os.environ["SECRET"], scheme="bona-fide")
INSERT = f"INSERT INTO writes VALUES ({'%s' if USES_POSTGRES else '?'}, 'python')"


def connect() -> Any:
    return psycopg.connect(DATABASE) if USES_POSTGRES else sqlite3.connect(DATABASE)


def work(delivery: Delivery) -> None:
    """Writes first, so that every failure has something to undo."""
    delivery.db.execute(INSERT, (delivery.id,))
    orders = delivery.json()
    time.sleep(orders["seconds"])
    misbehave(delivery, orders)


def misbehave(delivery: Delivery, orders: dict[str, Any]) -> None:
    marker = FOLDER / f"killed-{delivery.id}"
    if orders["is_poison"] or (orders["kills_worker"] and not marker.exists()):
        marker.touch()
        die()
    if random.random() < orders["failure_rate"]:
        raise RuntimeError("the handler failed")


def die(*_: object) -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def open_inbox(database: Any, handler: Callable[[Delivery], object] = work) -> Inbox:
    inbox = Inbox(
        database if USES_POSTGRES else os.environ["INBOX_FILE"],
        name="ledger",
        database=database,
        retry=[0.05] * 30,
        lease=float(os.environ["LEASE"]),
    )
    for source in ("bona-fide", "flood"):
        inbox.on(source, "*")(handler)
    return inbox
