"""Operator keys, the list of tenants, portal links and erasing."""

import threading
import time
from urllib.parse import quote

import pytest
from local_servers import wait_until
from sender_seed import Seeder
from sender_support import FAST, CheckedApi, all_rows, path_of, run, seconds, sql


def names(operator, query=""):
    return [it["id"] for page in operator.pages(f"/v1/tenants{query}", 2) for it in page]


def erase(operator, tenant):
    return operator.request("DELETE", f"/v1/tenants/{quote(tenant, safe='')}").status


def wait_until_erased(database, limit=120):
    wait_until(lambda: not sql(database, "SELECT 1 FROM hookstamp_erasures"), "the erasure", limit)


def test_an_operator_acts_for_the_tenant_that_it_names(api, operator, receiver):
    endpoint = operator.acting_for("acme").add_endpoint(receiver.url)
    assert api.call("GET", path_of(endpoint))["id"] == endpoint["id"]
    event = operator.acting_for("acme").publish()
    assert receiver.wait_for(1)[0].json["id"] == event
    assert api.acting_for("acme").call("GET", "/v1/key")["kind"] == "tenant"
    key = operator.call("GET", "/v1/key")
    assert (key["kind"], key["tenant"]) == ("operator", None)
    assert f"{key['id']}\t(operator)" in run("keys", "list", "--db", api.sender.database).stdout

    event = {"type": "a", "data": 1}
    for tenant in (None, "", "a" * 201):
        caller = operator.acting_for(tenant)
        assert "Hookstamp-Tenant" in caller.refusal("POST", "/v1/events", event)
        assert "Hookstamp-Tenant" in caller.refusal("POST", "/v1/portal-links")
    customers = {"url": receiver.url, "events": ["invoice.paid"]}
    assert "Hookstamp-Tenant" in operator.refusal("POST", "/v1/webhook-endpoints", customers)
    both = ("--operator", "--tenant=a", "--mode=test", "--db", api.sender.database)
    assert "cannot be used with" in run("keys", "create", *both).stderr


def test_tenants_exist_from_their_first_use_and_can_be_searched(api, operator, receiver):
    operator.acting_for("株式会社 A/B").publish()
    operator.acting_for("Globex_1").add_endpoint(receiver.url)
    operator.acting_for("globex-100%").call("POST", "/v1/portal-links")
    operator.acting_for("only-read").call("GET", "/v1/events")
    operator.add_endpoint(receiver.url)
    api.sender.create_key("in-live-mode", "live")

    assert sorted(names(operator)) == ["Globex_1", "acme", "globex-100%", "株式会社 A/B"]
    assert sorted(names(operator, "?search=GLOBEX")) == ["Globex_1", "globex-100%"]
    assert names(operator, "?search=%25") == ["globex-100%"]
    assert [it["endpoints"] for it in operator.listed("/v1/tenants?search=_")] == [1]
    assert "cursor" in operator.refusal("GET", "/v1/tenants?cursor=zz")
    assert erase(operator, "株式会社 A/B") < 300
    assert "株式会社 A/B" not in names(operator)
    assert erase(operator, "in-live-mode") == 404


def test_a_portal_link_is_for_one_tenant_and_keeps_its_token_in_the_fragment(serve, database):
    api = serve()
    link = api.call("POST", "/v1/portal-links")
    assert link["url"] == f"{api.sender.url}/console#portal={link['token']}"
    key = CheckedApi(api.sender, link["token"]).call("GET", "/v1/key")
    assert (key["kind"], key["tenant"], key["mode"]) == ("portal", "acme", "test")
    assert seconds(link["expiresAt"]) - seconds(key["createdAt"]) == pytest.approx(3600, abs=60)
    assert key["id"] not in run("keys", "list", "--db", database).stdout
    assert link["token"][-30:] not in repr(all_rows(database))
    for lifetime in (0, 604_801, "soon"):
        body = {"expiresInSeconds": lifetime}
        assert "expiresInSeconds" in api.refusal("POST", "/v1/portal-links", body)

    public = serve("--public-url", "https://hooks.example/")
    assert public.call("POST", "/v1/portal-links")["url"].startswith("https://hooks.example/con")


def test_erasing_leaves_nothing_of_a_tenant_even_with_an_attempt_in_flight(api, operator, receiver):
    database = api.sender.database
    operator.add_endpoint(f"{receiver.url}/notices")
    kept = api.add_endpoint(f"{receiver.url}/kept")
    api.publish()
    api.attempts(kept, 1)

    def respond(request):
        if request.path == "/doomed-slow":
            receiver.released.wait()
        return 500 if request.path == "/doomed-dead" else 204

    receiver.respond = respond
    doomed = CheckedApi(api.sender, api.sender.create_key("doomed"))
    endpoints = [
        doomed.add_endpoint(f"{receiver.url}/doomed-{name}", rateLimit=1000)
        for name in ("dead", "slow", "deleted")
    ]
    doomed.call("POST", "/v1/portal-links", None, {"Idempotency-Key": "doomed"})
    doomed.call("POST", "/v1/events", {"id": "doomed-1", "type": "doomed", "data": "doomed"})
    doomed.attempts(endpoints[2], 1)
    doomed.call("DELETE", path_of(endpoints[2]))
    doomed.dead_letters(1)
    doomed.call("POST", path_of(endpoints[1], "/recover"), {"since": "2020-01-01T00:00:00Z"})
    assert "doomed" in repr(
        sql(database, "SELECT data FROM hookstamp_events WHERE space = 'test:'")
    )

    assert erase(operator, "doomed") in (202, 204)
    wait_until_erased(database)
    assert doomed.request("GET", "/v1/key").status == 401
    receiver.released.set()
    api.sender.stop()
    left = repr(all_rows(database))
    assert not [it for it in ("doomed", *(it["id"] for it in endpoints)) if it in left]
    assert kept["id"] in left


def test_what_a_tenant_publishes_while_it_is_erased_goes_too(api, operator, receiver):
    api.add_endpoint(receiver.url)

    def publish_until_refused():
        while api.request("POST", "/v1/events", {"type": "a", "data": 1}).status == 202:
            pass

    publishing = threading.Thread(target=publish_until_refused)
    publishing.start()
    receiver.wait_for(3)
    assert erase(operator, "acme") in (202, 204)
    publishing.join()
    wait_until_erased(api.sender.database)
    assert "acme" not in repr(all_rows(api.sender.database))


def test_a_name_can_be_used_again_while_it_is_being_erased(serve, database, receiver):
    first = serve(*FAST)
    event = {"id": "order-1", "type": "old", "data": 1}
    first.call("POST", "/v1/events", event, {"Idempotency-Key": "1"})
    first.call("POST", "/v1/events", {**event, "id": "order-2"})
    first.sender.stop()
    with Seeder(first.sender) as seed:
        seed.now -= 60_000
        for _ in range(20_000):
            seed.event("acme")
    # As a server leaves it when it is killed just after the request.
    sql(database, "DELETE FROM hookstamp_tenants")
    sql(database, "DELETE FROM hookstamp_api_keys")
    sql(database, f"INSERT INTO hookstamp_erasures VALUES ('test:acme', {time.time_ns() // 10**6})")

    api = serve(*FAST)
    assert api.listed("/v1/events") == api.listed("/v1/event-types") == []
    assert api.request("GET", "/v1/events/order-2").status == 404
    endpoint = api.add_endpoint(receiver.url)
    api.call("POST", "/v1/events", {**event, "type": "new"}, {"Idempotency-Key": "1"})
    api.call("POST", path_of(endpoint, "/recover"), {"since": "2020-01-01T00:00:00Z"})
    wait_until_erased(database)
    assert sql(database, "SELECT own_id, type FROM hookstamp_events") == [("order-1", "new")]
    assert [it.json["type"] for it in receiver.wait_for(1)] == ["new"]
    assert api.call("GET", path_of(endpoint))["enabled"]


@pytest.mark.slow
def test_erasing_a_million_rows_leaves_nothing_and_delays_no_other(serve, database, receiver):
    api = serve("--dev")
    operator = CheckedApi(api.sender, api.sender.create_operator_key())
    operator.acting_for("doomed").publish()
    api.sender.stop()
    with Seeder(api.sender) as seed:
        endpoints = [seed.endpoint("doomed", receiver.url, paused=True) for _ in range(1000)]
        for number in range(200_000):
            event = seed.event("doomed")
            seed.owe("doomed", event, endpoints[number % 500], None)
            seed.owe("doomed", event, endpoints[500 + number % 500])
            seed.attempt(event, endpoints[number % 499])
        assert sum(map(len, seed.rows.values())) > 1_000_000
    api = serve("--dev")
    operator = CheckedApi(api.sender, operator.key)
    api.add_endpoint(receiver.url)

    def delivery_time():
        began, count = time.monotonic(), len(receiver.requests)
        api.publish()
        receiver.wait_for(count + 1)
        return time.monotonic() - began

    erasing = threading.Thread(target=erase, args=(operator, "doomed"))
    erasing.start()
    wait_until(lambda: "doomed" not in names(operator), "the erasure to begin")
    times = []
    while sql(database, "SELECT 1 FROM hookstamp_erasures"):
        times.append(delivery_time())
        time.sleep(0.2)
    erasing.join()
    # No delivery waited for more than a small part of the erasure, however fast this machine is.
    assert len(times) > 20
    assert max(times) < (sum(times) + 0.2 * len(times)) / 10
    left = repr(all_rows(database))
    assert "doomed" not in left
    assert not [it for it in endpoints if it in left]
