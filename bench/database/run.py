"""Times routes with `database` under wrk. Writes bench/results/database.json.

The peer is the same adapter and handler, with a hand-written transaction that inserts the event's
id. Both sides sync each commit to disk. Name cases' words on the command line to print only those.
"""

import contextlib
import json
import sqlite3
import statistics
import sys
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psycopg
from load import BODY, ROOT, SECRET, send, write_signatures
from local_servers import PostgresServer, Server, free_port

HERE = Path(__file__).resolve().parent
ROUNDS = 7
TARGET = 0.9
CASES = (
    ("Flask", "SQLite", "sqlite3"),
    ("Flask", "PostgreSQL", "psycopg"),
    ("Starlette", "PostgreSQL", "async psycopg"),
    ("Express", "SQLite", "node:sqlite"),
    ("Express", "PostgreSQL", "pg"),
)
TABLES = (
    "CREATE TABLE seen (id text PRIMARY KEY)",
    "CREATE TABLE payments (event text NOT NULL, type text NOT NULL)",
)


def command(framework: str, port: int) -> list[str]:
    if framework == "Flask":
        options = ["--bind", f"127.0.0.1:{port}", "--pythonpath", str(HERE)]
        return [sys.executable, "-m", "gunicorn", *options, "python_apps:flask_app()"]
    if framework == "Starlette":
        options = ["--port", str(port), "--no-access-log", "--app-dir", str(HERE), "--factory"]
        return [sys.executable, "-m", "uvicorn", *options, "python_apps:starlette_app"]
    return ["node", str(HERE / "node_apps.mjs")]


class Side:
    """A server with a new database of its own."""

    def __init__(self, framework: str, route: str, address: str, folder: Path) -> None:
        connect: Any = psycopg.connect if "://" in address else sqlite3.connect
        self.database = connect(address, autocommit=True)
        for statement in TABLES if "://" in address else ("PRAGMA journal_mode = WAL", *TABLES):
            self.database.execute(statement)
        port = free_port()
        settings = {"SECRET": SECRET, "ROUTE": route, "DATABASE": address, "PORT": str(port)}
        settings["NODE_ENV"] = "production"
        self.server = Server(command(framework, port), port, folder / f"{route}.log", settings)
        self.answered = 0
        self.times: list[float] = []

    def wait_for_worker(self) -> None:
        """gunicorn listens before its worker has loaded the app."""
        with contextlib.closing(HTTPConnection("127.0.0.1", self.server.port)) as connection:
            connection.request("GET", "/")
            connection.getresponse()

    def time_round(self, signatures: Path) -> None:
        requests, microseconds = send(self.server, signatures)
        self.answered += requests
        self.times.append(microseconds / requests)
        if self.database.execute("SELECT count(*) FROM payments").fetchone()[0] < self.answered:
            sys.exit(f"an event got a 2xx and was not written:\n{self.server.log.read_text()}")


def time_case(framework: str, kind: str, folder: Path, postgres: PostgresServer) -> list[float]:
    """Microseconds a request, ours and then theirs: the medians of rounds taken in turn."""
    sides = []
    with contextlib.ExitStack() as running:
        for route in ("ours", "theirs"):
            address = f"{folder}/{route}.db" if kind == "SQLite" else postgres.create_database()
            sides.append(side := Side(framework, route, address, folder))
            running.callback(side.database.close)
            running.enter_context(side.server)
            side.wait_for_worker()
        for _ in range(ROUNDS):
            write_signatures(folder / "signatures")
            for side in sides:
                side.time_round(folder / "signatures")
    return [round(statistics.median(side.times), 1) for side in sides]


def main(root: Path, postgres: PostgresServer) -> None:
    rows = []
    for framework, kind, driver in CASES:
        case = f"{framework}, {kind} through {driver}"
        if not all(word in case for word in sys.argv[1:]):
            continue
        ours, theirs = time_case(framework, kind, Path(tempfile.mkdtemp(dir=root)), postgres)
        print(f"{case:<48}{ours:8.1f}{theirs:8.1f} µs{theirs / ours:6.2f}", flush=True)
        names = {"interface": "Database", "case": case, "peer": "a hand-written insert of the key"}
        rows.append({**names, "bytes": len(BODY), "ours": ours, "theirs": theirs, "target": TARGET})
    if not sys.argv[1:]:
        (ROOT / "bench/results/database.json").write_text(json.dumps(rows, indent=1) + "\n")


if __name__ == "__main__":
    # Beside the build, since the system's temporary folder may be in memory.
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as temporary, PostgresServer() as server:
        main(Path(temporary), server)
