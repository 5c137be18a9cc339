"""The inbox in PostgreSQL. Its connections are outside the pool that handlers use."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any

from .._database import Database, DatabaseFailure, open_database
from .._database.line import Line
from .._life import run_blocking
from .._native import Query, Rows, WebhookConfigError, Worker
from .clerk import Clerk
from .frameworks import Frameworks
from .stores import LINGER, Store
from .threads import PerProcess, has_greenlets

_UPKEEP = Query.upkeep()

_LOOKING_LINGER = 2
# Counting or listing can take a while in a very large inbox.
_LOOKING_SECONDS = 60

# A listener looks up this often, to see whether it should end, and pauses this long after a fault.
_LISTENING_SECONDS = 0.5


class PostgresStore(Store):
    """Making one opens no connection."""

    def __init__(self, client: object, frameworks: Frameworks, on_news: Callable[[], None]) -> None:
        try:
            self._database = open_database(client)
        except WebhookConfigError as error:
            raise WebhookConfigError(
                f"an inbox takes the path of a SQLite file, or a PostgreSQL client: {error}"
            ) from None
        if self._database.dialect == "sqlite":
            raise WebhookConfigError(
                'an inbox in SQLite has a file of its own: pass a path, such as "inbox.db", '
                "and give this client as database="
            )
        self._frameworks, self._on_news = frameworks, on_news
        self.saver = PerProcess(lambda: self.clerk(LINGER))
        self._looker = PerProcess(lambda: self.clerk(_LOOKING_LINGER))

    def clerk(self, linger: float) -> Clerk:
        return Clerk(lambda: _Desk(self._connection(), self._on_news), linger)

    def run(self, query: Query) -> Rows:
        return self._looker.get().run(query, _LOOKING_SECONDS)

    def release(self) -> None:
        super().release()
        self._looker.get().dismiss()

    def listen(self, worker: Worker, is_over: threading.Event) -> None:
        """Wakes the worker for each save. Where that cannot be done, the worker polls."""
        if has_greenlets():
            # If psycopg was imported before gevent's patches, its wait would stop every greenlet.
            return
        connection = self._connection()
        while not is_over.is_set():
            # The worker's own queries meet the same fault, and report it.
            with contextlib.suppress(Exception):
                line = connection.open()
                if not connection.wait_for(line.listen(Query.CHANNEL)):
                    break
                worker.set_listening(True)
                while not is_over.is_set():
                    if connection.wait_for(line.wait(_LISTENING_SECONDS)):
                        worker.wake()
            worker.set_listening(False)
            connection.drop()
            is_over.wait(_LISTENING_SECONDS)
        connection.close()

    def _connection(self) -> _Connection:
        return _Connection(self._database, self._frameworks)


class _Connection:
    """One thread's line. An async driver gets an event loop on that thread."""

    line: Line | None = None

    def __init__(self, database: Database, frameworks: Frameworks) -> None:
        self._database, self._frameworks = database, frameworks
        # A function shows its kind only when called. Greenlets cannot have an event loop each.
        is_async = not has_greenlets() if database.is_async is None else database.is_async
        self._runner = asyncio.Runner() if is_async else None

    def wait_for[T](self, work: Coroutine[Any, Any, T]) -> T:
        if self._runner is None:
            return run_blocking(work)
        return self._runner.get_loop().run_until_complete(work)

    def open(self) -> Line:
        # Flask-SQLAlchemy finds its engine through the app.
        with self._frameworks.app_context():
            self.line = self.wait_for(self._database.open_line())
        return self.line

    def drop(self) -> None:
        line, self.line = self.line, None
        if line is not None:
            self.wait_for(line.close())

    def close(self) -> None:
        self.drop()
        if self._runner is not None:
            self._runner.close()


class _Desk:
    def __init__(self, connection: _Connection, on_news: Callable[[], None]) -> None:
        self._connection, self._on_news = connection, on_news
        self._owes_notice = False
        self._next_notice = 0.0

    def run(self, query: Query) -> Rows:
        try:
            rows = self._run(query)
        except DatabaseFailure as failure:
            raise OSError(f"cannot use the inbox in PostgreSQL: {failure}") from failure
        if query.is_news:
            self._owes_notice = True
            self._on_news()
        return rows

    def tidy(self) -> float | None:
        if not self._owes_notice or (line := self._connection.line) is None:
            return None
        if (pause := self._next_notice - time.monotonic()) > 0:
            return pause
        self._owes_notice, self._next_notice = False, time.monotonic() + Query.NOTIFY_EVERY_SECONDS
        # Workers poll as well, so a notice that is lost only delays them.
        with contextlib.suppress(DatabaseFailure):
            self._connection.wait_for(line.run(_UPKEEP["notify"]))
        return None

    def close(self) -> None:
        self._connection.close()

    def _run(self, query: Query) -> Rows:
        connection, statement = self._connection, query.postgres()
        if connection.line is not None:
            try:
                return Rows(connection.wait_for(connection.line.run(statement)))
            except DatabaseFailure:
                # The server may have restarted while this connection was idle.
                connection.drop()
        try:
            line = connection.open()
            connection.wait_for(line.run(_UPKEEP["create"]))
            Rows(connection.wait_for(line.run(_UPKEEP["version"]))).check_version()
            return Rows(connection.wait_for(line.run(statement)))
        except BaseException:
            connection.drop()
            raise
