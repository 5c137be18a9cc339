"""Each kind of `database=` behind one face, so that one test can hold them all to a rule."""

import contextlib
import inspect
import sqlite3
import uuid
from urllib.parse import urlsplit

import aiosqlite
import django.db
import flask_sqlalchemy
import frameworks
import psycopg
import psycopg.rows
import psycopg_pool
import sqlalchemy
import sqlalchemy.ext.asyncio
import sqlalchemy.orm
from asgiref.sync import sync_to_async
from hookstamp._life import run_blocking

TABLE = "CREATE TABLE work (event text NOT NULL, step text NOT NULL)"


async def done(result):
    return await result if inspect.isawaitable(result) else result


class Place:
    """A new SQLite file or an emptied PostgreSQL database, as another connection sees it."""

    def __init__(self, address):
        self.address, self.is_sqlite = str(address), "://" not in str(address)
        if not self.is_sqlite:
            # Far quicker than a new database.
            self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        self.sql(TABLE)

    def connect(self):
        if self.is_sqlite:
            return contextlib.closing(sqlite3.connect(self.address, timeout=60, autocommit=True))
        return psycopg.connect(self.address, autocommit=True)

    def sql(self, text):
        with self.connect() as connection:
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None

    def steps(self, event):
        return sorted(
            step for (step,) in self.sql(f"SELECT step FROM work WHERE event = '{event}'")
        )

    def keys(self):
        return self.sql("SELECT count(*) FROM hookstamp_handled")[0][0]


class Client:
    """`source` is what an application passes as `database`."""

    framework = frameworks.Flask
    is_async = False
    takes_turns = False

    def __init__(self, site, place):
        self.site, self.place, self.cleanup = site, place, site.cleanup
        # The app, and its loop if it has one, start now so that they end after the client.
        site.app, getattr(site, "loop", None)
        self.source = self.open(place.address)

    async def execute(self, db, text):
        return await done(db.execute(text))

    async def value(self, db, text):
        row = await done((await self.execute(db, text)).fetchone())
        return next(iter(row.values())) if isinstance(row, dict) else row[0]

    async def call(self, db, method):
        await done(getattr(db, method)())

    def close_later(self, close):
        self.cleanup.callback(lambda: self.site.run(close()) if self.is_async else close())


class Async:
    framework = frameworks.FastApi
    is_async = True


class Sqlite3(Client):
    def open(self, path):
        return lambda: sqlite3.connect(path)


class Sqlite3Shared(Client):
    takes_turns = True

    def open(self, path):
        connection = sqlite3.connect(path, timeout=0, check_same_thread=False, autocommit=True)
        connection.row_factory = lambda cursor, row: {"first": row[0]}
        self.close_later(connection.close)
        return lambda: connection


class Sqlite3AlwaysInTransaction(Client):
    framework = frameworks.Starlette

    def open(self, path):
        return lambda: sqlite3.connect(path, autocommit=False)


class Sqlite3OnTheLoop(Sqlite3):
    framework = frameworks.FastApi
    takes_turns = True


class Sqlite3InAsyncFlask(Sqlite3):
    framework = frameworks.AsyncFlask


class Aiosqlite(Async, Client):
    def open(self, path):
        return lambda: aiosqlite.connect(path, isolation_level=None)


class Psycopg(Client):
    def open(self, url):
        return lambda: psycopg.connect(url)


class PsycopgShared(Client):
    takes_turns = True

    def open(self, url):
        options = {"autocommit": True, "row_factory": psycopg.rows.dict_row}
        connection = psycopg.connect(url, prepare_threshold=None, **options)
        self.close_later(connection.close)
        return lambda: connection


class PsycopgAsync(Async, Client):
    def open(self, url):
        return lambda: psycopg.AsyncConnection.connect(url, autocommit=True)


class PsycopgPool(Client):
    def open(self, url):
        pool = psycopg_pool.ConnectionPool(url, min_size=3, open=True)
        self.close_later(pool.close)
        return pool


class PsycopgPoolOnTheLoop(PsycopgPool):
    framework = frameworks.FastApi
    takes_turns = True


class PsycopgAsyncPool(Async, Client):
    def open(self, url):
        pool = psycopg_pool.AsyncConnectionPool(url, min_size=3, open=False)
        self.site.run(pool.open())
        self.close_later(pool.close)
        return pool


class PsycopgAsyncPoolInDjango(PsycopgAsyncPool):
    framework = frameworks.AsyncDjango


class Engine(Client):
    driver = "psycopg"
    options = {}  # noqa: RUF012

    def url(self, address):
        if self.place.is_sqlite:
            return f"sqlite{'+aiosqlite' * self.is_async}:///{address}"
        return address.replace("postgres:", f"postgresql+{self.driver}:")

    def open(self, address):
        create = sqlalchemy.ext.asyncio.create_async_engine
        create = create if self.is_async else sqlalchemy.create_engine
        engine = create(self.url(address), **self.options)
        self.close_later(engine.dispose)
        return engine

    async def execute(self, db, text):
        return await done(db.execute(sqlalchemy.text(text)))


class EngineOnPsycopg2(Engine):
    driver = "psycopg2"


class EngineWithAutocommit(Engine):
    options = {"isolation_level": "AUTOCOMMIT"}  # noqa: RUF012


class Sessionmaker(Engine):
    framework = frameworks.Starlette

    def open(self, address):
        return sqlalchemy.orm.sessionmaker(super().open(address))


class SessionmakerWithAutocommit(Sessionmaker, EngineWithAutocommit):
    pass


class AsyncEngine(Async, Engine):
    pass


class AsyncSessionmaker(AsyncEngine):
    def open(self, address):
        return sqlalchemy.ext.asyncio.async_sessionmaker(super().open(address))


class AsyncpgEngine(AsyncEngine):
    driver = "asyncpg"

    @property
    def options(self):
        # What SQLAlchemy's manual asks for behind PgBouncer.
        name = {"prepared_statement_name_func": lambda: f"s{uuid.uuid4().hex}"}
        return {"connect_args": {"prepared_statement_cache_size": 0, **name}}


class AsyncpgSessionmaker(AsyncSessionmaker, AsyncpgEngine):
    pass


class FlaskSqlalchemy(Engine):
    def open(self, address):
        self.site.app.config["SQLALCHEMY_DATABASE_URI"] = self.url(address)
        self.extension = flask_sqlalchemy.SQLAlchemy(self.site.app)
        with self.site.app.app_context():
            self.close_later(self.extension.engine.dispose)
        return self.extension.session

    async def execute(self, db, text):
        return await super().execute(self.extension.session, text)


class DjangoAlias(Client):
    framework = frameworks.Django
    settings = {}  # noqa: RUF012

    def open(self, address):
        if self.place.is_sqlite:
            settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": address}
        else:
            url = urlsplit(address)
            settings = {"ENGINE": "django.db.backends.postgresql", "NAME": url.path[1:]}
            settings |= {"USER": url.username, "HOST": url.hostname, "PORT": url.port}
        alias, connections = uuid.uuid4().hex, django.db.connections
        filled = connections.configure_settings({"default": settings | self.settings})
        connections.settings[alias] = filled["default"]
        self.cleanup.callback(connections.settings.pop, alias)
        self.cleanup.callback(lambda: connections[alias].close())
        return alias

    async def execute(self, db, text):
        cursor = django.db.connections[self.source].cursor()
        cursor.execute(text)
        return cursor


class DjangoWithAtomicRequests(DjangoAlias):
    settings = {"ATOMIC_REQUESTS": True}  # noqa: RUF012


class DjangoWithoutAutocommit(DjangoAlias):
    settings = {"AUTOCOMMIT": False}  # noqa: RUF012


class DjangoAliasInAsyncView(DjangoAlias):
    """It reaches the connection as the ORM's async methods do."""

    framework = frameworks.AsyncDjango

    async def execute(self, db, text):
        execute = super().execute
        return await sync_to_async(lambda: run_blocking(execute(db, text)))()

    async def value(self, db, text):
        return (await sync_to_async((await self.execute(db, text)).fetchone)())[0]

    async def call(self, db, method):
        await sync_to_async(getattr(db, method))()


ON_BOTH = [
    *(Engine, EngineWithAutocommit, Sessionmaker, SessionmakerWithAutocommit, FlaskSqlalchemy),
    *(AsyncEngine, AsyncSessionmaker),
    *(DjangoAlias, DjangoWithAtomicRequests, DjangoWithoutAutocommit, DjangoAliasInAsyncView),
]
ON_SQLITE = [
    Sqlite3,
    Sqlite3Shared,
    Sqlite3AlwaysInTransaction,
    Sqlite3OnTheLoop,
    Sqlite3InAsyncFlask,
    Aiosqlite,
    *ON_BOTH,
]
ON_POSTGRES = [
    *(Psycopg, PsycopgShared, PsycopgAsync, PsycopgPool, PsycopgPoolOnTheLoop, PsycopgAsyncPool),
    *(PsycopgAsyncPoolInDjango, EngineOnPsycopg2, AsyncpgEngine, AsyncpgSessionmaker, *ON_BOTH),
]
ON_PGBOUNCER = [Psycopg, PsycopgPool, PsycopgAsyncPool, Sessionmaker, AsyncpgEngine, DjangoAlias]
