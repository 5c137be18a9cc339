"""What each driver provides, and the helpers that they share."""

import asyncio
import threading
import weakref
from collections.abc import Awaitable, Callable, Sequence
from types import CoroutineType
from typing import Any, Literal

from .._native import Statement

type Dialect = Literal["postgresql", "sqlite"]
type Rows = Sequence[Sequence[Any]]


class DatabaseFailure(Exception):
    """A driver's error. `code` is its SQLSTATE, if it has one."""

    def __init__(self, error: Exception) -> None:
        # SQLAlchemy and Django wrap the driver's error, and SQLAlchemy adds the values to it.
        cause = getattr(error, "orig", None) or error
        super().__init__(f"{type(cause).__name__}: {cause}".removesuffix(": "))
        codes = (
            getattr(source, name, None)
            for source in (cause, cause.__cause__)
            for name in ("sqlstate", "pgcode")
        )
        self.code: str | None = next(filter(None, codes), None)


class Wire:
    """Runs the core's statements on a connection, whatever its row factory."""

    dialect: Dialect = "postgresql"

    async def run(self, statement: Statement) -> Rows:
        raise NotImplementedError

    async def begin(self, link: Link, first: Statement, seconds: float) -> Rows:
        await link.begin()
        return await self.run(first)

    async def commit(self, link: Link, last: Statement | None) -> None:
        if last is not None:
            await self.run(last)
        await link.commit()


class CursorWire(Wire):
    """For Django's connections, which may be on psycopg2."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def run(self, statement: Statement) -> Rows:
        with self._connection.cursor() as cursor:
            return fetch(cursor, statement)


class Link:
    """A connection or session, for the length of one transaction."""

    # What the handler gets as `delivery.db`.
    db: Any
    wire: Wire
    is_async = False
    # Whether the wire may commit ahead of `commit`, which then only has its bookkeeping to do.
    wire_may_commit = True

    async def begin(self) -> None:
        """Begins the transaction, unless the first statement will."""

    def stand_ins(self) -> tuple[object, dict[str, Any]]:
        """An object, and methods to shadow on it so that the handler cannot commit halfway."""
        return self.db, {"commit": do_nothing_async if self.is_async else do_nothing}

    async def after_handler(self) -> None:
        """Completes the handler's work. An error here counts as the handler's."""

    async def commit(self) -> None:
        await settle(self.db.commit())

    async def rollback(self) -> None:
        await settle(self.db.rollback())

    async def release(self) -> None:
        """Leaves the connection as it was found."""


class Driver:
    """Where connections come from. None stands for what is not known before the first one."""

    dialect: Dialect | None = None
    is_async: bool | None = False
    pool_size: int | None = None
    # Given for a driver that refuses an event loop's thread. Calls the blocking `transact` and the
    # async `handle`, each where it belongs.
    off_loop: Callable[[Callable[..., Any], Callable[..., Any]], Awaitable[Any]] | None = None

    async def connect(self, seconds: float, on_loop: bool) -> Link:
        raise NotImplementedError

    async def connect_apart(self, on_loop: bool) -> Any:
        """A new connection of the underlying PostgreSQL driver, which no pool counts."""
        raise NotImplementedError


def do_nothing() -> None:
    pass


async def do_nothing_async() -> None:
    pass


async def settle[T](result: T | Awaitable[T]) -> T:
    """The result of a method that a library has in both kinds."""
    return await result if isinstance(result, CoroutineType) else result  # type: ignore[return-value]


def fetch(cursor: Any, statement: Statement) -> Rows:
    """Runs a statement on a DB-API cursor of the `format` style, such as psycopg2's."""
    cursor.execute(*statement.render("format"))
    return cursor.fetchall() if cursor.description else ()


def is_a(value: object, package: str, *names: str) -> bool:
    """`isinstance`, for classes that may not be installed."""
    return any(
        kind.__name__ in names and kind.__module__.partition(".")[0] == package
        for kind in value.__class__.__mro__
    )


_turns: weakref.WeakValueDictionary[tuple[int, object], Any] = weakref.WeakValueDictionary()
_turns_guard = threading.Lock()


async def take_turn(shared: object, seconds: float, on_loop: bool) -> Callable[[], None]:
    """Waits for sole use of an object, and returns the function that ends it.

    The rivals are this loop's other tasks, or else other threads.
    """
    key = id(shared), asyncio.get_running_loop() if on_loop else None
    with _turns_guard:
        lock = _turns.setdefault(key, asyncio.Lock() if on_loop else threading.Lock())
    if on_loop:
        async with asyncio.timeout(seconds):
            await lock.acquire()
    elif not lock.acquire(timeout=seconds):
        raise TimeoutError("another handler is using the connection")
    return lock.release  # type: ignore[no-any-return]
