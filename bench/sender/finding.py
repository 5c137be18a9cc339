"""How long finding an event, or a page of any list, takes among five million events.

The older half is one tenant's, and the rest belong to 5,000 others, so that a search in the wrong
order would have millions of rows to pass over.
"""

import contextlib
import http.client
import json
import os
import sqlite3
import statistics
import time
from datetime import UTC, datetime

import psycopg
from harness import Bench, Row, run
from local_sender import Sender
from sender_seed import REPORT, Seeder

EVENTS = int(os.environ.get("BENCH_EVENTS", "5000000"))
TENANTS = 5000
ENDPOINTS = 1000
# Of the large tenant's events, this many have an attempt, and as many again wait or are dead.
TRIED = EVENTS // 25
LIMIT_MS = 20
RUNS = 31


def fill(sender: Sender) -> tuple[list[str], int]:
    """Returns the large tenant's endpoints, and the time of the first event."""
    with Seeder(sender) as seed:
        endpoints = [seed.endpoint("large", sender.url, paused=True) for _ in range(ENDPOINTS)]
        names = ["large", *(f"tenant-{number}" for number in range(TENANTS))]
        seed.rows["tenants"] = [("test", name, seed.now, 0) for name in names]
    start = seed.now - EVENTS

    is_sqlite = sender.database.startswith("sqlite://")
    hexadecimal = "printf('%012x', {})" if is_sqlite else "lpad(to_hex({}), 12, '0')"
    suffix = f"{hexadecimal.format(f'{start} + n')} || '{0:020}'"
    first = int(endpoints[0][-12:], 16)
    # One endpoint has half of the deliveries.
    place = f"{first} + n % 2 * (n / 2 % {ENDPOINTS})"
    endpoint = f"'{endpoints[0][:-12]}' || {hexadecimal.format(place)}"

    def for_each(count: int, columns: str) -> str:
        numbers = f"numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})"
        return f"WITH RECURSIVE {numbers} SELECT {columns} FROM numbers"

    space = f"CASE WHEN n < {EVENTS // 2} THEN 'large' ELSE 'tenant-' || (n % {TENANTS}) END"
    kind = "CASE WHEN n < 100 THEN 'rare' ELSE 'type.' || (n % 41) END"
    own_id = "CASE WHEN n % 10 = 0 THEN 'own-' || n END"
    statements = [
        "INSERT INTO hookstamp_events (id, space, type, created_at, correlation_id, data, own_id) "
        + for_each(
            EVENTS - 1,
            f"'evt_' || {suffix}, 'test:' || {space}, {kind}, {start} + n, "
            f"'seed', '{{}}', {own_id}",
        ),
        "INSERT INTO hookstamp_attempts "
        + for_each(
            TRIED, f"{endpoint}, 'att_' || {suffix}, 'evt_' || {suffix}, {start}, '{REPORT}'"
        ),
        "INSERT INTO hookstamp_deliveries "
        "(event_id, endpoint_id, space, correlation_id, started_at, due_at) "
        + for_each(
            TRIED,
            f"'evt_' || {suffix}, {endpoint}, 'test:large', 'seed', {start}, "
            f"CASE WHEN n % 3 = 0 THEN {start} + n END",
        ),
    ]
    if is_sqlite:
        file = sqlite3.connect(sender.database.removeprefix("sqlite://"))
        with contextlib.closing(file), file:
            file.execute("PRAGMA cache_size = -1000000")
            for statement in statements:
                file.execute(statement)
    else:
        with psycopg.connect(sender.database) as connection:
            for statement in statements:
                connection.execute(statement.encode())
    return endpoints, start


def measure(bench: Bench) -> list[Row]:
    sender = bench.sender()
    endpoints, start = fill(sender)
    headers = {"Authorization": f"Bearer {sender.create_operator_key()}"}

    def iso(number: int) -> str:
        return datetime.fromtimestamp((start + number) / 1000, UTC).strftime("%FT%T.%fZ")

    def median_ms(path: str, tenant: str = "large") -> float:
        times = []
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as client:
            for number in range(RUNS):
                began = time.perf_counter()
                # Another event each time, so that none is found in a cache.
                event = number * (TRIED // RUNS // 10) * 10
                target = path.format(own=f"own-{event}", id=f"evt_{start + event + 1:012x}{0:020}")
                client.request("GET", target, headers={**headers, "Hookstamp-Tenant": tenant})
                answer = client.getresponse()
                body = answer.read()
                times.append((time.perf_counter() - began) * 1000)
                found = json.loads(body)
                if answer.status != 200 or not found.get("deliveries", found.get("data")):
                    raise RuntimeError(f"{target} found nothing: {body!r}")
        return statistics.median(times)

    busy = f"/v1/webhook-endpoints/{endpoints[0]}"
    with Sender(sender.database, bench.folder, "--dev") as server:
        by_id = [median_ms("/v1/events/{id}"), median_ms("/v1/events/{own}")]
        paths = [
            "/v1/events",
            "/v1/events?type=rare",
            "/v1/events?type=type.7",
            f"/v1/events?since={iso(EVENTS // 10)}&until={iso(EVENTS // 5)}",
            "/v1/events/{id}/deliveries",
            "/v1/event-types",
            "/v1/dead-letters",
            f"/v1/dead-letters?endpointId={endpoints[0]}",
            "/v1/webhook-endpoints",
            f"/v1/webhook-endpoints?cursor={endpoints[50]}",
            "/v1/webhook-endpoints?state=paused",
            f"{busy}/deliveries",
            f"{busy}/deliveries?eventId={{own}}",
            f"{busy}/waiting",
            "/v1/tenants",
            f"/v1/tenants?search={TENANTS - 1}",
        ]
        pages = {path: median_ms(path) for path in paths}
        pages["/v1/events of a small tenant"] = median_ms("/v1/events", "tenant-7")
    for path, milliseconds in pages.items():
        print(f"{bench.name}: {milliseconds:6.1f} ms  {path}")
    among = f"among {EVENTS:,} events"
    return [
        bench.figure(f"find an event by id {among}", max(by_id), "ms", LIMIT_MS),
        bench.figure(f"a page of the slowest list {among}", max(pages.values()), "ms", LIMIT_MS),
    ]


if __name__ == "__main__":
    run(measure, "sender-finding")
