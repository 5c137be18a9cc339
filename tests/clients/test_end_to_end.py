"""From a company's transaction to its customer's, through two relays that keep being killed."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from flask import Flask
from hookstamp import Inbox, Webhook
from hookstamp.client import Client, enqueue
from hookstamp.flask import webhook
from local_servers import wait_until
from psycopg_pool import ConnectionPool
from sender_support import sql, wait_until_nothing_is_owed
from werkzeug.serving import make_server

WRITERS = 4
# A hundred tries, about a second apart, so that a slow machine makes no dead letter.
PATIENT = "--retry-waits", ",".join(["10d"] * 100), "--endpoint-concurrency", "16"


class Customer:
    """An inbox whose handler writes each order that it is sent, with nothing to stop a double."""

    def __init__(self, url, client):
        sql(url, "CREATE TABLE seen (number integer, event text)")
        self.pool = ConnectionPool(url, min_size=6, open=True)
        self.inbox = Inbox(self.pool, name="orders", database=self.pool)
        app = Flask(__name__)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.server.socket.listen(1024)
        endpoint = client.create_endpoint(url=f"http://127.0.0.1:{self.server.port}/hooks")
        app.post("/hooks")(webhook(Webhook(endpoint["secret"], scheme="bona-fide"), self.inbox))

        @self.inbox.on("bona-fide", "order.placed")
        def placed(delivery):
            values = delivery.json()["data"], delivery.id
            delivery.db.execute("INSERT INTO seen VALUES (%s, %s)", values)

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.inbox.start()
        return self

    def __exit__(self, *exception):
        self.server.shutdown()
        self.inbox.stop()
        self.pool.close()


def place_orders(url, numbers):
    """Every fifth is rolled back. Every seventh stays open while later ones commit."""

    def end(db, number):
        db.rollback() if number % 5 == 0 else db.commit()

    with psycopg.connect(url) as prompt, psycopg.connect(url) as late:
        held = None
        for number in numbers:
            is_late = number % 7 == 0
            if is_late and held is not None:
                end(late, held)
            db = late if is_late else prompt
            db.execute("INSERT INTO orders VALUES (%s)", [number])
            enqueue(db, "order.placed", number, tenant="acme", mode="test")
            if is_late:
                held = number
            else:
                end(db, number)
        if held is not None:
            end(late, held)


def kill_after_publishing(relays, url, database, place):
    """Stalls the relays' DELETE, and kills both while a row is an event and is still a row."""
    events = "SELECT count(*) FROM hookstamp_events"
    stalled = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted"
    with psycopg.connect(url) as blocker:
        blocker.execute("SELECT pg_advisory_xact_lock(7)")
        place()
        wait_until(lambda: sql(url, stalled), "a relay to reach its DELETE")
        assert sql(database, events) != [(0,)]
        for relay in relays:
            relay.stop()
        # PostgreSQL would go on to the COMMIT that came with the DELETE.
        waiters = stalled.replace("SELECT 1", "SELECT pg_terminate_backend(pid, 60000)")
        sql(url, waiters)
    for relay in relays:
        relay.start()


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.parametrize(
    ("transactions", "kills"), [(400, 4), pytest.param(10_000, 40, marks=pytest.mark.slow)]
)
def test_each_committed_row_is_written_once(
    serve, database, postgres, pgbouncer, outbox, transactions, kills
):
    pooled = outbox.replace(postgres.url, pgbouncer.url)
    relays = [serve("--outbox", url, *PATIENT) for url in (outbox, pooled)]
    sql(
        outbox,
        """CREATE TABLE orders (number integer);
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN OLD; END $$;
        CREATE TRIGGER stall BEFORE DELETE ON hookstamp_outbox
            FOR EACH ROW EXECUTE FUNCTION stall()""",
    )
    theirs = postgres.create_database()
    client = Client(relays[0].url, relays[0].create_key())
    with Customer(theirs, client) as customer, ThreadPoolExecutor(WRITERS) as writers:
        share = transactions // kills
        first, *others = (range(start, start + share) for start in range(0, transactions, share))
        kill_after_publishing(relays, outbox, database, lambda: place_orders(outbox, first))
        for numbers in others:
            parts = [numbers[start::WRITERS] for start in range(WRITERS)]
            writing = [writers.submit(place_orders, outbox, part) for part in parts]
            begun = f"SELECT 1 FROM orders WHERE number > {numbers[share // 4]} LIMIT 1"
            wait_until(lambda: sql(outbox, begun), "the writers")  # noqa: B023
            victim = random.choice(relays)
            victim.stop()
            victim.start()
            for work in writing:
                work.result()
        wait_until(lambda: not sql(outbox, "SELECT 1 FROM hookstamp_outbox LIMIT 1"), "the relays")
        if transactions < 1000:
            # The short run does not wait for the claims of the killed to lapse.
            sql(database, "UPDATE hookstamp_deliveries SET due_at = 1 WHERE claim IS NOT NULL")
        wait_until_nothing_is_owed(database, 300)
        committed = [number for number in range(transactions) if number % 5]
        wait_until(lambda: customer.inbox.counts()["done"] >= len(committed), "the inbox", 300)
        assert sum(customer.inbox.counts().values()) == len(committed)

    assert [it for (it,) in sql(outbox, "SELECT number FROM orders ORDER BY 1")] == committed
    events = sorted(sql(database, "SELECT CAST(data AS integer), id FROM hookstamp_events"))
    assert [number for number, _ in events] == committed
    assert sorted(sql(theirs, "SELECT number, event FROM seen")) == events
