import base64
import time
from datetime import UTC, datetime, timedelta, timezone

import hookstamp
import pytest
import time_machine
from hookstamp import RetryPolicy, Webhook
from support import BODY, KEY, OTHER_KEY, OTHER_SECRET, SECRET, raises_code, signed

wh = Webhook(SECRET)
NOON = datetime(2026, 9, 1, 12, tzinfo=UTC)
NOON_SECONDS = 1788264000


def test_a_delivery_has_the_signed_fields():
    delivery = Webhook([OTHER_SECRET, KEY]).verify_delivery(BODY, signed(timestamp=7), now=7)
    assert (delivery.id, delivery.timestamp, delivery.secret_index) == ("msg_1", 7, 1)
    assert (delivery.scheme, delivery.event_type) == ("standard", "envelope.completed")


def test_each_secret_signs():
    entries = [signed(timestamp=7, key=key)["webhook-signature"] for key in (KEY, OTHER_KEY)]
    assert Webhook((SECRET, OTHER_SECRET)).sign("msg_1", 7, BODY) == " ".join(entries)


def test_sign_headers_takes_a_fresh_id_and_the_time():
    before = int(time.time())
    first, second = wh.sign_headers(BODY), wh.sign_headers(BODY)
    assert first["webhook-id"] != second["webhook-id"]
    assert before <= int(first["webhook-timestamp"]) <= time.time()
    assert first == signed(id=first["webhook-id"], timestamp=first["webhook-timestamp"])


@pytest.mark.parametrize(
    "instant",
    [NOON, NOON.astimezone(timezone(timedelta(hours=7))), NOON_SECONDS, NOON_SECONDS + 0.9],
)
def test_one_instant_in_any_form(instant):
    headers = signed(timestamp=NOON_SECONDS)
    assert wh.sign_headers(BODY, id="msg_1", timestamp=instant) == headers
    assert Webhook(SECRET, tolerance=0).verify_delivery(BODY, headers, now=instant)


@pytest.mark.parametrize(
    "instant", [datetime(2026, 9, 1), "7", True, -1, float("nan"), NOON_SECONDS * 1000, 10**400]
)
def test_a_doubtful_instant_is_refused(instant):
    with raises_code("invalid_argument"):
        wh.sign("msg_1", instant, BODY)
    with raises_code("invalid_argument"):
        wh.verify(BODY, signed(), now=instant)


def test_a_frozen_clock_is_our_clock():
    with time_machine.travel(NOON, tick=False):
        assert wh.sign_headers(BODY, id="msg_1") == signed(timestamp=NOON_SECONDS)
        assert wh.verify_delivery(BODY, signed(timestamp=NOON_SECONDS))


def test_a_time_error_gives_the_skew():
    with raises_code("timestamp_too_old") as caught:
        wh.verify(BODY, signed(timestamp=1000), now=1600)
    assert abs(caught.value.skew) == 600
    wide = Webhook(SECRET, tolerance=timedelta(minutes=10))
    assert wide.verify_delivery(BODY, signed(timestamp=1000), now=1600)


@pytest.mark.parametrize("secret", [None, "", b"", [], [SECRET, None], 5, {}, [[SECRET]], "\ud800"])
def test_what_is_not_a_secret_is_refused(secret):
    with raises_code("invalid_secret"):
        Webhook(secret)


@pytest.mark.parametrize(
    "option",
    [
        {"tolerance": float("nan")},
        {"tolerance": "300"},
        {"tolerance": False},
        {"max_body_bytes": -1},
        {"max_body_bytes": 1.5},
        {"scheme": 5},
        {"scheme": {"name": object()}},
        {"endpoint_id": 5},
    ],
)
def test_a_bad_option_is_refused(option):
    with raises_code("invalid_argument"):
        Webhook(SECRET, **option)


def test_a_webhook_cannot_be_changed():
    with pytest.raises(AttributeError):
        wh.scheme = "stripe"
    with pytest.raises(AttributeError):
        wh.tolerance = 0
    with raises_code("invalid_argument"):
        wh.__init__(OTHER_SECRET)
    assert wh.verify_delivery(BODY, signed())


def test_nothing_printable_holds_a_secret_or_raw_request_text():
    pair = hookstamp.generate_key_pair()
    with raises_code("signature_mismatch") as caught:
        wh.verify(BODY, signed(key=OTHER_KEY, timestamp=7), now=7)
    delivery = wh.verify_delivery(BODY, signed(id="a\x1b[31mb"))
    signer = hookstamp.WebhookAsymmetricSigner(pair.secret_key)
    text = f"{wh!r} {caught.value!r} {vars(caught.value)} {delivery!r} {pair!r} {signer!r}"
    mac = signed(timestamp=7)["webhook-signature"][3:]
    for hidden in (SECRET[6:], mac, pair.secret_key[5:], "\x1b", "envelope.completed"):
        assert hidden not in text


def test_generated_secrets_are_distinct_and_usable():
    first, second = hookstamp.generate_secret(), hookstamp.generate_secret()
    assert first != second
    key = base64.b64decode(first.removeprefix("whsec_"))
    assert Webhook(first).verify_delivery(BODY, signed(key=key))


def test_a_description_builds_a_custom_scheme():
    assert {"standard", "bona-fide", "endorsed-sign", "github"} <= set(hookstamp.schemes())
    description = hookstamp.describe_scheme("standard") | {"name": "in-house"}
    delivery = Webhook(SECRET, scheme=description).verify_delivery(BODY, signed())
    assert delivery.scheme == "in-house"


def test_diagnose_reports_the_error_and_its_cause():
    diagnosis = wh.diagnose(BODY + b"\n", signed())
    assert diagnosis.code == "signature_mismatch"
    assert "newline" in diagnosis.cause
    assert str(diagnosis) == diagnosis.message
    assert wh.diagnose(BODY, signed()).code is None


def test_a_retry_decision_gives_the_delay():
    policy = RetryPolicy("endorsed-sign")
    assert policy.waits == (60, 300, 900, 3600, 21600)
    retry = policy.decide(attempts=1, status=None, started_at=NOON, now=NOON)
    assert (retry.decision, retry.retry_at, retry.delay) == ("retry", NOON_SECONDS + 60, 60)
    assert policy.decide(1, 429, NOON, retry_after=120, now=NOON).delay == 120
    assert policy.decide(1, 200, time.time()).delay is None
