"""What holds for `database=` with every driver, on SQLite, PostgreSQL and PgBouncer."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import databases
import pytest
from database_app import App

CASES = {
    "sqlite": databases.ON_SQLITE,
    "postgres": databases.ON_POSTGRES,
    "pgbouncer": databases.ON_PGBOUNCER,
}


@pytest.fixture(
    scope="module",
    params=[(server, kind) for server, kinds in CASES.items() for kind in kinds],
    ids=lambda case: f"{case[0]}-{case[1].__name__}",
)
def case(request, tmp_path_factory):
    server, kind = request.param
    if server == "sqlite":
        return kind, databases.Place(tmp_path_factory.mktemp("app") / "app.db")
    return kind, databases.Place(request.getfixturevalue(f"{server}_url"))


@pytest.fixture
def app(case, make_site):
    kind, place = case
    return App(kind(make_site(kind.framework), place))


def test_repeats_at_once_make_the_table_and_one_write(app):
    with ThreadPoolExecutor(3) as threads:
        statuses = list(threads.map(lambda _: app.deliver(), range(3)))
    assert (statuses, app.deliver(), app.steps()) == ([204] * 3, 204, ["a"])
    assert app.deliver(event=f"{app.event}-2") == 204
    assert app.place.steps(f"{app.event}-2") == ["a"]


def test_a_failure_keeps_nothing_and_the_retry_runs(app):
    async def raises(work):
        await work.write("raised")
        raise RuntimeError("failed")

    async def refuses(work):
        await work.write("refused")
        return app.site.response(422)

    assert [app.deliver(raises), app.deliver(refuses), app.deliver()] == [500, 422, 204]
    assert app.steps() == ["a"]


def test_a_commit_halfway_doubles_nothing(app):
    crashes = [False, True]

    async def handler(work):
        await work.write("a")
        await work.call("commit")
        if crashes.pop():
            raise RuntimeError("crashed")
        await work.write("b")
        await work.call("commit")

    assert (app.deliver(handler), app.steps()) == (500, [])
    assert (app.deliver(handler), app.deliver(handler), app.steps()) == (204, 204, ["a", "b"])


def test_a_commit_in_sql_leaves_no_key_without_its_work(app):
    async def crashes(work):
        await work.execute("COMMIT")
        raise RuntimeError("crashed")

    assert (app.deliver(crashes), app.deliver(), app.steps()) == (500, 204, ["a"])


def test_a_rollback_halfway_fails_the_event(app):
    async def handler(work):
        await work.write("before")
        await work.call("rollback")
        await work.write("after")
        await work.call("commit")

    assert (app.deliver(handler), app.deliver(), app.steps()) == (500, 204, ["a"])


def test_a_swallowed_error_that_undoes_the_work_fails_the_event(app):
    async def handler(work):
        await work.write("undone")
        verb = "INSERT OR ROLLBACK" if app.place.is_sqlite else "INSERT"
        with contextlib.suppress(Exception):
            await work.execute(f"{verb} INTO work VALUES (NULL, NULL)")

    assert (app.deliver(handler), app.deliver(), app.steps()) == (500, 204, ["a"])


def test_the_handler_has_its_own_timeout_for_locks(app):
    seen = []

    async def handler(work):
        query = "PRAGMA busy_timeout" if app.place.is_sqlite else "SHOW lock_timeout"
        seen.append(await work.value(query))

    assert app.deliver(handler) == 204
    has_none = isinstance(app.client, databases.Sqlite3Shared)
    assert seen == [(0 if has_none else 5000) if app.place.is_sqlite else "0"]


def test_the_table_is_made_again_if_it_is_dropped(app):
    assert app.deliver(event=f"{app.event}-1") == 204
    app.place.sql("DROP TABLE hookstamp_handled")
    assert (app.deliver(), app.steps(), app.place.keys()) == (204, ["a"], 1)
