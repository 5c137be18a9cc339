"""The life of a request, through every adapter: see tests/vectors/README.md."""

import json
import logging
import threading
import uuid

import frameworks
import pytest
import redis
from hookstamp import Webhook
from local_servers import wait_until
from support import OTHER_SECRET, ROOT, SECRET

SCENARIOS = json.loads((ROOT / "tests/vectors/receiving/scenarios.json").read_text())
BODY = '{"type":"order.paid"}'


class FaultyRedis:
    """A real client that notes each step, and fails as the request in progress says."""

    def __init__(self, url):
        self.client = redis.Redis.from_url(url)
        self.execute_command = self.client.execute_command
        self.expect({})

    def expect(self, faults):
        self.faults, self.steps, self.answered = faults, [], threading.Event()

    def eval(self, script, *arguments):
        step = step_of(script)
        fault = self.faults.get(step)
        try:
            if fault == "is late":
                assert self.answered.wait(120)
            if fault == "busy":
                return b"busy"
            if fault == "fails":
                raise redis.ConnectionError("refused")
            reply = self.client.eval(script, *arguments)
            if fault == "loses its reply":
                raise redis.ConnectionError("reset")
            return b"OK" if fault == "talks nonsense" else reply
        finally:
            self.steps.append(step)


def step_of(script):
    if "'SET'" in script:
        return "claim" if "'new'" in script else "done"
    return "release" if "'GET'" in script else "forget"


class Run:
    """One scenario's route on one site."""

    def __init__(self, site, route, redis_url):
        self.site, self.store = site, FaultyRedis(redis_url)
        self.scheme = route.get("scheme", "standard")
        options = {name: route[name] for name in ("events", "trust_headers") if name in route}
        if route.get("store", True):
            options |= {"store": self.store, "scope": str(uuid.uuid4())}
        site.after_views(self.after_handler)
        site.route("/hooks", Webhook(SECRET, scheme=self.scheme), self.handler, **options)

    def handler(self, delivery):
        self.has_run = True
        return self.act(self.request.get("handler"))

    def after_handler(self):
        # Flask calls its hooks again for the 500 that a failed one causes.
        return self.act(self.request.pop("after_handler", None))

    def act(self, outcome):
        if outcome == "raises":
            raise OSError("the ledger is down")
        return None if outcome is None else self.site.response(outcome, "")

    def send(self, request):
        self.request, self.has_run = dict(request), False
        self.store.expect(request.get("faults", {}))
        body, signature = request.get("body", BODY), request.get("signature")
        headers = request.get("headers", {})
        if signature != "missing":
            signer = Webhook(OTHER_SECRET if signature == "forged" else SECRET, scheme=self.scheme)
            headers = headers | signer.sign_headers(body, id="msg_1")
        answer = self.site.request(request.get("method", "POST"), "/hooks", body, headers)
        self.store.answered.set()
        steps = len(request["expect"]["steps"])
        wait_until(lambda: len(self.store.steps) >= steps, "the store's steps", 30)
        return answer


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario["name"])
@pytest.mark.parametrize("framework", frameworks.ALL, ids=lambda framework: framework.__name__)
def test_scenario(make_site, framework, scenario, redis_url, caplog):
    caplog.set_level(logging.INFO, "hookstamp")
    run = Run(make_site(framework), scenario["route"], redis_url)
    for request in scenario["requests"]:
        caplog.clear()
        answer, expected = run.send(request), request["expect"]
        found = {
            "status": answer.status_code,
            "runs": run.has_run,
            "steps": run.store.steps,
            "text": answer.text,
            "retry_after": answer.headers.get("retry-after"),
            "no_content_type": "content-type" not in answer.headers,
            "log": expected["log"] if expected.get("log", "\0") in caplog.text else caplog.text,
        }
        assert {name: found[name] for name in expected} == expected
