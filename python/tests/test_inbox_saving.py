"""What a route saves into an inbox, and what it answers."""

import contextlib
import importlib
import json
import os
import pickle
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import frameworks
import psycopg
import pytest
from hookstamp import Inbox, Webhook, describe_scheme
from hookstamp.flask import webhook
from inboxes import STRIPE, counts, event, send
from local_servers import PostgresServer, wait_until
from support import SECRET, raises_code, run_python

GITHUB = Webhook(SECRET, scheme="github")


def add(site, path, source, inbox, /, **options):
    site.add(path, site.adapter.webhook(source, inbox, **options))


def test_an_event_is_saved_once_and_handled_later(site, make_inbox):
    inbox, seen = make_inbox(), []
    add(site, f"/hooks/{site.number_parameter}", STRIPE, inbox, scope=site.path_of)
    body, headers = event("evt_1")
    headers |= {"X-Trace": "t1", "Authorization": "Bearer hidden", "Cookie": "a=hidden"}
    for _ in range(2):
        assert site.post("/hooks/7?region=eu&token=hidden", body, headers).is_success
    assert site.post("/hooks/7", body + b" ", headers).is_client_error
    assert counts(inbox) == {"waiting": 1}

    inbox.on("stripe", "invoice.paid")(seen.append)
    assert (inbox.drain(), counts(inbox)) == (1, {"done": 1})
    (it,) = seen
    assert (it.id, it.topic, it.body, it.json()) == (
        "evt_1",
        "invoice.paid",
        body,
        json.loads(body),
    )
    assert (it.attempt, it.scope, it.params, it.query) == (
        1,
        "/hooks/7",
        {"tenant": 7},
        "region=eu",
    )
    assert (it.scheme, it.headers["x-TRACE"]) == ("stripe", "t1")
    assert abs(datetime.now(UTC) - it.received_at) < timedelta(minutes=5)
    assert not {"authorization", "cookie", "stripe-signature"} & set(it.headers)

    twin = pickle.loads(pickle.dumps(it))
    assert (twin, twin.attempt, twin.params, twin.headers) == (it, 1, it.params, None)


@pytest.mark.parametrize("framework", [frameworks.Flask, frameworks.FastApi])
def test_requests_that_arrive_together_are_each_saved_once(framework, make_site, make_inbox):
    site, inbox = make_site(framework), make_inbox()
    add(site, "/hooks", STRIPE, inbox)
    requests = [event() for _ in range(40)] * 3
    assert site.post("/hooks", *requests[0]).is_success
    with ThreadPoolExecutor(20) as threads:
        assert all(threads.map(lambda it: site.post("/hooks", *it).is_success, requests))
    assert counts(inbox) == {"waiting": 40}


def test_a_batch_becomes_an_entry_for_each_item(make_site, make_inbox):
    site, inbox, line = make_site(frameworks.Flask), make_inbox(), Webhook(SECRET, scheme="line")
    add(site, "/hooks", line, inbox)
    items = [{"webhookEventId": id, "type": f"type_{id}"} for id in "abc"]
    for batch in (items[:2], items[1:]):
        body = json.dumps({"events": batch}).encode()
        assert site.post("/hooks", body, line.sign_headers(body)).is_success
    found = [(entry.id, entry.topic, entry.json()) for entry in inbox.list()]
    assert found[::-1] == [(it["webhookEventId"], it["type"], it) for it in items]


def test_the_name_the_source_and_the_scope_each_set_events_apart(make_site, make_inbox):
    site, inbox, other = make_site(frameworks.Flask), make_inbox(), make_inbox(name="other")
    add(site, "/a", STRIPE, inbox)
    add(site, "/b", STRIPE, inbox, source="connect")
    add(site, "/t/{tenant}", lambda request: STRIPE, inbox, source="t", scope=site.path_of)
    add(site, "/other", STRIPE, other)
    request = event()
    for path in ["/a", "/b", "/t/1", "/t/2", "/other"] * 2:
        assert site.post(path, *request).is_success
    places = {(entry.source, entry.scope) for entry in inbox.list()}
    assert places == {("stripe", None), ("connect", None), ("t", "/t/1"), ("t", "/t/2")}
    assert (counts(inbox), other.delete(source="stripe")) == ({"waiting": 4}, 1)


@pytest.mark.parametrize(("trusts", "topic"), [(True, "issues.opened"), (False, None)])
def test_a_request_with_no_key_is_always_saved(make_site, tmp_path, trusts, topic):
    site, inbox = make_site(frameworks.Flask), Inbox(tmp_path / "inbox.db")
    add(site, "/hooks", GITHUB, inbox, trust_headers=trusts)
    body = b'{"action": "opened"}'
    headers = GITHUB.sign_headers(body) | {"X-GitHub-Event": "issues"}
    for extra in ({}, {}, {"X-GitHub-Delivery": "a"}, {"X-GitHub-Delivery": "a"}):
        assert site.post("/hooks", body, headers | extra).is_success
    assert [entry.topic for entry in inbox.list()] == [topic] * 3


def test_a_worker_needs_no_word_of_a_custom_scheme(make_site, make_inbox):
    site, worker, seen = make_site(frameworks.Flask), make_inbox(), []
    acme = Webhook(SECRET, scheme=describe_scheme("stripe") | {"name": "acme"})
    add(site, "/hooks", acme, make_inbox(), key=lambda delivery: delivery.topic)
    for body, _ in (event("evt_1"), event("evt_2")):
        assert site.post("/hooks", body, acme.sign_headers(body)).is_success
    worker.on("acme", "invoice.*")(lambda it: seen.append((it.scheme, it.id)))
    assert (worker.drain(), seen) == (1, [("acme", "evt_1")])


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (STRIPE, {}, "another route already saves"),
        (GITHUB, {}, "trust_headers"),
        (lambda request: STRIPE, {}, "needs a scope"),
        (STRIPE, {"source": "b", "store": "hooks.db"}, "takes no store"),
        (STRIPE, {"source": "b", "database": sqlite3.connect}, "pass database= to the Inbox"),
        (STRIPE, {"source": 7}, "source must be a str"),
    ],
)
def test_a_route_that_could_lose_events_refuses_to_start(tmp_path, source, options, words):
    inbox = Inbox(tmp_path / "inbox.db")
    webhook(STRIPE, inbox)
    with raises_code("invalid_argument", words):
        webhook(source, inbox, **options)


@pytest.mark.parametrize(
    ("where", "options", "words"),
    [
        (psycopg.connect, {}, "needs a name"),
        ("postgres://me:hidden@db/app", {}, "not a URL"),
        (":memory:", {}, "only a file"),
        ("default", {"name": "a"}, "a file of its own"),
        (None, {}, "the path of a SQLite file"),
        ("inbox.db", {"retry": 3}, "a list of the seconds"),
        ("inbox.db", {"retry": [-1]}, "0 or more"),
        ("inbox.db", {"concurrency": 0}, "concurrency"),
        ("inbox.db", {"on_dead": "page me"}, "must be a function"),
    ],
)
def test_a_bad_setting_is_named_and_makes_no_file(tmp_path, where, options, words):
    with contextlib.chdir(tmp_path), raises_code("invalid_argument", words) as caught:
        Inbox(where, **options)
    assert ("hidden" not in str(caught.value), list(tmp_path.iterdir())) == (True, [])


@pytest.mark.parametrize("framework", [frameworks.Flask, frameworks.FastApi])
def test_a_locked_store_gives_503_and_then_recovers(framework, make_site, make_inbox, caplog):
    site, inbox, request = make_site(framework), make_inbox(), event()
    add(site, "/hooks", STRIPE, inbox)
    send(inbox, None)
    with make_inbox.locked():
        assert site.post("/hooks", *request).status_code == 503
    assert "the inbox failed" in caplog.text
    assert site.post("/hooks", *request).is_success
    assert counts(inbox) == {"waiting": 2}


def test_postgres_can_stop_and_start_under_a_running_inbox():
    seen = []
    with PostgresServer() as server:
        url = server.create_database()
        inbox = Inbox(lambda: psycopg.connect(url), name="a")
        inbox.on("stripe", "*")(lambda it: seen.append(it.id))
        inbox.start()
        send(inbox, "before")
        server.stop()
        send(inbox, "during", status=503)
        with pytest.raises(OSError, match="cannot use the inbox"):
            inbox.counts()
        server.start()
        send(inbox, "after")
        server.stop()
        server.start()
        send(inbox, "on a dead connection")
        wait_until(lambda: len(set(seen)) == 3, "three events")
        inbox.stop()
    assert set(seen) == {"before", "after", "on a dead connection"}


def test_a_newer_format_is_refused(tmp_path, postgres):
    path, url = tmp_path / "inbox.db", postgres.create_database()
    Inbox(path)
    with contextlib.closing(sqlite3.connect(path)) as file:
        file.execute("PRAGMA user_version = 2")
    with raises_code("invalid_argument", "format 2"):
        Inbox(path)

    Inbox(lambda: psycopg.connect(url), name="a").counts()
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE hookstamp_inbox_format SET version = 2")
    inbox = Inbox(lambda: psycopg.connect(url), name="a")
    send(inbox, None, status=503)
    with raises_code("invalid_argument", "format 2"):
        inbox.counts()


def test_a_save_notifies_and_a_worker_listens(postgres):
    url = postgres.create_database()
    inbox = Inbox(lambda: psycopg.connect(url), name="a")
    listeners = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query ^@ %s"
    with psycopg.connect(url, autocommit=True) as other:
        other.execute("LISTEN hookstamp_inbox")
        inbox.start()
        wait_until(lambda: other.execute(listeners, ["LISTEN"]).rowcount, "the worker to listen")
        send(inbox, None)
        assert list(other.notifies(timeout=60, stop_after=1))
    inbox.stop()


@pytest.mark.slow
def test_a_connection_that_falls_silent_is_left_for_a_new_one(make_site, postgres):
    site, url = make_site(frameworks.Flask), postgres.create_database()
    add(site, "/hooks", STRIPE, inbox := Inbox(lambda: psycopg.connect(url), name="a"))
    send(inbox, None)
    with psycopg.connect(f"{postgres.url}/postgres") as other:
        savers = "SELECT pid FROM pg_stat_activity WHERE datname = %s AND usename IS NOT NULL"
        ((pid,),) = other.execute(savers, [url.rpartition("/")[2]])
    os.kill(pid, signal.SIGSTOP)
    try:
        assert site.post("/hooks", *event()).status_code == 503
        wait_until(lambda: site.post("/hooks", *event()).is_success, "a new connection")
    finally:
        os.kill(pid, signal.SIGCONT)
    inbox.stop()


def test_a_look_at_the_file_with_sqlite3_loses_nothing(tmp_path):
    """Closing it drops every POSIX lock of the process, and it may then delete the file's log."""
    inbox = Inbox(path := tmp_path / "inbox.db")
    send(inbox, "evt_1")
    with contextlib.closing(sqlite3.connect(path)) as reader:
        assert reader.execute("SELECT count(*) FROM hookstamp_inbox").fetchone() == (1,)
    send(inbox, "evt_2")
    count = "import sys, hookstamp; print(hookstamp.Inbox(sys.argv[1]).counts()['waiting'])"
    assert run_python(count, str(path)) == "2"


@pytest.mark.parametrize("adapter", ["flask", "asgi", "django"])
def test_an_inbox_route_used_as_a_decorator_points_to_on(adapter, tmp_path):
    webhook = importlib.import_module(f"hookstamp.{adapter}").webhook
    with raises_code("invalid_argument", "takes no handler"):

        @webhook(STRIPE, Inbox(tmp_path / "inbox.db"))
        def paid(delivery): ...
