"""Signed sample events, for the tests of your own receiver."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from ._native import Webhook, sample_event, sample_event_types

__all__ = ["SignedEvent", "event_types", "signed_event"]


@dataclass(frozen=True)
class SignedEvent:
    """Post it as `client.post(path, data=event.body, headers=event.headers)`."""

    id: str
    body: bytes
    headers: dict[str, str]


def signed_event(
    webhook: Webhook,
    event_type: str,
    data: Mapping[str, object] | None = None,
    *,
    id: str | None = None,
    timestamp: float | datetime | None = None,
) -> SignedEvent:
    """Makes and signs a new event. `data` replaces members of the sample's own `data`."""
    overrides = None if data is None else json.dumps(dict(data))
    id, body = sample_event(webhook.scheme, event_type, id, overrides, timestamp)
    headers = webhook.sign_headers(body, id=id, timestamp=timestamp)
    return SignedEvent(id, body.encode(), {"content-type": "application/json", **headers})


def event_types(webhook: Webhook) -> list[str]:
    """The types that `signed_event` can make for this Webhook's scheme."""
    return sample_event_types(webhook.scheme)
