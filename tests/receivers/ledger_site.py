"""One application's database, with the receivers and the inbox workers that write to it."""

import contextlib
import os
import sqlite3
import subprocess
import sys
import threading
from collections import Counter

import psycopg
from fleet import ROOT, environment, serving
from hookstamp import Inbox
from local_servers import wait_until
from storm import PATIENCE_SECONDS

APPS = ROOT / "tests/receivers/once"
WORKERS = {"python": [sys.executable, APPS / "worker.py"], "node": ["node", APPS / "worker.mjs"]}


class Site:
    """`server` is PostgreSQL or PgBouncer. With none, everything is in SQLite."""

    def __init__(self, folder, server, mechanism="inbox", inbox_file=None):
        self.folder, self.server = folder, server
        self.database = server.create_database() if server else str(folder / "app.db")
        self.inbox_file = inbox_file or folder / "inbox.db"
        self.settings = {"DATABASE": self.database, "INBOX_FILE": self.inbox_file}
        self.settings |= {"MECHANISM": mechanism, "LEASE": 3, "WORKS_BESIDE": False}
        if not server:
            self.query("PRAGMA journal_mode = WAL")
        # No unique index: a second write of an event must show.
        self.query("CREATE TABLE writes (id text, language text)")

    def connect(self):
        if self.server:
            return psycopg.connect(self.database)
        return sqlite3.connect(self.database, timeout=60)

    def query(self, sql):
        with contextlib.closing(self.connect()) as connection:
            cursor = connection.execute(sql)
            rows = cursor.fetchall() if cursor.description else []
            connection.commit()
            return rows

    def writes(self, prefix="evt_"):
        return Counter(it for (it,) in self.query("SELECT id FROM writes") if it.startswith(prefix))

    def inbox(self):
        return Inbox(self.connect if self.server else self.inbox_file, name="ledger")

    def wait_until_worked_off(self, inbox):
        def is_idle():
            counts = inbox.counts()
            return counts["waiting"] == counts["running"] == 0

        wait_until(is_idle, "the inbox to empty", PATIENCE_SECONDS)

    def receivers(self, works_beside=False):
        return serving(APPS, self.folder, self.settings | {"WORKS_BESIDE": works_beside})

    def worker(self, language):
        variables = os.environ | environment(self.folder, self.settings)
        return Supervised(WORKERS[language], variables, self.folder / f"{language}-worker.log")


class Supervised:
    """A command that is started again whenever it ends."""

    def __init__(self, command, variables, log):
        self.command, self.variables, self.log = command, variables, log
        self.exit_codes = []
        self.is_wanted, self.starting = True, threading.Lock()
        self.thread = threading.Thread(target=self.supervise)

    def supervise(self):
        with self.log.open("ab") as log:
            while True:
                with self.starting:
                    if not self.is_wanted:
                        return
                    self.process = subprocess.Popen(
                        self.command, env=self.variables, stdout=log, stderr=log
                    )
                self.exit_codes.append(self.process.wait())

    def kill(self):
        with self.starting:
            self.process.kill()

    def __enter__(self):
        self.thread.start()
        wait_until(lambda: hasattr(self, "process"), "the worker to start")
        return self

    def __exit__(self, *_):
        self.is_wanted = False
        self.kill()
        self.thread.join()
        assert set(self.exit_codes) == {-9}, f"it ended by itself:\n{self.log.read_text()[-3000:]}"
