"""Runs `hookstamp serve` on loopback, for its tests, benchmark and demo."""

import http.client
import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from local_servers import Server, free_port, wait_until

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("HOOKSTAMP_BINARY", ROOT / "target" / "debug" / "hookstamp"))


class Sender(Server):
    """`hookstamp serve`, keeping its log and any master key in `folder`."""

    def __init__(self, database: str, folder: Path, *options: str, **environment: str) -> None:
        port = free_port()
        self.database = database
        self.url = f"http://127.0.0.1:{port}"
        command = [str(BINARY), "serve", "--db", database, "--listen", f"127.0.0.1:{port}"]
        self.master_key_file = folder / "master.key"
        if database.startswith("sqlite://"):
            self.master_key_file = Path(f"{database.removeprefix('sqlite://')}.key")
        elif "HOOKSTAMP_MASTER_KEY" not in environment:
            environment["HOOKSTAMP_MASTER_KEY_FILE"] = str(self.master_key_file)
        super().__init__([*command, *options], port, folder / f"sender-{port}.log", environment)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def create_key(self, tenant: str = "acme", mode: str = "test", *options: str) -> str:
        return self.new_key("--tenant", tenant, "--mode", mode, *options)

    def create_operator_key(self, mode: str = "test", *options: str) -> str:
        return self.new_key("--operator", "--mode", mode, *options)

    def new_key(self, *options: str) -> str:
        command = [str(BINARY), "keys", "create", "--db", self.database, *options]
        return subprocess.check_output(command, text=True).removesuffix("\n")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Api:
    """Calls a sender's API with one key, and for the tenant that it names."""

    def __init__(self, sender: Sender, key: str | None, tenant: str | None = None) -> None:
        self.sender = sender
        self.key = key
        self.tenant = tenant

    def request(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Sends a dict as JSON, and any other body as it is."""
        authorization = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if self.tenant is not None:
            # http.client writes text as Latin-1, so these are the name's UTF-8 bytes.
            authorization["Hookstamp-Tenant"] = self.tenant.encode().decode("latin-1")
        content = json.dumps(body) if isinstance(body, dict) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.sender.port, timeout=120)
        try:
            connection.request(method, path, content, {**authorization, **(headers or {})})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def call(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Any:
        """The JSON of an answer that must be a success."""
        answer = self.request(method, path, body, headers)
        if answer.status >= 300:
            raise RuntimeError(f"{method} {path}: {answer.status} {answer.body!r}")
        return answer.json if answer.body else None

    def add_endpoint(self, url: str, **fields: object) -> Any:
        return self.call("POST", "/v1/webhook-endpoints", {"url": url, **fields})

    def publish(self, event_type: str = "envelope.completed", **data: object) -> str:
        return str(self.call("POST", "/v1/events", {"type": event_type, "data": data})["id"])

    def attempts(self, endpoint: Mapping[str, Any], at_least: int = 0) -> list[Any]:
        """Waits for that many attempts, and returns up to 250 of them, oldest first."""
        path = f"/v1/webhook-endpoints/{endpoint['id']}/deliveries?limit=250"
        wait_until(lambda: len(self.call("GET", path)["data"]) >= at_least, f"{at_least} attempts")
        return list(reversed(self.call("GET", path)["data"]))
