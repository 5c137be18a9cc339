"""The connections that an inbox keeps outside the user's pool."""

import contextlib

import databases
import pytest
from hookstamp._database import DatabaseFailure, blocking, open_database

CLIENTS = [kind for kind in databases.ON_POSTGRES if kind is not databases.EngineOnPsycopg2]


@contextlib.contextmanager
def line_of(client):
    in_flask = isinstance(client, databases.FlaskSqlalchemy)
    run = client.site.run if client.is_async else blocking
    with client.site.app.app_context() if in_flask else contextlib.nullcontext():
        line = run(open_database(client.source).open_line())
    yield line, run
    run(line.close())


@pytest.fixture(scope="module")
def place(postgres_url):
    return databases.Place(postgres_url)


@pytest.mark.parametrize("kind", CLIENTS)
def test_a_line_hears_notifications_and_notices_its_end(kind, place, make_site):
    with line_of(kind(make_site(kind.framework), place)) as (line, run):
        assert run(line.listen("news"))
        assert not run(line.wait(0.01))
        place.sql("NOTIFY news")
        assert run(line.wait(60))
        place.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"
        )
        with pytest.raises(DatabaseFailure):
            run(line.wait(60))


@pytest.mark.parametrize("kind", databases.ON_PGBOUNCER)
def test_a_line_does_not_listen_behind_pgbouncer(kind, pgbouncer_url, make_site):
    place = databases.Place(pgbouncer_url)
    with line_of(kind(make_site(kind.framework), place)) as (line, run):
        assert not run(line.listen("news"))
