"""Every route, with every kind of credential.

The routes come from openapi.json, which a test in sender/src/api/routes.rs holds to the server's
own table. What each one allows is written out here, so a new route fails until it has an entry.
"""

import json
import re

from local_servers import wait_until
from sender_support import OPENAPI, CheckedApi, path_of, run

MANAGE = {"org:manage", "operator", "portal"}
ANYONE = MANAGE | {"events:write"}
ENDPOINT = "/v1/webhook-endpoints/{id}"
# Who may call each route, and the body of a request that works.
ROUTES = {
    "GET /v1/key": (ANYONE, None),
    "GET /v1/overview": (MANAGE, None),
    "GET /v1/webhook-endpoints": (MANAGE, None),
    "GET /v1/events": (MANAGE, None),
    "GET /v1/events/{id}": (MANAGE, None),
    "GET /v1/events/{id}/deliveries": (MANAGE, None),
    "GET /v1/event-types": (MANAGE, None),
    "GET /v1/dead-letters": (MANAGE, None),
    f"GET {ENDPOINT}": (MANAGE, None),
    f"GET {ENDPOINT}/deliveries": (MANAGE, None),
    f"GET {ENDPOINT}/deliveries/{{attemptId}}": (MANAGE, None),
    f"GET {ENDPOINT}/waiting": (MANAGE, None),
    f"GET {ENDPOINT}/recovery": (MANAGE, None),
    "GET /v1/tenants": ({"operator"}, None),
    "POST /v1/dead-letters/{id}/replay": (MANAGE, None),
    "POST /v1/dead-letters/replay": (MANAGE, {"ids": ["{letter}"]}),
    f"POST {ENDPOINT}/dead-letters/replay": (MANAGE, None),
    f"POST {ENDPOINT}/recover": (MANAGE, {"since": "2020-01-01T00:00:00Z"}),
    f"POST {ENDPOINT}/test": (MANAGE, None),
    f"POST {ENDPOINT}/secret/rotate": (MANAGE, {"overlapSeconds": 0}),
    f"PATCH {ENDPOINT}": (MANAGE, {"description": "changed"}),
    "POST /v1/events/{id}/redeliver": (ANYONE, {"endpointId": "{endpoint}"}),
    "POST /v1/events": ({"events:write", "operator"}, {"type": "new", "data": 1}),
    "POST /v1/webhook-endpoints": (MANAGE, {"url": "{url}", "enabled": False}),
    "POST /v1/portal-links": ({"org:manage", "operator"}, None),
    f"DELETE {ENDPOINT}": (MANAGE, None),
    "DELETE /v1/tenants/{id}": ({"operator"}, None),
}
OPEN = {"GET /healthz", "GET /metrics"}
# What an `{id}` stands for, by the word before it.
KINDS = {
    "webhook-endpoints": "endpoint",
    "events": "event",
    "dead-letters": "letter",
    "tenants": "tenant",
}
ABSENT = {
    "endpoint": "ep_0",
    "event": "evt_0",
    "letter": "evt_0.ep_0",
    "attempt": "att_0",
    "tenant": "nobody",
}


def furnish(api, receiver):
    """Gives a tenant one of everything, and then keeps it still. Returns their ids."""
    receiver.answer(500)
    endpoint = api.add_endpoint(receiver.url, scheme="endorsed-sign")
    api.call("POST", path_of(endpoint, "/recover"), {"since": "2020-01-01T00:00:00Z"})
    wait_until(lambda: api.call("GET", path_of(endpoint, "/recovery"))["finishedAt"], "its end")
    event = api.publish("private.type")
    (letter,) = api.dead_letters(1)
    api.call("PATCH", path_of(endpoint), {"enabled": False})
    api.publish("private.type")
    return {
        "endpoint": endpoint["id"],
        "event": event,
        "letter": letter["id"],
        "attempt": letter["lastAttemptId"],
        "tenant": api.call("GET", "/v1/key")["tenant"],
        "url": receiver.url,
    }


def attempt(api, route, ids):
    method, path = route.split()
    path = re.sub(r"([\w-]+)/{id}", lambda it: f"{it[1]}/{ids[KINDS[it[1]]]}", path)
    body = ROUTES[route][1]
    body = body and re.sub(r"{(\w+)}", lambda it: ids[it[1]], json.dumps(body))
    return api.request(method, path.replace("{attemptId}", ids["attempt"]), body)


def link(api, **fields):
    return CheckedApi(api.sender, api.call("POST", "/v1/portal-links", fields)["token"])


def test_every_route_has_an_entry_that_agrees_with_the_document():
    operations = {
        f"{method.upper()} {path}": operation["security"]
        for path, methods in OPENAPI["paths"].items()
        for method, operation in methods.items()
    }
    assert set(operations) == set(ROUTES) | OPEN
    for route, (allowed, _) in ROUTES.items():
        documented = set()
        for way in operations[route]:
            ((kind, scopes),) = way.items()
            names = {"operatorKey": ["operator"], "portalLink": ["portal"]}
            documented.update(names.get(kind, scopes or ["org:manage", "events:write"]))
        assert documented == allowed, route


def test_no_route_takes_a_missing_unknown_revoked_or_expired_credential(api, operator, receiver):
    ids, sender = furnish(api, receiver), api.sender
    revoked = CheckedApi(sender, sender.create_key())
    refused = {
        "none": CheckedApi(sender, None),
        "unknown": CheckedApi(sender, "hsk_test_unknown"),
        "revoked": revoked,
        "a revoked operator's": operator.acting_for("acme"),
        "a revoked key's link": link(revoked),
        "expired": link(api, expiresInSeconds=1),
    }
    assert refused["a revoked key's link"].request("GET", "/v1/key").status == 200
    for key in (revoked.key, operator.key):
        assert run("keys", "revoke", "--db", sender.database, key).returncode == 0
    for name, caller in refused.items():
        wait_until(lambda it=caller: it.request("GET", "/v1/key").status == 401, name)
        for route in ROUTES:
            assert attempt(caller, route, ids).status == 401, (name, route)
    assert refused["expired"].request("GET", "/v1/key").json["error"]["code"] == "link_expired"


def test_each_kind_of_credential_may_do_exactly_what_its_entries_say(api, operator, receiver):
    sender = api.sender
    scopes = ("org:manage", "events:write")
    for kind in (*scopes, "portal", "operator"):
        owner = operator.acting_for(f"with-{kind}")
        ids = furnish(owner, receiver)
        if kind in scopes:
            caller = CheckedApi(sender, sender.create_key(owner.tenant, "test", "--scope", kind))
        else:
            caller = link(owner) if kind == "portal" else owner
        for route, (allowed, _) in ROUTES.items():
            status = attempt(caller, route, ids).status
            assert status < 300 if kind in allowed else status == 403, (kind, route, status)

    for scope in scopes:
        narrow = sender.create_operator_key("test", "--scope", scope)
        for route, (allowed, _) in ROUTES.items():
            is_allowed = scope in allowed or (allowed == {"operator"} and scope == "org:manage")
            answer = attempt(CheckedApi(sender, narrow, "other"), route, {**ids, **ABSENT})
            assert (answer.status != 403) == is_allowed, (scope, route)


def test_no_id_cursor_count_or_error_tells_one_tenant_of_another(api, operator, receiver):
    sender, ids = api.sender, furnish(api, receiver)
    reads = [route for route in ROUTES if route.startswith("GET") and "tenants" not in route]
    reads.remove("GET /v1/overview")
    before = [attempt(api, route, ids).body for route in reads]
    strangers = {
        "another tenant's": CheckedApi(sender, sender.create_key("globex")),
        "another mode's": CheckedApi(sender, sender.create_key("acme", "live")),
        "another's link": link(operator.acting_for("initech")),
        "an operator's for another": operator.acting_for("hooli"),
        "an operator's for nobody": operator,
        "another mode's operator": CheckedApi(sender, sender.create_operator_key("live"), "stark"),
    }
    for name, stranger in strangers.items():
        totals = stranger.call("GET", "/v1/overview")
        counts = [totals[it] for it in ("endpoints", "failing", "paused", "waiting", "dead")]
        assert not any([*counts, *(hour["failed"] for hour in totals["hours"])]), name
        for path in ("/v1/webhook-endpoints", "/v1/events", "/v1/dead-letters"):
            for cursor in ("", f"{ids['endpoint']}z", f"{ids['event']}z"):
                assert stranger.listed(f"{path}?cursor={cursor}") == [], (name, path)
        assert stranger.listed("/v1/event-types") == [], name

        for route, (allowed, body) in ROUTES.items():
            if allowed == {"operator"} and "operator" in name:
                continue
            theirs = attempt(stranger, route, ids)
            assert not any(ids[it] in theirs.body.decode() for it in ("endpoint", "event")), route
            if "{id}" in route or "{letter}" in repr(body):
                nobodys = attempt(stranger, route, {**ids, **ABSENT})
                assert (theirs.status, theirs.body) == (nobodys.status, nobodys.body), (name, route)

    for name in ("another tenant's", "another's link"):
        for route in ROUTES:
            real, unreal = (
                attempt(strangers[name].acting_for(it), route, ids) for it in ("acme", "nobody")
            )
            assert (real.status, real.body) == (403, unreal.body), (name, route)
    assert [attempt(api, route, ids).body for route in reads] == before
