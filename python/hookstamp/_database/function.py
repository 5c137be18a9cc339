"""A function of the user's that returns a connection: a new one each time, or the same one."""

import contextlib
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from .._native import STORE_TIMEOUT_SECONDS, WebhookConfigError
from .link import Driver, Link, is_a, settle, take_turn
lazy from .psycopg import PsycopgLink, connect_like
lazy from .sqlite import AiosqliteLink, SqliteLink

NEEDS_LOOP = (
    "this database is async, so it needs an `async def` handler under ASGI: "
    "make the handler async, or pass a blocking driver"
)


class FunctionDriver(Driver):
    def __init__(self, function: Callable[[], Any]) -> None:
        self._function = function
        self.is_async = True if inspect.iscoroutinefunction(function) else None
        # A new connection is ours to close. Calling the function twice, once, shows which it gives.
        self._makes_new: bool | None = None

    async def connect(self, seconds: float, on_loop: bool) -> Link:
        connection = await self._connection(seconds, on_loop)
        # Two transactions on one connection would be one.
        end_turn = await take_turn(connection, seconds, bool(self.is_async))

        async def give_back() -> None:
            end_turn()
            if self._makes_new:
                await settle(connection.close())

        try:
            return self._link(connection, give_back)
        except BaseException:
            await give_back()
            raise

    async def connect_apart(self, on_loop: bool) -> Any:
        connection = await self._connection(STORE_TIMEOUT_SECONDS, on_loop)
        if self._makes_new or self.dialect == "sqlite":
            return connection
        return await connect_like(connection)

    async def _connection(self, seconds: float, on_loop: bool) -> Any:
        if self._makes_new is None:
            # One caller at a time, or a function that caches could seem to make new connections.
            with contextlib.ExitStack() as turns:
                if on_loop:
                    turns.callback(await take_turn(self._function, seconds, True))
                turns.callback(await take_turn(self._function, seconds, False))
                if self._makes_new is None:
                    return await self._first_connection(on_loop)
        return await self._call(on_loop)

    async def _first_connection(self, on_loop: bool) -> Any:
        first = await self._call(on_loop)
        self._recognise(first, on_loop)
        second = await self._call(on_loop)
        if first is second:
            self.pool_size = 1
        else:
            await settle(first.close())
        self._makes_new = first is not second
        return second

    async def _call(self, on_loop: bool) -> Any:
        result = self._function()
        # An aiosqlite connection is awaited to open it, and only once.
        if not inspect.isawaitable(result) or getattr(result, "_connection", None) is not None:
            return result
        self.is_async = True
        if not on_loop:
            if inspect.iscoroutine(result):
                result.close()
            raise WebhookConfigError(NEEDS_LOOP)
        return await result

    def _recognise(self, connection: object, on_loop: bool) -> None:
        self._link: Callable[[Any, Callable[[], Awaitable[None]]], Link]
        if is_a(connection, "sqlite3", "Connection"):
            self._link, self.dialect, self.is_async = SqliteLink, "sqlite", False
        elif is_a(connection, "aiosqlite", "Connection"):
            self._link, self.dialect, self.is_async = AiosqliteLink, "sqlite", True
        elif is_a(connection, "psycopg", "Connection", "AsyncConnection"):
            self._link, self.dialect = PsycopgLink, "postgresql"
            self.is_async = is_a(connection, "psycopg", "AsyncConnection")
        else:
            kind = type(connection)
            raise WebhookConfigError(
                "the database function must return a sqlite3, aiosqlite or psycopg connection, "
                f"not {kind.__module__}.{kind.__name__}: pass a pool or an engine as it is"
            )
        if self.is_async and not on_loop:
            raise WebhookConfigError(NEEDS_LOOP)
