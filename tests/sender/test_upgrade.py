"""Databases of schema 1, which `schema-1/make.py` made with the release, and shared databases."""

import json
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import psycopg
import pytest
from local_sender import BINARY, Sender
from local_servers import wait_until
from sender_support import CheckedApi, path_of, run, sql
from standardwebhooks import Webhook

FIXTURES = Path(__file__).parent / "schema-1"
OPTIONS = ("--dev", "--retention-days", "65535", "--master-key-file", FIXTURES / "master-key.txt")
OLD_TABLES = ("events", "endpoints", "deliveries", "attempts", "endpoint_health", "api_keys")
OLD_TABLES += ("settings", "schema_migrations")


@pytest.fixture
def known(database, receiver):
    """Loads the old database, with this test's receiver in it. Returns what the release knew."""
    kind = database.partition(":")[0]
    if kind == "sqlite":
        shutil.copyfile(FIXTURES / "sqlite.sqlite3", database.removeprefix("sqlite://"))
    else:
        sql(database, (FIXTURES / "postgres.sql").read_text())
    text = (FIXTURES / f"{kind}.json").read_text()
    swap = f"'{json.loads(text)['receiver']}', '{receiver.url}'"
    sql(database, f"UPDATE endpoints SET url = replace(url, {swap})")
    sql(database, f"UPDATE attempts SET report = replace(report, {swap})")
    # The one waiting retry stays in the future, however old the files are.
    sql(database, "UPDATE deliveries SET due_at = due_at * 2 WHERE attempts = 1")
    return json.loads(text.replace(json.loads(text)["receiver"], receiver.url))


def names(database):
    if database.startswith("sqlite"):
        return sql(database, "SELECT name FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY 1")
    public = "relnamespace = 'public'::regnamespace"
    return sql(database, f"SELECT relname FROM pg_class WHERE {public} ORDER BY 1")


def rows(database, tables):
    return {it: sorted(sql(database, f"SELECT * FROM {it}"), key=repr) for it in tables}


def released_fields(answer, released):
    """All but `health`, which moves with the clock."""
    pairs = zip(answer.get("data", [answer]), released.get("data", [released]), strict=True)
    return [{name: item[name] for name in old if name != "health"} for item, old in pairs]


def assert_opens_whole(database, known, receiver, folder):
    endpoints, events = known["endpoints"], known["events"]
    with Sender(database, folder, *OPTIONS) as sender:
        api = CheckedApi(sender, known["keys"]["live"])
        for path, answer in known["answers"].items():
            now = api.call("GET", path)
            assert released_fields(now, answer) == released_fields(answer, answer), path
        operator = CheckedApi(sender, sender.create_operator_key("live"))
        tenants = {it["id"]: it["endpoints"] for it in operator.listed("/v1/tenants")}
        count = len(api.listed("/v1/webhook-endpoints"))
        assert tenants[api.call("GET", "/v1/key")["tenant"]] == count
        assert api.listed("/v1/events?type=dead")[0]["id"] == events["dead"]
        assert CheckedApi(sender, known["keys"]["revoked"]).request("GET", "/v1/key").status == 401
        publisher = CheckedApi(sender, known["keys"]["publisher"])
        assert publisher.call("GET", "/v1/key")["scopes"] == ["events:write"]
        repeat = {"type": "dead", "data": {"n": 0}}, {"Idempotency-Key": "0"}
        assert api.call("POST", "/v1/events", *repeat)["id"] == events["dead"]

        for name in ("gone", "paused"):
            api.call("PATCH", path_of(endpoints[name]), {"enabled": True})
        assert api.call("POST", path_of(endpoints["dead"], "/dead-letters/replay"))["replayed"] == 1
        sql(database, "UPDATE hookstamp_deliveries SET due_at = 0 WHERE attempts = 1")
        new = api.publish("署名")
        requests = receiver.wait_for(7)
        assert api.attempts(endpoints["later"], 2)[1]["attempt"] == 2
    assert {(request.path[1:], request.json["id"]) for request in requests} == {
        *((name, events[name]) for name in ("dead", "gone", "later")),
        *(("paused", event_id) for event_id in (events["waits"], events["署名"], new)),
        ("healthy", new),
    }
    for request in requests:
        if request.path != "/dead":
            Webhook(endpoints[request.path[1:]]["secret"]).verify(request.body, request.headers)


def test_a_released_database_opens_whole(database, known, receiver, tmp_path, postgres):
    health = sql(database, "SELECT * FROM endpoint_health")
    assert run("keys", "list", "--db", database).returncode == 0
    kept = "SELECT * FROM hookstamp_endpoint_health WHERE endpoint_id LIKE 'ep%'"
    assert sorted(sql(database, kept)) == sorted(health)
    assert_opens_whole(database, known, receiver, tmp_path)

    is_sqlite = database.startswith("sqlite")
    new = f"sqlite://{tmp_path}/new.db" if is_sqlite else postgres.create_database()
    run("keys", "create", "--db", new, "--tenant=a", "--mode=test", check=True)
    assert names(database) == names(new)
    assert all(name.startswith("hookstamp_") for (name,) in names(new))


def kill_while_writing(database, written):
    """The kernel ends the command when SQLite's log passes that many bytes."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (written, written))

    assert run("keys", "list", "--db", database, preexec_fn=limit).returncode == -signal.SIGXFSZ


def kill_before_the_last_statement(database):
    with psycopg.connect(database) as reader:
        reader.execute("SELECT * FROM schema_migrations")
        with subprocess.Popen([BINARY, "keys", "list", "--db", database]) as migrating:
            waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
            wait_until(lambda: sql(database, waiting), "the migration to wait for the reader")
            migrating.kill()


def test_an_upgrade_killed_halfway_loses_nothing(database, known, receiver, tmp_path):
    before = names(database), rows(database, OLD_TABLES)
    if database.startswith("sqlite"):
        for written in (40_000, 80_000, 120_000):
            kill_while_writing(database, written)
    else:
        kill_before_the_last_statement(database)
    assert (names(database), rows(database, OLD_TABLES)) == before
    assert_opens_whole(database, known, receiver, tmp_path)


def test_an_applications_own_tables_are_never_touched(database, serve, receiver):
    for table in OLD_TABLES:
        sql(database, f"CREATE TABLE {table} (version BIGINT PRIMARY KEY, applied_at BIGINT)")
        sql(database, f"INSERT INTO {table} VALUES (1, 2)")
    before = names(database), rows(database, OLD_TABLES)
    assert "no database of Hookstamp's" in run("keys", "list", "--db", database).stderr
    assert names(database) == before[0]

    api = serve("--dev")
    endpoint = api.add_endpoint(receiver.url)
    api.publish()
    api.attempts(endpoint, 1)
    assert set(before[0]) < set(names(database))
    assert rows(database, OLD_TABLES) == before[1]
