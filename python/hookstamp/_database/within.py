"""Joins a transaction that the application has opened, and will end, by itself."""

import sys

from .._native import WebhookConfigError
from .link import Wire, is_a
lazy from . import django, sqlalchemy
lazy from .psycopg import PsycopgWire

_SQLALCHEMY_BLOCKING = "Connection", "Session", "scoped_session"
_SQLALCHEMY_ASYNC = "AsyncConnection", "AsyncSession", "async_scoped_session"


def is_async(db: object) -> bool:
    return is_a(db, "psycopg", "AsyncConnection") or is_a(db, "sqlalchemy", *_SQLALCHEMY_ASYNC)


async def wire_within(db: object) -> Wire:
    """A wire to PostgreSQL. With a blocking driver this never suspends."""
    if is_a(db, "psycopg", "Connection", "AsyncConnection"):
        return PsycopgWire(db)
    if is_a(db, "sqlalchemy", *_SQLALCHEMY_BLOCKING, *_SQLALCHEMY_ASYNC):
        wire = await sqlalchemy.wire_within(db, is_async(db))
    elif _is_djangos(db):
        wire = django.wire_within(db)
    else:
        kind = db.__class__
        raise WebhookConfigError(
            "db must be what your PostgreSQL transaction runs on: a psycopg connection, a "
            "SQLAlchemy session or connection, a Django alias or delivery.db, not "
            f"{kind.__module__}.{kind.__name__}. A pool or an engine would write outside it"
        )
    if wire.dialect != "postgresql":
        raise WebhookConfigError(f"the outbox needs PostgreSQL, not {wire.dialect}")
    return wire


def _is_djangos(db: object) -> bool:
    if isinstance(db, str):
        return "django.db" in sys.modules
    return is_a(db, "django", "BaseDatabaseWrapper", "ConnectionProxy")
