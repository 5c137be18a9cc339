"""Customers keep their secrets, schemes and payloads. Endpoints get headers and limits."""

import json
import subprocess

import pytest
import stripe
from local_sender import ROOT
from local_servers import wait_until
from sender_support import FAST, Receiver, all_rows, path_of, run, seconds
from slack_sdk.signature import SignatureVerifier
from standardwebhooks import Webhook

ENDPOINTS = "/v1/webhook-endpoints"
DATA = '{"id": "evt_1", "object": "event",  "n": 12345678901234567890, "name": "\\u00e9 日本"}'
STANDARD_SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
IN_HOUSE = {
    "name": "acme",
    "headers": {"signature": "Acme-Signature"},
    "signature_format": "t={timestamp},v1={signature}",
    "signed_content": "{timestamp}.{body}",
}
OCTOKIT = """
import { verify } from "@octokit/webhooks-methods";
console.log(await verify(...process.argv.slice(1)));
"""


def by_stripe(secret, request, header="stripe-signature"):
    return stripe.WebhookSignature.verify_header(
        request.body.decode(), request.headers[header], secret, 300
    )


def by_github(secret, request):
    arguments = [secret, request.body.decode(), request.headers["x-hub-signature-256"]]
    command = ["node", "--input-type=module", "-e", OCTOKIT, *arguments]
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def by_slack(secret, request):
    return SignatureVerifier(secret).is_valid_request(request.body, request.headers)


def by_standard(secret, request):
    return Webhook(secret).verify(request.body, request.headers)


def test_providers_own_sdks_verify_imported_and_generated_secrets(api, receiver):
    cases = [
        ("stripe", "whsec_not-base64!", by_stripe),
        ("github", "It's a Secret to Everybody", by_github),
        ("slack", "8f742231b10e8888abcd99yyyzzz85a5", by_slack),
        ("standard", STANDARD_SECRET, by_standard),
        (IN_HOUSE, "in-house", lambda *it: by_stripe(*it, header="acme-signature")),
    ]
    checks = {}
    for scheme, imported, verify in cases:
        for secret in (imported, None):
            path = f"/{len(checks)}"
            fields = {"scheme": scheme, "secret": secret, "envelope": "none"}
            endpoint = api.add_endpoint(receiver.url + path, **fields)
            assert (endpoint["scheme"], endpoint["envelope"]) == (scheme, "none")
            assert endpoint["secret"] == (secret or endpoint["secret"])
            checks[path] = (verify, endpoint["secret"])
    event = f'{{"id": "order-1", "type": "push", "data": {DATA}}}'
    api.call("POST", "/v1/events", event.encode())

    for request in receiver.wait_for(len(checks)):
        verify, secret = checks[request.path]
        assert request.body.decode() == DATA
        assert verify(secret, request)
        if verify is by_github:
            named = [request.headers[f"x-github-{it}"] for it in ("event", "delivery")]
            assert named == ["push", "order-1"]
    assert "Secret to Everybody" not in repr(all_rows(api.sender.database))


def test_every_scheme_with_a_shared_secret_signs_what_the_command_verifies(api, receiver, tmp_path):
    table = json.loads((ROOT / "core" / "src" / "scheme" / "table.json").read_text())
    secrets = {}
    for scheme in (it["name"] for it in table):
        body = {"url": f"{receiver.url}/{scheme}?a=b", "scheme": scheme, "envelope": "none"}
        answer = api.request("POST", ENDPOINTS, body)
        if scheme in ("discord", "telnyx", "sendgrid"):
            assert "secret is required" in answer.json["error"]["message"]
        else:
            secrets[scheme] = answer.json["secret"]
    # Linear's time is in the body, which is the publisher's.
    now = seconds(api.listed(ENDPOINTS)[0]["createdAt"])
    api.publish(webhookTimestamp=int(now * 1000))
    for request in receiver.wait_for(len(secrets)):
        scheme = request.path[1:].partition("?")[0]
        (tmp_path / "body").write_bytes(request.body)
        (tmp_path / "secret").write_text(secrets[scheme])
        headers = [f"--header={name}: {value}" for name, value in request.headers.items()]
        options = [f"--scheme={scheme}", f"--url={receiver.url}{request.path}", *headers]
        verified = run("verify", *options, "--secret-file=secret", "body", cwd=tmp_path)
        assert verified.returncode == 0, (scheme, verified.stdout, verified.stderr)


def test_a_scheme_with_one_signature_rotates_at_once(api, receiver):
    endpoint = api.add_endpoint(receiver.url, scheme="slack", headers={"X-Team": "payments"})
    rotate = path_of(endpoint, "/secret/rotate")
    assert "overlapSeconds" in api.refusal("POST", rotate, {"overlapSeconds": 60})
    assert "secret" in api.refusal("POST", rotate, {"secret": " "})
    rotated = api.call("POST", rotate, {"secret": "agreed beforehand"})
    event = api.call("POST", "/v1/events", {"type": "a", "data": 1})
    assert rotated["previousSecretExpiresAt"] <= event["createdAt"]
    (request,) = receiver.wait_for(1)
    assert by_slack("agreed beforehand", request)
    assert (request.headers["x-team"], request.json["data"]) == ("payments", 1)


def test_custom_headers_are_sent_never_shown_and_do_not_follow_to_another_origin(api, receiver):
    token = "s3cret-t0ken-value"
    headers = {"Authorization": f"Bearer {token}", "User-Agent": "Acme-Hooks/2"}
    receiver.answer((200, {"x-echo": token}, f"you sent Bearer {token}".encode()))
    endpoint = api.add_endpoint(receiver.url, headers=headers)
    changed = api.call("PATCH", path_of(endpoint), {"url": f"{receiver.url}/new-path"})
    assert changed["headerNames"] == ["Authorization", "User-Agent"]
    api.publish()
    (attempt,) = api.attempts(endpoint, 1)
    (request,) = receiver.requests
    assert [request.headers[name.lower()] for name in headers] == list(headers.values())
    assert ["Authorization", "[hidden]"] in attempt["requestHeaders"]
    assert attempt["responseBody"] == "you sent [hidden]"
    assert token not in repr([endpoint, changed, attempt, all_rows(api.sender.database)])

    with Receiver() as elsewhere:
        assert api.call("PATCH", path_of(endpoint), {"url": elsewhere.url})["headerNames"] == []
        api.publish()
        assert "authorization" not in elsewhere.wait_for(1)[0].headers
    api.call("PATCH", path_of(endpoint), {"url": receiver.url, "headers": {"X-New": "1"}})
    api.publish()
    assert receiver.wait_for(2)[1].headers["x-new"] == "1"
    assert api.call("PATCH", path_of(endpoint), {"headers": None})["headerNames"] == []


def test_bad_fields_are_named_and_nothing_is_stored(api, receiver):
    reserved = ("Host", "content-length", "Transfer-Encoding", "Webhook-Signature", "a b", "")
    bad = [
        *({"headers": {name: "1"}} for name in reserved),
        {"headers": {"stripe-signature": "1"}, "scheme": "stripe"},
        {"headers": {"A": "private\r\nB: 2"}},
        {"headers": {"A": "1", "a": "2"}},
        {"headers": {"A": 1}},
        {"headers": {"A": "x" * 8192}},
        {"headers": {f"H{number}": "1" for number in range(21)}},
        *({"rateLimit": it} for it in (0, -1, 10_001, 0.5, "1")),
        *({"events": [it]} for it in ("a*", "*.a", "a.b.c.d.e.*", "a, b")),
        {"events": [f"t{number}" for number in range(501)]},
        *({"secret": it} for it in ("", "private!", "whsec_c2hvcnQ=", "x" * 4097, "whsk_private")),
        *({"scheme": it} for it in ("strip", 1, {}, {**IN_HOUSE, "signed_content": "no body"})),
        {"scheme": {**IN_HOUSE, "constant_headers": [["Host", "other.example"]]}},
        {"scheme": {**IN_HOUSE, "headers": {"signature": "Content-Length"}}},
        {"scheme": {**IN_HOUSE, "topic_headers": ["Transfer-Encoding"]}},
        {"envelope": "bare"},
    ]
    for fields in bad:
        message = api.refusal("POST", ENDPOINTS, {"url": receiver.url, **fields})
        assert message.startswith(next(iter(fields))), (fields, message)
        assert "private" not in message
    assert api.listed(ENDPOINTS) == []

    endpoint = api.add_endpoint(receiver.url, scheme=IN_HOUSE)
    api.call("PATCH", path_of(endpoint), {"scheme": IN_HOUSE, "envelope": "standard"})
    for field, value in {"scheme": "stripe", "envelope": "none", "secret": "a"}.items():
        body = {field: value, "description": "changed"}
        assert api.refusal("PATCH", path_of(endpoint), body).startswith(field)
    assert api.call("GET", path_of(endpoint))["description"] == ""


def test_a_tenant_has_a_limit_on_endpoints(serve, receiver):
    api = serve(*FAST, "--max-endpoints", "2")
    first, _ = (api.add_endpoint(receiver.url) for _ in range(2))
    assert "limit of 2" in api.refusal("POST", ENDPOINTS, {"url": receiver.url}, 409)
    api.call("DELETE", path_of(first))
    api.add_endpoint(receiver.url)


def test_patterns_match_by_whole_levels_and_deliver_once(api, receiver):
    patterns = {
        "/all": ["*"],
        "/prefix": ["invoice.*", "invoice.line.*", "invoice.paid"],
        "/exact": ["invoice"],
        "/slash": ["orders/*"],
    }
    paths = {api.add_endpoint(receiver.url + it, events=patterns[it])["id"]: it for it in patterns}
    for event_type, expected in {
        "invoice.paid": ["/all", "/prefix"],
        "invoice.line.added": ["/all", "/prefix"],
        "invoice": ["/all", "/exact"],
        "invoices.paid": ["/all"],
        "orders/create": ["/all", "/slash"],
    }.items():
        deliveries = api.listed(f"/v1/events/{api.publish(event_type)}/deliveries")
        assert sorted(paths[it["endpointId"]] for it in deliveries) == expected
    assert len(receiver.wait_for(9)) == 9


@pytest.mark.parametrize("servers", [1, 2])
def test_a_rate_limit_holds_across_servers_and_delays_nobody_else(serve, receiver, servers):
    apis = [serve(*FAST) for _ in range(servers)]
    api = apis[0]
    limited = api.add_endpoint(f"{receiver.url}/limited", rateLimit=10, enabled=False)
    free = api.add_endpoint(f"{receiver.url}/free", enabled=False)
    for _ in range(31):
        api.publish()
    began = seconds(api.call("POST", "/v1/events", {"type": "a", "data": 1})["createdAt"])
    for endpoint in (free, limited):
        apis[-1].call("PATCH", path_of(endpoint), {"enabled": True})
    times = sorted(seconds(it["createdAt"]) for it in api.attempts(limited, 32))
    # A busy machine can only make an attempt later.
    assert all(time - began >= number / 10 - 0.06 for number, time in enumerate(times))
    assert seconds(api.attempts(free, 32)[-1]["createdAt"]) < times[-1]

    assert api.call("PATCH", path_of(limited), {"description": "a"})["rateLimit"] == 10
    assert api.call("PATCH", path_of(limited), {"rateLimit": None})["rateLimit"] is None
    assert api.call("PATCH", path_of(free), {"rateLimit": 1})["rateLimit"] == 1
    api.publish()
    wait_until(lambda: len(receiver.requests) == 66, "both endpoints' deliveries")
