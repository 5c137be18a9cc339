"""What a delivery holds beside its body."""

import gc
import pickle
import weakref

import pytest
from hookstamp import Delivery, Webhook
from support import BODY, SECRET, signed

wh = Webhook(SECRET)


def test_outside_a_receiver_it_holds_only_the_event():
    delivery = wh.verify_delivery(BODY, signed())
    for name in ("headers", "db", "attempt", "received_at", "scope"):
        assert getattr(delivery, name) is None
        with pytest.raises(AttributeError):
            setattr(delivery, name, 1)


def test_a_copy_holds_what_was_added_at_each_step():
    bare, headers, db = wh.verify_delivery(BODY, signed()), {"host": "a"}, object()
    full = bare._with(headers=headers)._with(db=db)
    assert (full.headers, full.db, full.id, full.body) == (headers, db, "msg_1", BODY)
    assert (bare.headers, bare.db) == (None, None)


def test_a_pickle_keeps_the_entry_but_no_headers_or_transaction():
    stored = Delivery._stored("standard", BODY, id="evt_1", topic="a.b")._with(
        headers={"authorization": "Bearer hidden"},
        db=lambda: None,
        attempt=2,
        received_at=7.5,
        scope="acme",
    )
    pickled = pickle.dumps(stored)
    twin = pickle.loads(pickled)
    assert (twin.id, twin.topic, twin.event_type) == ("evt_1", "a.b", "envelope.completed")
    assert (twin.attempt, twin.received_at, twin.scope) == (2, 7.5, "acme")
    assert (twin.headers, twin.db) == (None, None)
    assert b"hidden" not in pickled


def test_a_request_that_holds_its_own_delivery_is_collected():
    class Request:
        pass

    request = Request()
    request.delivery = wh.verify_delivery(BODY, signed())._with(headers=request)
    watcher = weakref.ref(request)
    del request
    gc.collect()
    assert watcher() is None
