"""Against the real standardwebhooks and svix packages."""

import base64
import importlib
import inspect
import json
import random
from datetime import UTC, datetime
from unittest import mock

import hookstamp
import pytest
import standardwebhooks
import svix.webhooks
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from support import BODY, KEY, OTHER_SECRET, SECRET, raises_code, signed

SECRET_KEY = "whsk_" + base64.b64encode(KEY).decode()
PUBLIC_KEY = standardwebhooks.WebhookAsymmetricSigner(SECRET_KEY).public_key()

both_ways = pytest.mark.parametrize(
    ("sender", "receiver"),
    [(standardwebhooks, hookstamp), (hookstamp, standardwebhooks)],
    ids=["to us", "from us"],
)


@pytest.fixture(params=[standardwebhooks, hookstamp], ids=lambda package: package.__name__)
def package(request):
    """A test that takes this must hold for both packages."""
    return request.param


@pytest.fixture
def now():
    return datetime.now(UTC)


def headers_for(signature, now, prefix="webhook"):
    fields = {"id": "msg_1", "timestamp": str(int(now.timestamp())), "signature": signature}
    return {f"{prefix}-{name}": value for name, value in fields.items()}


@pytest.mark.parametrize("module", ["", ".webhooks", ".exceptions"])
def test_every_name_and_keyword_is_kept(module):
    theirs = importlib.import_module("standardwebhooks" + module)
    ours = importlib.import_module("hookstamp" + module)
    for name, value in vars(theirs).items():
        if name.startswith("_") or not getattr(value, "__module__", "").startswith("standardweb"):
            continue
        pairs = [(value, getattr(ours, name))]
        if inspect.isclass(value):
            if issubclass(value, Exception):
                continue
            methods = [method for method in vars(value) if not method.startswith("_")]
            pairs += [(getattr(value, m), getattr(getattr(ours, name), m)) for m in methods]
        for original, replacement in pairs:
            wanted = list(inspect.signature(original).parameters)
            assert list(inspect.signature(replacement).parameters)[: len(wanted)] == wanted


@both_ways
def test_random_messages(sender, receiver, now):
    rng = random.Random(2)
    for _ in range(100):
        key, body = rng.randbytes(rng.randrange(16, 100)), rng.randbytes(rng.randrange(2000))
        secret = rng.choice([key, "whsec_" + base64.b64encode(key).decode()])
        headers = headers_for(sender.Webhook(secret).sign("msg_1", now, body), now)
        assert receiver.Webhook(secret).verify(body, headers, json_parse=False) is None
        with pytest.raises(receiver.WebhookVerificationError):
            receiver.Webhook(secret).verify(body + b"x", headers)


def test_our_rotation_passes_with_either_secret():
    headers = hookstamp.Webhook([SECRET, OTHER_SECRET]).sign_headers(BODY)
    for secret in (SECRET, OTHER_SECRET):
        assert standardwebhooks.Webhook(secret).verify(BODY, headers) == json.loads(BODY)


@pytest.mark.parametrize("prefix", ["svix", "webhook"])
def test_svix_both_ways(prefix, now):
    theirs, ours = svix.webhooks.Webhook(SECRET), hookstamp.Webhook(SECRET)
    headers = headers_for(theirs.sign("msg_1", now, BODY.decode()), now, prefix)
    assert ours.verify(BODY, headers) == json.loads(BODY)
    headers = headers_for(ours.sign("msg_1", now, BODY), now, prefix)
    theirs.verify(BODY, headers)
    with pytest.raises(svix.webhooks.WebhookVerificationError):
        theirs.verify(b"{}", headers)


@both_ways
def test_asymmetric_signatures(sender, receiver, now):
    signer = sender.WebhookAsymmetricSigner(secret_key=SECRET_KEY)
    headers = headers_for(signer.sign("ep_1", "msg_1", now, BODY), now)
    keys = [hookstamp.generate_key_pair().public_key, signer.public_key()]
    assert receiver.WebhookAsymmetric("ep_1", keys).verify(BODY, headers) == json.loads(BODY)
    with pytest.raises(receiver.WebhookVerificationError):
        receiver.WebhookAsymmetric("ep_2", keys).verify(BODY, headers)


@both_ways
def test_signing_with_a_key_held_elsewhere(sender, receiver, now):
    kms, helpers = Ed25519PrivateKey.generate(), sender.WebhookAsymmetric
    der = kms.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    signature = kms.sign(helpers.signed_content_hash("ep_1", "msg_1", now, BODY))
    verifier = receiver.WebhookAsymmetric("ep_1", [helpers.format_public_key(der)])
    assert verifier.verify(BODY, headers_for(helpers.format_signature(signature), now))


@both_ways
@pytest.mark.parametrize(
    "build", [lambda p: p.Webhook(SECRET), lambda p: p.WebhookAsymmetric("ep_1", [PUBLIC_KEY])]
)
def test_challenges(sender, receiver, build):
    challenge = hookstamp.generate_challenge()
    response = build(receiver).endpoint_verification_response(challenge=challenge)
    build(sender).verify_endpoint_verification_response(challenge=challenge, header=response)
    with pytest.raises(sender.WebhookVerificationError):
        build(sender).verify_endpoint_verification_response("another", response)


def test_generated_key_pairs_suit_standardwebhooks():
    pair = hookstamp.generate_key_pair()
    assert standardwebhooks.WebhookAsymmetricSigner(pair.secret_key).public_key() == pair.public_key


def test_calls_by_keyword(package, now):
    wh = package.Webhook(whsecret=SECRET)
    headers = headers_for(wh.sign(msg_id="msg_1", timestamp=now, data=BODY), now)
    assert wh.verify(data=BODY, headers=headers, json_parse=1) == json.loads(BODY)
    assert wh.verify(data=BODY, headers=headers, json_parse=None) is None


def test_the_same_except_clauses_catch(package):
    wh = package.Webhook(SECRET)
    for empty in ("", "whsec_", b"", None):
        with pytest.raises(package.webhooks.EmptyWebhookSecretError):
            package.Webhook(empty)
    with pytest.raises(json.JSONDecodeError) as caught:
        wh.verify(b"\n{x", signed(b"\n{x"))
    assert (caught.value.lineno, caught.value.colno, caught.value.pos) == (2, 2, 2)
    with pytest.raises(TypeError):
        wh.verify({}, signed())


@pytest.mark.parametrize(
    "mistake",
    [
        lambda p: p.Webhook(5),
        lambda p: p.WebhookAsymmetric("ep_1", PUBLIC_KEY),
        lambda p: p.WebhookAsymmetric("ep_1", []),
        lambda p: p.WebhookAsymmetric("ep_1", [SECRET]),
        lambda p: p.WebhookAsymmetric("ep_1", [SECRET_KEY]),
        lambda p: p.WebhookAsymmetric("", [PUBLIC_KEY]),
        lambda p: p.WebhookAsymmetric(None, [PUBLIC_KEY]),
        lambda p: p.WebhookAsymmetric("ep.1", [PUBLIC_KEY]),
        lambda p: p.WebhookAsymmetric.format_signature(b"short"),
        lambda p: p.WebhookAsymmetric.format_public_key("x" * 32),
        lambda p: p.WebhookAsymmetricSigner(PUBLIC_KEY),
    ],
)
def test_set_up_mistakes_are_runtime_errors(package, mistake):
    with pytest.raises(RuntimeError):
        mistake(package)


def test_subclasses_and_test_doubles(package):
    class Configured(package.Webhook):
        def __init__(self):
            super().__init__(SECRET)

    assert Configured().verify(BODY, signed()) == json.loads(BODY)
    refusal = package.WebhookVerificationError("no")
    with (
        mock.patch.object(package.Webhook, "verify", side_effect=refusal),
        pytest.raises(package.WebhookVerificationError, match="no"),
    ):
        Configured().verify(BODY, signed())


def test_hmac_data():
    assert hookstamp.webhooks.hmac_data(KEY, BODY) == standardwebhooks.webhooks.hmac_data(KEY, BODY)


def test_a_subclass_that_skips_init_is_told_so():
    class Forgetful(hookstamp.Webhook):
        def __init__(self):
            pass

    with raises_code("invalid_argument", match="super"):
        Forgetful().verify(BODY, signed())
