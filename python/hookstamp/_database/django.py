"""A Django alias. The transaction is an `atomic` block, so the ORM is inside it."""

from collections.abc import Awaitable, Callable
from typing import Any

from asgiref.sync import async_to_sync, sync_to_async
from django.db import connections, transaction

from .._native import WebhookConfigError
from .link import CursorWire, Driver, Link, Wire, is_a
lazy from .psycopg import PsycopgWire
lazy from .sqlite import SqliteWire


class DjangoDriver(Driver):
    def __init__(self, alias: str) -> None:
        _check_alias(alias)
        vendor: Any = connections[alias].vendor
        if vendor not in ("postgresql", "sqlite"):
            raise WebhookConfigError(f"database must be PostgreSQL or SQLite, not {vendor}")
        self.dialect, self._alias = vendor, alias
        self.off_loop = _off_loop

    async def connect(self, seconds: float, on_loop: bool) -> Link:
        return _Link(connections[self._alias])

    async def connect_apart(self, on_loop: bool) -> Any:
        wrapper: Any = connections[self._alias]
        settings = wrapper.settings_dict
        options = {name: value for name, value in settings["OPTIONS"].items() if name != "pool"}
        apart = type(wrapper)({**settings, "OPTIONS": options}, self._alias)
        apart.connect()
        connection, apart.connection = apart.connection, None
        return connection


def _off_loop(transact: Callable[..., Any], handle: Callable[..., Any]) -> Awaitable[Any]:
    """The handler's async ORM calls come back to the thread that holds the transaction."""

    async def awaited(db: object) -> Any:
        return await handle(db)

    return sync_to_async(lambda: transact(async_to_sync(awaited)))()


class _Link(Link):
    def __init__(self, wrapper: Any) -> None:
        wrapper.close_if_health_check_failed()
        wrapper.ensure_connection()
        self.db = wrapper
        if wrapper.vendor == "sqlite":
            self.wire = SqliteWire(wrapper.connection)
        elif is_a(wrapper.connection, "psycopg", "Connection"):
            self.wire = PsycopgWire(wrapper.connection)
        else:
            self.wire = CursorWire(wrapper)
        # Inside another block, such as a TestCase's, that one commits the key with the work.
        self._is_outermost = not wrapper.in_atomic_block
        # With AUTOCOMMIT off, Django leaves the end of even the outermost block to its caller.
        self._is_manual = self._is_outermost and not wrapper.get_autocommit()
        self.wire_may_commit = self._is_outermost and not self._is_manual
        self._block: Any = None

    async def begin(self) -> None:
        block = transaction.atomic(self.db.alias)
        block.__enter__()
        self._block = block

    async def after_handler(self) -> None:
        # `atomic` would roll back in silence after an error that the handler swallowed.
        self.db.validate_no_broken_transaction()

    async def commit(self) -> None:
        block, self._block = self._block, None
        block.__exit__(None, None, None)
        if self._is_manual:
            self.db.commit()

    async def rollback(self) -> None:
        block, self._block = self._block, None
        if block is not None:
            block.__exit__(Exception, None, None)
        elif self._is_outermost and not self.db.is_usable():
            self.db.close()
        if self._is_manual:
            self.db.rollback()


def wire_within(db: Any) -> Wire:
    """For whatever `atomic` block an alias, or its connection, is in."""
    if isinstance(db, str):
        _check_alias(db)
        db = connections[db]
    wire = CursorWire(db)
    wire.dialect = db.vendor
    return wire


def _check_alias(alias: str) -> None:
    # It is not quoted, because a URL passed by mistake may hold a password.
    if alias not in connections:
        raise WebhookConfigError(
            f"database is text, so it must be one of Django's aliases: {', '.join(connections)}"
        )
