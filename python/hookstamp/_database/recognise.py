"""Finds the driver for what the user passed."""

import sys

from .._native import WebhookConfigError
from .function import FunctionDriver
from .link import Driver, is_a
from .transaction import Database
lazy from .django import DjangoDriver
lazy from .psycopg import PoolDriver
lazy from .sqlalchemy import SqlalchemyDriver

_SQLALCHEMY_SOURCES = (
    *("Engine", "sessionmaker", "scoped_session"),
    *("AsyncEngine", "async_sessionmaker", "async_scoped_session"),
)


def open_database(source: object) -> Database:
    """Makes no connection."""
    return Database(_driver(source))


def _driver(source: object) -> Driver:
    if isinstance(source, str) and "django.db" in sys.modules:
        return DjangoDriver(source)
    if is_a(source, "psycopg_pool", "ConnectionPool", "AsyncConnectionPool"):
        return PoolDriver(source)
    if is_a(source, "sqlalchemy", *_SQLALCHEMY_SOURCES):
        return SqlalchemyDriver(source)
    # A sqlite3 connection can be called too.
    if callable(source) and not hasattr(source, "cursor"):
        return FunctionDriver(source)
    raise WebhookConfigError(
        "database must be a function that returns a sqlite3 or psycopg connection, a psycopg "
        "pool, a SQLAlchemy engine or sessionmaker, Flask-SQLAlchemy's db.session or a Django "
        f"alias, not {type(source).__name__}"
    )
