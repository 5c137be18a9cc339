"""Times `hookstamp serve` from publish to delivery, and writes bench/results/sender.json.

The client, the server, its database and the receiver share this machine. Commits are durable.
"""

import contextlib
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from local_sender import ROOT, Api, Sender
from local_servers import PostgresServer, Server, free_port

HERE = Path(__file__).parent
DATA_BYTES = 512
DATA = (ROOT / "target" / "bench-payloads" / f"envelope-{DATA_BYTES}.json").read_text()
ROUNDS = 8
EVENTS_PER_ROUND = 10_000
IDLE_EVENTS = 100
# A million deliveries: most wait for a paused endpoint, the rest are due at one that never answers.
BACKLOG_EVENTS, PAUSED_ENDPOINTS, HANGING_ENDPOINTS = 50_000, 18, 2

Row = dict[str, Any]


class Load:
    def __init__(self, receiver: str) -> None:
        self.receiver = receiver

    def run(self, mode: str, api: Api | None, count: int, event_type: str = "timed") -> list[float]:
        """Posts to a sender, or else straight to the receiver."""
        job = {
            "mode": mode,
            "url": f"{api.sender.url}/v1/events" if api else self.receiver,
            "key": api.key if api else "",
            "receiver": self.receiver,
            "body": f'{{"type":"{event_type}","data":{DATA}}}',
            "count": count,
        }
        command = ["node", str(HERE / "load.mjs"), json.dumps(job)]
        times: list[float] = json.loads(subprocess.check_output(command, timeout=1200))
        return times

    def fill(self, api: Api) -> None:
        for index in range(PAUSED_ENDPOINTS + HANGING_ENDPOINTS):
            enabled = index < HANGING_ENDPOINTS
            api.add_endpoint(f"{self.receiver}/hang", events=["backlog"], enabled=enabled)
        self.run("fill", api, BACKLOG_EVENTS, "backlog")


def peak_megabytes(sender: Sender) -> float:
    status = Path(f"/proc/{sender.process.pid}/status").read_text()
    (kibibytes,) = re.findall(r"VmHWM:\s+(\d+) kB", status)
    return int(kibibytes) * 1024 / 1e6


def measure(name: str, databases: list[str], folder: Path, load: Load) -> list[Row]:
    with contextlib.ExitStack() as stack:
        senders = [stack.enter_context(Sender(url, folder, "--dev")) for url in databases]
        empty, backlogged = (Api(sender, sender.create_key()) for sender in senders)
        for api in (empty, backlogged):
            api.add_endpoint(load.receiver, events=["timed"])
        load.fill(backlogged)

        clients = (None, empty, backlogged)
        rounds = [
            [load.run("rate", it, EVENTS_PER_ROUND)[0] for it in clients] for _ in range(ROUNDS)
        ]
        bare, ours, ours_backlogged = (min(times) for times in zip(*rounds, strict=True))
        idle, idle_backlogged = (
            statistics.median(load.run("idle", api, IDLE_EVENTS)) / 1000
            for api in (empty, backlogged)
        )
        memory = peak_megabytes(backlogged.sender)

    def ratio(case: str, peer: str, ours: float, theirs: float, target: float, note: str) -> Row:
        times = {"ours": round(ours, 1), "theirs": round(theirs, 1), "target": target}
        return {"case": f"{name}, {case}", "bytes": DATA_BYTES, "peer": peer, **times, "note": note}

    def figure(case: str, value: float, unit: str, limit: float) -> Row:
        return {"case": f"{name}, {case}", "value": round(value, 2), "unit": unit, "limit": limit}

    waiting = "a million waiting"
    client_note = "Node's http on 64 connections, to a Node receiver that only counts."
    noise_note = "The aim is 1; the target leaves a tenth for noise."
    return [
        ratio("publish to delivery", "bare keep-alive client", ours, bare, 0.25, client_note),
        ratio(
            f"publish to delivery, {waiting}",
            "none waiting",
            ours_backlogged,
            ours,
            0.9,
            noise_note,
        ),
        figure("median delay when idle", idle, "ms", 10),
        figure(f"median delay when idle, {waiting}", idle_backlogged, "ms", 10),
        figure(f"the server's peak memory, {waiting}", memory, "MB", 100),
    ]


def main() -> None:
    port = free_port()
    load = Load(f"http://127.0.0.1:{port}")
    # Under target/, because the system's temporary folder may be in memory.
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as name:
        folder = Path(name)
        with Server(["node", HERE / "receiver.mjs", str(port)], port, folder / "receiver.log"):
            files = [f"sqlite://{folder}/{name}.db" for name in ("empty", "backlogged")]
            rows = measure("SQLite", files, folder, load)
            with PostgresServer() as postgres:
                rows += measure(
                    "PostgreSQL", [postgres.create_database() for _ in files], folder, load
                )
    results = json.dumps([{"interface": "Sender", **row} for row in rows], indent=2)
    (ROOT / "bench" / "results" / "sender.json").write_text(results + "\n")


if __name__ == "__main__":
    main()
