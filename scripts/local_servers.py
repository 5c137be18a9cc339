"""Starts and stops the loopback servers that the tests, the benchmarks and the demo need."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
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
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    if not shutil.which(name, path=path):
        if not shutil.which("apt-get"):
            raise RuntimeError(f"{name} is needed: install it and put it on PATH")
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*sudo, "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", name], check=True)
    return shutil.which(name, path=path) or name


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


def postgres_folder() -> Path:
    """Where PostgreSQL's programs are, after installing Debian's package if there are none."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql")
    if not any(debian.glob("*/bin/initdb")):
        debian_program("postgresql")
    return max(debian.glob("*/bin/initdb")).parent


def _unprivileged_folder(name: str) -> tuple[Path, list[str]]:
    """A folder for a server that refuses to run as root, and the start of its command."""
    folder = Path(tempfile.mkdtemp(prefix=f"hookstamp-{name}-"))
    if os.geteuid() != 0:
        return folder, []
    shutil.chown(folder, "nobody")
    return folder, ["setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"]


class PostgresServer(Server):
    """A throwaway PostgreSQL with its default, durable settings. It can stop and start again."""

    def __init__(self) -> None:
        self.programs = postgres_folder()
        self.folder, user = _unprivileged_folder("postgres")
        data = ["-D", str(self.folder / "data")]
        cluster = ["--username=hookstamp", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        initdb = [*user, str(self.programs / "initdb"), *data, *cluster, "--no-sync"]
        subprocess.run(initdb, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        port = free_port()
        address = ["-h", "127.0.0.1", "-p", str(port), "-k", ""]
        command = [*user, str(self.programs / "postgres"), *data, *address]
        super().__init__(command, port, self.folder / "postgres.log")
        self.url = f"postgres://hookstamp@127.0.0.1:{port}"

    def start(self) -> None:
        super().start()
        probe = [str(self.programs / "pg_isready"), "--quiet", f"--dbname={self.url}/postgres"]
        wait_until(lambda: subprocess.call(probe) == 0, "PostgreSQL to accept connections")

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()

    def crash_and_restart(self) -> None:
        """Stops it with no checkpoint, so that it starts by recovering from its log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        self.start()

    def create_database(self) -> str:
        name = f"hookstamp_{uuid.uuid4().hex}"
        command = [str(self.programs / "createdb"), f"--maintenance-db={self.url}/postgres", name]
        subprocess.run(command, check=True)
        return f"{self.url}/{name}"

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)


class PgBouncer(Server):
    """PgBouncer in transaction mode, in front of every database of a PostgreSQL."""

    def __init__(self, postgres: PostgresServer, pool_size: int = 10) -> None:
        self.postgres = postgres
        self.folder, user = _unprivileged_folder("pgbouncer")
        port = free_port()
        settings = self.folder / "pgbouncer.ini"
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=hookstamp\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = transaction\ndefault_pool_size = {pool_size}\n"
            "max_client_conn = 500\nserver_login_retry = 1\nserver_idle_timeout = 2\n"
        )
        command = [*user, debian_program("pgbouncer"), str(settings)]
        super().__init__(command, port, self.folder / "pgbouncer.log")
        self.url = f"postgres://hookstamp@127.0.0.1:{port}"

    def create_database(self) -> str:
        return self.postgres.create_database().replace(self.postgres.url, self.url)

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)
