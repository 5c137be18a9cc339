"""What a delivery holds beside its body."""

import gc
import inspect
import mmap
import pickle
import weakref
from urllib.parse import urlencode

import pytest
from hookstamp import Webhook
from support import BODY, SECRET, raises_code, signed

wh = Webhook(SECRET)


def test_outside_a_receiver_it_holds_only_the_event():
    delivery = wh.verify_delivery(BODY, signed())
    for name in ("headers", "attempt", "received_at", "scope", "params", "query"):
        assert getattr(delivery, name) is None
        with pytest.raises(AttributeError):
            setattr(delivery, name, 1)


def test_a_copy_holds_the_transaction():
    bare, db = wh.verify_delivery(BODY, signed()), object()
    full = bare._with(db=db)
    assert (full.db, full.id, full.body) == (db, "msg_1", BODY)
    with raises_code("invalid_argument", "needs the database= option"):
        _ = bare.db
    assert {"db", "id"} & dict(inspect.getmembers(bare)).keys() == {"id"}


def github(body, **headers):
    wh = Webhook(SECRET, scheme="github")
    return wh, wh.sign_headers(body) | {"X-GitHub-Event": "pull_request", **headers}


def test_a_pickle_keeps_the_topic_and_the_key_that_rest_on_headers():
    body = b'{"action": "opened"}'
    wh, headers = github(body)
    first, second = (wh.verify_delivery(body, headers | {"X-GitHub-Delivery": id}) for id in "ab")
    twin = pickle.loads(pickle.dumps(first))
    assert (twin.id, twin.topic, twin._key) == (None, "pull_request.opened", first._key)
    assert twin == first != second
    assert first._key != second._key


def test_the_json_in_a_form_is_what_is_parsed():
    body = urlencode({"payload": '{"action": "opened", "title": "é & 1+1"}'}).encode()
    wh, headers = github(body)
    delivery, event = wh.verify_delivery(body, headers), {"action": "opened", "title": "é & 1+1"}
    assert (delivery.json(), delivery.topic, delivery.body) == (event, "pull_request.opened", body)
    assert wh.verify(body, headers) == event


@pytest.mark.parametrize(
    "view", [lambda it: it, memoryview, lambda it: memoryview(it).toreadonly()]
)
@pytest.mark.parametrize("make", [bytearray, lambda size: mmap.mmap(-1, size)])
def test_nothing_that_changes_after_the_check_reaches_a_delivery(make, view):
    body = b'{"action": "opened"}'
    buffer, name = make(len(body)), bytearray(b"issues")
    buffer[:] = body
    wh, headers = github(body, **{"X-GitHub-Event": name})
    delivery = wh.verify_delivery(view(buffer), headers)
    buffer[:], name[:] = b'{"action": "closed"}', b"labels"
    headers.clear()
    assert (delivery.body, delivery.topic) == (body, "issues.opened")
    assert delivery.json() == {"action": "opened"}


def test_a_request_that_holds_its_own_delivery_is_collected():
    class Request:
        pass

    request = Request()
    request.delivery = wh.verify_delivery(BODY, signed())._with(db=request)
    watcher = weakref.ref(request)
    del request
    gc.collect()
    assert watcher() is None
