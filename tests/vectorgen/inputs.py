"""Secrets, bodies, headers and clocks in the forms that trip up receivers in practice."""

from collections.abc import Iterator

from . import keys
from .keys import b64
from .providers import DAY, PROVIDERS
from .quirks import keyed, stamped
from .senders import NOW, Message
from .vector import Vector, body_fields, change, genuine, with_header

MISMATCH = "signature_mismatch"


def raw(secret: bytes) -> list[dict[str, str]]:
    return [{"base64": b64(secret)}]


def raw_secrets() -> Iterator[Vector]:
    # Whitespace at its ends, a NUL and invalid UTF-8: none of it may be tidied away.
    key = keys.Key(b" \x00\xff" + keys.material("raw") + b"\n", "", "")
    for scheme in ("standard", "stripe", "github", "adyen"):
        yield change(keyed(scheme, "", key), "raw bytes are the key", "ok", secrets=raw(key.raw))

    pair = keys.whpk("raw")
    for scheme in ("standard", "github"):
        for name, secret in {
            "no bytes": b"",
            "a public key's text": pair.verifying.encode(),
            "a secret key's text": pair.signing.encode(),
        }.items():
            vector = genuine(scheme)
            yield change(vector, f"raw secret of {name}", "invalid_secret", secrets=raw(secret))


def zero_keys() -> Iterator[Vector]:
    """HMAC pads its key with NUL bytes, so each request here is one that anybody could sign."""
    empty, zeros = keys.Key(b"", "", ""), bytes(32)
    for scheme, secret in (
        ("standard", f"whsec_{b64(zeros)}"),
        ("standard", b64(bytes(16))),
        ("standard", f"whsec_{b64(bytes(200))}"),
        ("supabase", f"v1,whsec_{b64(zeros)}"),
        ("openai", f"whsec_{b64(zeros)}"),
        ("polar", f"whsec_{b64(zeros)}"),
        ("polar", b64(zeros)),
        ("adyen", zeros.hex()),
        ("github", "\0"),
        ("stripe", "\0" * 32 + "\n"),
        ("woocommerce", "\0\0"),
        ("paystack", "\0" * 128),
        ("vercel", "undefined\0"),
        ("standard", f"whsk_{b64(zeros)}"),
        ("standard", f"whsk_{b64(zeros + keys.ed25519_public(zeros))}"),
        ("discord", (zeros + keys.ed25519_public(zeros)).hex()),
    ):
        is_pair = scheme == "discord" or secret.startswith("whsk_")
        vector = genuine(scheme) if is_pair else keyed(scheme, "", empty)
        name = f"key of NUL bytes, {len(secret)} characters from {secret[:6]!a}"
        yield change(vector, name, "invalid_secret", secrets=[secret])
    for scheme in ("standard", "github", "adyen"):
        for size in (1, 32, 65):
            vector, secrets = keyed(scheme, "", empty), raw(bytes(size))
            yield change(vector, f"raw key of {size} NUL bytes", "invalid_secret", secrets=secrets)
        key = keys.Key(bytes(15) + b"\x01" + bytes(16), "", "")
        yield change(keyed(scheme, "", key), "raw key with one bit set", "ok", secrets=raw(key.raw))


def text_secrets() -> Iterator[Vector]:
    for scheme in ("standard", "stripe", "github", "polar", "openai", "adyen", "discord"):
        vector = genuine(scheme)
        good = vector["secrets"][0]
        yield change(vector, "secret pasted with a line end", "ok", secrets=[f" {good}\r\n"])
        for secrets in ([" "], ["undefined"], ["null"], ["None"], []):
            yield change(vector, f"unset secret {secrets}", "invalid_secret", secrets=secrets)
        yield change(vector, "one of two secrets unset", "invalid_secret", secrets=[good, ""])

    for scheme in ("standard", "polar", "openai", "stripe"):
        yield change(genuine(scheme), "prefix alone", "invalid_secret", secrets=["whsec_"])
    public = [keys.whpk("text").verifying]
    yield change(genuine("github"), "public key as an HMAC key", "invalid_secret", secrets=public)
    mistyped = ["whsec_xyz!"]
    yield change(genuine("standard"), "mistyped secret", "invalid_secret", secrets=mistyped)

    for size, expect in ((15, "invalid_secret"), (16, "ok"), (18, "ok"), (75, "ok")):
        material = (keys.material("sized") * 3)[:size]
        vector = keyed("standard", f"whsec_{b64(material)}", keys.Key(material, "", ""))
        yield change(vector, f"key of {size} bytes", expect)

    provider = PROVIDERS["standard"]
    held = [provider.key("new").verifying, provider.key("old").verifying]
    for index, label in enumerate(("new", "old")):
        vector = keyed("standard", "", provider.key(label))
        matched = {"secret_index": index}
        yield change(vector, f"rotation, {label} secret", "ok", secrets=held, delivery=matched)
    yield change(genuine("standard"), "rotation, a third secret", MISMATCH, secrets=held)


def signature_headers() -> Iterator[Vector]:
    github = genuine("github")
    good = github["headers"][0][1]
    for name, value in {
        "junk": "junk",
        "prefix alone": "sha256=",
        "no prefix": good.removeprefix("sha256="),
        "63 hex digits": good[:-1],
        "65 hex digits": good + "0",
        "non-ASCII signature": "sha256=" + "é" * 32,
    }.items():
        yield change(github, name, MISMATCH, headers=with_header(github, 0, value))
    with_id = [*github["headers"], ("X-GitHub-Delivery", "d1")]
    yield change(
        github, "unsigned id is not reported", "ok", headers=with_id, delivery={"id": None}
    )

    stripe = genuine("stripe")
    time, entry = stripe["headers"][0][1].split(",")
    crowded = with_header(stripe, 0, f"{time},v1={'0' * 64},{entry},v0=X,k=y")
    yield change(stripe, "among other fields", "ok", headers=crowded)
    retagged = with_header(stripe, 0, f"{time},v0{entry[2:]}")
    yield change(stripe, "right MAC under v0", MISMATCH, headers=retagged)


def clocks() -> Iterator[Vector]:
    vector = genuine("stripe")
    yield change(vector, "600 s old", "timestamp_too_old", now=NOW + 600)
    yield change(vector, "600 s old, window 900", "ok", now=NOW + 600, tolerance=900)
    yield change(vector, "negative window", "invalid_argument", tolerance=-1)
    yield change(vector, "our clock is 8 days behind", "timestamp_too_new", now=NOW - 8 * DAY)
    queued = genuine("stripe", PROVIDERS["stripe"].message(1000))
    yield change(queued, "checked against the time of arrival", "ok", now=1010)
    for text in ("abc", "1e9", "123abc", f"+{NOW}", "9" * 400):
        yield change(stamped("slack", text), f"timestamp {text[:12]}", "malformed_header")


def bodies() -> Iterator[Vector]:
    for name, body in {"form": b"text=a+b%21", "broken JSON": b"{oops", "empty": b""}.items():
        vector = genuine("slack", Message(body))
        yield change(vector, f"{name} body", "ok", delivery={"event_type": None})
    for size, expect in ((1024, "ok"), (1025, "body_too_large")):
        vector = genuine("github", Message(b"x" * size))
        yield change(vector, f"{size} bytes, limit 1024", expect, max_body_bytes=1024)

    for name, body, event_type in (
        ("escaped", rb'{"\u0074ype":"a\u002eb"}', "a.b"),
        ("last", b'{"data":{"type":"inner","list":["]}"]},"type":"outer"}', "outer"),
        ("given twice", b'{"type":"first","type":"second"}', "first"),
        ("a number", b'{"type":1}', None),
        ("inside an array", b'[{"type":"inner"}]', None),
        ("after a BOM", b'\xef\xbb\xbf{"type":"a"}', "a"),
    ):
        vector = genuine("standard", Message(body))
        yield change(vector, f"event type {name}", "ok", delivery={"event_type": event_type})


def vectors() -> Iterator[Vector]:
    for group in (raw_secrets, zero_keys, text_secrets, signature_headers, clocks, bodies):
        yield from group()


VALID_JSON = {
    "object": b'{"type":"a","n":[1,2.5,true,null]}',
    "array": b"[]",
    "bare string": b'"text"',
    "bare number": b"42",
    "whitespace around": b" \r\n\t{}\r\n",
    "BOM": b"\xef\xbb\xbf{}",
    "non-ASCII": '{"title":"契約 😀"}'.encode(),
    "big integer": b'{"n":123456789012345678901234567890}',
    "lone surrogate escape": rb'{"s":"\ud800"}',
    "NUL escape": rb'{"s":"\u0000"}',
    "repeated key": b'{"a":1,"a":2}',
    "nested 100 deep": b"[" * 100 + b"]" * 100,
}
INVALID_JSON = {
    "cut short": b"{oops",
    "form": b"a=1",
    "whitespace alone": b" ",
    "two values": b"{}{}",
    "trailing comma": b'{"a":1,}',
    "single quotes": b"{'a':1}",
    "comment": b"{}// note",
    "NaN": b'{"n":NaN}',
    "Infinity": b"[-Infinity]",
    "leading zero": b"[01]",
    "raw line break in a string": b'["a\nb"]',
    "invalid UTF-8": b'["\xff"]',
    "UTF-16": "{}".encode("utf-16"),
    "two BOMs": b"\xef\xbb\xbf\xef\xbb\xbf{}",
}


def json_vectors() -> Iterator[Vector]:
    for cases, expect in ((VALID_JSON, "ok"), (INVALID_JSON, "invalid_payload")):
        for name, body in cases.items():
            yield {"name": f"json: {name}", "kind": "json", **body_fields(body), "expect": expect}
