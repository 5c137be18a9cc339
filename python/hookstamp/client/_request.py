"""A route's arguments, as the bytes of a request."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Self
from urllib.parse import quote, urlencode

from .._native import WebhookConfigError
from ._json import encode, time_text

type _Fields = Mapping[str, object]


@dataclass(frozen=True)
class Request:
    """Every one is safe to repeat: a POST always has an idempotency key."""

    method: str
    target: str
    headers: dict[str, bytes]
    body: bytes | None = field(repr=False)
    idempotency_key: str | None

    @classmethod
    def of(
        cls,
        method: str,
        path: str,
        *,
        ids: _Fields = frozendict(),
        query: _Fields = frozendict(),
        body: _Fields = frozendict(),
        optional: _Fields = frozendict(),
        tenant: str | None = None,
        idempotency_key: str | None = None,
        correlation_id: str | None = None,
    ) -> Self:
        """The body has the members of `body` that are not `...`, and of `optional` not None."""
        target = path.format_map({name: _segment(name, value) for name, value in ids.items()})
        if parameters := {name: time_text(name, it) for name, it in _given(query).items()}:
            target += f"?{urlencode(parameters)}"
        if method == "POST" and idempotency_key is None:
            idempotency_key = str(uuid.uuid4())
        labels = {
            "Hookstamp-Tenant": tenant,
            "Idempotency-Key": idempotency_key,
            "X-Correlation-Id": correlation_id,
        }
        headers = {name: _header(name, value) for name, value in _given(labels).items()}
        if method not in ("POST", "PATCH"):
            return cls(method, target, headers, None, idempotency_key)
        members = (
            f'"{name}":{encode(name, time_text(name, value))}'
            for name, value in {**body, **_given(optional)}.items()
            if value is not ...
        )
        headers["Content-Type"] = b"application/json"
        return cls(method, target, headers, f"{{{','.join(members)}}}".encode(), idempotency_key)


def stated(name: str, value: str | EllipsisType) -> str | None:
    """For an argument whose absence has a meaning of its own."""
    if value is None:
        raise WebhookConfigError(f"{name} is None: give one, or leave it out on purpose")
    return None if isinstance(value, EllipsisType) else value


def _given(fields: _Fields) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _segment(name: str, value: object) -> str:
    # These three would make the path another route's.
    if not isinstance(value, str) or value in ("", ".", ".."):
        raise WebhookConfigError(f"{name} must be text, and neither empty nor only dots")
    return quote(value, safe="")


def _header(name: str, value: object) -> bytes:
    # A space at either end would be lost on the way.
    if not isinstance(value, str) or not value or value != value.strip() or min(value) < " ":
        raise WebhookConfigError(
            f"{name} must be text, with no control characters and no space at either end"
        )
    return value.encode()
