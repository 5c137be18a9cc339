"""An inbox on each PostgreSQL client, and handlers whose writes happen exactly once."""

import sqlite3
import threading

import databases
import django.db
import frameworks
import psycopg_pool
import pytest
from asgiref.sync import sync_to_async
from database_app import Work
from hookstamp import Inbox
from hookstamp._life import run_blocking
from inboxes import STRIPE, counts, event, send, until_counts
from local_servers import wait_until
from support import raises_code

CASES = {
    "sqlite": databases.ON_SQLITE,
    "postgres": databases.ON_POSTGRES,
    "pgbouncer": databases.ON_PGBOUNCER,
}


@pytest.mark.parametrize(
    ("server", "kind"), [(server, kind) for server, kinds in CASES.items() for kind in kinds]
)
def test_a_failure_keeps_nothing_and_only_a_deliberate_retry_writes_again(
    server, kind, request, make_site, tmp_path
):
    is_sqlite, site = server == "sqlite", make_site(kind.framework)
    address = tmp_path / "app.db" if is_sqlite else request.getfixturevalue(f"{server}_url")
    client = kind(site, databases.Place(address))
    where = tmp_path / "inbox.db" if is_sqlite else client.source
    inbox = Inbox(where, name="billing", database=client.source, retry=[0])
    site.cleanup.callback(inbox.stop)
    site.add("/hooks", site.adapter.webhook(STRIPE, inbox))

    async def handler(delivery):
        await Work(client, delivery.db, delivery.id).write(delivery.attempt)
        assert delivery.attempt > 1

    inbox.on("stripe", "*")(handler if site.is_async else lambda it: run_blocking(handler(it)))
    assert site.post("/hooks", *event("evt_1")).is_success
    for expected in (["2"], ["2", "2"]):
        inbox.start()
        until_counts(inbox, done=1)
        inbox.stop()
        assert client.place.steps("evt_1") == expected
        inbox.retry(status="done")


@pytest.fixture
def place(postgres_url):
    return databases.Place(postgres_url)


@pytest.fixture
def gate(inbox):
    yield (gate := threading.Event())
    gate.set()


@pytest.fixture
def inbox(place):
    with psycopg_pool.ConnectionPool(place.address, min_size=3) as pool:
        yield (inbox := Inbox(pool, name="billing", database=pool))
        inbox.stop()


def write(delivery, step="a"):
    delivery.db.execute(f"INSERT INTO work VALUES ('{delivery.id}', '{step}')")


def test_an_entry_whose_worker_died_after_the_commit_is_not_written_again(inbox, place):
    inbox.on("stripe", "*")(write)
    send(inbox, "evt_1")
    inbox.drain()
    place.sql("UPDATE hookstamp_inbox SET status = 'running', lease_until = 0")
    inbox.drain()
    assert (counts(inbox), place.steps("evt_1")) == ({"done": 1}, ["a"])


def test_slow_handlers_leave_saving_its_connection_and_another_source_its_turn(inbox, gate):
    inbox.on("slow", "*")(lambda it: gate.wait())
    inbox.on("also slow", "*")(lambda it: gate.wait())
    inbox.on("stripe", "*")(write)
    send(inbox, *[None] * 5, source="slow")
    inbox.start()
    send(inbox, None)
    until_counts(inbox, done=1, running=1, waiting=4)
    send(inbox, None, source="also slow")
    until_counts(inbox, done=1, running=2, waiting=4)
    send(inbox, None)


def test_handlers_that_also_use_the_pool_are_left_a_connection(place):
    with psycopg_pool.ConnectionPool(place.address, min_size=3) as pool:
        inbox, both = Inbox(pool, name="billing", database=pool, retry=[]), threading.Barrier(2)

        @inbox.on("stripe", "*")
        def handler(delivery):
            both.wait(60)
            with pool.connection() as other:
                other.execute("SELECT 1")

        send(inbox, *[None] * 6)
        assert (inbox.drain(), counts(inbox)) == (6, {"done": 6})
        inbox.stop()


def test_a_handler_that_has_timed_out_commits_nothing(tmp_path):
    place, gate = databases.Place(tmp_path / "app.db"), threading.Event()
    inbox = Inbox(
        tmp_path / "inbox.db", database=lambda: sqlite3.connect(place.address), timeout=2, retry=[]
    )
    inbox.on("stripe", "*")(lambda it: write(it) or gate.wait())
    send(inbox, "evt_1")
    inbox.drain()
    gate.set()
    # This waits for the handler's lock.
    place.sql("DELETE FROM work WHERE step = 'none'")
    assert (counts(inbox), place.steps("evt_1")) == ({"dead": 1}, [])


def test_a_database_that_is_down_costs_no_attempt(tmp_path):
    path = tmp_path / "not yet" / "app.db"
    inbox = Inbox(tmp_path / "inbox.db", database=lambda: sqlite3.connect(path), retry=[])
    inbox.on("stripe", "*")(lambda it: None)
    send(inbox, None)
    inbox.start()
    wait_until(lambda: "unable to open" in (inbox.list()[0].error or ""), "the failure")
    path.parent.mkdir()
    until_counts(inbox, done=1)
    inbox.stop()
    assert inbox.list()[0].attempts == 1


def test_an_async_database_needs_an_async_handler(tmp_path):
    inbox = Inbox(tmp_path / "inbox.db", database=psycopg_pool.AsyncConnectionPool(open=False))
    with raises_code("invalid_argument", "async def"):
        inbox.on("stripe", "*")(write)


@pytest.mark.parametrize("is_async", [False, True])
def test_djangos_connections_are_usable_after_the_server_has_dropped_them(
    is_async, make_site, place, tmp_path
):
    alias = databases.DjangoAlias(make_site(frameworks.Django), place).source
    inbox = Inbox(tmp_path / "inbox.db", concurrency=1)

    def handler(delivery):
        with django.db.connections[alias].cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            place.sql(f"SELECT pg_terminate_backend({cursor.fetchone()[0]}, 60000)")

    inbox.on("stripe", "*")(sync_to_async(handler) if is_async else handler)
    send(inbox, None, None, None)
    assert (inbox.drain(), counts(inbox)) == (3, {"done": 3})


def test_a_drain_inside_a_django_test_case_shares_its_transaction(make_site, place, tmp_path):
    alias = databases.DjangoAlias(make_site(frameworks.Django), place).source
    inbox, cursor = Inbox(tmp_path / "inbox.db"), lambda: django.db.connections[alias].cursor()
    inbox.on("stripe", "*")(lambda it: cursor().execute("UPDATE work SET step = 'handled'"))
    send(inbox, None)
    with django.db.transaction.atomic(alias):
        cursor().execute("INSERT INTO work VALUES ('evt_1', 'new')")
        inbox.drain()
    assert place.steps("evt_1") == ["handled"]


def test_the_inboxs_own_file_is_refused_as_the_database(tmp_path):
    path, runs = tmp_path / "one.db", []
    inbox = Inbox(path, database=lambda: sqlite3.connect(path))
    inbox.on("stripe", "*")(runs.append)
    send(inbox, "evt_1")
    inbox.drain()
    [entry] = inbox.list()
    assert (runs, entry.status) == ([], "waiting")
    assert "give the application a file of its own" in entry.error
