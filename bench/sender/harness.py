"""What the sender's benchmarks share.

The client, the server, its database and the receiver share this machine. Commits are durable.
"""

import contextlib
import json
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from local_sender import ROOT, Sender
from local_servers import PostgresServer
from sender_troubles import NodeReceiver

DATA_BYTES = 512
DATA = (ROOT / "target" / "bench-payloads" / f"envelope-{DATA_BYTES}.json").read_text()

Row = dict[str, Any]


@dataclass(frozen=True)
class Bench:
    name: str
    folder: Path
    receiver: NodeReceiver
    new_database: Callable[[], str]

    def sender(self) -> Sender:
        """One that has made its database and is stopped, ready to be seeded."""
        with Sender(self.new_database(), self.folder, "--dev") as sender:
            return sender

    def load(
        self, mode: str, sender: Sender | None, keys: Sequence[str], count: int, arrivals: int = 0
    ) -> list[float]:
        """Posts `count` events to a sender, or else straight to the receiver."""
        job = {
            "mode": mode,
            "url": f"{sender.url}/v1/events" if sender else f"{self.receiver.url}/count",
            "keys": keys,
            "receiver": self.receiver.url,
            "body": f'{{"type":"timed","data":{DATA}}}',
            "count": count,
            "arrivals": arrivals or count,
        }
        command = ["node", str(Path(__file__).with_name("load.mjs"))]
        printed = subprocess.check_output(command, input=json.dumps(job).encode(), timeout=600)
        times: list[float] = json.loads(printed)
        return times

    def ratio(self, case: str, ours: float, peer: str, theirs: float, **more: object) -> Row:
        times = {"ours": round(ours, 1), "theirs": round(theirs, 1)}
        return {"case": f"{self.name}, {case}", "peer": peer, **times, **more}

    def figure(self, case: str, value: float, unit: str, limit: float, **more: object) -> Row:
        amount = {"value": round(value, 2), "unit": unit, "limit": limit}
        return {"case": f"{self.name}, {case}", **amount, **more}


def run(measure: Callable[[Bench], list[Row]], results: str) -> None:
    """Measures on both databases, and writes bench/results/`results`.json."""
    rows = []
    with contextlib.ExitStack() as stack:
        # Under target/, because the system's temporary folder may be in memory.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=ROOT / "target")))
        for name, new_database in {
            "SQLite": lambda: f"sqlite://{folder}/{uuid.uuid4().hex}.db",
            "PostgreSQL": stack.enter_context(PostgresServer()).create_database,
        }.items():
            with NodeReceiver(folder) as receiver:
                rows += measure(Bench(name, folder, receiver, new_database))
    text = json.dumps([{"interface": "Sender", **row} for row in rows], indent=2)
    (ROOT / "bench" / "results" / f"{results}.json").write_text(text + "\n")
