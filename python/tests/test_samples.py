import json
from pathlib import Path

import pytest
from flask import Flask
from hookstamp import Webhook, WebhookConfigError, describe_scheme, schemes
from hookstamp.flask import webhook
from hookstamp.testing import signed_event

SIGNING = json.loads((Path(__file__).parents[2] / "tests/vectors/signing.json").read_bytes())
UNNAMED = {"dropbox", "replicate", "twilio", "xero"}
URL = "https://app.example/hooks"


@pytest.mark.parametrize("scheme", schemes())
def test_a_sample_verifies_and_reads_back(scheme):
    secrets = next(vector["secrets"] for vector in SIGNING if vector["scheme"] == scheme)
    wh = Webhook(secrets, scheme=scheme)
    event = signed_event(wh, "invoice.paid", url=URL)
    delivery = wh.verify_delivery(event.body, event.headers, url=event.url)
    assert delivery.topic == (None if scheme in UNNAMED else "invoice.paid")
    description = describe_scheme(scheme)
    signs_id = "event_id_field" in description or "id" in description["headers"]
    assert delivery.id == (event.id if signs_id else None)
    assert signed_event(wh, "invoice.paid", url=URL).body != event.body


def test_a_custom_schemes_sample_takes_the_users_values():
    scheme = describe_scheme("lemon-squeezy") | {"name": "acme", "event_id_field": ["meta", "id"]}
    wh = Webhook("a secret", scheme=scheme)
    event = signed_event(wh, "paid", {"total": 2**60}, fields={"meta": {"live": True}}, id="e7")
    assert wh.verify(event.body, event.headers) == {
        "data": {"total": 2**60},
        "meta": {"event_name": "paid", "id": "e7", "live": True},
    }


def test_a_scheme_that_signs_the_url_asks_for_it():
    with pytest.raises(WebhookConfigError, match="needs `url`"):
        signed_event(Webhook("a secret", scheme="square"), "payment.updated")


def test_slacks_url_check_gets_its_challenge_back():
    slack, app = Webhook("a secret", scheme="slack"), Flask(__name__)
    app.post("/")(webhook(slack, lambda delivery: "the handler ran"))
    check = signed_event(slack, "url_verification", {"challenge": "c1"})
    assert app.test_client().post("/", data=check.body, headers=check.headers).text == "c1"
