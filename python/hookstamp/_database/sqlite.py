"""sqlite3's connections, and aiosqlite's."""

import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Self

from .._native import STORE_TIMEOUT_SECONDS, Statement
from .link import Link, Rows, Wire, do_nothing_async, settle

_COMMIT_PATIENCE_MS = STORE_TIMEOUT_SECONDS * 1000


class SqliteWire(Wire):
    """Waits for locks as long as the core says, and leaves the handler the user's own timeout."""

    dialect = "sqlite"

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self._users_patience_ms = _COMMIT_PATIENCE_MS
        self._cursor = None
        if isinstance(connection, sqlite3.Connection):
            self._cursor = connection.cursor()
            self._cursor.row_factory = None

    async def query(self, text: str, values: Sequence[Any] = ()) -> Rows:
        if self._cursor is not None:
            return self._cursor.execute(text, values).fetchall()
        rows = await self.connection.execute_fetchall(text, values)
        return [tuple(row.values() if isinstance(row, dict) else row) for row in rows]

    async def run(self, statement: Statement) -> Rows:
        return await self.query(*statement.render("qmark"))

    async def begin(self, link: Link, first: Statement, seconds: float) -> Rows:
        ((self._users_patience_ms,),) = await self.query("PRAGMA busy_timeout")
        await self._set_patience(round(seconds * 1000))
        try:
            await link.begin()
            if not self.connection.in_transaction:
                await self.query("BEGIN IMMEDIATE")
            return await self.run(first)
        finally:
            await self._set_patience(self._users_patience_ms)

    async def commit(self, link: Link, last: Statement | None) -> None:
        # Without WAL a commit waits for readers, and to give up now would waste the work.
        if link.wire_may_commit and self._users_patience_ms < _COMMIT_PATIENCE_MS:
            await self._set_patience(_COMMIT_PATIENCE_MS)
            try:
                await settle(self.connection.commit())
            finally:
                await self._set_patience(self._users_patience_ms)
        await link.commit()

    def _set_patience(self, milliseconds: int) -> Awaitable[Rows]:
        return self.query(f"PRAGMA busy_timeout = {milliseconds:d}")


class LentConnection:
    """A sqlite3 connection that cannot be committed. The real one's methods cannot be shadowed."""

    __slots__ = ("__dict__", "_connection")
    _connection: sqlite3.Connection

    def __init__(self, connection: sqlite3.Connection) -> None:
        object.__setattr__(self, "_connection", connection)

    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        return type(self._connection)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._connection, name, value)

    def __enter__(self) -> Self:
        self._connection.execute("SAVEPOINT hookstamp")
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self._connection.in_transaction:
            if kind is not None:
                self._connection.execute("ROLLBACK TO hookstamp")
            self._connection.execute("RELEASE hookstamp")

    def executescript(self, script: str, /) -> sqlite3.Cursor:
        # In the legacy mode it would commit first.
        self._connection.autocommit = False
        try:
            return self._connection.executescript(script)
        finally:
            self._connection.autocommit = sqlite3.LEGACY_TRANSACTION_CONTROL


class SqliteLink(Link):
    def __init__(self, connection: Any, give_back: Callable[[], Awaitable[None]]) -> None:
        self._connection, self._give_back = connection, give_back
        self.db, self.wire = LentConnection(connection), SqliteWire(connection)
        self._modes = connection.isolation_level, connection.autocommit

    async def begin(self) -> None:
        # Only in this mode does a write after any rollback begin a transaction, which is not kept.
        self._connection.autocommit = sqlite3.LEGACY_TRANSACTION_CONTROL
        self._connection.isolation_level = "IMMEDIATE"

    async def commit(self) -> None:
        self._connection.commit()

    async def release(self) -> None:
        try:
            # Setting a mode can commit, so a rollback that failed leaves them as they are.
            if not self._connection.in_transaction:
                self._connection.isolation_level, self._connection.autocommit = self._modes
        finally:
            await self._give_back()


class AiosqliteLink(Link):
    is_async = True
    wire: SqliteWire

    def __init__(self, connection: Any, give_back: Callable[[], Awaitable[None]]) -> None:
        self.db, self.wire, self._give_back = connection, SqliteWire(connection), give_back
        self._rollback = connection.rollback
        self._we_began = not connection.in_transaction

    def stand_ins(self) -> tuple[object, dict[str, Any]]:
        async def roll_back_and_keep_nothing() -> None:
            await self.rollback()
            if not self.db.in_transaction:
                await self.wire.query("BEGIN")

        return self.db, {"commit": do_nothing_async, "rollback": roll_back_and_keep_nothing}

    async def commit(self) -> None:
        await self._end(self.db.commit, "COMMIT")

    async def rollback(self) -> None:
        await self._end(self._rollback, "ROLLBACK")

    async def release(self) -> None:
        await self._give_back()

    async def _end(self, method: Callable[[], Awaitable[None]], command: str) -> None:
        await method()
        # With `autocommit=True` the method does nothing.
        if self._we_began and self.db.in_transaction:
            await self.wire.query(command)
