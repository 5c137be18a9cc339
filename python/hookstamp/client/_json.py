"""Arguments as JSON."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime

from .._native import WebhookConfigError

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def encode(name: str, value: object) -> str:
    """Bytes are JSON already, and stay as they are."""
    if name == "data" and isinstance(value, str) and _is_json_container(value):
        raise WebhookConfigError(
            "data is JSON already, and would be sent as one string: pass the value, or its bytes"
        )
    try:
        if isinstance(value, bytes):
            text = value.decode()
            # Otherwise they could add members to the request that they are written into.
            json.loads(text, parse_int=str, parse_float=str)
            return text
        text = _ENCODER.encode(dict(value) if isinstance(value, Mapping) else value)
        # Half of a surrogate pair becomes the escape that JSON has for it.
        return text.encode(errors="backslashreplace").decode()
    except (TypeError, ValueError, RecursionError) as error:
        raise WebhookConfigError(f"{name} is not JSON: {error}") from None


def _is_json_container(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except ValueError, RecursionError:
        return False


def time_text(name: str, value: object) -> object:
    """A datetime in RFC 3339, and anything else as it is."""
    if not isinstance(value, datetime):
        return value
    if value.utcoffset() is None:
        raise WebhookConfigError(f"{name} needs a time zone, as in datetime.now(UTC)")
    return value.astimezone(UTC).isoformat()
