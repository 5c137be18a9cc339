"""Own ids, finding an event, an endpoint's state, and recovery."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from local_servers import wait_until
from sender_seed import Seeder
from sender_support import FAST, path_of, sql, wait_until_nothing_is_owed

LONG_AGO = "2020-01-01T00:00:00Z"


def publish(api, own_id, event_type="a", data=1, **headers):
    body = {"id": own_id, "type": event_type, "data": data}
    return api.request("POST", "/v1/events", body, headers)


def ids(api, query):
    return [it["id"] for page in api.pages(f"/v1/events{query}", 2) for it in page]


def recover(api, endpoint, since):
    api.call("POST", path_of(endpoint, "/recover"), {"since": since})
    wait_until(lambda: api.call("GET", path_of(endpoint, "/recovery"))["finishedAt"], "its end")
    return api.call("GET", path_of(endpoint, "/recovery"))


def test_an_own_id_is_what_everyone_sees_and_publishes_once(api, operator, receiver):
    endpoint = api.add_endpoint(receiver.url, scheme="standard")
    receiver.answer(500)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: publish(api, "Order-1_a").body, range(8)))
    assert len(set(answers)) == 1
    (letter,) = api.dead_letters(1)
    attempt = api.call("GET", path_of(endpoint, f"/deliveries/{letter['lastAttemptId']}"))
    request = receiver.requests[0]
    seen = {
        request.json["id"],
        request.headers["webhook-id"],
        letter["eventId"],
        attempt["eventId"],
    }
    assert seen == {"Order-1_a"}
    assert attempt["requestBody"] == request.body.decode()
    assert api.call("POST", "/v1/events/Order-1_a/redeliver")["endpointIds"] == [endpoint["id"]]

    assert publish(api, "Order-1_a", data=2).status == publish(api, "Order-1_a", "b").status == 409
    key = {"Idempotency-Key": "1"}
    assert publish(api, "Order-1_a", **key).body == answers[0]
    assert [publish(api, it, **key).status for it in ("two", "two", "three")] == [202, 202, 409]
    generated = api.publish("a")
    assert publish(api, generated, data={}).json["id"] == generated
    assert publish(api, generated).status == 409
    assert ids(api, "") == [generated, "two", "Order-1_a"]

    other = operator.acting_for("globex")
    for own_id in ("Order-1_a", generated):
        assert publish(other, own_id, data="theirs").json["id"] == own_id
        assert other.call("GET", f"/v1/events/{own_id}")["data"] == "theirs"
    for own_id in ("", "a.b", "a b", "é", "a" * 256, 7):
        assert publish(api, own_id).json["error"]["message"].startswith("id")


def test_events_are_listed_by_type_and_time(api):
    times = {}
    for own_id, event_type in {"z": "b.1", "y": "a", "x": "b.1", "w": "b.1", "v": "é"}.items():
        times[own_id] = publish(api, own_id, event_type).json["createdAt"]
    assert ids(api, "") == ["v", "w", "x", "y", "z"]
    assert ids(api, "?type=b.1") == ["w", "x", "z"]
    assert ids(api, f"?since={times['y']}&until={times['w']}") == ["x", "y"]
    assert ids(api, f"?type=b.1&since={quote('2020-01-01T09:00:00+09:00')}") == ["w", "x", "z"]
    assert ids(api, f"?until={LONG_AGO}") == []
    types = [it for page in api.pages("/v1/event-types", 1) for it in page]
    assert [tuple(it.values()) for it in types] == [
        ("a", times["y"]),
        ("b.1", times["w"]),
        ("é", times["v"]),
    ]
    for query in ("since=yesterday", "until=2027-01-01", "type=b.*", "typo=1", "type=%00"):
        assert query.partition("=")[0] in api.refusal("GET", f"/v1/events?{query}")


def test_an_event_and_its_endpoints_say_what_became_of_it(serve, receiver):
    api = serve("--dev", "--retry-waits", "1s")
    answers = {"/ok": 204, "/dead": 500, "/later": (503, {"retry-after": "3600"}, b"")}
    receiver.respond = lambda request: answers[request.path]
    ok, dead, later = (api.add_endpoint(receiver.url + path) for path in answers)
    paused = api.add_endpoint(receiver.url, enabled=False)
    api.add_endpoint(receiver.url, events=["other"])
    api.call("POST", "/v1/events", b'{"id": "one", "type": "a", "data": {"n":  1.0}}')
    api.dead_letters(1)
    (retry,), _ = api.attempts(later, 1), api.attempts(ok, 1)

    answer = api.request("GET", "/v1/events/one")
    assert b'"data":{"n":  1.0}' in answer.body
    assert not answer.json["hasMoreDeliveries"]
    deliveries = answer.json["deliveries"]
    fields = ("endpointId", "status", "attempts", "nextAttemptAt", "lastError")
    assert [tuple(it[name] for name in fields) for it in deliveries] == [
        (paused["id"], "waiting", 0, None, None),
        (later["id"], "waiting", 1, retry["nextAttemptAt"], "HTTP 503"),
        (dead["id"], "dead", 2, None, "HTTP 500"),
        (ok["id"], "delivered", 1, None, None),
    ]
    assert [it for page in api.pages("/v1/events/one/deliveries", 3) for it in page] == deliveries

    def state(endpoint):
        shown = api.call("GET", path_of(endpoint))
        fields = ("failingSince", "lastError", "nextAttemptAt", "waiting", "dead")
        return tuple(shown[name] for name in fields)

    assert state(ok) == (None, None, None, 0, 0)
    assert state(paused) == (None, None, None, 1, 0)
    assert state(later) == (retry["createdAt"], "HTTP 503", retry["nextAttemptAt"], 1, 0)
    assert state(dead) == (api.attempts(dead)[0]["createdAt"], "HTTP 500", None, 0, 1)
    for name, expected in {"failing": [later, dead], "paused": [paused]}.items():
        listed = api.listed(f"/v1/webhook-endpoints?state={name}")
        assert [it["id"] for it in listed] == [it["id"] for it in expected]
    overview = api.call("GET", "/v1/overview")
    totals = [overview[it] for it in ("endpoints", "failing", "paused", "waiting", "dead")]
    assert totals == [5, 2, 1, 2, 1]
    assert [sum(hour[it] for hour in overview["hours"]) for it in ("succeeded", "failed")] == [1, 3]

    answers["/dead"] = 204
    later_events = [api.publish() for _ in range(2)]
    api.attempts(dead, 4)
    assert state(dead) == (None, None, None, 0, 1)
    waiting = [it["eventId"] for page in api.pages(path_of(paused, "/waiting"), 2) for it in page]
    assert waiting == ["one", *later_events]
    assert len(api.listed(path_of(dead, "/deliveries?eventId=one"))) == 2
    api.call("DELETE", path_of(ok))
    last = api.call("GET", "/v1/events/one")["deliveries"][-1]
    assert (last["status"], last["url"]) == ("delivered", None)


def test_chosen_dead_letters_are_replayed_and_no_others(api, receiver):
    receiver.answer(500)
    api.add_endpoint(receiver.url, scheme="endorsed-sign")
    for _ in range(3):
        api.publish()
    left, *chosen = api.dead_letters(3)
    receiver.answer(204)
    body = {"ids": [it["id"] for it in chosen] * 2 + ["evt_0.ep_0"]}
    assert api.call("POST", "/v1/dead-letters/replay", body) == {"replayed": 2}
    assert api.call("POST", "/v1/dead-letters/replay", body) == {"replayed": 0}
    assert api.dead_letters() == [left]
    assert {it.json["id"] for it in receiver.wait_for(20)[18:]} == {it["eventId"] for it in chosen}
    for unfit in ([], ["a"] * 251, ["\0"]):
        assert "ids" in api.refusal("POST", "/v1/dead-letters/replay", {"ids": unfit})


def test_recovery_sends_what_an_endpoint_subscribes_to_and_has_not_received(serve, receiver):
    api = serve("--dev", "--retry-waits", "1s")
    answers = {"dead": 500, "waiting": (429, {"retry-after": "3600"}, b"")}
    receiver.respond = lambda request: answers.get(request.json["id"], 204)
    publish(api, "too-early", "a.1")
    since = publish(api, "before-it-existed", "a.1").json["createdAt"]
    endpoint = api.add_endpoint(receiver.url, events=["a.*"])
    assert api.request("GET", path_of(endpoint, "/recovery")).status == 404
    for own_id, event_type in {"had": "a.1", "dead": "a.2", "waiting": "a.2", "new": "b"}.items():
        publish(api, own_id, event_type)
    publish(api, "unwanted", "c")
    api.dead_letters(1)
    api.call("PATCH", path_of(endpoint), {"events": ["a.*", "b"]})

    answers.clear()
    receiver.requests.clear()
    recovery = recover(api, endpoint, since)
    assert (recovery["since"], recovery["queued"], recovery["progress"]) == (since, 4, 1)
    wait_until_nothing_is_owed(api.sender.database)
    arrived = sorted(it.json["id"] for it in receiver.requests)
    assert arrived == ["before-it-existed", "dead", "new", "waiting"]
    assert recover(api, endpoint, since)["queued"] == 0
    for body in ({}, {"since": "2027-01-01"}, {"since": "2999-01-01T00:00:00Z"}, {"since": 1}):
        assert "since" in api.refusal("POST", path_of(endpoint, "/recover"), body)


def test_a_long_recovery_outlasts_a_kill(serve, database, receiver):
    api = serve(*FAST)
    endpoint = api.add_endpoint(receiver.url, enabled=False)
    with Seeder(api.sender) as seed:
        for _ in range(10_000):
            seed.event("acme")
    api.call("POST", path_of(endpoint, "/recover"), {"since": LONG_AGO})
    api.sender.process.kill()

    api = serve(*FAST)
    wait_until(lambda: api.call("GET", path_of(endpoint, "/recovery"))["finishedAt"], "its end")
    assert api.call("GET", path_of(endpoint, "/recovery"))["queued"] == 10_000
    assert sql(database, "SELECT COUNT(*) FROM hookstamp_deliveries") == [(10_000,)]
    shown = api.call("GET", path_of(endpoint))
    assert (shown["waiting"], shown["countsCapped"]) == (10_000, False)
    for _ in range(19):
        api.add_endpoint(receiver.url)
    listed = api.listed("/v1/webhook-endpoints")[-1]
    assert (listed["waiting"], listed["countsCapped"]) == (5000, True)
