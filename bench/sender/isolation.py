"""Times a quiet tenant's events beside each trouble, from the moment that the server starts."""

import statistics
import time

from harness import Bench, Row, run
from local_servers import wait_until
from sender_troubles import TROUBLES, NodeReceiver, Troubles

EVENTS_A_SECOND = 100
SECONDS_EACH, SECONDS_TOGETHER = 2, 12
SLOW_EVENTS = 12_000


def beside(bench: Bench, names: list[str], seconds: int) -> tuple[list[float], float]:
    """The delays in milliseconds, in the order of publishing, and the server's peak memory."""
    sender, receiver, count = bench.sender(), NodeReceiver(bench.folder), seconds * EVENTS_A_SECOND
    # The quiet tenant has a receiver to itself, as it would have.
    with NodeReceiver(bench.folder) as quiet:
        troubles = Troubles(sender, receiver.url)
        key = troubles.prepare(names, quiet.url)
        with receiver, sender, troubles:
            steps = troubles.begin()
            bench.load("steady", sender, [key], count)
            wait_until(lambda: len(quiet.report()["quiet"]) >= count, "the quiet events")
            for step in steps:
                step.result()
            troubles.end()
            memory = sender.peak_megabytes()
        times = sorted((event["data"], event["at"]) for event in quiet.report()["quiet"])
    return [arrived - due for due, arrived in times], memory


def slow_endpoint(bench: Bench) -> float:
    """The microseconds for each delivery of a backlog, from a cold start."""
    sender = bench.sender()
    Troubles(sender, bench.receiver.url).prepare(["slow_answers"])
    with sender:
        began = time.perf_counter()
        bench.receiver.get(f"/until/{SLOW_EVENTS}")
        return (time.perf_counter() - began) * 1e6 / SLOW_EVENTS


def percentile_99(delays: list[float]) -> float:
    return statistics.quantiles(delays, n=100, method="inclusive")[98]


def measure(bench: Bench) -> list[Row]:
    case, rows = "a quiet tenant's delay at the 99th percentile", []
    for name in TROUBLES:
        delays, _ = beside(bench, [name], SECONDS_EACH)
        rows.append((percentile_99(delays), name.replace("_", " ")))
    worst, trouble = max(rows)
    delays, memory = beside(bench, TROUBLES, SECONDS_TOGETHER)
    at_first = percentile_99(delays[:EVENTS_A_SECOND])
    slow = "an endpoint that answers in 200 ms"
    return [
        bench.figure(
            f"{case}, the worst single trouble", worst, "ms", 1000, note=f"It was: {trouble}."
        ),
        bench.figure(f"{case}, all troubles together", percentile_99(delays), "ms", 1000),
        bench.figure(f"{case}, all troubles, in a restart's first second", at_first, "ms", 1000),
        bench.figure("the server's peak memory, all troubles together", memory, "MB", 200),
        bench.ratio(slow, slow_endpoint(bench), "2,000 a second", 500, target=1),
    ]


if __name__ == "__main__":
    run(measure, "sender-isolation")
