"""psycopg's connections and pools, blocking and async."""

import os
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any

from psycopg import AsyncConnection, AsyncRawCursor, RawCursor, generators
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.rows import tuple_row
lazy from psycopg_pool import ConnectionPool

from .._native import Statement
from .link import Driver, Link, Rows, Wire, is_a, settle

_POOL_SETTINGS = ("connection_class", "kwargs", "min_size", "max_size", "max_lifetime", "max_idle")


class PsycopgWire(Wire):
    """Prepares nothing, since behind PgBouncer the next statement may reach another server."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    @cached_property
    def _cursor(self) -> Any:
        kind: Any = AsyncRawCursor if isinstance(self._connection, AsyncConnection) else RawCursor
        return kind(self._connection, row_factory=tuple_row)

    async def query(self, text: str, values: list[Any] | None = None) -> Rows:
        cursor = self._cursor
        await settle(cursor.execute(text, values, prepare=False))
        return await settle(cursor.fetchall()) if cursor.pgresult.nfields else ()

    async def run(self, statement: Statement) -> Rows:
        if (text := statement.inline()) is not None:
            return await self.query(text)
        return await self.query(*statement.render("numeric_dollar"))

    async def begin(self, link: Link, first: Statement, seconds: float) -> Rows:
        await link.begin()
        connection = self._connection
        modes = connection.isolation_level, connection.read_only, connection.deferrable
        is_idle = connection.pgconn.transaction_status == TransactionStatus.IDLE
        if is_idle and modes == (None, None, None) and (text := first.inline()):
            return await self._in_one_trip(f"BEGIN; {text}")
        return await self.run(first)

    async def commit(self, link: Link, last: Statement | None) -> None:
        if last is not None and link.wire_may_commit and (text := last.inline()):
            # If the statement fails, the server skips the commit.
            await self._in_one_trip(f"{text}; COMMIT")
            last = None
        await super().commit(link, last)

    async def _in_one_trip(self, text: str) -> Rows:
        """The last statement's one column, as text. A cursor would send its own BEGIN first."""
        connection = self._connection
        pgconn = connection.pgconn
        if isinstance(connection, AsyncConnection):
            async with connection.lock:
                pgconn.send_query(text.encode())
                *_, last = await connection.wait(generators.execute(pgconn))
        else:
            with connection.lock:
                pgconn.send_query(text.encode())
                *_, last = connection.wait(generators.execute(pgconn))
        if last.status == ExecStatus.FATAL_ERROR:
            raise error_from_result(last, connection.info.encoding)
        cells = (last.get_value(row, 0) for row in range(last.ntuples))
        return [(None if cell is None else cell.decode(),) for cell in cells]


class PsycopgLink(Link):
    def __init__(self, connection: Any, give_back: Callable[[], Awaitable[None]]) -> None:
        self.db, self.wire = connection, PsycopgWire(connection)
        self.is_async = isinstance(connection, AsyncConnection)
        self._give_back = give_back
        self._was_autocommit = connection.autocommit

    async def begin(self) -> None:
        # Off, rather than a BEGIN of ours: what a handler writes after a rollback is then not kept.
        if self._was_autocommit:
            await settle(self.db.set_autocommit(False))

    async def release(self) -> None:
        try:
            if self._was_autocommit:
                await settle(self.db.set_autocommit(True))
        finally:
            await self._give_back()


class PoolDriver(Driver):
    dialect = "postgresql"

    def __init__(self, pool: Any) -> None:
        self._pool = pool
        self._twins: dict[int, Any] = {}
        self.is_async = is_a(pool, "psycopg_pool", "AsyncConnectionPool")
        self.pool_size = pool.max_size or None

    async def connect(self, seconds: float, on_loop: bool) -> Link:
        pool = self._usable_pool()
        connection = await settle(pool.getconn(seconds))
        return PsycopgLink(connection, lambda: settle(pool.putconn(connection)))

    def _usable_pool(self) -> Any:
        """A pool that was opened before a fork, as under `gunicorn --preload`, has lost its threads
        and shares its sockets with other processes. Each of those gets a pool like it."""
        pool = self._pool
        if self.is_async or not pool._workers or pool._workers[0].is_alive():
            return pool
        if (pid := os.getpid()) not in self._twins:
            twin = ConnectionPool(
                pool.conninfo,
                open=False,
                configure=pool._configure,
                check=pool._check,
                reset=pool._reset,
                **{name: getattr(pool, name) for name in _POOL_SETTINGS},
            )
            self._twins.setdefault(pid, twin)
        self._twins[pid].open()
        return self._twins[pid]

    async def connect_apart(self, on_loop: bool) -> Any:
        pool = self._pool
        conninfo, options = [
            await settle(setting()) if callable(setting) else setting
            for setting in (pool.conninfo, pool.kwargs)
        ]
        connection = await settle(pool.connection_class.connect(conninfo or "", **options or {}))
        if pool._configure is not None:
            await settle(pool._configure(connection))
        return connection


async def connect_like(connection: Any) -> Any:
    """Another connection to the same database."""
    info = connection.info
    return await settle(type(connection).connect(info.dsn, password=info.password or None))
