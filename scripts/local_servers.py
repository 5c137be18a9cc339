"""Starts and stops the loopback servers that the tests, the benchmarks and the demo need."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


def debian_program(name: str) -> str:
    """The path of a program, installed if need be from the Debian package of the same name."""
    if not shutil.which(name):
        if not shutil.which("apt-get"):
            raise RuntimeError(f"{name} is needed: install it and put it on PATH")
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*sudo, "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", name], check=True)
    return shutil.which(name) or name


class Server:
    """A command that listens on a loopback port. Its workers end with it."""

    def __init__(
        self,
        command: Sequence[str | Path],
        port: int,
        log: Path,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.command = command
        self.port = port
        self.log = log
        self.environment = {**os.environ, **(environment or {})}

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # A group to stop it by. A new session would escape a benchmark's `nice` on Linux.
                preexec_fn=os.setpgrp,
            )
        try:
            wait_until(self._is_listening, f"{self.command[0]} to listen")
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _is_listening(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command[0]} ended:\n{self.log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


class RedisServer(Server):
    """A Redis that saves nothing, so a restart loses every record."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(folder)]
        super().__init__([debian_program("redis-server"), *options], port, folder / "redis.log")
        self.url = f"redis://127.0.0.1:{port}"
