"""Times the shapes that real use has, and the same with ten times as much in the database."""

import statistics
import time
from dataclasses import dataclass

from harness import DATA, DATA_BYTES, Bench, Row, run
from local_sender import Api, Sender
from sender_seed import DAY_MS, Seeder
from sender_troubles import WIDE

ROUNDS = 2
TENANTS, ENDPOINTS_EACH, TENANT_EVENTS = 1000, 3, 2000
ONE_ENDPOINT_EVENTS = 5000
# Of the tenant whose lists are timed: its endpoints, and its events in each of three states.
LISTED_ENDPOINTS, LISTED_EVENTS = 1000, 5000


@dataclass(frozen=True)
class Filled:
    sender: Sender
    tenant_keys: list[str]
    lister: Api
    lists: dict[str, str]


def fill(bench: Bench, scale: int) -> Filled:
    sender, url, keys = bench.sender(), bench.receiver.url, []
    with Seeder(sender) as seed:
        for tenant in range(TENANTS * scale):
            keys.append(seed.key(str(tenant)))
            for number in range(tenant * ENDPOINTS_EACH, (tenant + 1) * ENDPOINTS_EACH):
                seed.endpoint(
                    str(tenant), f"{url}/{f'count/{number}' if number % 10 else 'status/500'}"
                )
        listed = [seed.endpoint("listed", url) for _ in range(LISTED_ENDPOINTS * scale)]
        for _ in range(LISTED_EVENTS * scale):
            event = seed.event("listed", DATA)
            seed.attempt(event, listed[0])
            seed.owe("listed", event, listed[1], DAY_MS)
            seed.owe("listed", event, listed[2], None)
        lister = Api(sender, seed.key("listed"))
    lists = {
        "endpoints": "/v1/webhook-endpoints",
        "attempts": f"/v1/webhook-endpoints/{listed[0]}/deliveries",
        "dead letters": "/v1/dead-letters",
        "an endpoint's dead letters": f"/v1/dead-letters?endpointId={listed[2]}",
    }
    return Filled(sender, keys[:TENANTS], lister, lists)


def list_microseconds(filled: Filled, name: str) -> float:
    began = time.perf_counter()
    answer = filled.lister.request("GET", filled.lists[name])
    took = time.perf_counter() - began
    assert len(answer.json["data"]) == 50
    return took * 1e6


def measure(bench: Bench) -> list[Row]:
    usual, tenfold = fill(bench, 1), fill(bench, 10)
    with Seeder(usual.sender) as seed:
        one_key, wide_key = seed.key("one"), seed.key("wide")
        seed.endpoint("one", f"{bench.receiver.url}/count")
        for number in range(WIDE):
            seed.endpoint("wide", f"{bench.receiver.url}/count/{number}")
    delivered = TENANT_EVENTS * ENDPOINTS_EACH * 9 // 10
    loads = [
        (usual.sender, [one_key], ONE_ENDPOINT_EVENTS, ONE_ENDPOINT_EVENTS),
        (usual.sender, [wide_key], 1, WIDE),
        *((it.sender, it.tenant_keys, TENANT_EVENTS, delivered) for it in (usual, tenfold)),
    ]
    rows, scaled = [], "ten times the endpoints, history and backlog"
    with usual.sender, tenfold.sender:
        for name in usual.lists:
            pairs = [[list_microseconds(it, name) for it in (tenfold, usual)] for _ in range(100)]
            large, small = map(statistics.median, zip(*pairs, strict=True))
            rows.append(
                bench.ratio(f"listing {name}, {scaled}", large, "a tenth", small, target=0.8)
            )
        rounds = [[bench.load("rate", *load)[0] for load in loads] for _ in range(ROUNDS)]
        memory = max(it.sender.peak_megabytes() for it in (usual, tenfold))
    one, wide, tenants, more = (min(times) for times in zip(*rounds, strict=True))

    case, peer, size = "1,000 tenants", "one healthy endpoint", {"bytes": DATA_BYTES}
    note = "Three endpoints each. A tenth answer 500, and their attempts are not counted."
    return [
        bench.ratio(case, tenants, peer, one, target=0.7, note=note, **size),
        bench.ratio("a fan-out to 10,000", wide, peer, one, target=0.7, **size),
        bench.ratio(f"{case}, {scaled}", more, "a tenth", tenants, target=0.8, **size),
        *rows,
        bench.figure("the server's peak memory in these shapes", memory, "MB", 200),
    ]


if __name__ == "__main__":
    run(measure, "sender-shapes")
