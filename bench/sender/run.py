"""Times `hookstamp serve` from publish to delivery at one healthy endpoint."""

import statistics

from harness import DATA, DATA_BYTES, Bench, Row, run
from sender_seed import Seeder

ROUNDS = 4
EVENTS_PER_ROUND = 10_000
IDLE_EVENTS = 100
# A million deliveries: most wait for a paused endpoint, the rest are due at one that never answers.
BACKLOG_EVENTS, PAUSED_ENDPOINTS, HANGING_ENDPOINTS = 50_000, 18, 2


def fill(seed: Seeder, url: str) -> None:
    endpoints = [
        seed.endpoint("acme", url, ["seeded"], paused=index >= HANGING_ENDPOINTS)
        for index in range(PAUSED_ENDPOINTS + HANGING_ENDPOINTS)
    ]
    for _ in range(BACKLOG_EVENTS):
        event = seed.event("acme", DATA)
        for endpoint in endpoints:
            seed.owe("acme", event, endpoint)


def measure(bench: Bench) -> list[Row]:
    empty, backlogged = senders = bench.sender(), bench.sender()
    clients = []
    for sender in senders:
        with Seeder(sender) as seed:
            seed.endpoint("acme", f"{bench.receiver.url}/count", ["timed"])
            clients.append((sender, [seed.key("acme")]))
            if sender is backlogged:
                fill(seed, f"{bench.receiver.url}/hang")

    with empty, backlogged:
        rounds = [
            [bench.load("rate", *it, EVENTS_PER_ROUND)[0] for it in [(None, [""]), *clients]]
            for _ in range(ROUNDS)
        ]
        bare, ours, ours_backlogged = (min(times) for times in zip(*rounds, strict=True))
        idle, idle_backlogged = (
            statistics.median(bench.load("idle", *it, IDLE_EVENTS)) / 1000 for it in clients
        )
        memory = backlogged.peak_megabytes()

    case, waiting = "publish to delivery", "a million waiting"
    client = "Node's http on 64 connections, to a Node receiver that only counts."
    noise = "The aim is 1; the target leaves a tenth for noise."
    size = {"bytes": DATA_BYTES}
    return [
        bench.ratio(case, ours, "bare keep-alive client", bare, target=0.25, note=client, **size),
        bench.ratio(
            f"{case}, {waiting}",
            ours_backlogged,
            "none waiting",
            ours,
            target=0.9,
            note=noise,
            **size,
        ),
        bench.figure("median delay when idle", idle, "ms", 10),
        bench.figure(f"median delay when idle, {waiting}", idle_backlogged, "ms", 10),
        bench.figure(f"the server's peak memory, {waiting}", memory, "MB", 100),
    ]


if __name__ == "__main__":
    run(measure, "sender")
