"""Runs the vectors that every language shares."""

import base64
import json
import os
import pickle
from pathlib import Path

import pytest
from hookstamp import RetryPolicy, Webhook, WebhookError
from support import ROOT, SECRET, raises_code


def vector_files():
    folders = [ROOT / "tests" / "vectors"]
    if extra := os.environ.get("HOOKSTAMP_EXTRA_VECTORS"):
        folders.append(Path(extra))
    for folder in folders:
        files = sorted(path for path in folder.glob("*.json") if path.name != "schema.json")
        assert files, f"no vectors in {folder}"
        yield from files


def build(vector):
    secrets = [
        s if isinstance(s, str) else base64.b64decode(s["base64"]) for s in vector["secrets"]
    ]
    return Webhook(secrets, **given(vector, "scheme", "tolerance", "max_body_bytes", "endpoint_id"))


def given(vector, *names):
    return {name: vector[name] for name in names if name in vector}


def body_of(vector):
    if "body_base64" in vector:
        return base64.b64decode(vector["body_base64"])
    return vector["body"].encode()


def run_verify(vector):
    context = given(vector, "now", "url", "method")
    delivery = build(vector).verify_delivery(body_of(vector), vector["headers"], **context)
    expected = vector.get("delivery", {})
    for held in (delivery, pickle.loads(pickle.dumps(delivery))):
        assert {name: getattr(held, name) for name in expected} == expected
    assert delivery.body == body_of(vector)


def run_sign(vector):
    wh, body, context = build(vector), body_of(vector), given(vector, "url", "method")
    request = wh.sign_request(body, vector.get("id"), vector["timestamp"], **context)
    if "signature" in vector:
        assert (
            wh.sign(vector.get("id"), vector["timestamp"], body, **context) == vector["signature"]
        )
    if "signed_headers" in vector:
        assert lower_cased(request.headers.items()) == lower_cased(vector["signed_headers"])
    if "signed_url" in vector:
        assert request.url == vector["signed_url"]


def lower_cased(pairs):
    return {name.lower(): value for name, value in pairs}


def run_challenge(vector):
    wh, challenge = build(vector), vector["challenge"]
    response = wh.endpoint_verification_response(challenge)
    assert response == vector["response"]
    wh.verify_endpoint_verification_response(challenge, response)
    altered = response[:8] + ("B" if response[8] == "A" else "A") + response[9:]
    with raises_code("signature_mismatch"):
        wh.verify_endpoint_verification_response(challenge, altered)


def run_diagnose(vector):
    context = given(vector, "now", "url", "method")
    diagnosis = build(vector).diagnose(body_of(vector), vector["headers"], **context)
    assert diagnosis.cause == vector["cause"]


def run_json(vector):
    wh, body = Webhook(SECRET), body_of(vector)
    parsed = wh.verify_delivery(body, wh.sign_headers(body)).json()
    assert repr(parsed) == repr(json.loads(body))


def run_retry(vector):
    attempt = given(vector, "attempts", "status", "started_at", "retry_after", "now")
    found = RetryPolicy(vector["scheme"]).decide(**attempt)
    assert (found.decision, found.retry_at) == (vector["decision"], vector.get("retry_at"))


RUNNERS = {
    None: run_verify,
    "sign": run_sign,
    "challenge": run_challenge,
    "diagnose": run_diagnose,
    "json": run_json,
    "retry": run_retry,
}


def outcome_of(vector):
    run = RUNNERS[vector.get("kind")]
    try:
        run(vector)
    except WebhookError as error:
        return error.code
    except (AssertionError, KeyError) as error:
        return f"a wrong result ({error})"
    return "ok"


@pytest.mark.parametrize("path", list(vector_files()), ids=lambda path: path.name)
def test_vectors(path):
    vectors = json.loads(path.read_bytes())
    assert vectors
    failures = [
        f"{vector['name']}: expected {vector['expect']}, got {outcome}"
        for vector in vectors
        if (outcome := outcome_of(vector)) != vector["expect"]
    ]
    assert not failures, f"{len(failures)} failed:\n" + "\n".join(failures[:20])
