"""Real servers with several workers each, and the journal of what their handlers did."""

import contextlib
import sys
from pathlib import Path

from deliveries import SECRET, Event, post
from local_servers import Server, free_port, wait_until

ROOT = Path(__file__).resolve().parents[2]
APPS = ROOT / "tests/receivers/apps"
FRAMEWORKS = ("flask", "asgi", "express")


def command(framework, port, apps):
    python = [sys.executable, "-m"]
    if framework == "flask":
        options = f"--preload --workers 3 --threads 4 --timeout 300 --bind 127.0.0.1:{port}"
        return [*python, "gunicorn", *options.split(), "--pythonpath", apps, "flask_app:app"]
    if framework == "asgi":
        options = f"--workers 2 --timeout-worker-healthcheck 10 --no-access-log --port {port}"
        return [*python, "uvicorn", *options.split(), "--app-dir", apps, "asgi_app:app"]
    return ["node", apps / "express_app.mjs"]


class Journal:
    """What the handlers and the sender did, in the order in which it happened."""

    def __init__(self, folder):
        self.path = folder / "journal"
        self.path.touch()

    def note(self, what, event):
        with self.path.open("a") as journal:
            journal.write(f"{what} {event.id} sender\n")

    def lines(self):
        return [line.split() for line in self.path.read_text().splitlines()]

    def ids(self, what):
        return [line[1] for line in self.lines() if line[0] == what]


def fleet(folder, store, lease=60, body_timeout=60):
    """Receivers that share a duplicate store."""
    return serving(APPS, folder, {"STORE": store, "LEASE": lease, "BODY_TIMEOUT": body_timeout})


def environment(folder, settings):
    return {name: str(it) for name, it in {**settings, "FOLDER": folder, "SECRET": SECRET}.items()}


@contextlib.contextmanager
def serving(apps, folder, settings):
    """Gives a running server for each framework, by name."""
    with contextlib.ExitStack() as running:
        servers = {}
        for name in FRAMEWORKS:
            port, log = free_port(), folder / f"{name}.log"
            variables = environment(folder, {**settings, "PORT": port})
            server = Server(command(name, port, apps), port, log, variables)
            servers[name] = running.enter_context(server)
        for name, server in servers.items():
            wait_until_ready(server, Event(f"ready_{name}"))
        yield servers


def wait_until_ready(server, event):
    wait_until(lambda: post(server, event) == 204, f"a 204 from the server of {server.log}")
