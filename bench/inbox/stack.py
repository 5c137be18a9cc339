"""A web server and a worker on one storage, and the record of when their handlers ran."""

import array
import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path

from load import BODY, SECRET, WEBHOOK
from local_servers import PostgresServer, Server, free_port, wait_until

HERE = Path(__file__).resolve().parent
TIME_BYTES = 8

type Command = list[str | Path]


def web_command(framework: str, port: int) -> Command:
    python: Command = [sys.executable, "-m"]
    if framework == "Flask":
        options = ["--threads", "32", "--bind", f"127.0.0.1:{port}", "--pythonpath", str(HERE)]
        return [*python, "gunicorn", *options, "flask_app:app"]
    if framework == "FastAPI":
        options = ["--port", str(port), "--no-access-log", "--app-dir", str(HERE)]
        return [*python, "uvicorn", *options, "fastapi_app:app"]
    return ["node", HERE / "express_app.mjs"]


def worker_command(framework: str) -> Command:
    if framework == "Express":
        return ["node", HERE / "express_app.mjs", "work"]
    return [sys.executable, HERE / f"{framework.lower()}_app.py"]


class Stack:
    """`side` is "ours" or "theirs". Flask is on SQLite, and the others on PostgreSQL."""

    def __init__(self, framework: str, side: str, folder: Path, postgres: PostgresServer) -> None:
        folder.mkdir()
        self.framework, self.folder = framework, folder
        self.is_sqlite = framework == "Flask"
        self.storage = str(folder / "queue.db") if self.is_sqlite else postgres.create_database()
        self.tally = folder / "tally"
        self.tally.touch()
        port = free_port()
        settings = {"SECRET": SECRET, "SIDE": side, "STORAGE": self.storage, "PORT": str(port)}
        settings |= {"TALLY": str(self.tally), "NODE_ENV": "production"}
        self.web = Server(web_command(framework, port), port, folder / "web.log", settings)

    @contextlib.contextmanager
    def worker(self) -> Iterator[int]:
        """Gives its process id."""
        command, environment = worker_command(self.framework), self.web.environment
        with (
            (self.folder / "worker.log").open("ab") as log,
            subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
        ):
            try:
                yield process.pid
            finally:
                process.kill()

    @property
    def handled(self) -> int:
        return os.path.getsize(self.tally) // TIME_BYTES

    def time_of(self, number: int) -> float:
        """When the handler ran for the `number`th time. Waits until it has."""
        wait_until(lambda: self.handled >= number, f"the handlers of {self.folder}")
        return array.array("d", self.tally.read_bytes()[: number * TIME_BYTES])[-1]

    def settle(self) -> None:
        """Waits for the events that wrk sent and did not wait for."""
        before = -1
        while before != (before := self.handled):
            time.sleep(0.2)

    def post(self) -> tuple[float, int]:
        """When one event was sent, and its status."""
        headers = WEBHOOK.sign_headers(BODY) | {"content-type": "application/json"}
        with contextlib.closing(HTTPConnection("127.0.0.1", self.web.port)) as connection:
            connection.connect()
            sent = time.time()
            connection.request("POST", "/hooks", BODY, headers)
            return sent, connection.getresponse().status

    def warm_up(self) -> None:
        """Sends events until one is taken, since a worker may still be making its tables."""
        wait_until(lambda: self.post()[1] == 204, f"a 204 from {self.folder}")
