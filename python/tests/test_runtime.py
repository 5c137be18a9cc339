"""Threads, forks, pickles and imports."""

import copy
import logging
import multiprocessing
import pickle
import sys
import sysconfig
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import hookstamp
import pytest
from hookstamp import RetryPolicy, Webhook, WebhookAsymmetric, WebhookError
from support import BODY, OTHER_KEY, OTHER_SECRET, SECRET, raises_code, run_python, signed

wh = Webhook(SECRET)


def test_threads_share_one_webhook():
    def work(n):
        body = b'{"n": %d, "pad": "%s"}' % (n, b"x" * (n % 3) * 40_000)
        with raises_code("signature_mismatch"):
            wh.verify(body, signed(body, key=OTHER_KEY))
        return wh.verify(body, wh.sign_headers(body))["n"]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(work, range(400))) == list(range(400))
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        assert not sys._is_gil_enabled()


def test_other_threads_run_while_a_large_body_is_hashed():
    body = bytes(4_000_000)
    headers, ran = signed(body, timestamp=7), []
    go = threading.Event()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    # With no forced switches, the other thread runs only if verifying lets go of the GIL.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        deadline = time.monotonic() + 60
        while not ran and time.monotonic() < deadline:
            wh.verify_delivery(body, headers, now=7)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_forked_children_verify_and_make_distinct_ids():
    output = run_python("""
        import os
        from support import BODY, SECRET
        from hookstamp import Webhook

        wh = Webhook(SECRET)
        wh.sign_headers(BODY)
        for _ in range(3):
            if os.fork() == 0:
                print(wh.verify_delivery(BODY, wh.sign_headers(BODY)).id, flush=True)
                os._exit(0)
            os.wait()
    """)
    assert len(set(output.split())) == 3


def test_webhooks_deliveries_and_errors_cross_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        headers = signed()
        delivery = pool.submit(wh.verify_delivery, BODY, headers).result()
        assert delivery == wh.verify_delivery(BODY, headers)
        with raises_code("signature_mismatch"):
            pool.submit(wh.verify, b"{}", headers).result()


CLONES = [
    copy.copy,
    copy.deepcopy,
    lambda value: pickle.loads(pickle.dumps(value, 0)),
    lambda value: pickle.loads(pickle.dumps(value)),
]


class TenantWebhook(Webhook):
    def __init__(self, tenant):
        super().__init__([OTHER_SECRET, SECRET], scheme="bona-fide", tolerance=5, max_body_bytes=99)
        self.tenant = tenant


@pytest.mark.parametrize("clone", CLONES)
def test_a_cloned_webhook_keeps_its_class_and_settings(clone):
    twin = clone(TenantWebhook("acme"))
    assert (type(twin), twin.tenant) == (TenantWebhook, "acme")
    assert (twin.scheme, twin.max_body_bytes) == ("bona-fide", 99)
    assert twin.verify_delivery(BODY, signed(timestamp=10), now=15).secret_index == 1
    with raises_code("timestamp_too_old"):
        twin.verify(BODY, signed(timestamp=10), now=16)

    pair = hookstamp.generate_key_pair()
    headers = Webhook(pair.secret_key, endpoint_id="ep_1").sign_headers(BODY)
    assert clone(WebhookAsymmetric("ep_1", [pair.public_key])).verify_delivery(BODY, headers)
    assert clone(RetryPolicy("endorsed-sign")).scheme == "endorsed-sign"


@pytest.mark.parametrize("clone", CLONES)
def test_a_cloned_delivery_is_equal_and_holds_no_secret(clone):
    custom = hookstamp.describe_scheme("standard") | {"name": "in-house"}
    for scheme in ("standard", custom):
        delivery = Webhook(SECRET, scheme=scheme).verify_delivery(BODY.decode(), signed())
        twin = clone(delivery)
        assert twin == delivery
        assert hash(twin) == hash(delivery)
        assert (twin.event_type, twin.body) == ("envelope.completed", BODY)
        assert SECRET[6:].encode() not in pickle.dumps(delivery)
        assert twin != wh.verify_delivery(BODY, signed(id="msg_2"))


@pytest.mark.parametrize("clone", CLONES)
@pytest.mark.parametrize(
    "fail",
    [
        lambda: wh.verify(BODY, signed(timestamp=7)),
        lambda: wh.verify(b"{", signed(b"{")),
        lambda: wh.verify({}, {}),
        lambda: Webhook(""),
        lambda: Webhook(SECRET, scheme="nope"),
    ],
)
def test_a_cloned_error_keeps_its_class_code_and_message(clone, fail):
    with pytest.raises(WebhookError) as caught:
        fail()
    error, twin = caught.value, clone(caught.value)
    assert (type(twin), str(twin)) == (type(error), str(error))
    assert (twin.code, twin.skew) == (error.code, error.skew)


def test_a_logged_error_is_one_line(caplog):
    with raises_code("malformed_header") as caught:
        wh.verify(BODY, {**signed(), "webhook-timestamp": "1\nERROR forged line"})
    logging.getLogger("app").warning("%s", caught.value)
    assert len(caplog.text.splitlines()) == 1


def test_importing_loads_nothing_heavy():
    loaded = run_python("""
        import sys
        before = set(sys.modules)
        import hookstamp
        print(*(name for name in set(sys.modules) - before if not name.startswith("hookstamp")))
    """)
    assert loaded.split() == []


def test_importing_again_works_and_errors_still_match():
    output = run_python("""
        import sys
        import hookstamp as first
        from support import SECRET, signed
        for name in [name for name in sys.modules if name.startswith("hookstamp")]:
            del sys.modules[name]
        import hookstamp as second

        for raiser, catcher in [(first, second), (second, first)]:
            for headers, caught in [({}, "VerificationError"), (signed(b"{"), "PayloadError")]:
                try:
                    raiser.Webhook(SECRET).verify(b"{", headers)
                except getattr(catcher, f"Webhook{caught}") as error:
                    print(error.code)
    """)
    assert output.split() == ["missing_header", "invalid_payload"] * 2


def test_a_second_interpreter_is_told_the_fix():
    # `run_in_subinterp` makes the kind of interpreter that mod_wsgi makes.
    output = run_python("""
        import _testcapi, hookstamp
        _testcapi.run_in_subinterp(
            "try: import hookstamp\\nexcept ImportError as error: print(error, flush=True)"
        )
    """)
    assert "WSGIApplicationGroup" in output
