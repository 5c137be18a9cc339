"""Events with more subscribers than one transaction takes."""

from local_servers import wait_until
from sender_seed import Seeder
from sender_support import FAST, CheckedApi, path_of, sql, wait_until_nothing_is_owed


def test_each_subscriber_gets_each_event_once_and_again_on_redelivery(api, receiver, database):
    with Seeder(api.sender) as seed:
        for number, events in enumerate([[], ["a"], ["a", "b"], ["c"]] * 100):
            seed.endpoint("acme", f"{receiver.url}/{number}", events)
    a, b = api.publish("a"), api.publish("b")
    wait_until_nothing_is_owed(database)
    to_a = [(f"/{number}", a) for number in range(400) if number % 4 != 3]
    to_b = [(f"/{number}", b) for number in range(400) if number % 2 == 0]
    assert sorted((it.path, it.json["id"]) for it in receiver.requests) == sorted(to_a + to_b)

    assert len(api.call("POST", f"/v1/events/{a}/redeliver")["endpointIds"]) == 300
    wait_until_nothing_is_owed(database)
    assert sorted((it.path, it.json["id"]) for it in receiver.requests[500:]) == sorted(to_a)


def test_a_fan_out_goes_on_after_a_kill_and_leaves_out_newer_endpoints(serve, receiver, database):
    sender = serve(*FAST).sender
    with Seeder(sender) as seed:
        api = CheckedApi(sender, seed.key("wide"))
        for _ in range(5000):
            seed.endpoint("wide", receiver.url, paused=True)
    for _ in range(4):
        api.publish()
    newer = api.add_endpoint(receiver.url)
    sender.stop()
    sender.start()
    wait_until(lambda: not sql(database, "SELECT 1 FROM hookstamp_fan_outs"), "the fan-outs")
    assert sql(database, "SELECT COUNT(*) FROM hookstamp_deliveries") == [(20_000,)]
    assert api.attempts(newer) == []


def test_a_change_of_subscription_takes_effect(api, receiver, database):
    endpoint = api.add_endpoint(receiver.url, events=["a", "a"])
    expected = []
    for events, received in [(["b"], "b"), ([], "ab"), (["a"], "a")]:
        api.call("PATCH", path_of(endpoint), {"events": events})
        ids = {name: api.publish(name) for name in "ab"}
        expected += [ids[name] for name in received]
    wait_until_nothing_is_owed(database)
    assert sorted(request.json["id"] for request in receiver.requests) == sorted(expected)
    api.call("DELETE", path_of(endpoint))
    assert sql(database, "SELECT * FROM hookstamp_subscriptions") == []
