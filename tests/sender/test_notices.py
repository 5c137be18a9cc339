"""What the operator's own endpoints are told."""

from sender_support import CheckedApi, Receiver, path_of, wait_until_nothing_is_owed
from standardwebhooks import Webhook


def notices(operator):
    """Their types, oldest first."""
    return [it["type"] for it in reversed(operator.listed("/v1/events?limit=250"))]


def test_each_change_is_told_once_as_an_ordinary_webhook(api, operator, receiver):
    live = CheckedApi(api.sender, api.sender.create_operator_key("live"))
    with Receiver() as ours:
        secret = operator.add_endpoint(ours.url)["secret"]
        live.add_endpoint(f"{ours.url}/live")
        endpoint = api.add_endpoint(receiver.url, scheme="endorsed-sign")
        receiver.answer(500)
        api.call("POST", "/v1/events", {"id": "order-1", "type": "a", "data": 1})
        api.dead_letters(1)
        receiver.answer(204, 410)
        api.publish()
        api.attempts(endpoint, 7)
        for enabled in (False, False, True):
            api.call("PATCH", path_of(endpoint), {"enabled": enabled})
        api.publish()
        told = [Webhook(secret).verify(it.body, it.headers) for it in ours.wait_for(6)]

    told.sort(key=lambda notice: notice["id"])
    assert notices(operator) == [it["type"] for it in told]
    assert [(it["type"], it["data"].get("reason")) for it in told] == [
        ("endpoint.failing", None),
        ("delivery.dead", None),
        ("endpoint.recovered", None),
        ("endpoint.paused", "manual"),
        ("endpoint.failing", None),
        ("endpoint.paused", "gone"),
    ]
    subject = {"tenant": "acme", "endpointId": endpoint["id"], "url": endpoint["url"]}
    since = api.attempts(endpoint)[0]["createdAt"]
    assert told[0]["data"] == {**subject, "failingSince": since, "lastError": "HTTP 500"}
    dead = {"eventId": "order-1", "eventType": "a", "attempts": 6, "lastError": "HTTP 500"}
    assert told[1]["data"] == {**subject, **dead}
    assert notices(live) == []


def test_notices_cause_no_notices_and_only_those_asked_for_are_kept(api, operator, receiver):
    receiver.answer(500)
    ours = operator.add_endpoint(receiver.url, scheme="endorsed-sign", events=["endpoint.*"])
    api.add_endpoint(receiver.url, scheme="endorsed-sign")
    api.publish()
    api.dead_letters(1)
    operator.dead_letters(1)
    operator.call("PATCH", path_of(ours), {"enabled": False})
    assert notices(operator) == ["endpoint.failing"]


def test_an_endpoint_that_keeps_failing_and_recovering_is_not_told_of_each_time(
    api, operator, receiver
):
    operator.add_endpoint(f"{receiver.url}/ours")
    api.add_endpoint(f"{receiver.url}/theirs")
    refused = set()

    def refuse_once(request):
        is_new = request.path == "/theirs" and request.body not in refused
        refused.add(request.body)
        return 500 if is_new else 204

    receiver.respond = refuse_once
    for _ in range(8):
        api.publish()
        wait_until_nothing_is_owed(api.sender.database)
    assert notices(operator) == ["endpoint.failing", "endpoint.recovered"] * 5
