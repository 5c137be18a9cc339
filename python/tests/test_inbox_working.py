"""How an inbox's entries are handled, retried, given up and looked at."""

import asyncio
import threading
import time

import flask
import pytest
from hookstamp import GiveUp, Inbox
from hookstamp.flask import webhook
from inboxes import STRIPE, counts, send, until_counts
from local_servers import wait_until
from support import raises_code


def fail(delivery):
    raise ValueError(f"attempt {delivery.attempt}")


async def fail_async(delivery):
    await asyncio.sleep(0)
    fail(delivery)


@pytest.fixture
def gate():
    """Handlers wait on it. It opens at the end, so that none outlives the test."""
    yield (gate := threading.Event())
    gate.set()


def test_the_finest_pattern_wins_and_the_rest_is_ignored_or_left(make_inbox):
    inbox, seen = make_inbox(), set()
    inbox.on("stripe", "invoice.*")(lambda it: seen.add(("any", it.id)))
    inbox.on("stripe", "invoice.paid", "charge.failed")(lambda it: seen.add(("exact", it.id)))
    for topic in ("invoice.paid", "invoice.sent", "charge.failed", "payout.paid"):
        send(inbox, topic, topic=topic)
    send(inbox, None, source="unheard")
    assert inbox.drain() == 3
    assert seen == {("exact", "invoice.paid"), ("any", "invoice.sent"), ("exact", "charge.failed")}
    assert counts(inbox) == {"done": 3, "ignored": 1, "waiting": 1}

    newer = make_inbox()
    newer.on("stripe", "payout.paid")(lambda it: seen.add(it.attempt))
    assert (newer.drain(), 1 in seen, counts(inbox)) == (1, True, {"done": 4, "waiting": 1})


@pytest.mark.parametrize("handler", [fail, fail_async, lambda it: fail_async(it)])
def test_a_failure_climbs_the_ladder_and_is_then_dead(make_inbox, handler, caplog):
    dead = []
    inbox = make_inbox(retry=[0, 0.01], on_dead=dead.append)
    inbox.on("stripe", "*")(handler)
    send(inbox, "evt_1")
    inbox.start()
    wait_until(lambda: dead, "on_dead")
    for entry in (*dead, *inbox.list()):
        assert (entry.id, entry.status, entry.attempts) == ("evt_1", "dead", 3)
        assert entry.error == "ValueError: attempt 3"
    assert "Traceback" in caplog.text


def test_by_default_a_failure_waits(make_inbox):
    inbox = make_inbox()
    inbox.on("stripe", "*")(lambda it: exit(1))
    send(inbox, None)
    assert (inbox.drain(), inbox.drain(), inbox.lag()) == (1, 0, 0)
    (entry,) = inbox.list(status="waiting")
    assert entry.error == "SystemExit: 1"
    assert (entry.due_at - entry.received_at).total_seconds() > 1


def test_giving_up_is_at_once_and_a_deliberate_retry_starts_afresh(make_inbox):
    inbox, dead, reasons = make_inbox(), [], ["no such customer"]

    @inbox.on("stripe", "*")
    def handler(delivery):
        if reasons:
            raise GiveUp(reasons.pop())

    @inbox.on_dead
    async def report(entry):
        dead.append(entry)
        raise RuntimeError("the pager is down too")

    send(inbox, None)
    inbox.drain()
    assert [(it.attempts, it.error) for it in dead] == [(1, "GiveUp: no such customer")]
    assert (inbox.retry(dead[0]), inbox.drain()) == (1, 1)
    assert [(it.status, it.attempts, it.error) for it in inbox.list()] == [("done", 1, None)]


def test_a_claim_is_renewed_while_its_handler_runs(make_inbox, gate):
    inbox, rival = make_inbox(lease=2), make_inbox(lease=2)
    inbox.on("stripe", "*")(lambda it: gate.wait())
    rival.on("stripe", "*")(fail)
    send(inbox, None)
    inbox.start()
    until_counts(inbox, running=1)
    time.sleep(2.5)
    assert rival.drain() == 0
    gate.set()
    until_counts(inbox, done=1)


def test_a_handler_that_hangs_times_out_and_frees_its_slot(make_inbox, gate):
    inbox, cancelled = make_inbox(timeout=0.3, retry=[], concurrency=1), threading.Event()
    inbox.on("stripe", "blocks")(lambda it: gate.wait())

    @inbox.on("stripe", "awaits")
    async def awaits(delivery):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    for topic in ("blocks", "awaits"):
        send(inbox, None, topic=topic)
    inbox.drain()
    assert [it.error for it in inbox.list()] == ["the handler timed out after 0.3 s"] * 2
    assert cancelled.wait(60)


def test_a_flood_of_slow_events_leaves_room_for_another_source(make_inbox, gate):
    inbox, running = make_inbox(concurrency=4), []
    inbox.on("flood", "*")(lambda it: running.append(it) or gate.wait())
    inbox.on("stripe", "*")(lambda it: None)
    send(inbox, *[None] * 20, source="flood")
    inbox.start()
    wait_until(lambda: len(running) == 3, "the flood's share")
    send(inbox, None, None)
    wait_until(lambda: inbox.counts(source="stripe")["done"] == 2, "the other source")
    assert len(running) == 3


def test_stop_finishes_what_runs_and_hands_back_the_rest(make_inbox, gate):
    inbox = make_inbox(concurrency=2)
    inbox.on("stripe", "*")(lambda it: gate.wait())
    send(inbox, *[None] * 5)
    inbox.start()
    until_counts(inbox, running=2, waiting=3)
    inbox.stop(timeout=0.1)
    assert counts(inbox) == {"running": 2, "waiting": 3}
    gate.set()
    inbox.stop()
    assert counts(inbox) == {"done": 2, "waiting": 3}
    assert {entry.attempts for entry in inbox.list(status="waiting")} == {0}
    inbox.start()
    until_counts(inbox, done=5)


def test_a_handler_can_stop_its_own_worker(make_inbox):
    inbox = make_inbox(concurrency=1)
    inbox.on("stripe", "*")(lambda it: inbox.stop() and None)
    send(inbox, None, None)
    inbox.run()
    assert counts(inbox) == {"done": 1, "waiting": 1}


def test_async_handlers_run_on_the_loop_that_started_the_inbox(make_inbox):
    inbox, loops = make_inbox(), []

    async def main():
        has_begun, may_end = asyncio.Event(), asyncio.Event()

        @inbox.on("stripe", "*")
        async def handler(delivery):
            loops.append(asyncio.get_running_loop())
            has_begun.set()
            await may_end.wait()

        inbox.start()
        send(inbox, None)
        await has_begun.wait()
        stopping = inbox.stop()
        may_end.set()
        await stopping
        send(inbox, None)
        assert (counts(inbox), await inbox.drain_async()) == ({"done": 1, "waiting": 1}, 1)
        assert loops == [asyncio.get_running_loop()] * 2

    asyncio.run(main())


def test_handlers_have_the_context_of_the_app_that_has_the_route(tmp_path):
    inbox, names = Inbox(tmp_path / "inbox.db"), []
    blueprint = flask.Blueprint("hooks", __name__)
    blueprint.post("/hooks")(webhook(STRIPE, inbox))
    flask.Flask("shop").register_blueprint(blueprint)
    inbox.on("stripe", "blocks")(lambda it: names.append(flask.current_app.name))

    @inbox.on("stripe", "awaits")
    async def awaits(delivery):
        names.append(flask.current_app.name)

    for topic in ("blocks", "awaits"):
        send(Inbox(tmp_path / "inbox.db"), None, topic=topic)
    assert (inbox.drain(), names) == (2, ["shop", "shop"])


def test_only_finished_entries_are_pruned(make_inbox):
    inbox = make_inbox(retention=0.05, retry=[])
    inbox.on("stripe", "good")(lambda it: None)
    inbox.on("stripe", "bad")(fail)
    for topic in ("good", "bad", "unwanted"):
        send(inbox, None, topic=topic)
    send(inbox, None, source="unheard")
    inbox.start()
    until_counts(inbox, dead=1, waiting=1)


def test_looking(make_inbox):
    inbox = make_inbox()
    assert (inbox.list(), inbox.lag()) == ([], 0)
    assert inbox.counts() == {"waiting": 0, "running": 0, "done": 0, "dead": 0, "ignored": 0}
    send(inbox, "a", "b", "c")
    send(inbox, "d", topic="charge.failed", source="connect")
    wait_until(lambda: inbox.lag() > 0, "a lag")

    def ids(**filters):
        return "".join(entry.id for entry in inbox.list(**filters))

    assert (ids(), ids(limit=2), ids(cursor=inbox.list(limit=2)[-1].cursor)) == ("dcba", "dc", "ba")
    assert (ids(source="stripe"), ids(topic="charge.failed"), ids(id="b")) == ("cba", "d", "b")
    assert (ids(status="dead"), ids(scope="'; --")) == ("", "")
    assert (inbox.delete(inbox.list()[1]), inbox.delete(source="connect"), ids()) == (1, 1, "ba")
    send(inbox, "a", "c")
    assert ids() == "cba"


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda inbox: inbox.delete(), "would delete every entry"),
        (lambda inbox: inbox.retry(id=None), "would retry every entry"),
        (lambda inbox: inbox.delete("evt_1"), "such as id="),
        (lambda inbox: inbox.delete(sorce="a"), "sorce is no filter"),
        (lambda inbox: inbox.list(status="failed"), "status must be"),
        (lambda inbox: inbox.list(cursor="next"), "cursor must be"),
        (lambda inbox: inbox.on("invoice.paid"), "one or more patterns"),
        (lambda inbox: inbox.on("stripe", ["a"])(print), "must be a str"),
        (lambda inbox: inbox.on("stripe", "*")(lambda it: (yield)), "generator"),
    ],
)
def test_a_mistake_is_named(tmp_path, mistake, words):
    with raises_code("invalid_argument", words):
        mistake(Inbox(tmp_path / "inbox.db"))


def test_a_broad_retry_leaves_done_entries_alone(make_inbox):
    inbox = make_inbox(retry=[])
    inbox.on("stripe", "*")(lambda it: it.id == "good" or fail(it))
    send(inbox, "good", "bad")
    inbox.drain()
    for broad in ({"source": "stripe"}, {"topic": "invoice.paid"}):
        assert (inbox.retry(**broad), counts(inbox)) == (1, {"done": 1, "waiting": 1})
    [good] = inbox.list(id="good")
    assert (inbox.drain(), inbox.retry(good)) == (1, 1)
    assert (inbox.drain(), inbox.retry(id="good")) == (1, 1)
    assert (inbox.drain(), inbox.retry(source="stripe", status="done")) == (1, 1)


MISSPELT = 'no handler for the source "stripe", and a handler but no route for "Stripe"'


@pytest.mark.parametrize(
    ("routes", "handlers", "warning"),
    [
        (["stripe"], [], "has no handlers"),
        (["stripe", "shop"], ["Stripe", "shop"], MISSPELT),
        (["stripe", "shop"], ["stripe"], None),
        (["stripe"], ["stripe", "shop"], None),
        ([], ["stripe"], None),
    ],
)
@pytest.mark.parametrize("keys", [STRIPE, lambda request: STRIPE])
def test_a_worker_warns_of_a_likely_slip(keys, routes, handlers, warning, tmp_path, caplog):
    inbox = Inbox(tmp_path / "inbox.db")
    for source in routes:
        webhook(keys, inbox, source=source, scope=lambda request: "acme")
    for source in handlers:
        inbox.on(source, "*")(fail)
    inbox.drain()
    logged = [(it.levelname, warning in it.getMessage()) for it in caplog.records]
    assert logged == ([("WARNING", True)] if warning else [])
