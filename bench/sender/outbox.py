"""Times `hookstamp serve --outbox` from commit to delivery, against the HTTP API."""

import json
import statistics
import subprocess
from pathlib import Path

from harness import DATA, DATA_BYTES, Bench, Row, run
from local_sender import Api, Sender
from local_servers import PgBouncer, PostgresServer

ROUNDS = 3
EVENTS_PER_ROUND = 10_000
IDLE_EVENTS = 100


def write(bench: Bench, mode: str, outbox: str, count: int) -> list[float]:
    job = {"mode": mode, "outbox": outbox, "receiver": bench.receiver.url, "data": DATA}
    command = ["node", str(Path(__file__).with_name("outbox_load.mjs"))]
    text = json.dumps({**job, "count": count})
    times: list[float] = json.loads(
        subprocess.check_output(command, input=text, text=True, timeout=600)
    )
    return times


def measure_through(bench: Bench, outbox: str, way: str) -> list[Row]:
    with Sender(bench.new_database(), bench.folder, "--dev", "--outbox", outbox) as sender:
        key = sender.create_key()
        Api(sender, key).add_endpoint(f"{bench.receiver.url}/count")
        idle = statistics.median(write(bench, "idle", outbox, IDLE_EVENTS)) / 1000
        rounds = [
            (
                write(bench, "rate", outbox, EVENTS_PER_ROUND)[0],
                bench.load("rate", sender, [key], EVENTS_PER_ROUND)[0],
            )
            for _ in range(ROUNDS)
        ]
    ours, api = (min(times) for times in zip(*rounds, strict=True))
    note = "The rows are committed together, so this times the relay and not their writers."
    case = f"outbox{way} to delivery"
    return [
        bench.ratio(case, ours, "the HTTP API", api, target=1, note=note, bytes=DATA_BYTES),
        bench.figure(f"outbox{way}, median from commit to delivery when idle", idle, "ms", 20),
    ]


def main() -> None:
    with PostgresServer() as postgres, PgBouncer(postgres) as pgbouncer:
        ways: dict[str, PostgresServer | PgBouncer] = {
            "": postgres,
            " through PgBouncer": pgbouncer,
        }

        def measure(bench: Bench) -> list[Row]:
            return [
                row
                for way, server in ways.items()
                for row in measure_through(bench, server.create_database(), way)
            ]

        run(measure, "sender-outbox")


if __name__ == "__main__":
    main()
