"""No accepted event is lost to a crash, and servers that share PostgreSQL repeat no attempt."""

import http.client
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from local_sender import Api
from local_servers import wait_until
from sender_support import FAST, sql, wait_until_nothing_is_owed
from standardwebhooks import Webhook

EVENTS = 5000
KILLS = 10


def publish_until_accepted(api, number):
    event, key = {"type": "a", "data": {"number": number}}, {"Idempotency-Key": str(number)}
    deadline = time.monotonic() + 120
    while True:
        try:
            return api.call("POST", "/v1/events", event, key)["id"]
        except OSError, http.client.HTTPException:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


@pytest.mark.slow
def test_every_accepted_event_arrives_through_ten_kills(serve, receiver):
    checked = serve("--dev", "--time-scale", "10000")
    api = Api(checked.sender, checked.key)
    secrets = {path: api.add_endpoint(receiver.url + path)["secret"] for path in ("/a", "/b")}
    chance, tries, arrived = random.Random(7), Counter(), {}

    def flaky(request):
        event = Webhook(secrets[request.path]).verify(request.body, request.headers)
        delivery = (request.path, event["id"])
        tries[delivery] += 1
        # Four failures at most, so that no ladder runs out by chance.
        if tries[delivery] <= 4 and chance.random() < 0.3:
            return chance.choice([500, 503, 429, None])
        arrived[delivery] = event["data"]["number"]
        return 204

    receiver.respond = flaky
    with ThreadPoolExecutor(16) as pool:
        publishing = [pool.submit(publish_until_accepted, api, number) for number in range(EVENTS)]
        for kill in range(1, KILLS + 1):
            publishing[kill * EVENTS // (KILLS + 1)].result()
            api.sender.stop()
            assert api.sender.process.returncode == -9
            assert not publishing[-1].done()
            api.sender.start()
        accepted = [future.result() for future in publishing]

    wait_until_nothing_is_owed(api.sender.database, 600)
    assert len(set(accepted)) == EVENTS
    assert arrived == {
        (path, event_id): number for path in secrets for number, event_id in enumerate(accepted)
    }
    assert sum(tries.values()) > 1.2 * len(arrived)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
@pytest.mark.parametrize("events", [200, pytest.param(EVENTS, marks=pytest.mark.slow)])
def test_two_servers_share_the_work_and_send_no_attempt_twice(serve, receiver, database, events):
    apis = [Api(it.sender, it.key) for it in (serve(*FAST), serve(*FAST))]
    paths = ("/a", "/b", "/c")
    for path in paths:
        apis[0].add_endpoint(receiver.url + path)

    # Each event goes to both servers at once, under one idempotency key.
    with ThreadPoolExecutor(16) as pool:
        numbers = [number for number in range(events) for _ in apis]
        accepted = set(pool.map(publish_until_accepted, apis * events, numbers))
    wait_until_nothing_is_owed(database, 600)

    assert len(accepted) == events
    arrived = sorted((request.path, request.json["id"]) for request in receiver.requests)
    assert arrived == sorted((path, event_id) for path in paths for event_id in accepted)
    assert sql(database, "SELECT COUNT(*) FROM hookstamp_attempts") == [(len(arrived),)]
    for api in apis:
        assert b"hookstamp_attempts_succeeded_total 0\n" not in api.request("GET", "/metrics").body
        assert " ERROR " not in api.sender.log.read_text()


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_server_delivers_what_another_accepted_before_it_died(serve, receiver):
    first, second = serve(*FAST), serve(*FAST)
    endpoint = first.add_endpoint(receiver.url, enabled=False)
    event_id = first.publish()
    first.sender.stop()
    second.call("PATCH", f"/v1/webhook-endpoints/{endpoint['id']}", {"enabled": True})
    wait_until(lambda: receiver.requests, "the delivery")
    assert receiver.requests[0].json["id"] == event_id
