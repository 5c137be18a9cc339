"""Other schemes, each beside its provider's own verifier or the usual code for it."""

import base64
import hashlib
import hmac
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode

import hookstamp
import standardwebhooks
import stripe
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from hookstamp import Webhook
from inputs import KB, MB, SECRET, headers_for, payload
from slack_sdk.signature import SignatureVerifier
from timing import Call, Peer, Results
from twilio.request_validator import RequestValidator


def hmac_providers(results: Results, size: int) -> None:
    body = payload(size)

    def compare(scheme: str, peer: str, theirs: Call) -> None:
        wh, headers = Webhook(SECRET, scheme=scheme), signed[scheme]

        def ours() -> bool:
            return wh.verify(body, headers, json_parse=False) is None

        results.compare(f"verify {scheme}", size, True, ours, {peer: Peer(theirs, 0.97)})

    def hex_hmac(prefix: str, algorithm: str, header: str) -> bool:
        mac = hmac.new(SECRET.encode(), body, algorithm)
        return hmac.compare_digest(prefix + mac.hexdigest(), header)

    schemes = ("stripe", "slack", "github", "vercel", "paystack")
    signed = {scheme: headers_for(Webhook(SECRET, scheme=scheme), body) for scheme in schemes}
    slack = SignatureVerifier(SECRET)
    compare(
        "stripe",
        "stripe",
        lambda: stripe.WebhookSignature.verify_header(
            body.decode(), signed["stripe"]["Stripe-Signature"], SECRET, 300
        ),
    )
    compare("slack", "slack_sdk", lambda: slack.is_valid_request(body, signed["slack"]))
    compare(
        "github",
        "GitHub's documented hmac (it has no Python package)",
        lambda: hex_hmac("sha256=", "sha256", signed["github"]["X-Hub-Signature-256"]),
    )
    compare(
        "vercel",
        "hand-written HMAC-SHA1",
        lambda: hex_hmac("", "sha1", signed["vercel"]["X-Vercel-Signature"]),
    )
    compare(
        "paystack",
        "hand-written HMAC-SHA512",
        lambda: hex_hmac("", "sha512", signed["paystack"]["X-Paystack-Signature"]),
    )


def twilio(results: Results) -> None:
    url, wh = "https://hooks.example.com/sms", Webhook(SECRET, scheme="twilio")
    fields = {f"Field{n * 7 % 18}": hashlib.sha1(b"%d" % n).hexdigest()[:17] for n in range(18)}
    form = urlencode(fields | {"Body": "Hello there, & more!"}).encode().ljust(KB, b"x")
    headers = headers_for(wh, form, url) | {"Content-Type": "application/x-www-form-urlencoded"}
    # The framework would parse the form for Twilio's validator; that time is not counted.
    validator, parsed = RequestValidator(SECRET), dict(parse_qsl(form.decode()))
    results.compare(
        "verify twilio",
        len(form),
        True,
        lambda: wh.verify(form, headers, json_parse=False, url=url) is None,
        {"twilio": Peer(lambda: validator.validate(url, parsed, headers["X-Twilio-Signature"]))},
    )


def v2a(results: Results, size: int) -> None:
    body, pair, now = payload(size), hookstamp.generate_key_pair(), datetime.now(UTC)
    headers = headers_for(Webhook(pair.secret_key, endpoint_id="ep_1"), body)
    ours = hookstamp.WebhookAsymmetric("ep_1", [pair.public_key])
    theirs = standardwebhooks.WebhookAsymmetric("ep_1", [pair.public_key])
    results.compare(
        "verify v2a",
        size,
        None,
        lambda: ours.verify(body, headers, json_parse=False),
        {"standardwebhooks": Peer(lambda: theirs.verify(body, headers, json_parse=False))},
    )
    our_signer = hookstamp.WebhookAsymmetricSigner(pair.secret_key)
    their_signer = standardwebhooks.WebhookAsymmetricSigner(pair.secret_key)
    results.compare(
        "sign v2a",
        size,
        their_signer.sign("ep_1", "msg_1", now, body),
        lambda: our_signer.sign("ep_1", "msg_1", now, body),
        {"standardwebhooks": Peer(lambda: their_signer.sign("ep_1", "msg_1", now, body))},
    )


def public_key_providers(results: Results, size: int) -> None:
    body, now = payload(size), str(int(datetime.now(UTC).timestamp()))

    def compare(wh: Webhook, headers: dict[str, str], theirs: Call) -> None:
        results.compare(
            f"verify {wh.scheme}",
            size,
            None,
            lambda: wh.verify(body, headers, json_parse=False),
            {"hand-written cryptography": Peer(theirs, 0.97)},
        )

    edwards = ed25519.Ed25519PrivateKey.generate()
    edwards_public, signature = edwards.public_key(), edwards.sign(now.encode() + body).hex()
    compare(
        Webhook(edwards_public.public_bytes_raw().hex(), scheme="discord"),
        {"X-Signature-Ed25519": signature, "X-Signature-Timestamp": now},
        lambda: edwards_public.verify(bytes.fromhex(signature), now.encode() + body),
    )

    p256, ecdsa = ec.generate_private_key(ec.SECP256R1()), ec.ECDSA(hashes.SHA256())
    p256_public, der = p256.public_key(), base64.b64encode(p256.sign(now.encode() + body, ecdsa))
    spki = p256_public.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    prefix = "X-Twilio-Email-Event-Webhook"
    compare(
        Webhook(base64.b64encode(spki).decode(), scheme="sendgrid"),
        {f"{prefix}-Signature": der.decode(), f"{prefix}-Timestamp": now},
        lambda: p256_public.verify(base64.b64decode(der), now.encode() + body, ecdsa),
    )


def run(results: Results) -> None:
    twilio(results)
    for size in (KB, MB):
        hmac_providers(results, size)
        v2a(results, size)
        public_key_providers(results, size)
