"""A PostgreSQL connection outside the user's pool, on which each statement commits by itself."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any

from .._native import Statement, WebhookConfigError
from .link import DatabaseFailure, Driver, Rows, fetch, is_a, settle
lazy from .psycopg import PsycopgWire

# A pooler gives its clients process ids of its own. LISTEN would stay behind on a shared server.
_BACKEND_PID = "SELECT pg_backend_pid()"


@contextlib.contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except WebhookConfigError:
        raise
    except Exception as error:
        raise DatabaseFailure(error) from error


class Line:
    """Its methods raise DatabaseFailure. This class itself serves psycopg2, and cannot listen."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def run(self, statement: Statement) -> Rows:
        with _failures():
            return await self._run(statement)

    async def listen(self, channel: str) -> bool:
        """Returns False where notifications could not arrive, as behind PgBouncer."""
        with _failures():
            return await self._listen(channel)

    async def wait(self, seconds: float) -> bool:
        """Whether a notification has come since the last call, or comes in that time."""
        with _failures():
            return await self._wait(seconds)

    async def close(self) -> None:
        with contextlib.suppress(Exception):
            await settle(self._connection.close())

    async def _prepare(self) -> None:
        self._connection.commit()
        self._connection.autocommit = True

    async def _run(self, statement: Statement) -> Rows:
        with contextlib.closing(self._connection.cursor()) as cursor:
            return fetch(cursor, statement)

    async def _listen(self, channel: str) -> bool:
        return False

    async def _wait(self, seconds: float) -> bool:
        raise NotImplementedError("this connection does not listen")


class _PsycopgLine(Line):
    async def _prepare(self) -> None:
        self._wire = PsycopgWire(self._connection)
        await settle(self._connection.commit())
        await settle(self._connection.set_autocommit(True))

    async def _run(self, statement: Statement) -> Rows:
        return await self._wire.run(statement)

    async def _listen(self, channel: str) -> bool:
        ((pid,),) = await self._wire.query(_BACKEND_PID)
        if pid != self._connection.info.backend_pid:
            return False
        await self._wire.query(f'LISTEN "{channel.replace('"', '""')}"')
        return True

    async def _wait(self, seconds: float) -> bool:
        notices = self._connection.notifies(timeout=seconds, stop_after=1)
        return bool([n async for n in notices] if hasattr(notices, "__aiter__") else list(notices))


class _AsyncpgLine(Line):
    async def _prepare(self) -> None:
        self._news = asyncio.Event()
        # What `statement_cache_size=0` does, which PgBouncer needs. It has no public setter.
        self._connection._stmt_cache_enabled = False

    async def _run(self, statement: Statement) -> Rows:
        text, values = statement.render("numeric_dollar")
        return await self._connection.fetch(text, *values)  # type: ignore[no-any-return]

    async def _listen(self, channel: str) -> bool:
        ((pid,),) = await self._connection.fetch(_BACKEND_PID)
        if pid != self._connection.get_server_pid():
            return False
        self._connection.add_termination_listener(lambda _: self._news.set())
        await self._connection.add_listener(channel, lambda *_: self._news.set())
        return True

    async def _wait(self, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), seconds)
        if self._connection.is_closed():
            raise ConnectionError("the connection is closed")
        has_news = self._news.is_set()
        self._news.clear()
        return has_news


async def open_line(driver: Driver) -> Line:
    on_loop = driver.is_async is not False and asyncio._get_running_loop() is not None
    with _failures():
        connection = await driver.connect_apart(on_loop) if driver.dialect != "sqlite" else None
        if driver.dialect == "sqlite":
            raise WebhookConfigError("this takes a PostgreSQL client: for SQLite, pass a path")
        if is_a(connection, "psycopg", "Connection", "AsyncConnection"):
            line: Line = _PsycopgLine(connection)
        elif is_a(connection, "asyncpg", "Connection"):
            line = _AsyncpgLine(connection)
        else:
            line = Line(connection)
        await line._prepare()
        return line
