"""The inbox of real receivers and workers, while its storage or one of its events is in trouble."""

import contextlib
import errno
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from deliveries import Event, post
from fleet import ROOT, wait_until_ready
from ledger_site import WORKERS, Site
from local_servers import wait_until


def assert_refuses_and_recovers(site, trouble, padding=""):
    def send_to_all(when):
        events = [Event(f"evt_{when}_{name}", padding=padding) for name in receivers]
        with ThreadPoolExecutor() as pool:
            return events, set(pool.map(post, receivers.values(), events))

    with site.receivers(works_beside=True) as receivers:
        earlier, statuses = send_to_all("before")
        assert statuses == {204}
        with trouble:
            refused, statuses = send_to_all("during")
            assert statuses == {503}
        for receiver, event in zip(receivers.values(), refused, strict=True):
            wait_until_ready(receiver, event)
        site.wait_until_worked_off(site.inbox())
    assert site.writes() == {event.id: 1 for event in earlier + refused}


def test_a_locked_file(tmp_path):
    @contextlib.contextmanager
    def locked():
        with contextlib.closing(sqlite3.connect(site.inbox_file, timeout=60)) as other_program:
            other_program.execute("BEGIN IMMEDIATE")
            yield

    assert_refuses_and_recovers(site := Site(tmp_path, None), locked())


def test_a_database_that_is_down(tmp_path, postgres):
    @contextlib.contextmanager
    def down():
        postgres.stop()
        try:
            yield
        finally:
            postgres.start()

    assert_refuses_and_recovers(Site(tmp_path, postgres), down())


@pytest.mark.slow
def test_a_full_disk(tmp_path):
    """Runs where it may mount a small disk of its own."""
    command = ["unshare", "--map-root-user", "--mount", sys.executable, __file__, tmp_path]
    subprocess.run(command, check=True, cwd=ROOT, timeout=600)


def on_a_small_disk(folder):
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)

    @contextlib.contextmanager
    def full():
        with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
            (disk / "ballast").write_bytes(bytes(17 << 20))
        yield
        (disk / "ballast").unlink()

    site = Site(folder, None, inbox_file=disk / "inbox.db")
    assert_refuses_and_recovers(site, full(), padding="x" * 200_000)


@pytest.fixture(params=WORKERS)
def language(request):
    return request.param


def send(receivers, events, path="/hooks"):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda it: post(receivers["flask"], it, path), events)) == {204}


@pytest.mark.slow
@pytest.mark.parametrize("storage", ["sqlite", "postgres"])
def test_an_event_that_kills_its_worker_dies_alone(tmp_path, postgres, storage, language):
    site = Site(tmp_path, postgres if storage == "postgres" else None)
    others = [Event(f"evt_{n}", 0.002) for n in range(60)]
    with site.receivers() as receivers:
        send(receivers, [*others[:5], Event("poison", is_poison=True), *others[5:]])
    with site.worker(language):
        site.wait_until_worked_off(inbox := site.inbox())
    assert [entry.id for entry in inbox.list(status="dead")] == ["poison"]
    assert site.writes() == {event.id: 1 for event in others}
    assert site.writes("poison") == {}


def test_a_hang_and_a_flood_hold_up_no_other_event(tmp_path, postgres, language):
    """The flood's handlers all hang, so any other event that ends has overtaken them."""
    site = Site(tmp_path, postgres)
    hanging = [Event(f"flood_{n}", 3600) for n in range(100)]
    others = [Event(f"evt_{n}") for n in range(20)]
    with site.receivers() as receivers, site.worker(language):
        send(receivers, hanging, "/flood")
        send(receivers, others)
        wait_until(lambda: len(site.writes()) == len(others), "the other source's events")
        assert site.inbox().counts()["running"] > 0
    assert site.writes("flood_") == {}


if __name__ == "__main__":
    on_a_small_disk(Path(sys.argv[1]))
