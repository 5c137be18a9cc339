"""`serve --outbox`: what becomes of a row."""

import psycopg
import pytest
from hookstamp.client import Client, enqueue, outbox_schema
from local_sender import Sender
from local_servers import PostgresServer, free_port, wait_until
from prometheus_client.parser import text_string_to_metric_families
from sender_support import run, sql

INSERT = "INSERT INTO hookstamp_outbox (tenant, mode, type, data, id)"
ASLEEP = (
    "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


def subscribe(sender, receiver, tenant="acme", mode="test"):
    client = Client(sender.url, sender.create_key(tenant, mode))
    client.create_endpoint(url=f"{receiver.url}/{mode}/{tenant}")
    return client


def write(url, data, tenant="acme", mode="test", **options):
    with psycopg.connect(url) as db:
        enqueue(db, "a.b", data, tenant=tenant, mode=mode, **options)


def wait_until_relayed(url):
    waiting = "SELECT 1 FROM hookstamp_outbox WHERE error IS NULL LIMIT 1"
    wait_until(lambda: not sql(url, waiting), "the outbox to empty")


def figures(client):
    families = text_string_to_metric_families(client.get_metrics())
    samples = {it.name: it.value for family in families for it in family.samples}
    prefix = "hookstamp_outbox_"
    return {name.removeprefix(prefix): it for name, it in samples.items() if prefix in name}


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.parametrize(
    ("through", "way"), [("postgres", "listening to"), ("pgbouncer", "polling")]
)
def test_a_row_reaches_its_own_tenant_and_mode(
    request, serve, postgres, outbox, receiver, through, way
):
    url = outbox.replace(postgres.url, request.getfixturevalue(through).url)
    sender = serve(HOOKSTAMP_OUTBOX=url)
    spaces = [("acme", "test"), ("acme", "live"), ("other", "test")]
    for space in spaces:
        subscribe(sender, receiver, *space)
    data = '{"n": 1.0, "big": 12345678901234567890123, "text": "é\\u0000"}'.encode()
    for count, space in enumerate(spaces, 1):
        write(url, data, *space)
        arrived = receiver.wait_for(count)[-1]
        assert arrived.path == "/{1}/{0}".format(*space)
        assert arrived.body.endswith(b'"data":' + data + b"}")
    wait_until(lambda: not sql(url, "SELECT 1 FROM hookstamp_outbox"), "the rows to go")
    assert len(receiver.requests) == len(spaces)
    assert f"{way} the outbox" in sender.log.read_text()
    assert "cannot relay" not in sender.log.read_text()
    if through == "pgbouncer":
        assert sql(url, ASLEEP) == []


def test_a_late_commit_is_relayed_and_a_rollback_is_not(serve, outbox, receiver):
    subscribe(serve("--outbox", outbox), receiver)
    with psycopg.connect(outbox) as late, psycopg.connect(outbox) as undone:
        enqueue(late, "a.b", "late", tenant="acme", mode="test")
        enqueue(undone, "a.b", "undone", tenant="acme", mode="test")
        write(outbox, "early")
        receiver.wait_for(1)
        undone.rollback()
    wait_until_relayed(outbox)
    assert [it.json["data"] for it in receiver.wait_for(2)] == ["early", "late"]


def test_writers_notify_only_while_a_relay_sleeps(serve, outbox):
    with psycopg.connect(outbox, autocommit=True) as listener:
        listener.execute("LISTEN hookstamp_outbox")

        def is_announced():
            write(outbox, 1)
            listener.execute("SELECT 1")
            return bool(list(listener.notifies(timeout=0)))

        assert not is_announced()
        serve("--outbox", outbox)
        wait_until(is_announced, "a notification")


def test_no_relay_sleeps_while_a_quiet_writer_is_at_work(serve, outbox, database):
    sql(outbox, outbox_schema())
    with psycopg.connect(outbox) as quiet:
        enqueue(quiet, "a.b", 1, tenant="acme", mode="test")
        serve("--outbox", outbox)
        for _ in range(3):
            write(outbox, 2)
            wait_until_relayed(outbox)
            assert sql(outbox, ASLEEP) == []
    wait_until(lambda: sql(outbox, ASLEEP), "the relay to sleep")
    wait_until_relayed(outbox)
    assert sql(database, "SELECT count(*) FROM hookstamp_events") == [(4,)]


def test_bad_rows_are_set_aside_and_can_be_mended(serve, outbox, receiver):
    sender = serve("--outbox", outbox, "--max-request-bytes", "1024")
    client = subscribe(sender, receiver)
    bad = {
        "'', 'test', 'a.b', '1', NULL": "tenant: ",
        "'acme ', 'test', 'a.b', '1', NULL": "tenant: ",
        "repeat('a', 100000), 'test', 'a.b', '1', NULL": "tenant: ",
        "'acme', 'test', 'a.*', '1', NULL": "type: ",
        "'acme', 'test', repeat('a', 256), '1', NULL": "type: ",
        "'acme', 'test', 'a.b', '1, \"x\": 2', NULL": "data: it is not valid JSON",
        "'acme', 'test', 'a.b', '', NULL": "data: it is not valid JSON",
        "'acme', 'test', 'a.b', repeat('1', 1025), NULL": "data: it is larger",
        "'acme', 'test', 'a.b', '1', 'a b'": "id: ",
        "'acme', 'Test', 'a.b', '\"mended\"', NULL": "mode: ",
    }
    good = "'acme', 'test', 'a.b', json_build_object('n', 1), NULL"
    sql(outbox, f"{INSERT} VALUES ({'), ('.join(bad)}); {INSERT} VALUES ({good})")
    assert receiver.wait_for(1)[0].json["data"] == {"n": 1}
    wait_until_relayed(outbox)
    errors = sql(outbox, "SELECT error FROM hookstamp_outbox ORDER BY number")
    for (error,), start in zip(errors, bad.values(), strict=True):
        assert error.startswith(start)
    counts = {"relayed_total": 1, "errors_total": 0, "waiting": 0, "oldest_seconds": 0}
    wait_until(lambda: figures(client) == {**counts, "set_aside": len(bad)}, "the figures")
    assert "set aside rows of the outbox" in sender.log.read_text()

    sql(outbox, "UPDATE hookstamp_outbox SET mode = 'test', error = NULL WHERE mode = 'Test'")
    assert receiver.wait_for(2)[1].json["data"] == "mended"


def test_an_own_id_makes_one_event_in_a_shared_database(postgres, tmp_path, receiver):
    url = postgres.create_database()
    write(url, "first", id="in_1-paid")
    with Sender(url, tmp_path, "--dev", "--outbox", url) as sender:
        wait_until_relayed(url)
        client = subscribe(sender, receiver)
        write(url, "first", id="in_1-paid")
        write(url, "another", id="in_1-paid")
        write(url, "second", id="in_2-paid")
        assert receiver.wait_for(1)[0].headers["webhook-id"] == "in_2-paid"
        wait_until_relayed(url)
        assert [it["id"] for it in client.list_events()["data"]] == ["in_2-paid", "in_1-paid"]
    reason = "id: it was used for an event with another type or data"
    assert sql(url, "SELECT data, error FROM hookstamp_outbox") == [('"another"', reason)]


def test_a_row_that_could_not_be_deleted_makes_no_second_event(serve, outbox, database, receiver):
    client = subscribe(serve("--outbox", outbox), receiver)
    sql(outbox, "CREATE TABLE holds (number bigint REFERENCES hookstamp_outbox)")
    row = f"{INSERT} VALUES ('acme', 'test', 'a.b', '1', NULL) RETURNING number"
    sql(outbox, f"WITH added AS ({row}) INSERT INTO holds SELECT number FROM added")
    wait_until(lambda: figures(client)["errors_total"] >= 2, "two tries")
    wait_until(lambda: figures(client).get("oldest_seconds", 0) > 0, "the row's age")
    sql(outbox, "DELETE FROM holds")
    wait_until_relayed(outbox)
    assert sql(database, "SELECT count(*) FROM hookstamp_events") == [(1,)]


def test_a_tenants_backlog_holds_up_no_other(serve, outbox, database):
    sql(outbox, outbox_schema())
    sql(outbox, f"{INSERT} SELECT 'busy', 'test', 'a', n, NULL FROM generate_series(1, 5000) n")
    sql(outbox, f"{INSERT} SELECT n, 'test', 'quiet', n, NULL FROM generate_series(1, 20) n")
    serve("--outbox", outbox)
    wait_until_relayed(outbox)
    types = [it for (it,) in sql(database, "SELECT type FROM hookstamp_events ORDER BY rowid")]
    assert len(types) == 5020
    assert types[:2100].count("quiet") == 20


@pytest.mark.slow
def test_large_rows_come_a_few_at_a_time(serve, outbox, database):
    sender = serve("--outbox", outbox)
    large = "'acme', 'test', 'a', to_json(repeat('x', 1000000)), NULL"
    sql(outbox, f"{INSERT} SELECT {large} FROM generate_series(1, 100)")
    wait_until_relayed(outbox)
    assert sql(database, "SELECT count(*) FROM hookstamp_events") == [(100,)]
    assert sender.peak_megabytes() < 100


def test_it_outlasts_a_crash_of_the_applications_database(serve, receiver):
    with PostgresServer() as postgres:
        url = postgres.create_database()
        client = subscribe(serve("--outbox", url), receiver)
        postgres.stop()
        client.publish("a.b", "through the API")
        wait_until(lambda: "waiting" not in figures(client), "the count to be withdrawn")
        postgres.start()
        write(url, "after a stop")
        receiver.wait_for(2)
        postgres.crash_and_restart()
        write(url, "after a crash")
        assert receiver.wait_for(3)[2].json["data"] == "after a crash"


def test_what_cannot_be_relayed_stops_the_start(database, outbox):
    def refusal(url):
        ended = run("serve", "--db", database, "--listen", "127.0.0.1:0", "--outbox", url)
        assert ended.returncode != 0
        assert "hunter2" not in ended.stderr
        return ended.stderr

    assert "--outbox takes a postgres:// URL" in refusal("mysql://me:hunter2@127.0.0.1/app")
    assert "refused" in refusal(f"postgres://me:hunter2@127.0.0.1:{free_port()}/app")
    sql(outbox, "CREATE ROLE lowly LOGIN")
    lowly = outbox.replace("//hookstamp@", "//lowly:hunter2@")
    assert "run the SQL from outbox_schema" in refusal(lowly)
    sql(outbox, outbox_schema())
    assert "permission denied" in refusal(lowly)
    sql(outbox, "COMMENT ON TABLE hookstamp_outbox IS 'Hookstamp outbox, format 2'")
    assert "is in format 2" in refusal(outbox)
