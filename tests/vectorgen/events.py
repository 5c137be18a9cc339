"""Each provider's events, with their id, type and topic.

A name that ends in "sent again" has the duplicate key of the vector that it is named after, and
one that ends in "another" and a number does not.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .event_cases import AWKWARD_CASES, CUSTOM_CASES, PROVIDER_CASES, Case, Request, custom
from .providers import PROVIDERS
from .senders import ID, NOW, Message
from .vector import Vector, change, genuine

DOCUMENTED = Path(__file__).with_name("provider_events.json")

# A custom description here signs as this provider does.
LIKE_CUSTOM = "lemon-squeezy"

REFUSED: dict[str, dict[str, Any]] = {
    "a path of numbers": {"event_id_field": [1]},
    "the whole body as an id": {"event_id_field": []},
    "a delivery id for events that differ anyway": {"delivery_id_headers": ["X-Delivery"]},
    "two kinds of key": {"key_fields": ["a"], "attempt_field": "b"},
    "a batch in a form": {"batch_field": [], "form_field": "json"},
    "the signature's header as the topic's": {"topic_headers": ["x-signature"]},
    "an unknown field of retries": {"retries": {"days": 3}},
    "no wait at all": {"retries": {"max_retry_after": 0}},
}


def signed_type(event: dict[str, Any]) -> str | None:
    """The part of the topic that the provider signs, or its wrapper's type."""
    scheme, topic = event["scheme"], event["type"]
    if scheme in ("github", "bitbucket", "shopify"):
        return None
    member = {"slack": "type", "sentry": "action", "meta": "object"}.get(scheme)
    is_json = event["body"].startswith("{")
    found: str | None = json.loads(event["body"])[member] if member and is_json else topic
    return found


def documented_cases() -> Iterator[Case]:
    for number, event in enumerate(json.loads(DOCUMENTED.read_bytes()), 1):
        scheme = event["scheme"]
        retries, others = (
            tuple(Request(it["body"], it["headers"]) for it in [event.get(role)] if it)
            for role in ("retry", "other")
        )
        if scheme == "sentry":
            # Nothing tells its retry from an identical event, so both run.
            retries, others = (), retries + others
        request, topic = Request(event["body"], event["headers"]), event["type"]
        name = f"documented shape {number}"
        yield Case(scheme, name, request, event["id"], signed_type(event), topic, retries, others)


def signed(case: Case, name: str, request: Request, header_id: str) -> Vector:
    is_custom = isinstance(case.scheme, dict)
    provider = LIKE_CUSTOM if is_custom else str(case.scheme)
    vector = genuine(provider, Message(request.body.encode(), id=header_id))
    is_linear = provider == "linear"
    return vector | {
        "name": f"{'custom' if is_custom else provider}: event, {name}",
        "scheme": case.scheme,
        "headers": [*vector["headers"], *request.headers.items()],
        "now": json.loads(request.body)["webhookTimestamp"] // 1000 if is_linear else NOW,
    }


def case_vectors(case: Case) -> Iterator[Vector]:
    if case.id is None and isinstance(case.scheme, str) and PROVIDERS[case.scheme].signs_id:
        case = replace(case, id=ID)
    expected = {"delivery": {"id": case.id, "event_type": case.event_type, "topic": case.topic}}
    yield signed(case, case.name, case.request, ID) | expected
    for retry in case.retries:
        header_id = f"{ID}2" if case.scheme == "supabase" else ID
        yield signed(case, f"{case.name}, sent again", retry, header_id) | expected
    for number, other in enumerate(case.others, 1):
        yield signed(case, f"{case.name}, another {number}", other, f"{ID}3")


def vectors() -> Iterator[Vector]:
    for case in (*documented_cases(), *PROVIDER_CASES, *AWKWARD_CASES, *CUSTOM_CASES):
        yield from case_vectors(case)
    vector = genuine(LIKE_CUSTOM) | {"name": "custom: genuine"}
    for name, fields in REFUSED.items():
        yield change(vector, name, "invalid_argument", scheme=custom(**fields))
