"""Each client calls every route of a real server."""

import uuid
from datetime import UTC, datetime, timedelta, timezone

import pytest
from faces import camel
from hookstamp.client import ApiError
from local_servers import wait_until
from sender_support import OPENAPI, run

TENANT = "Café 東京/#1"


class Tracked:
    """Acts for one tenant where a route takes one, and notes the routes that it has called."""

    def __init__(self, client):
        self.client, self.called = client, set()

    def __getattr__(self, name):
        self.called.add(camel(name))
        method = getattr(self.client, name)
        if name in ("list_tenants", "erase_tenant", "check_health", "get_metrics"):
            return method
        return lambda *ids, **options: method(*ids, tenant=TENANT, **options)


@pytest.fixture
def client(connect, serve, database):
    sender = serve("--retry-waits", "1s")
    key = run("keys", "create", "--db", database, "--operator", "--mode", "test").stdout
    return connect(sender.url, key)


def test_every_route(client, receiver):
    api = Tracked(client)
    began = datetime.now(timezone(timedelta(hours=9))) - timedelta(seconds=1)
    assert api.check_health() == {"status": "ok"}
    assert "# TYPE hookstamp_events_total" in api.get_metrics()
    assert api.describe_key()["tenant"] == TENANT

    made = api.create_endpoint(url=receiver.url, events=["a.*"], rate_limit=900, enabled=False)
    endpoint = made["id"]
    assert api.change_endpoint(endpoint, description="ours")["rateLimit"] == 900
    assert api.change_endpoint(endpoint, rate_limit=None)["rateLimit"] is None
    assert api.get_endpoint(endpoint)["description"] == "ours"
    assert [it["id"] for it in api.list_endpoints(state="paused")["data"]] == [endpoint]
    assert api.rotate_secret(endpoint, overlap_seconds=0)["secret"] != made["secret"]

    receiver.answer(500)
    for name in ("one", "two", "three"):
        assert api.publish_event(type="a.b", data=None, id=name)["id"] == name
    assert len(api.list_waiting(endpoint)["data"]) == 3
    api.change_endpoint(endpoint, enabled=True)
    wait_until(lambda: api.get_overview()["dead"] == 3, "the dead letters")
    assert api.get_event("one")["data"] is None
    assert api.list_deliveries("one")["data"][0]["status"] == "dead"
    assert len(api.list_events(type="a.b", since=began)["data"]) == 3
    assert api.list_events(until=began)["data"] == []
    assert [it["type"] for it in api.list_event_types()["data"]] == ["a.b"]
    attempt = api.list_attempts(endpoint, event_id="one")["data"][0]
    assert '"id":"one"' in api.get_attempt(endpoint, attempt["id"])["requestBody"]

    receiver.answer(204)
    first, second, _ = api.list_dead_letters(endpoint_id=endpoint)["data"]
    assert api.replay_dead_letter(first["id"]) == {"replayed": 1}
    assert api.replay_chosen_dead_letters(ids=[second["id"]]) == {"replayed": 1}
    assert api.replay_dead_letters(endpoint) == {"replayed": 1}
    assert api.redeliver_event("one", endpoint_id=endpoint)["endpointIds"] == [endpoint]
    assert api.ping_endpoint(endpoint)["type"] == "webhook.test"
    assert api.recover_endpoint(endpoint, since=began)["endpointId"] == endpoint
    assert api.get_recovery(endpoint)["endpointId"] == endpoint
    link = api.create_portal_link(expires_in_seconds=60)
    assert datetime.fromisoformat(link["expiresAt"]) <= datetime.now(UTC) + timedelta(seconds=60)

    assert api.delete_endpoint(endpoint) is None
    assert [it["id"] for it in api.list_tenants(search="é 東")["data"]] == [TENANT]
    api.erase_tenant(TENANT)
    assert api.list_tenants()["data"] == []
    paths = OPENAPI["paths"].values()
    assert api.called == {it["operationId"] for path in paths for it in path.values()}


def test_publishing_and_paging(client, receiver):
    client.create_endpoint(url=receiver.url, envelope="none", tenant="acme")
    exact = '{"n": 1.0,  "text": "é"}'.encode()
    own = client.publish("a.b", exact, tenant="acme", id="in_1-paid", correlation_id="job-7")
    (arrived,) = receiver.wait_for(1)
    assert (arrived.body, arrived.headers["webhook-id"]) == (exact, "in_1-paid")
    assert arrived.headers["x-correlation-id"] == "job-7"
    assert client.publish("a.b", exact, tenant="acme", id="in_1-paid") == own
    with pytest.raises(ApiError) as raised:
        client.publish("a.b", "other", tenant="acme", id="in_1-paid")
    assert (raised.value.status, raised.value.code) == (409, "conflict")

    key = str(uuid.uuid4())
    keyed = {client.publish("a.b", 1, tenant="acme", idempotency_key=key)["id"] for _ in range(2)}
    alike = {client.publish("a.b", 1, tenant="acme")["id"] for _ in range(3)}
    assert (len(keyed), len(alike)) == (1, 3)
    listed = [it["id"] for it in client.each(client.list_events, tenant="acme", limit=2)]
    assert sorted(listed) == sorted({own["id"], *keyed, *alike})
