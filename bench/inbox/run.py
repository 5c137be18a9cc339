"""Times the inbox against job queues, when idle, and with a backlog.

Writes bench/results/inbox.json. Name frameworks or parts on the command line to print only those.
"""

import contextlib
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from backlog import fill
from load import BODY, ROOT, send, write_signatures
from local_servers import PostgresServer
from stack import Stack

ROUNDS, SECONDS = 3, 2
CLAIMED = 20_000
# Each framework's storage, peer and target.
SETUPS = {
    "Express": ("PostgreSQL", "graphile-worker", 3),
    "FastAPI": ("PostgreSQL", "procrastinate", 2),
    "Flask": ("SQLite", "huey", 2),
}

type Row = dict[str, object]
type MakeStack = Callable[[str], Stack]


def end_to_end(stack: Stack, signatures: Path) -> float:
    """Microseconds an event, from the first request to the last handler."""
    stack.settle()
    before, start = stack.handled, time.time()
    requests, _ = send(stack.web, signatures, SECONDS)
    return (stack.time_of(before + requests) - start) / requests * 1e6


def saving(stack: Stack, signatures: Path) -> float:
    requests, microseconds = send(stack.web, signatures, SECONDS)
    return microseconds / requests


def in_turns(stacks: list[Stack], measure: Callable[[Stack, Path], float]) -> list[float]:
    """The best time of each."""
    signatures, times = stacks[0].folder / "signatures", []
    for _ in range(ROUNDS):
        write_signatures(signatures, SECONDS)
        times.append([measure(stack, signatures) for stack in stacks])
    return [min(column) for column in zip(*times, strict=True)]


def against_peer(name: str, make: MakeStack) -> Iterator[Row]:
    storage, peer, target = SETUPS[name]
    stacks = [make("ours"), make("theirs")]
    with contextlib.ExitStack() as running:
        for stack in stacks:
            running.enter_context(stack.worker())
            running.enter_context(stack.web)
            stack.warm_up()
            stack.time_of(1)
        ours, theirs = in_turns(stacks, end_to_end)
    case = f"{name} on {storage}, request to handler"
    yield comparison(case, f"standardwebhooks with {peer}", ours, theirs, target)


def when_idle(name: str, make: MakeStack) -> Iterator[Row]:
    stack, waits = make("ours"), []
    with stack.worker(), stack.web:
        for number in range(1, 61):
            sent, _ = stack.post()
            waits.append(stack.time_of(number) - sent)
            time.sleep(0.03)
    case = f"{name} on {SETUPS[name][0]}, idle: median from request to handler"
    yield measurement(case, statistics.median(waits) * 1000, "ms", 5)


def working_off(stack: Stack) -> tuple[float, float]:
    """Microseconds an entry, and the worker's peak memory in MB."""
    before, warm = stack.handled, CLAIMED // 10
    with stack.worker() as pid:
        seconds = stack.time_of(before + warm + CLAIMED) - stack.time_of(before + warm)
        status = Path(f"/proc/{pid}/status").read_text()
    return seconds / CLAIMED * 1e6, int(status.partition("VmHWM:")[2].split()[0]) / 1024


def with_backlog(name: str, make: MakeStack) -> Iterator[Row]:
    large, small = stacks = [make("ours"), make("ours")]
    with large.web, small.web:
        for stack in stacks:
            stack.warm_up()
        fill(large, 1_000_000)
        os.sync()
        saves = in_turns(stacks, saving)
    # Enough that it never runs dry.
    fill(small, 2 * ROUNDS * CLAIMED)
    os.sync()
    runs = [[working_off(stack) for stack in stacks] for _ in range(ROUNDS)]
    (claims, memory), (few_claims, few_memory) = map(min, zip(*runs, strict=True))
    case = f"{name} on {SETUPS[name][0]}, a million waiting"
    yield comparison(f"{case}: saving", "a new inbox", saves[0], saves[1], 0.9)
    yield comparison(f"{case}: claiming", "a tenth as many", claims, few_claims, 0.9)
    yield measurement(f"{case}: a worker's memory", memory, "MB", round(few_memory * 1.1))


def comparison(case: str, peer: str, ours: float, theirs: float, target: float) -> Row:
    print(f"{case:<64}{ours:8.1f}{theirs:8.1f} µs{theirs / ours:6.2f}", flush=True)
    times = {"ours": round(ours, 1), "theirs": round(theirs, 1), "target": target}
    return {"interface": "Inbox", "case": case, "bytes": len(BODY), "peer": peer, **times}


def measurement(case: str, value: float, unit: str, limit: float) -> Row:
    print(f"{case:<64}{value:8.1f} {unit} (limit {limit})", flush=True)
    amount = {"value": round(value, 2), "unit": unit, "limit": limit}
    return {"interface": "Inbox", "case": case, **amount}


def chosen[T](choices: dict[str, T]) -> list[T]:
    return [it for name, it in choices.items() if name in sys.argv] or list(choices.values())


def run(part: Callable[[str, MakeStack], Iterator[Row]], name: str) -> list[Row]:
    # Beside the build, since the system's temporary folder may be in memory.
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as root, PostgresServer() as postgres:

        def make(side: str) -> Stack:
            return Stack(name, side, Path(root, f"{side}-{os.urandom(2).hex()}"), postgres)

        return list(part(name, make))


if __name__ == "__main__":
    parts = chosen({"peers": against_peer, "idle": when_idle, "backlog": with_backlog})
    names = chosen({name: name for name in SETUPS})
    rows = [row for part in parts for name in names for row in run(part, name)]
    if not sys.argv[1:]:
        (ROOT / "bench/results/inbox.json").write_text(json.dumps(rows, indent=1) + "\n")
