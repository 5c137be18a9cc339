"""Ladders, pauses, dead letters and redelivery."""

import pytest
from local_servers import wait_until
from sender_support import DAY_MS, path_of, seconds, sql, wait_until_nothing_is_owed
from standardwebhooks import Webhook

MINUTE, HOUR = 60, 3600
BONA_FIDE = [5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR]
# The ninth wait of 24 hours is cut short at the three-day mark.
BONA_FIDE.append(72 * HOUR - sum(BONA_FIDE))
ENDORSED_SIGN = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR]


def planned_wait(attempt):
    ended = seconds(attempt["createdAt"]) + attempt["durationMs"] / 1000
    return seconds(attempt["nextAttemptAt"]) - ended


def skip_wait(api, attempt):
    """Moves the delivery to the moment of its next attempt."""
    skipped = int(planned_wait(attempt) * 1000)
    sql(
        api.sender.database,
        f"UPDATE hookstamp_deliveries SET due_at = 0, started_at = started_at - {skipped}",
    )


@pytest.mark.parametrize(
    ("scheme", "waits"),
    [("bona-fide", BONA_FIDE), ("standard", BONA_FIDE), ("endorsed-sign", ENDORSED_SIGN)],
)
def test_each_scheme_climbs_its_ladder_to_the_dead_letters(serve, receiver, scheme, waits):
    api = serve("--dev")
    endpoint = api.add_endpoint(receiver.url, scheme=scheme)
    receiver.answer(503)
    event_id = api.publish()
    for index, wait in enumerate(waits):
        attempt = api.attempts(endpoint, index + 1)[index]
        # The test's own running time comes off the wait that ends at the three-day mark.
        assert planned_wait(attempt) == pytest.approx(wait, rel=0.01, abs=2)
        skip_wait(api, attempt)

    (letter,) = api.dead_letters(1)
    assert (letter["eventId"], letter["endpointId"]) == (event_id, endpoint["id"])
    assert (letter["attempts"], letter["statusCode"]) == (len(waits) + 1, 503)
    assert len(receiver.requests) == len(waits) + 1


def test_time_scale_shortens_waits_while_signatures_keep_real_time(serve, receiver):
    api = serve("--dev", "--time-scale", "250")
    endpoint = api.add_endpoint(receiver.url)
    receiver.answer(500, 500, 204)
    api.publish()
    _, second, third = api.attempts(endpoint, 3)
    assert planned_wait(second) == pytest.approx(300 / 250, abs=1)
    assert third["createdAt"] >= second["nextAttemptAt"]

    first, _, last = receiver.requests
    assert (first.body, first.headers["webhook-id"]) == (last.body, last.headers["webhook-id"])
    assert int(first.headers["webhook-timestamp"]) < int(last.headers["webhook-timestamp"])
    assert int(last.headers["webhook-timestamp"]) == int(seconds(third["createdAt"]))
    assert Webhook(endpoint["secret"]).verify(last.body, last.headers) == last.json


def test_retry_after_is_honoured_up_to_six_hours(serve, receiver):
    api = serve("--dev")
    receiver.respond = lambda request: (429, {"retry-after": request.path[1:]}, b"")
    endpoints = [api.add_endpoint(f"{receiver.url}/{asked}") for asked in (900, 10**9)]
    api.publish()
    waits = [planned_wait(api.attempts(endpoint, 1)[0]) for endpoint in endpoints]
    assert waits == pytest.approx([900, 6 * HOUR], abs=2)


def test_an_attempt_times_out_after_ten_seconds(api, receiver):
    endpoint = api.add_endpoint(receiver.url)
    receiver.hang()
    api.publish()
    attempt = api.attempts(endpoint, 1)[0]
    assert (attempt["statusCode"], attempt["error"]) == (None, "timeout: no answer within 10 s")
    assert attempt["durationMs"] >= 10_000
    receiver.released.set()
    assert api.attempts(endpoint, 2)[1]["statusCode"] == 204


def test_events_wait_while_an_endpoint_is_paused(api, receiver):
    paused, witness = (api.add_endpoint(f"{receiver.url}/{name}") for name in ("old", "witness"))
    assert api.call("PATCH", path_of(paused), {"enabled": False})["pausedReason"] == "manual"
    events = {api.publish() for _ in range(3)}
    api.attempts(witness, 3)
    assert {request.path for request in receiver.requests} == {"/witness"}

    api.call("PATCH", path_of(paused), {"enabled": True, "url": f"{receiver.url}/new"})
    api.attempts(paused, 3)
    assert {it.json["id"] for it in receiver.requests if it.path == "/new"} == events


def test_time_spent_paused_does_not_count_toward_the_three_days(api, receiver):
    receiver.answer(500)
    endpoint = api.add_endpoint(receiver.url, enabled=False)
    published_when_paused, published_long_before = api.publish(), api.publish()
    week = 7 * DAY_MS
    for statement in (
        f"UPDATE hookstamp_endpoints SET paused_at = paused_at - {week}",
        f"UPDATE hookstamp_deliveries SET started_at = started_at - {week}",
        f"UPDATE hookstamp_deliveries SET started_at = started_at - {3 * DAY_MS} "
        f"WHERE event_id = '{published_long_before}'",
    ):
        sql(api.sender.database, statement)
    api.call("PATCH", path_of(endpoint), {"enabled": True})
    attempts = {letter["eventId"]: letter["attempts"] for letter in api.dead_letters(2)}
    assert attempts == {published_when_paused: 10, published_long_before: 1}


def test_410_pauses_the_endpoint_and_keeps_its_events(api, receiver):
    endpoint = api.add_endpoint(receiver.url)
    receiver.answer(410, 204)
    first = api.publish()
    api.attempts(endpoint, 1)
    state = api.call("GET", path_of(endpoint))
    assert (state["enabled"], state["pausedReason"]) == (False, "gone")
    second = api.publish()
    assert len(receiver.requests) == 1

    api.call("PATCH", path_of(endpoint), {"enabled": True})
    assert {attempt["eventId"] for attempt in api.attempts(endpoint, 3)[1:]} == {first, second}


def test_dead_letters_are_paged_and_replayed_on_new_ladders(api, receiver):
    receiver.answer(500)
    one, two = (api.add_endpoint(receiver.url, scheme="endorsed-sign") for _ in range(2))
    events = [api.publish() for _ in range(3)]
    letters = api.dead_letters(6)
    assert [letter["eventId"] for letter in letters] == sorted(events * 2, reverse=True)
    assert list(api.pages("/v1/dead-letters", limit=3)) == [letters[:3], letters[3:]]

    replay = f"/v1/dead-letters/{events[0]}.{one['id']}/replay"
    assert api.call("POST", replay) == {"replayed": 1}
    assert [attempt["attempt"] for attempt in api.attempts(one, 24)[18:]] == [1, 2, 3, 4, 5, 6]

    receiver.answer(200)
    assert api.call("POST", path_of(one, "/dead-letters/replay")) == {"replayed": 3}
    assert {attempt["statusCode"] for attempt in api.attempts(one, 27)[24:]} == {200}
    assert api.request("POST", replay).status == 404
    assert api.call("GET", f"/v1/dead-letters?endpointId={one['id']}")["data"] == []
    assert [letter["endpointId"] for letter in api.dead_letters()] == [two["id"]] * 3


def test_more_dead_letters_than_one_batch_are_all_replayed(api, receiver):
    endpoint = api.add_endpoint(receiver.url, enabled=False)
    for _ in range(501):
        api.publish()
    sql(api.sender.database, "UPDATE hookstamp_deliveries SET due_at = NULL")
    assert api.call("POST", path_of(endpoint, "/dead-letters/replay")) == {"replayed": 501}


def test_a_redelivery_has_the_same_bytes_and_a_new_ladder(api, receiver):
    receiver.respond = lambda request: 500 if request.path == "/bad" else 204
    good, bad = (api.add_endpoint(f"{receiver.url}/{name}") for name in ("good", "bad"))
    api.add_endpoint(f"{receiver.url}/unsubscribed", events=["other"])
    redeliver = f"/v1/events/{api.publish()}/redeliver"
    api.dead_letters(1)
    api.attempts(good, 1)

    assert sorted(api.call("POST", redeliver)["endpointIds"]) == [good["id"], bad["id"]]
    assert [attempt["attempt"] for attempt in api.attempts(bad, 20)] == [*range(1, 11)] * 2
    api.attempts(good, 2)
    assert api.call("POST", redeliver, {"endpointId": good["id"]})["endpointIds"] == [good["id"]]
    assert len(api.attempts(good, 3)) == 3
    assert len({request.body for request in receiver.requests}) == 1


def test_a_redelivery_outlives_an_attempt_that_was_in_flight(api, receiver):
    endpoint = api.add_endpoint(receiver.url)
    receiver.hang()
    event_id = api.publish()
    receiver.wait_for(1)
    api.call("PATCH", path_of(endpoint), {"enabled": False})
    api.call("POST", f"/v1/events/{event_id}/redeliver")
    receiver.released.set()
    api.attempts(endpoint, 1)

    api.call("PATCH", path_of(endpoint), {"enabled": True})
    wait_until_nothing_is_owed(api.sender.database)
    wait_until(lambda: len(receiver.requests) == 2, "the redelivery")


def test_after_an_outage_what_is_owed_goes_out_at_once_and_uses_no_rung(serve, receiver, database):
    api = serve("--dev", "--retry-waits", "1h,1h")
    endpoint = api.add_endpoint(receiver.url)
    receiver.answer((429, {"retry-after": "7200"}, b""), 503)
    api.publish("asked-to-wait")
    api.attempts(endpoint, 1)
    owed, refused = {api.publish() for _ in range(60)}, api.publish("refused")
    before = {attempt["eventId"]: attempt for attempt in api.attempts(endpoint, 62)}

    receiver.respond = lambda request: 500 if request.json["type"] == "refused" else 204
    first = api.publish()
    after = {attempt["eventId"]: attempt for attempt in api.attempts(endpoint, 124)[62:]}
    assert set(after) == {first, refused, *owed}
    assert after[refused]["nextAttemptAt"] == before[refused]["nextAttemptAt"]
    assert sql(database, "SELECT attempts FROM hookstamp_deliveries") == [(1,), (1,)]


def test_an_event_that_a_healthy_endpoint_refuses_keeps_to_its_ladder(serve, receiver):
    api = serve("--dev", "--retry-waits", "1h")
    endpoint = api.add_endpoint(receiver.url)
    receiver.answer(500, 204)
    events = []
    for count in range(1, 5):
        events.append(api.publish())
        api.attempts(endpoint, count)
    assert [request.json["id"] for request in receiver.requests] == events
