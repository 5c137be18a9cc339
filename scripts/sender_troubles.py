"""What other tenants can do to a sender, for the tests and the benchmark of its isolation."""

import contextlib
import http.client
import json
import resource
import socket
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from local_sender import Api, Sender
from local_servers import Server, free_port
from sender_seed import DAY_MS, Seeder

WIDE = 10_000
EXPIRED_EVENTS = 60_000


class NodeReceiver(Server):
    """sender_receiver.mjs"""

    def __init__(self, folder: Path) -> None:
        port, script = free_port(), Path(__file__).with_name("sender_receiver.mjs")
        super().__init__(["node", script, str(port)], port, folder / "receiver.log")
        self.url = f"http://127.0.0.1:{port}"

    def report(self) -> Any:
        return self.get("/report")

    def get(self, path: str) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path)
            return json.load(connection.getresponse())


class Troubles(contextlib.ExitStack):
    """Each trouble seeds a stopped sender's database. `begin` starts the rest once it runs."""

    def __init__(self, sender: Sender, receiver: str, slow_ms: int = 200) -> None:
        super().__init__()
        self.sender, self.receiver, self.slow_ms = sender, receiver, slow_ms
        self.seed = Seeder(sender)
        self.first: list[Callable[[], object]] = []
        self.repeated: list[Callable[[], object]] = []
        self.ended = threading.Event()
        self.running: list[Future[object]] = []

    def prepare(self, names: Iterable[str], quiet_receiver: str | None = None) -> str:
        """Returns the key of the quiet tenant, which has one healthy endpoint."""
        with self.seed:
            for name in names:
                getattr(self, name)()
            self.seed.endpoint("quiet", f"{quiet_receiver or self.receiver}/quiet")
            return self.seed.key("quiet")

    def begin(self) -> list[Future[object]]:
        """Returns the steps that end by themselves."""
        pool = self.enter_context(ThreadPoolExecutor(32))
        self.callback(self.ended.set)
        self.running = [pool.submit(self._repeat, step) for step in self.repeated]
        return [pool.submit(step) for step in self.first]

    def end(self) -> None:
        """Raises if a repeated request failed."""
        self.ended.set()
        for step in self.running:
            step.result()

    def hanging_in_one_tenant(self) -> None:
        for _ in range(500):
            self.seed.endpoint("hanging", f"{self.receiver}/hang")
        self._publish("hanging", 8)

    def hanging_in_many_tenants(self) -> None:
        for number in range(500):
            self._backlog(f"hanging {number}", "hang", endpoints=1, events=20)

    def endless_continue(self) -> None:
        self.seed.endpoint("continue", f"{self.receiver}/continue")
        self._publish("continue", 64)

    def wide_fan_outs(self) -> None:
        for _ in range(WIDE):
            self.seed.endpoint("wide", f"{self.receiver}/status/204")
        for _ in range(16):
            self._publish("wide", 16)

    def listing_dead_letters(self) -> None:
        self._backlog("listing", "status/500", endpoints=WIDE, events=2, due_in_ms=None)
        api = Api(self.sender, self.seed.key("listing"))
        self.repeated += [lambda: api.call("GET", "/v1/dead-letters")] * 4

    def pruning(self) -> None:
        endpoint, age = self.seed.endpoint("expired", self.receiver), 31 * DAY_MS
        for _ in range(EXPIRED_EVENTS):
            self.seed.attempt(self.seed.event("expired", age_ms=age), endpoint, age)

    def many_failing(self) -> None:
        for number in range(1000):
            self._backlog(f"failing {number}", "status/500", endpoints=100, events=2)

    def idle_connections(self) -> None:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
        address = ("127.0.0.1", self.sender.port)
        self.first.append(
            lambda: [self.enter_context(socket.create_connection(address)) for _ in range(3000)]
        )

    def slow_answers(self) -> None:
        self._backlog("slow", f"slow/{self.slow_ms}", endpoints=1, events=40_000)

    def large_events(self) -> None:
        for number in range(4):
            for _ in range(8):
                self.seed.endpoint(f"large {number}", f"{self.receiver}/hang")
            for _ in range(2):
                self._publish(f"large {number}", 32, "x" * 1_000_000)

    def _backlog(
        self, tenant: str, path: str, endpoints: int, events: int, due_in_ms: int | None = 0
    ) -> None:
        ids = [self.seed.endpoint(tenant, f"{self.receiver}/{path}") for _ in range(endpoints)]
        for _ in range(events):
            event = self.seed.event(tenant)
            for endpoint in ids:
                self.seed.owe(tenant, event, endpoint, due_in_ms)

    def _publish(self, tenant: str, count: int, text: str = "") -> None:
        api = Api(self.sender, self.seed.key(tenant))
        self.first.append(lambda: [api.publish(text=text) for _ in range(count)])

    def _repeat(self, step: Callable[[], object]) -> object:
        while not self.ended.is_set():
            step()
        return None


TROUBLES = [
    "hanging_in_one_tenant",
    "hanging_in_many_tenants",
    "endless_continue",
    "wide_fan_outs",
    "listing_dead_letters",
    "pruning",
    "many_failing",
    "idle_connections",
    "slow_answers",
    "large_events",
]
