"""Workers in processes of their own: signals, crashes, forks and gunicorn."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from inboxes import counts, event, send, until_counts
from local_servers import Server, free_port, wait_until
from support import ROOT


@pytest.fixture
def settings(make_inbox, tmp_path):
    return {
        "INBOX": make_inbox.url or str(make_inbox.where),
        "NAME": make_inbox.name,
        "FOLDER": str(tmp_path),
        "PYTHONPATH": f"{Path(__file__).parent}:{ROOT / 'scripts'}",
    }


@contextlib.contextmanager
def worker(settings, mode):
    command = [sys.executable, "-m", "inbox_app", mode]
    with subprocess.Popen(command, env=os.environ | settings) as process:
        try:
            yield process
        finally:
            process.kill()


def gunicorn(settings, *options, app="serve()"):
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "-b", f"127.0.0.1:{port}", *options]
    return Server([*command, f"inbox_app:{app}"], port, Path(settings["FOLDER"], "log"), settings)


def is_catching(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("SigCgt:")[2].split()[0], 16) >> (number - 1) & 1


def test_sigterm_finishes_what_runs_and_hands_back_the_rest(make_inbox, settings, tmp_path):
    send(inbox := make_inbox(), None, None, None, topic="until.released")
    with worker(settings, "run") as process:
        until_counts(inbox, running=2, waiting=1)
        process.terminate()
        wait_until(lambda: not is_catching(process, signal.SIGTERM), "the signal to be taken")
        (tmp_path / "released").touch()
        assert (process.wait(120), counts(inbox)) == (0, {"done": 2, "waiting": 1})


@pytest.mark.parametrize("mode", ["run", "run_async"])
def test_sigterm_is_noticed_whichever_thread_it_reaches(make_inbox, settings, mode):
    send(inbox := make_inbox(), None, topic="signals")
    with worker(settings, mode) as process:
        assert (process.wait(120), counts(inbox)) == (0, {"done": 1})


def test_an_event_that_kills_its_worker_ends_up_dead_alone(make_inbox, settings):
    send(inbox := make_inbox(), "poison", topic="kills")
    send(inbox, *[None] * 5)

    def is_settled():
        with worker(settings | {"LEASE": "0.3"}, "drain") as process:
            process.wait(120)
        return counts(inbox).keys() <= {"done", "dead"}

    wait_until(is_settled, "every entry to end")
    assert counts(inbox) == {"done": 5, "dead": 1}
    assert "its worker died" in inbox.list(id="poison")[0].error


def test_a_forked_server_starts_its_own_worker(settings, tmp_path):
    with worker(settings, "fork") as process:
        assert process.wait(120) == 0
    assert (tmp_path / "in the child").read_text() != str(process.pid)


@pytest.mark.parametrize("options", ["--preload -w 2", "--preload -k gevent", "-k gevent"])
def test_under_gunicorn_only_its_workers_run_handlers(make_inbox, settings, tmp_path, options):
    send(inbox := make_inbox(), "before")
    with gunicorn(settings, *options.split()) as server, httpx.Client(trust_env=False) as client:
        until_counts(inbox, done=1)
        body, headers = event("after")
        url = f"http://127.0.0.1:{server.port}/hooks"
        assert client.post(url, content=body, headers=headers, timeout=120).is_success
        until_counts(inbox, done=2)
        assert str(server.process.pid) not in [
            (tmp_path / id).read_text() for id in ("before", "after")
        ]

        send(inbox, None, topic="until.released")
        until_counts(inbox, done=2, running=1)
        server.process.terminate()
        wait_until(lambda: "Worker exiting" in server.log.read_text(), "a worker to begin its exit")
        (tmp_path / "released").touch()
        assert (server.process.wait(120), counts(inbox)) == (0, {"done": 3})


@pytest.mark.parametrize("make_inbox", ["postgres"], indirect=True)
@pytest.mark.parametrize("kind", ["pool", "engine"])
def test_gunicorns_workers_leave_the_masters_connections_alone(make_inbox, settings, kind):
    send(inbox := make_inbox(), *[None] * 10)
    with gunicorn(settings, "--preload", "-w", "2", app=f"serve_with_database('{kind}')"):
        until_counts(inbox, done=10)


@pytest.mark.slow
def test_an_idle_worker_does_not_spin(make_inbox, settings):
    def cpu_seconds():
        fields = Path(f"/proc/{process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    with worker(settings, "run") as process:
        send(inbox := make_inbox(), None)
        until_counts(inbox, done=1)
        before = cpu_seconds()
        time.sleep(5)
        assert cpu_seconds() - before < 0.25
