"""What each client does when the way to the server is bad, or its arguments are."""

import asyncio
import json
import os
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from hookstamp import WebhookConfigError
from hookstamp.client import ApiError, AsyncClient, Client
from local_sender import Api
from local_servers import free_port
from sender_support import sql

KEY = "hunter2"
ACCEPTED = 202, {}, b'{"id": "evt_1"}'


def refusal(status, code, **headers):
    return status, headers, json.dumps({"error": {"code": code, "message": "why"}}).encode()


def failure(client):
    with pytest.raises(ApiError) as raised:
        client.publish("a.b", 1)
    assert KEY not in str(raised.value)
    return raised.value


def test_lost_answers_make_one_event(connect, serve, database, receiver):
    sender = serve()
    spoilt = iter([None, (502, {}, b"<h1>Bad Gateway</h1>")])

    def forward(request):
        answer = Api(sender, None).request("POST", request.path, request.body, request.headers)
        return next(spoilt, (answer.status, {}, answer.body))

    receiver.respond = forward
    event = connect(receiver.url, sender.create_key()).publish("a.b", 1)
    assert len(receiver.requests) == 3
    assert sql(database, "SELECT id FROM hookstamp_events") == [(event["id"],)]


def test_retry_after_is_honoured_under_a_path(connect, receiver):
    receiver.answer(refusal(503, "database_unavailable", **{"retry-after": "1"}), ACCEPTED)
    began = time.monotonic()
    assert connect(f" {receiver.url}/hooks/\n", f"{KEY}\n").publish("a.b", 1) == {"id": "evt_1"}
    assert time.monotonic() - began >= 0.99
    assert receiver.requests[1].path == "/hooks/v1/events"
    assert receiver.requests[1].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("answer", "code", "tries"),
    [
        (refusal(400, "invalid_request"), "invalid_request", 1),
        (refusal(500, "internal_error"), "internal_error", 2),
        ((307, {"location": "/elsewhere"}, b""), "unexpected_answer", 1),
        ((200, {}, b"<h1>Welcome</h1>"), "unexpected_answer", 1),
        ((204, {}, b""), "unexpected_answer", 1),
        ((404, {}, b'{"error": "no"}'), "unexpected_answer", 1),
    ],
)
def test_only_what_may_pass_is_tried_again(connect, receiver, answer, code, tries):
    receiver.answer(answer)
    error = failure(connect(receiver.url, KEY, retries=1))
    assert (error.status, error.code) == (answer[0], code)
    keys = [it.headers["idempotency-key"] for it in receiver.requests]
    assert keys == [error.idempotency_key] * tries


def test_no_answer(connect, receiver):
    receiver.hang()
    for url in (receiver.url, f"http://127.0.0.1:{free_port()}"):
        error = failure(connect(url, KEY, timeout=0.2, retries=0))
        assert (error.status, error.code) == (None, "no_answer")
    assert vars(pickle.loads(pickle.dumps(error))) == vars(error)


def test_bad_arguments_send_nothing(connect, receiver):
    def refused(start, act):
        with pytest.raises(WebhookConfigError, match=f"(?i)^(hookstamp-)?{start}") as raised:
            act()
        assert KEY not in str(raised.value)

    for url in (KEY, None, "ftp://127.0.0.1", f"http://me:{KEY}@127.0.0.1", f"{receiver.url}?a=1"):
        refused("url", lambda url=url: connect(url, KEY).describe_key())
    for key in ("", None, f"{KEY}\r\nx: 1"):
        refused("key", lambda key=key: connect(receiver.url, key).describe_key())
    refused("timeout", lambda: connect(receiver.url, KEY, timeout=0).describe_key())
    refused("retries", lambda: connect(receiver.url, KEY, retries=-1).describe_key())
    client = connect(receiver.url, KEY)
    for tenant in ("", " acme", "a\r\nx: 1", 7):
        refused("tenant", lambda tenant=tenant: client.publish("a.b", 1, tenant=tenant))
    for name in ("", "..", None):
        refused("id", lambda name=name: client.erase_tenant(name))
    refused("data", lambda: client.publish("a.b", b'1, "id": "x"'))
    refused("data is JSON already", lambda: client.publish("a.b", '{"id": 1}'))
    refused("tenant", lambda: client.create_endpoint(url=receiver.url, tenant=None))
    refused("secret", lambda: client.create_endpoint(url=receiver.url, secret=None))
    assert receiver.requests == []


def test_a_time_needs_its_zone(receiver):
    with pytest.raises(WebhookConfigError, match="since needs a time zone"):
        Client(receiver.url, KEY).list_events(since=datetime(2027, 1, 1))


def test_a_connection_that_the_server_closed_costs_no_retry(serve):
    sender = serve()
    with Client(sender.url, sender.create_key(), retries=0) as client:
        first = client.publish("a.b", 1)
        sender.stop()
        sender.start()
        assert client.publish("a.b", 1) != first


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_tasks_and_forks_get_their_own_answers(serve):
    sender = serve()
    settings = sender.url, sender.create_key()
    client, async_client = Client(*settings), AsyncClient(*settings)

    async def together(names):
        return await asyncio.gather(*(async_client.publish(name, 1) for name in names))

    def all_match(prefix):
        names = [f"{prefix}.{number}" for number in range(40)]
        with ThreadPoolExecutor(8) as threads:
            events = list(threads.map(lambda name: client.publish(name, 1), names))
        return [it["type"] for it in events + asyncio.run(together(names))] == names * 2

    assert all_match("before")
    if (child := os.fork()) == 0:
        matched = False
        try:
            matched = all_match("child")
        finally:
            os._exit(not matched)
    assert all_match("parent")
    assert os.waitpid(child, 0)[1] == 0
