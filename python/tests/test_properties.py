"""Seeded, so a failure repeats."""

import contextlib
import random
from datetime import UTC, datetime, timedelta

import hookstamp
import pytest
from hookstamp import RetryPolicy, Webhook, WebhookAsymmetric, WebhookError
from support import BODY, SECRET, raises_code, run_python, signed


@pytest.mark.parametrize("scheme", ["standard", "bona-fide", "endorsed-sign", "stripe", "github"])
def test_what_we_sign_verifies_until_a_bit_changes(scheme):
    rng = random.Random(scheme)
    for _ in range(200):
        wh = Webhook(rng.randbytes(rng.randrange(16, 200)), scheme=scheme)
        body, now = bytearray(rng.randbytes(rng.randrange(1, 3000))), rng.randrange(4 * 10**9)
        headers = wh.sign_headers(body, timestamp=now)
        assert wh.verify_delivery(body, headers, now=now).body == body
        body[rng.randrange(len(body))] ^= 1 << rng.randrange(8)
        with raises_code("signature_mismatch"):
            wh.verify_delivery(body, headers, now=now)


def test_a_changed_character_of_the_id_or_timestamp_never_passes():
    rng, wh = random.Random(3), Webhook(SECRET)
    for _ in range(2000):
        headers = signed(timestamp=1788264000)
        name = rng.choice(["webhook-id", "webhook-timestamp"])
        characters = list(headers[name])
        position = rng.randrange(len(characters))
        characters[position] = chr(ord(characters[position]) ^ rng.randrange(1, 512))
        with pytest.raises(hookstamp.WebhookVerificationError):
            wh.verify(BODY, headers | {name: "".join(characters)}, now=1788264000)


ODDITIES = [
    *(None, True, 0, -1, 7, 2**63, 10**5000, 1.5, float("inf"), float("nan"), 1j, object(), int),
    *(
        "",
        " ",
        "\0",
        "\ud800",
        "\udcff",
        "é" * 9000,
        "{",
        "stripe",
        "v1,",
        SECRET,
        "whpk_",
        "whsk_",
    ),
    *(b"", b"\xff" * 32, BODY, bytearray(64), memoryview(BODY)[::2], [], [[]], [None], (1, 2), {}),
    *(datetime.min, datetime.min.replace(tzinfo=UTC), timedelta.max, signed()),
    datetime.max.replace(tzinfo=UTC),
]


def test_no_argument_raises_a_foreign_exception():
    rng, wh = random.Random(4), Webhook(SECRET)

    def odd():
        return rng.choice(ODDITIES)

    def some(*names):
        return {name: odd() for name in names if rng.random() < 0.3}

    def request():
        headers = rng.choice([odd(), signed() | some(*signed())])
        return rng.choice([BODY, odd()]), headers

    calls = [
        lambda: Webhook(odd(), **some("scheme", "tolerance", "max_body_bytes", "endpoint_id")),
        lambda: wh.verify(*request(), **some("json_parse", "now", "url", "method")),
        lambda: wh.verify_delivery(*request(), **some("now", "url", "method")),
        lambda: wh.sign(odd(), odd(), odd(), **some("url", "method")),
        lambda: wh.sign_headers(odd(), **some("id", "timestamp", "url", "method")),
        lambda: wh.verify_endpoint_verification_response(odd(), odd()),
        lambda: WebhookAsymmetric(odd(), odd()),
        lambda: WebhookAsymmetric.signed_content_hash(odd(), odd(), odd(), odd()),
        lambda: WebhookAsymmetric.format_public_key(odd()),
        lambda: hookstamp.WebhookAsymmetricSigner(odd()),
        lambda: hookstamp.describe_scheme(odd()),
        lambda: RetryPolicy().decide(odd(), odd(), odd(), **some("retry_after", "now")),
    ]
    refused = 0
    for _ in range(20_000):
        refused += 1
        with contextlib.suppress(WebhookError):
            rng.choice(calls)()
            refused -= 1
    assert 0 < refused < 20_000


@pytest.mark.slow
def test_a_million_calls_leave_memory_flat():
    growth_in_kib = run_python("""
        import resource
        from support import BODY, SECRET, signed
        from hookstamp import Webhook, WebhookError

        def calls(rounds):
            for n in range(rounds):
                wh = Webhook(SECRET)
                body = b'{"type": "t%d", "key%d": [1.5, "x"]}' % (n, n)
                headers = wh.sign_headers(body, timestamp=7)
                wh.verify(body.decode(), list(headers.items()), now=7)
                wh.verify_delivery(bytearray(body), headers, now=7).event_type
                for failing in (
                    (BODY, headers), (body, headers), (body, {"x-n": str(n)}), ({}, headers),
                    (body, None), (b"{", signed(b"{")),
                ):
                    try:
                        wh.verify(*failing)
                    except WebhookError:
                        continue
                    raise AssertionError(failing)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        warm = calls(30_000)
        print(calls(100_000) - warm)
    """)
    # The smallest leak, 16 bytes from one of the ten calls, would add 1,560 KiB.
    assert int(growth_in_kib) < 1024
