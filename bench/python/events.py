"""Verifying and reading an event's id and topic, beside verifying and parsing as providers say."""

import hashlib
import hmac
import json

import stripe
from hookstamp import Webhook
from inputs import SECRET, headers_for, payload
from slack_sdk.signature import SignatureVerifier
from timing import Peer, Results

SIZES = (2048, 8192, 64 * 1024, 1024 * 1024)
TARGET = 2
type Names = tuple[str | None, str | None]


class Request:
    """A signed event of one provider, and our way of reading it."""

    def __init__(self, shape: str, size: int, **unsigned: str) -> None:
        self.shape, self.body = shape, payload(size, shape)
        self.webhook = Webhook(SECRET, scheme=shape.partition("-")[0])
        self.headers = headers_for(self.webhook, self.body) | unsigned

    def ours(self) -> Names:
        delivery = self.webhook.verify_delivery(self.body, self.headers)
        return delivery.id, delivery.topic

    def compare(self, results: Results, expected: Names, peers: dict[str, Peer]) -> None:
        case = f"verify, id and topic: {self.shape}"
        results.compare(case, len(self.body), expected, self.ours, peers)


def stripe_event(results: Results, size: int) -> None:
    request = Request("stripe", size)
    body, signature = request.body, request.headers["Stripe-Signature"]

    def with_sdk() -> Names:
        event = stripe.Webhook.construct_event(body, signature, SECRET)
        return event.id, event.type

    def without_its_objects() -> Names:
        text = body.decode()
        stripe.WebhookSignature.verify_header(text, signature, SECRET, 300)
        event = json.loads(text)
        return event["id"], event["type"]

    peers = {
        "stripe": Peer(with_sdk, TARGET),
        "stripe's check and json.loads": Peer(without_its_objects, TARGET),
    }
    request.compare(results, ("evt_1", "invoice.paid"), peers)


def github_event(results: Results, size: int, shape: str, topic: str) -> None:
    request = Request(shape, size, **{"X-GitHub-Event": topic.partition(".")[0]})
    body, headers = request.body, request.headers

    def as_documented() -> Names:
        mac = hmac.new(SECRET.encode(), body, hashlib.sha256)
        if not hmac.compare_digest("sha256=" + mac.hexdigest(), headers["X-Hub-Signature-256"]):
            raise ValueError("forged")
        name, action = headers["X-GitHub-Event"], json.loads(body).get("action")
        return None, f"{name}.{action}" if action else name

    request.compare(results, (None, topic), {"GitHub's recipe": Peer(as_documented, TARGET)})


def slack_event(results: Results, size: int) -> None:
    request, verifier = Request("slack", size), SignatureVerifier(SECRET)

    def with_sdk() -> Names:
        if not verifier.is_valid_request(request.body, request.headers):
            raise ValueError("forged")
        event = json.loads(request.body)
        return event["event_id"], event["event"]["type"]

    request.compare(results, ("evt_1", "app_mention"), {"slack_sdk": Peer(with_sdk, TARGET)})


def run(results: Results) -> None:
    for size in SIZES:
        stripe_event(results, size)
        github_event(results, size, "github", "pull_request.opened")
        github_event(results, size, "github-push", "push")
        slack_event(results, size)
