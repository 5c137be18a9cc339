"""The rules of `database=` that are the same for every driver: commits, waits, upkeep, set-up."""

import asyncio
import contextlib
import sqlite3
import threading
import uuid
from concurrent.futures import CancelledError, ThreadPoolExecutor

import databases
import frameworks
import psycopg
import psycopg_pool
import pytest
import sqlalchemy
from database_app import App
from hookstamp import Webhook, WebhookConfigError, database_schema
from hookstamp.testing import signed_event
from local_servers import free_port, wait_until
from support import SECRET

WAITERS = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@pytest.fixture
def sqlite(tmp_path):
    return databases.Place(tmp_path / "app.db")


@pytest.fixture
def postgresql(postgres_url):
    return databases.Place(postgres_url)


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def make_app(make_site):
    return lambda kind, place, **options: App(kind(make_site(kind.framework), place), **options)


def test_a_2xx_of_the_handlers_does_not_leave_if_the_commit_fails(site, postgresql):
    postgresql.sql("ALTER TABLE work ADD UNIQUE (event) DEFERRABLE INITIALLY DEFERRED")
    app = App(databases.Psycopg(site, postgresql))

    async def writes_twice(work):
        await work.write("first")
        await work.write("second")
        return site.response(200)

    async def writes_once(work):
        await work.write("a")
        return site.response(202)

    assert [app.deliver(writes_twice), app.deliver(writes_once), app.deliver()] == [500, 202, 204]
    assert app.steps() == ["a"]


def test_a_key_that_is_committed_outlasts_a_later_failure(site, sqlite):
    failures = [None, site.response(500)]
    site.after_views(failures.pop)
    app = App(databases.Sqlite3(site, sqlite))
    assert (app.deliver(), app.deliver(), app.steps()) == (500, 204, ["a"])


@pytest.mark.parametrize("first_status", [200, 500])
def test_a_repeat_waits_for_the_first_and_runs_only_if_that_fails(
    make_app, postgresql, first_status
):
    app, has_begun = make_app(databases.PsycopgPool, postgresql), threading.Event()

    async def first(work):
        await work.write("first")
        has_begun.set()
        wait_until(lambda: postgresql.sql(WAITERS), "the repeat to wait")
        return app.site.response(first_status)

    with ThreadPoolExecutor() as threads:
        status = threads.submit(app.deliver, first)
        assert has_begun.wait(120)
        assert (app.deliver(), status.result()) == (204, first_status)
    assert app.steps() == ["first" if first_status == 200 else "a"]


def test_a_repeat_that_waits_too_long_is_told_to_come_back(make_app, place):
    app, answers = make_app(databases.Engine, place), []

    async def slow(work):
        with ThreadPoolExecutor() as threads:
            answers.append(threads.submit(app.send).result())
        await work.write("slow")

    assert (app.deliver(slow), app.deliver(), app.steps()) == (204, 204, ["slow"])
    assert answers[0].status_code == (503 if place.is_sqlite else 409)
    assert int(answers[0].headers["retry-after"]) > 0


@pytest.mark.parametrize(
    "kind",
    [
        *(databases.PsycopgPool, databases.PsycopgAsyncPool, databases.Sessionmaker),
        *(databases.AsyncpgEngine, databases.EngineOnPsycopg2, databases.DjangoAlias),
    ],
)
def test_a_broken_connection_loses_nothing(make_app, postgresql, kind):
    app = make_app(kind, postgresql)

    def break_connections():
        postgresql.sql(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )

    async def is_cut_off(work):
        await work.write("lost")
        break_connections()

    assert app.deliver(is_cut_off) in (500, 503)
    assert app.deliver(event="another") == 204
    break_connections()
    assert (app.deliver(), app.steps()) == (204, ["a"])


def test_a_database_that_is_down_gives_503(make_app, postgresql, caplog):
    nowhere = f"postgres://user:hunter2@127.0.0.1:{free_port()}/app"
    app = make_app(databases.Psycopg, postgresql, database=lambda: psycopg.connect(nowhere))
    assert app.deliver() == 503
    assert "refused" in caplog.text
    assert "hunter2" not in caplog.text


def test_a_cancelled_handler_keeps_nothing_and_frees_its_connection(make_app, postgresql):
    app = make_app(databases.PsycopgAsyncPool, postgresql)

    async def is_cancelled(work):
        await work.write("cancelled")
        asyncio.current_task().cancel()
        await asyncio.sleep(120)

    for _ in range(app.client.source.max_size + 1):
        with pytest.raises(CancelledError):
            app.deliver(is_cancelled)
    assert (app.deliver(), app.steps()) == (204, ["a"])


def test_a_newer_format_is_refused(make_app, place, caplog):
    assert make_app(databases.Engine, place).deliver() == 204
    place.sql("UPDATE hookstamp_handled_format SET version = 2")
    app = make_app(databases.Engine, place)
    assert (app.deliver(), app.steps(), place.keys()) == (503, [], 1)
    assert "is in format 2" in caplog.text


def test_old_keys_are_pruned_and_live_ones_are_kept(make_app, place):
    earlier = make_app(databases.Engine, place)
    assert earlier.deliver() == 204
    key, long_ago = ("randomblob(8)", "0") if place.is_sqlite else ("int8send(n)", "'epoch'")
    place.sql(
        "WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 2500) "
        f"INSERT INTO hookstamp_handled (key, expires_at) SELECT {key}, {long_ago} FROM up"
    )
    app = make_app(databases.Engine, place)
    assert [app.deliver(event=event) for event in "abc"] == [204] * 3
    assert (place.keys(), earlier.deliver(), earlier.steps()) == (4, 204, ["a"])


def test_a_role_that_cannot_make_tables_works_once_the_schema_is_run(make_app, postgresql, caplog):
    role = f"app_{uuid.uuid4().hex}"
    grant = f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role}"
    postgresql.sql(f"CREATE ROLE {role} LOGIN; GRANT USAGE ON SCHEMA public TO {role}")
    app = make_app(
        databases.Psycopg,
        postgresql,
        database=lambda: psycopg.connect(postgresql.address, user=role),
    )
    assert app.deliver() == 503
    assert "database_schema" in caplog.text
    postgresql.sql(database_schema("postgresql") * 2 + grant)
    assert (app.deliver(), app.deliver(), app.steps()) == (204, 204, ["a"])


def test_scopes_keep_their_own_keys(make_app, sqlite):
    apps = [make_app(databases.Sqlite3, sqlite, scope=scope) for scope in ("a", "b", "a")]
    assert [app.deliver(event="one") for app in apps] == [204] * 3
    assert sqlite.steps("one") == ["a", "a"]


def test_an_event_with_no_key_always_runs(make_site, sqlite):
    site, github = make_site(frameworks.Flask), Webhook("secret", scheme="github")

    def handler(delivery):
        delivery.db.execute("INSERT INTO work VALUES ('keyless', 'a')")

    site.route("/hooks", github, handler, database=lambda: sqlite3.connect(sqlite.address))
    event = signed_event(github, "push")
    headers = {name: it for name, it in event.headers.items() if "delivery" not in name.lower()}
    assert all(site.post("/hooks", event.body, headers).is_success for _ in range(2))
    assert sqlite.steps("keyless") == ["a", "a"]


def test_blocking_and_async_handlers_share_a_route(site, sqlite):
    def blocking(delivery):
        delivery.db.execute("INSERT INTO work VALUES ('mixed', 'blocking')")

    async def awaited(delivery):
        await asyncio.sleep(0)
        delivery.db.execute("INSERT INTO work VALUES ('mixed', 'awaited')")

    wh, handlers = Webhook(SECRET), {"one": blocking, "two": awaited}
    view = site.adapter.webhook(wh, handlers, database=lambda: sqlite3.connect(sqlite.address))
    site.add("/hooks", view)
    for event in [signed_event(wh, topic) for topic in handlers] * 2:
        assert site.post("/hooks", event.body, event.headers).status_code == 204
    assert sqlite.steps("mixed") == ["awaited", "blocking"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"database": sqlalchemy.create_engine("postgresql+psycopg://")}, "scope"),
        ({"database": print, "store": "hooks.db"}, "takes the place of store"),
        ({"database": "postgres://user:hunter2@host"}, "Django's aliases: default$"),
        ({"database": 5}, "not int"),
        ({"database": psycopg_pool.AsyncConnectionPool(open=False), "scope": "a"}, "async def"),
    ],
)
def test_a_mistake_stops_the_route_from_starting(site, options, words):
    with pytest.raises(WebhookConfigError, match=words):
        site.adapter.webhook(Webhook(SECRET), print, **options)


def test_a_function_that_gives_postgresql_needs_a_scope_too(make_app, postgresql, caplog):
    app = make_app(databases.Psycopg, postgresql, scope=None)
    assert (app.deliver(), app.steps()) == (500, [])
    assert "scope" in caplog.text


def test_sqlite3s_own_blocks_and_scripts_commit_nothing_early(make_app, sqlite):
    app, statuses = make_app(databases.Sqlite3, sqlite), [200, 500]

    async def handler(work):
        with work.db:
            await work.write("a")
        with contextlib.suppress(KeyError), work.db:
            await work.write("undone")
            raise KeyError
        work.db.executescript(f"INSERT INTO work VALUES ('{work.event}', 'b')")
        return app.site.response(statuses.pop())

    assert (app.deliver(handler), app.steps()) == (500, [])
    assert (app.deliver(handler), app.steps()) == (200, ["a", "b"])


def test_the_connections_isolation_level_holds(make_app, postgresql):
    def connect():
        connection = psycopg.connect(postgresql.address)
        connection.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
        return connection

    app = make_app(databases.Psycopg, postgresql, database=connect)

    async def handler(work):
        await work.write(await work.value("SHOW transaction_isolation"))

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(app.deliver, [handler] * 3)) == [204] * 3
    assert app.steps() == ["serializable"]
