"""Standard Webhooks, beside the standardwebhooks package and code written by hand."""

import base64
import hashlib
import hmac
import json
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any

import hookstamp
import msgspec
import standardwebhooks
from django.http.request import HttpHeaders
from inputs import EVENT_TYPE, KB, KB8, KEY, MB, SECRET, SIZES, headers_for, payload
from starlette.datastructures import Headers
from timing import Peer, Results
from werkzeug.test import EnvironBuilder

ours, theirs = hookstamp.Webhook(SECRET), standardwebhooks.Webhook(SECRET)


def by_hand(body: bytes, headers: Mapping[str, str]) -> None:
    timestamp = headers["Webhook-Timestamp"]
    if abs(time.time() - int(timestamp)) > 300:
        raise ValueError("stale")
    content = f"{headers['Webhook-Id']}.{timestamp}.".encode() + body
    expected = "v1," + base64.b64encode(hmac.new(KEY, content, hashlib.sha256).digest()).decode()
    if not any(hmac.compare_digest(expected, s) for s in headers["Webhook-Signature"].split()):
        raise ValueError("forged")


def signature_only(results: Results, size: int) -> None:
    body = payload(size)
    headers = headers_for(ours, body)

    def sha256() -> None:
        hashlib.sha256(body).digest()

    peers = {
        "standardwebhooks": Peer(
            lambda: theirs.verify(body, headers, json_parse=False), {KB: 5, KB8: 2}.get(size, 1)
        ),
        "hand-written hmac": Peer(lambda: by_hand(body, headers), {KB8: 1.4}.get(size, 0.97)),
    }
    if size >= MB:
        peers["SHA-256 alone"] = Peer(sha256, 0.95)
    results.compare(
        "verify, signature only",
        size,
        None,
        lambda: ours.verify(body, headers, json_parse=False),
        peers,
    )


def with_json(results: Results, size: int, shape: str = "envelope") -> None:
    body = payload(size, shape)
    headers = headers_for(ours, body)

    def with_msgspec() -> Any:
        by_hand(body, headers)
        return msgspec.json.decode(body)

    targets = {KB: 3.5, KB8: 1.7, MB: 1.4} if shape == "envelope" else {}
    peers = {
        "standardwebhooks": Peer(lambda: theirs.verify(body, headers), targets.get(size, 1)),
        "hand-written hmac and msgspec": Peer(with_msgspec, None),
    }
    case = "verify, with JSON" if shape == "envelope" else f"verify, with JSON ({shape})"
    results.compare(case, size, json.loads(body), lambda: ours.verify(body, headers), peers)


def event_type(results: Results, size: int, shape: str = "envelope") -> None:
    body = payload(size, shape)
    headers = headers_for(ours, body)

    def with_json_loads() -> Any:
        by_hand(body, headers)
        return json.loads(body)["type"]

    results.compare(
        "verify, event type" + (" (last in the body)" if shape == "type-last" else ""),
        size,
        EVENT_TYPE,
        lambda: ours.verify_delivery(body, headers).event_type,
        {"hand-written hmac and json": Peer(with_json_loads, 2)},
    )


def same_call(
    results: Results, case: str, size: int, expected: object, call: Callable[..., object]
) -> None:
    """`call` takes a package and a Webhook of it."""
    peer = Peer(partial(call, standardwebhooks, theirs))
    results.compare(
        case, size, expected, partial(call, hookstamp, ours), {"standardwebhooks": peer}
    )


def other_uses(results: Results, size: int) -> None:
    body, now = payload(size), datetime.now(UTC)
    headers = headers_for(ours, body)
    japanese = payload(size, "japanese")
    japanese_headers, buffer = headers_for(ours, japanese), bytearray(body)

    def rejects(headers: Mapping[str, str], package: Any, wh: Any) -> bool:
        try:
            wh.verify(body, headers)
        except package.WebhookVerificationError:
            return True
        return False

    forged = headers_for(hookstamp.Webhook(KEY[::-1]), body)
    same_call(results, "reject a forgery", size, True, partial(rejects, forged))
    if size == KB:
        unsigned = {name: value for name, value in headers.items() if "Webhook-" not in name}
        same_call(results, "reject an unsigned request", size, True, partial(rejects, unsigned))
    signature = theirs.sign("msg_1", now, body)
    same_call(results, "sign", size, signature, lambda _, wh: wh.sign("msg_1", now, body))
    for case, call in {
        "build a Webhook and verify": lambda package, _: package.Webhook(SECRET).verify(
            body, headers, json_parse=False
        ),
        # Decoded each time, because a str remembers its UTF-8 form.
        "verify a Japanese str": lambda _, wh: wh.verify(
            japanese.decode(), japanese_headers, json_parse=False
        ),
        "verify a bytearray": lambda _, wh: wh.verify(buffer, headers, json_parse=False),
    }.items():
        same_call(results, case, size, None, call)


def third_of_three_secrets(results: Results, size: int) -> None:
    body, secrets = payload(size), [hookstamp.generate_secret() for _ in range(2)] + [SECRET]
    headers, rotating = headers_for(ours, body), hookstamp.Webhook(secrets)
    one_each = [standardwebhooks.Webhook(secret) for secret in secrets]

    def try_each() -> int | None:
        for index, wh in enumerate(one_each):
            try:
                wh.verify(body, headers, json_parse=False)
            except standardwebhooks.WebhookVerificationError:
                continue
            return index
        return None

    results.compare(
        "verify with the third of three secrets",
        size,
        2,
        lambda: rotating.verify_delivery(body, headers).secret_index,
        {"standardwebhooks": Peer(try_each)},
    )


def framework_headers(results: Results) -> None:
    body = payload(KB)
    plain = headers_for(ours, body)
    request = EnvironBuilder(method="POST", data=body, headers=plain.items()).get_request()
    containers = {
        "Flask": request.headers,
        "Django": HttpHeaders(request.environ),
        "Starlette": Headers(plain),
    }

    def compare(framework: str, headers: Any) -> None:
        peers = {
            "standardwebhooks": Peer(lambda: theirs.verify(body, headers, json_parse=False), 5),
            "hand-written hmac": Peer(lambda: by_hand(body, headers)),
        }
        case = f"verify, with {framework}'s headers"
        results.compare(case, KB, None, lambda: ours.verify(body, headers, json_parse=False), peers)

    for framework, headers in containers.items():
        compare(framework, headers)


def run(results: Results) -> None:
    for measure in (signature_only, with_json, event_type):
        for size in SIZES:
            measure(results, size)
    for size in (KB, MB):
        for shape in ("japanese", "nested", "numbers"):
            with_json(results, size, shape)
        event_type(results, size, "type-last")
        other_uses(results, size)
        third_of_three_secrets(results, size)
    framework_headers(results)
