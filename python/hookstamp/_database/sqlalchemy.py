"""SQLAlchemy's engines and sessions, blocking and async. Flask-SQLAlchemy's session is one."""

import contextlib
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any

from sqlalchemy import Connection, QueuePool
lazy from sqlalchemy.util import greenlet_spawn

from .._native import Statement, WebhookConfigError
from .link import Driver, Link, Rows, Wire, is_a, settle
lazy from .psycopg import PsycopgWire
lazy from .sqlite import SqliteWire

type _Call = Callable[[Callable[[], Rows]], Awaitable[Rows]]


class SqlalchemyDriver(Driver):
    def __init__(self, source: Any) -> None:
        self._source = source
        self._engine: Any = None
        self._pid = os.getpid()
        self._is_engine = is_a(source, "sqlalchemy", "Engine", "AsyncEngine")
        self._is_scoped = is_a(source, "sqlalchemy", "scoped_session", "async_scoped_session")
        self.is_async = type(source).__name__.lower().startswith("async")
        factory = source.session_factory if self._is_scoped else source
        engine = source if self._is_engine else getattr(factory, "kw", {}).get("bind")
        # Flask-SQLAlchemy's engine depends on the app, so the first request finds it.
        if engine is not None:
            self._learn(engine.engine)

    def _learn(self, engine: Any) -> None:
        if engine.dialect.name not in ("postgresql", "sqlite"):
            raise WebhookConfigError(
                f"database must be PostgreSQL or SQLite, not {engine.dialect.name}"
            )
        self.dialect, pool = engine.dialect.name, engine.pool
        self._engine = getattr(engine, "sync_engine", engine)
        if isinstance(pool, QueuePool) and pool.size() and pool._max_overflow >= 0:
            self.pool_size = pool.size() + pool._max_overflow

    def _session(self) -> Any:
        try:
            return self._source()
        except RuntimeError as error:
            if "flask_sqlalchemy" not in sys.modules or sys.modules["flask"].has_app_context():
                raise
            # Not a config error, which would use up an inbox entry's attempts.
            raise RuntimeError(
                "db.session needs a Flask app, and no route has given the inbox one: call "
                "inbox.start(), run() or drain() inside `with app.app_context():`"
            ) from error

    def _leave_parents_connections(self) -> None:
        """After a fork, as under `gunicorn --preload`, other processes have the same sockets."""
        if self._pid == os.getpid():
            return
        engine = self._engine
        if engine is None:
            engine = self._session().get_bind()
        if engine.dialect.name == "postgresql":
            engine.engine.dispose(close=False)
        self._pid = os.getpid()

    async def connect(self, seconds: float, on_loop: bool) -> Link:
        self._leave_parents_connections()
        if not self._is_engine:
            db = self._session()
        else:
            db = await self._source.connect() if self.is_async else self._source.connect()
        link = _Link(db, bool(self.is_async), must_close=not self._is_scoped)
        try:
            connection = await link.attach()
            if self.dialect is None:
                self._learn(connection.engine)
        except BaseException:
            with contextlib.suppress(Exception):
                await link.rollback()
                await link.release()
            raise
        return link

    async def connect_apart(self, on_loop: bool) -> Any:
        engine = self._source if self._is_engine else self._session().get_bind()
        self._learn(engine)

        def connect() -> Any:
            # A pool made again has the settings and the listeners, and none of the connections.
            pooled = engine.pool.recreate().connect()
            connection = pooled.driver_connection
            pooled.detach()
            pooled.dbapi_connection = None
            return connection

        return await greenlet_spawn(connect) if self.is_async else connect()


class _Link(Link):
    """The async classes wrap blocking ones, so the work is done on those."""

    def __init__(self, db: Any, is_async: bool, must_close: bool) -> None:
        self.db, self.is_async, self._must_close = db, is_async, must_close
        self._owner = (getattr(db, "sync_session", None) or db.sync_connection) if is_async else db
        self._is_session = not isinstance(self._owner, Connection)
        self._raw: object = None

    async def call[T](self, function: Callable[[], T]) -> T:
        return await greenlet_spawn(function) if self.is_async else function()

    async def attach(self) -> Connection:
        """Points the wire at the connection. A session gets another after a rollback."""
        connection = await self.call(self._open)
        raw = connection.connection.driver_connection
        if connection.dialect.driver == "psycopg":
            if raw is not self._raw:
                self.wire = PsycopgWire(raw)
        elif connection.dialect.name != "sqlite":
            self.wire = _EngineWire(self.call, connection)
        elif raw is not self._raw:
            self.wire = SqliteWire(raw)
        self._raw = raw
        return connection

    def _open(self) -> Connection:
        connection = self._begin()
        if _is_autocommit(connection):
            level = connection.default_isolation_level
            type(self._owner).rollback(self._owner)
            connection = self._begin(isolation_level=level)
        return connection

    def begin_as_it_is(self) -> Connection:
        return self._owner.connection() if self._is_session else self._owner  # type: ignore[no-any-return]

    def _begin(self, **options: Any) -> Connection:
        owner: Any = self._owner
        if self._is_session:
            if not owner.in_transaction():
                type(owner).begin(owner)
            return owner.connection(execution_options=options or None)  # type: ignore[no-any-return]
        if options:
            owner.execution_options(**options)
        if not owner.in_transaction():
            Connection.begin(owner)
        return owner  # type: ignore[no-any-return]

    def stand_ins(self) -> tuple[object, dict[str, Any]]:
        owner, kind = self._owner, type(self._owner)

        def commit() -> None:
            if self._is_session:
                owner.flush()
                if owner.expire_on_commit:
                    owner.expire_all()

        def begin(nested: bool = False) -> Any:
            if not (nested or owner.in_transaction()):
                return kind.begin(owner)
            return kind.begin(owner, nested=True) if self._is_session else owner.begin_nested()

        def rollback() -> None:
            kind.rollback(owner)
            self._open()

        return owner, {"commit": commit, "begin": begin, "rollback": rollback}

    async def after_handler(self) -> None:
        if self._is_session:
            await self.call(self._owner.flush)
            # Such a listener may write.
            self.wire_may_commit = not self._owner.dispatch.before_commit
        await self.attach()

    async def release(self) -> None:
        if self._must_close:
            await settle(self.db.close())


class _EngineWire(Wire):
    """For asyncpg, whose transactions SQLAlchemy begins, and for other PostgreSQL drivers."""

    def __init__(self, call: _Call, connection: Connection) -> None:
        self._call, self._connection = call, connection

    async def run(self, statement: Statement) -> Rows:
        text, values = statement.render(self._connection.dialect.paramstyle)

        def execute() -> Rows:
            result = self._connection.exec_driver_sql(text, tuple(values))
            return result.all() if result.returns_rows else ()

        return await self._call(execute)


async def wire_within(db: Any, is_async: bool) -> Wire:
    """For the transaction that a session or a connection of the caller's is in, or now begins."""
    if is_a(db, "sqlalchemy", "scoped_session", "async_scoped_session"):
        db = db()
    link = _Link(db, is_async, must_close=False)
    connection = await link.call(link.begin_as_it_is)
    wire = _EngineWire(link.call, connection)
    wire.dialect = connection.dialect.name  # type: ignore[assignment]
    return wire


def _is_autocommit(connection: Connection) -> bool:
    pooled: Any = connection.connection
    if connection.dialect.name != "sqlite":
        return connection.dialect.detect_autocommit_setting(pooled.dbapi_connection)
    raw = pooled.driver_connection
    if getattr(raw, "_conn", raw).autocommit is True:
        raise WebhookConfigError(
            "with sqlite3's autocommit=True, SQLAlchemy cannot commit or roll back: "
            "remove it from connect_args"
        )
    # A "begin" listener that emits BEGIN is the usual reason for having no isolation level.
    return raw.isolation_level is None and not raw.in_transaction
