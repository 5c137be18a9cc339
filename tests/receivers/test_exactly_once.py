"""Every event that got a 2xx is written exactly once, whatever is killed and when."""

import contextlib
import itertools
from collections import Counter
from functools import partial

import pytest
from deliveries import Event, post
from fleet import Journal
from ledger_site import WORKERS, Site
from local_servers import PgBouncer, wait_until
from storm import PATIENCE_SECONDS, Storm


@pytest.fixture(params=["sqlite", "postgres", pytest.param("pgbouncer", marks=pytest.mark.slow)])
def server(request, postgres):
    if request.param == "pgbouncer":
        with PgBouncer(postgres, pool_size=40) as bouncer:
            yield bouncer
    else:
        yield postgres if request.param == "postgres" else None


def make_events(count):
    spacing = max(count // 20, 49)
    return [
        Event(f"evt_{n}", 0.001, failure_rate=0.1, kills_worker=n % spacing == 7)
        for n in range(count)
    ]


def spread(blows, storm):
    """Deals the blows evenly over the storm, by its progress and not by the clock."""
    for number, blow in enumerate(blows, 1):
        due = storm.deliveries[number * len(storm.deliveries) // (len(blows) + 1)]
        wait_until(due.done, "progress", PATIENCE_SECONDS)
        blow()


@pytest.mark.parametrize("mechanism", ["database", "inbox"])
def test_each_event_is_written_exactly_once(tmp_path, postgres, server, mechanism, count):
    site, journal, events = Site(tmp_path, server, mechanism), Journal(tmp_path), make_events(count)
    with contextlib.ExitStack() as running:
        receivers = running.enter_context(site.receivers(works_beside=True))
        kills = [partial(post, it, Event("none"), "/die", 4) for it in receivers.values()]
        if mechanism == "inbox":
            kills += [running.enter_context(site.worker(language)).kill for language in WORKERS]
        blows = list(itertools.islice(itertools.cycle(kills), max(count // 100, len(kills))))
        for position in range(len(kills) // 2, len(blows), 25) if server else []:
            blows.insert(position, postgres.crash_and_restart)
        # A Node cluster never answers a connection that it was handing to a worker as that died.
        with Storm(receivers, events, journal, timeout=4) as storm:
            spread(blows, storm)
        if mechanism == "inbox":
            site.wait_until_worked_off(inbox := site.inbox())
            assert inbox.list(status="dead") == []

    assert Counter(journal.ids("acknowledged")) == {event.id: 3 for event in events}
    assert site.writes() == {event.id: 1 for event in events}
    assert set(site.query("SELECT language FROM writes")) == {("python",), ("node",)}
    killers = {f"killed-{event.id}" for event in events if event.kills_worker}
    assert {marker.name for marker in tmp_path.glob("killed-*")} == killers
    print(f"{len(blows)} blows from outside, and {len(killers)} kills in a handler")
