"""`enqueue` writes in the caller's transaction, with every PostgreSQL driver of `database=`."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import databases
import django.db
import frameworks
import psycopg
import psycopg_pool
import pytest
import sqlalchemy
from asgiref.sync import sync_to_async
from database_app import App
from hookstamp import WebhookConfigError
from hookstamp.client import enqueue, outbox_schema
from local_servers import wait_until

ACME = {"tenant": "acme", "mode": "live"}
ROWS = "SELECT tenant, mode, type, data, id FROM hookstamp_outbox ORDER BY number"
CASES = [("postgres", kind) for kind in databases.ON_POSTGRES]
CASES += [("pgbouncer", kind) for kind in databases.ON_PGBOUNCER]


@pytest.fixture
def place(postgres_url):
    return databases.Place(postgres_url)


def data_in(place):
    return [row[3] for row in place.sql(ROWS)]


@pytest.mark.parametrize(("server", "kind"), CASES, ids=lambda it: getattr(it, "__name__", it))
def test_it_shares_the_fate_of_delivery_db(request, make_site, server, kind):
    place = databases.Place(request.getfixturevalue(f"{server}_url"))
    app = App(kind(make_site(kind.framework), place))
    write = sync_to_async(enqueue) if kind is databases.DjangoAliasInAsyncView else enqueue

    async def succeeds(work):
        await databases.done(write(work.db, "a.b", {"text": "100% $1 é"}, id="x-1", **ACME))

    async def fails(work):
        await succeeds(work)
        raise RuntimeError("the handler failed")

    assert (app.deliver(fails), app.deliver(succeeds)) == (500, 204)
    assert app.deliver(fails, event="another") == 500
    assert place.sql(ROWS) == [("acme", "live", "a.b", '{"text":"100% $1 é"}', "x-1")]


@pytest.mark.parametrize(
    "kind", [databases.Engine, databases.EngineOnPsycopg2, databases.Sessionmaker]
)
def test_it_can_be_the_first_statement_in_sqlalchemy(make_site, place, kind):
    source = kind(make_site(frameworks.Flask), place).source
    with getattr(source, "connect", source)() as db:
        for data, end in enumerate([db.rollback, db.commit, db.rollback]):
            enqueue(db, "a.b", data, **ACME)
            end()
    assert data_in(place) == ["1"]


def test_flask_sqlalchemys_session(make_site, place):
    site = make_site(frameworks.Flask)
    session = databases.FlaskSqlalchemy(site, place).source
    with site.app.app_context():
        enqueue(session, "a.b", "kept", **ACME)
        session.commit()
        enqueue(session, "a.b", "never committed", **ACME)
    assert data_in(place) == ['"kept"']


def test_a_django_alias_follows_atomic(make_site, place):
    alias = databases.DjangoAlias(make_site(frameworks.Django), place).source
    with django.db.transaction.atomic(alias):
        enqueue(alias, "a.b", "kept", **ACME)
        with django.db.transaction.atomic(alias):
            enqueue(alias, "a.b", "undone", **ACME)
            django.db.transaction.set_rollback(True, alias)
        assert place.sql("SELECT to_regclass('hookstamp_outbox')") == [(None,)]
    assert data_in(place) == ['"kept"']


@pytest.mark.parametrize("first_commits", [True, False])
def test_two_transactions_make_the_table_at_once(place, first_commits):
    def second():
        with psycopg.connect(place.address) as db:
            enqueue(db, "a.b", 2, **ACME)

    with ThreadPoolExecutor() as threads, psycopg.connect(place.address) as first:
        enqueue(first, "a.b", 1, **ACME)
        waiting = threads.submit(second)
        wait_until(lambda: place.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "the second")
        first.commit() if first_commits else first.rollback()
        waiting.result()
    place.sql(outbox_schema())
    assert data_in(place) == (["1", "2"] if first_commits else ["2"])


@pytest.mark.parametrize(
    ("change", "start"),
    [
        ({"tenant": ""}, "tenant: "),
        ({"tenant": 7}, "tenant must be"),
        ({"tenant": "a\0"}, "tenant: "),
        ({"mode": "production"}, "mode: "),
        ({"type": "a.*"}, "type: "),
        ({"id": "a/b"}, "id: "),
        ({"data": float("nan")}, "data is not JSON"),
        ({"data": threading.Lock()}, "data is not JSON"),
        ({"data": b"1, 2"}, "data is not JSON"),
        ({"data": b"NaN"}, "data"),
    ],
)
def test_a_bad_argument_is_named_and_spoils_no_transaction(place, change, start):
    with psycopg.connect(place.address) as db:
        with pytest.raises(WebhookConfigError, match=f"^{start}"):
            enqueue(db, **{"type": "a.b", "data": 1, **ACME, **change})
        enqueue(db, "a.b", ["\0", "\ud800"], **ACME)
        enqueue(db, "a.b", b'{"n": 1.0}', **ACME)
    assert data_in(place) == [r'["\u0000","\ud800"]', '{"n": 1.0}']


def test_what_has_no_postgres_transaction_is_refused(place):
    engine = sqlalchemy.create_engine("sqlite://")
    pool, sqlite = psycopg_pool.ConnectionPool(open=False), sqlite3.connect(":memory:")
    for db in (pool, engine, sqlite, None):
        with pytest.raises(WebhookConfigError, match="what your PostgreSQL transaction runs on"):
            enqueue(db, "a.b", 1, **ACME)
    with engine.connect() as connection:
        for db in (connection, "default", django.db.connection):
            with pytest.raises(WebhookConfigError, match="needs PostgreSQL, not sqlite"):
                enqueue(db, "a.b", 1, **ACME)
    sqlite.close()
    engine.dispose()


def test_a_newer_format_is_left_alone(place):
    place.sql(outbox_schema())
    place.sql("COMMENT ON TABLE hookstamp_outbox IS 'Hookstamp outbox, format 2'")
    with psycopg.connect(place.address) as db, pytest.raises(WebhookConfigError, match="format 2"):
        enqueue(db, "a.b", 1, **ACME)
    assert data_in(place) == []
