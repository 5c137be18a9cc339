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
    url: str | None = None
    """The URL to post to, if one was given. PandaDoc's has the signature in its query."""


def signed_event(
    webhook: Webhook,
    event_type: str,
    data: Mapping[str, object] | None = None,
    *,
    fields: Mapping[str, object] | None = None,
    id: str | None = None,
    timestamp: float | datetime | None = None,
    url: str | None = None,
) -> SignedEvent:
    """Makes and signs a new event, with its type and id where the provider puts them.

    `data` is merged into the event's `data` (Slack's `event`, GitHub's body), and `fields` into
    the event itself. A scheme that signs the URL needs `url`.
    """
    id, body, headers, url = sample_event(
        webhook, event_type, _json(data), _json(fields), id, timestamp, url
    )
    return SignedEvent(id, body.encode(), dict(headers), url)


def event_types(webhook: Webhook) -> list[str]:
    """The types whose samples have the provider's whole documented shape."""
    return sample_event_types(webhook.scheme)


def _json(members: Mapping[str, object] | None) -> str | None:
    return None if members is None else json.dumps(dict(members))
