"""Every event goes out three times at once, to Python and Node workers that share one store."""

import contextlib
import sqlite3
from collections import Counter

from deliveries import Event, post
from fleet import FRAMEWORKS, Journal, fleet
from local_servers import wait_until
from storm import PATIENCE_SECONDS, ROUTINGS, Storm


def make_events(count, kill=False):
    # Up to ten kills or so, spaced so that they fall on each routing in turn.
    spacing = max(count // 60, 5) * len(ROUTINGS) + 1
    return [
        Event(f"evt_{n}", 0.005, failure_rate=0.1, kills_worker=kill and n % spacing == 0)
        for n in range(count)
    ]


def completions(journal):
    return Counter(it for it in journal.ids("completed") if it.startswith("evt_"))


def assert_none_lost(journal, events):
    completed = set()
    for what, event_id, _ in journal.lines():
        if what == "completed":
            completed.add(event_id)
        elif what == "acknowledged":
            assert event_id in completed, "it got a 2xx before any handler had completed it"
    assert Counter(journal.ids("acknowledged")) == {event.id: 3 for event in events}


def test_each_event_is_completed_exactly_once(tmp_path, store, count):
    journal, events = Journal(tmp_path), make_events(count)
    with fleet(tmp_path, store) as servers, Storm(servers, events, journal) as storm:
        pass
    assert_none_lost(journal, events)
    assert completions(journal) == {event.id: 1 for event in events}
    assert {409, 500} <= {status for _, status in storm.answers}
    assert len({pid for what, _, pid in journal.lines() if what == "completed"}) > len(FRAMEWORKS)


def test_none_is_lost_when_workers_on_sqlite_are_killed(tmp_path, count):
    journal, events = Journal(tmp_path), make_events(count, kill=True)
    path = tmp_path / "hooks.db"
    with fleet(tmp_path, path, lease=2) as servers, Storm(servers, events, journal, timeout=5):
        pass
    assert_none_lost(journal, events)
    assert set(journal.ids("killed")) == {event.id for event in events if event.kills_worker}
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_none_is_lost_when_workers_are_killed_and_redis_stops(tmp_path, redis_server, count):
    journal, events = Journal(tmp_path), make_events(count, kill=True)
    with (
        fleet(tmp_path, redis_server.url, lease=2) as servers,
        Storm(servers, events, journal, timeout=5) as storm,
    ):
        wait_until(lambda: len(completions(journal)) > count / 3, "progress", PATIENCE_SECONDS)
        redis_server.stop()
        for name, server in servers.items():
            probe = Event(f"probe_{name}")
            wait_until(lambda: post(server, probe) == 503, f"a 503 from {name}")  # noqa: B023
            assert probe.id not in journal.ids("completed")
        redis_server.start()
    assert_none_lost(journal, events)
    assert 503 in {status for _, status in storm.answers}
    assert set(journal.ids("killed")) == {event.id for event in events if event.kills_worker}
