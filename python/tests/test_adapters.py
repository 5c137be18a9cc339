"""The receiving rules, through every adapter."""

import hmac
import json
import logging
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hookstamp import Receipts, Webhook
from hookstamp.testing import event_types, signed_event
from support import BODY, OTHER_KEY, OTHER_SECRET, SECRET, raises_code, signed
from twilio.request_validator import RequestValidator

wh = Webhook(SECRET, scheme="bona-fide")


class Recorder:
    """A handler that gives each of `outcomes` in turn, and then succeeds."""

    def __init__(self, *outcomes):
        self.deliveries, self.outcomes = [], list(outcomes)

    def handle(self, delivery):
        self.deliveries.append(delivery)
        outcome = self.outcomes.pop(0) if self.outcomes else None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


@pytest.fixture
def handler():
    return Recorder()


def statuses(site, count, path="/hooks"):
    return [site.post(path, BODY, signed()).status_code for _ in range(count)]


@pytest.mark.parametrize(
    ("scheme", "success", "rejection"), [("bona-fide", 204, 400), ("endorsed-sign", 200, 401)]
)
def test_each_scheme_gets_its_own_statuses(site, handler, caplog, scheme, success, rejection):
    wh = Webhook(SECRET, scheme=scheme)
    site.route("/hooks", wh, handler.handle)
    event = signed_event(wh, event_types(wh)[0])
    stale = signed_event(wh, event_types(wh)[0], timestamp=time.time() - 1000)
    answers = [
        site.post("/hooks", event.body, event.headers),
        site.post("/hooks", event.body + b" ", event.headers),
        site.post("/hooks", stale.body, stale.headers),
        site.post("/hooks", event.body, {"Stripe-Signature": "t=1"}),
    ]
    assert [(answer.status_code, answer.text) for answer in answers] == [
        (success, ""),
        (rejection, "signature_mismatch"),
        (rejection, "timestamp_too_old"),
        (rejection, "missing_header"),
    ]
    assert [delivery.body for delivery in handler.deliveries] == [event.body]
    assert "stripe" in caplog.text


@pytest.mark.parametrize(
    "content_type", ["application/x-www-form-urlencoded", "multipart/form-data"]
)
def test_any_content_type_and_any_bytes(site, handler, content_type):
    site.route("/hooks", wh, handler.handle)
    # The last is past the limits that frameworks set by default.
    bodies = [b"", b"a=b+c%21", b"\xff\x00\r\n", b"x" * 3_000_000]
    for body in bodies:
        headers = signed(body) | {"content-type": content_type}
        assert site.post("/hooks", body, headers).status_code == 204
    assert [delivery.body for delivery in handler.deliveries] == bodies


def test_the_limit_is_the_webhooks(site, handler):
    site.route("/hooks", Webhook(SECRET, max_body_bytes=1024), handler.handle)
    assert site.post("/hooks", bytes(1024), signed(bytes(1024))).is_success
    answer = site.post("/hooks", bytes(1025), signed(bytes(1025)))
    assert (answer.status_code, answer.text) == (413, "body_too_large")


def test_without_a_store_every_request_is_handled(site, handler):
    site.route("/hooks", wh, handler.handle)
    assert statuses(site, 2) == [204, 204]
    assert len(handler.deliveries) == 2


def test_a_failure_is_retried_and_a_success_is_not(site, database, caplog):
    caplog.set_level(logging.INFO, "hookstamp")
    handler = Recorder(OSError("down"), site.response(429), site.response(302), site.response(202))
    site.route("/hooks", wh, handler.handle, store=database)
    assert statuses(site, 5) == [500, 429, 302, 202, 204]
    assert len(handler.deliveries) == 4
    assert "msg_1" in caplog.records[-1].getMessage()


def test_work_left_in_a_streamed_response_is_not_taken_for_done(site, database):
    def failing_work():
        yield b""
        raise OSError("down")

    handler = Recorder(site.streamed(failing_work()))
    site.route("/hooks", wh, handler.handle, store=database)
    assert statuses(site, 2) == [500, 204]
    assert len(handler.deliveries) == 2


def test_a_forgery_cannot_take_up_an_id(site, handler, database):
    site.route("/hooks", wh, handler.handle, store=database)
    assert site.post("/hooks", BODY, signed(key=OTHER_KEY)).status_code == 400
    assert statuses(site, 1) == [204]
    assert len(handler.deliveries) == 1


def test_a_repeat_during_the_first_try_gets_409(site, database):
    started, finish = queue.Queue(), threading.Event()

    def slow(delivery):
        started.put(delivery)
        assert finish.wait(120)

    site.route("/hooks", wh, slow, store=database)
    site.post("/hooks", b"")
    with ThreadPoolExecutor() as threads:
        first = threads.submit(site.post, "/hooks", BODY, signed())
        started.get(timeout=120)
        repeat = site.post("/hooks", BODY, signed())
        finish.set()
    assert (first.result().status_code, repeat.status_code) == (204, 409)
    assert int(repeat.headers["retry-after"]) > 0


def test_each_path_has_its_own_records_however_it_is_spelt(site, handler, database):
    site.route("/a", wh, handler.handle, store=database)
    site.route("/b", wh, handler.handle, store=database)
    for url in ("/a", "/b", "/a?again=1", "/%61"):
        assert statuses(site, 1, url) == [204]
    assert len(handler.deliveries) == 2


def test_no_spelling_of_a_tenants_name_replays_its_event(site, handler, database):
    site.route("/hooks/{tenant}", wh, handler.handle, store=database)
    spellings = ["acme", "ACME", "%61cme", "%2561cme", "acme%20", "acme;1", "acme%3B2", "acme?3"]
    for tenant in spellings:
        assert statuses(site, 1, f"/hooks/{tenant}") == [204]
    assert len(handler.deliveries) == 1


def test_no_spelling_of_a_tenants_number_replays_its_event(site, handler, database):
    site.route(f"/hooks/{site.number_parameter}", wh, handler.handle, store=database)
    for tenant, runs in [("7", 1), ("007", 1), ("%37", 1), ("70", 2)]:
        assert (statuses(site, 1, f"/hooks/{tenant}"), len(handler.deliveries)) == ([204], runs)


def test_a_key_function_can_read_the_requests_headers(site, handler, database):
    def key(delivery):
        return delivery.headers["X-Order"]

    site.route("/hooks", wh, handler.handle, store=database, key=key)
    for order in "112":
        assert site.post("/hooks", BODY, signed() | {"x-order": order}).status_code == 204
    assert len(handler.deliveries) == 2


def test_forgeries_cannot_fill_the_log(site, handler, caplog):
    site.route("/hooks", wh, handler.handle)
    for _ in range(50):
        assert site.post("/hooks", BODY, signed(key=OTHER_KEY)).status_code == 400
    # Ten a minute, and a minute may have ended meanwhile.
    assert 10 <= caplog.text.count("signature_mismatch") <= 20
    assert site.post("/hooks", BODY, signed(timestamp=1)).status_code == 400
    assert "timestamp_too_old" in caplog.text


def test_forget_lets_a_redelivery_run(site, handler, database):
    site.route("/hooks", wh, handler.handle, store=database)
    statuses(site, 2)
    Receipts(wh, database, path="/hooks").forget("msg_1")
    statuses(site, 2)
    assert len(handler.deliveries) == 2


def test_a_key_function_names_the_event(site, handler, database):
    site.route("/hooks", wh, handler.handle, store=database, key=lambda d: d.json().get("order"))
    orders = [b'{"order": "1"}', b'{"order": "1"}', b'{"order": "2"}', b"{}"]
    answers = [site.post("/hooks", b, signed(b, id=f"m{n}")) for n, b in enumerate(orders)]
    assert [answer.status_code for answer in answers] == [204, 204, 204, 500]
    assert [delivery.id for delivery in handler.deliveries] == ["m0", "m2"]


def test_tenants_have_their_own_secrets_and_records(site, handler, database):
    tenants = {"/hooks/a": wh, "/hooks/b": Webhook(OTHER_SECRET, scheme="bona-fide")}
    site.route(
        "/hooks/{tenant}",
        lambda request: tenants.get(site.path_of(request)),
        handler.handle,
        store=database,
        scope=site.path_of,
    )
    assert [statuses(site, 1, f"/hooks/{name}")[0] for name in "abc"] == [204, 400, 400]
    assert site.post("/hooks/b", BODY, signed(key=OTHER_KEY)).status_code == 204
    assert len(handler.deliveries) == 2


def test_the_most_specific_handler_runs(site, database):
    general, exact = Recorder(), Recorder()
    handlers = {"envelope.*": general.handle, "envelope.sealed": exact.handle}
    site.route("/hooks", wh, handlers, store=database)
    for event_type in ("envelope.sealed", "envelope.voided", "recipient.signed"):
        event = signed_event(wh, event_type)
        assert site.post("/hooks", event.body, event.headers).status_code == 204
    assert [delivery.event_type for delivery in general.deliveries] == ["envelope.voided"]
    assert [delivery.event_type for delivery in exact.deliveries] == ["envelope.sealed"]
    # Nobody asked for the last one, so it is not recorded.
    unasked = wh.verify_delivery(event.body, event.headers)
    assert Receipts(wh, database, path="/hooks").claim(unasked).state == "new"


def test_events_filters_for_one_handler(site, handler):
    site.route("/hooks", wh, handler.handle, events=["webhook.test", "recipient.*"])
    for event_type in ("recipient.signed", "envelope.voided"):
        event = signed_event(wh, event_type)
        assert site.post("/hooks", event.body, event.headers).status_code == 204
    assert [delivery.event_type for delivery in handler.deliveries] == ["recipient.signed"]


def test_a_signed_url_comes_from_the_option_and_never_from_forwarded_headers(site, handler):
    twilio = Webhook("auth-token", scheme="twilio")
    site.route("/public", twilio, handler.handle, public_url="https://hooks.example")
    site.route("/plain", twilio, handler.handle)

    def post(origin, target):
        signature = RequestValidator("auth-token").compute_signature(origin + target, {"a": "b c"})
        headers = {
            "X-Twilio-Signature": signature,
            "Content-Type": "application/x-www-form-urlencoded",
            "X-Forwarded-Proto": "https",
            "X-Forwarded-Host": "hooks.example",
        }
        return site.post(target, b"a=b+c", headers).is_success

    assert post("https://hooks.example", "/public?n=O'Hara&p=%2f")
    assert post("http://inside", "/plain?n=1")
    assert not post("https://hooks.example", "/plain?n=1")


def test_handshakes_are_answered_without_the_handler(site, handler):
    tokens = []
    site.route("/standard", Webhook("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"), handler.handle)
    site.route("/slack", Webhook("key", scheme="slack"), handler.handle)
    site.route("/meta", Webhook("key", scheme="meta"), handler.handle, verify_token="ours")
    notion = Webhook("key", scheme="notion")
    site.route("/notion", notion, handler.handle, on_verification_token=tokens.append)

    # The example in the Standard Webhooks specification.
    challenge = {"webhook-challenge": "0njH7N3kV5eXPB+/eh+eoA2Ahvz2JgNp0iC/BLOl6yM="}
    response = site.post("/standard", b"", challenge).headers["webhook-challenge-response"]
    assert response == "v1,2WoO4Z1kjgoudcvk4PX/8LDD6FNJDEUHMtYqZpNx/FA="

    body, now = json.dumps({"type": "url_verification", "challenge": "<b>"}), int(time.time())
    mac = hmac.digest(b"key", f"v0:{now}:{body}".encode(), "sha256").hex()
    headers = {"X-Slack-Request-Timestamp": str(now), "X-Slack-Signature": f"v0={mac}"}
    answer = site.post("/slack", body, headers)
    assert (answer.text, answer.headers["content-type"]) == ("<b>", "text/plain; charset=utf-8")
    assert site.post("/slack", body).is_client_error

    query = "/meta?hub.mode=subscribe&hub.challenge=42&hub.verify_token="
    assert site.request("GET", query + "ours").text == "42"
    assert site.request("GET", query + "theirs").status_code == 403

    assert site.post("/notion", b'{"verification_token": "t"}').status_code == 200
    assert (tokens, handler.deliveries) == (["t"], [])


def generator_handler(delivery):
    yield


@pytest.mark.parametrize(
    ("source", "handlers", "options"),
    [
        (SECRET, print, {}),
        (wh, {"*": "text"}, {}),
        (wh, generator_handler, {}),
        (wh, {"*": print}, {"events": ["*"]}),
        (wh, print, {"events": "envelope.*"}),
        (wh, print, {"events": []}),
        (wh, print, {"store": "redis://127.0.0.1"}),
        (wh, print, {"store": "no/such/folder/hooks.db"}),
        (wh, print, {"store": object(), "scope": "a"}),
        (wh, print, {"scope": 5}),
        (wh, print, {"key": "id"}),
        (wh, print, {"lease": -1}),
        (wh, print, {"body_timeout": 0}),
        (lambda request: wh, print, {"store": "hooks.db"}),
        (Webhook("key", scheme="dropbox"), print, {"store": "hooks.db"}),
    ],
)
def test_a_mistake_shows_at_start_up(site, source, handlers, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with raises_code("invalid_argument"):
        site.adapter.webhook(source, handlers, **options)
    assert not list(tmp_path.iterdir())
