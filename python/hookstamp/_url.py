"""A request's path and query as they were on the wire, which is how senders sign them."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, unquote
from uuid import UUID


def wsgi_target(environ: Mapping[str, Any], decoded_path: str) -> str:
    target: str | None = environ.get("RAW_URI") or environ.get("REQUEST_URI")
    if target is None:
        target = _join(_quote(decoded_path), environ.get("QUERY_STRING", ""))
    return (
        target if target.isascii() else target.encode("latin-1", "replace").decode(errors="replace")
    )


def asgi_target(scope: Mapping[str, Any]) -> str:
    raw_path: bytes | None = scope.get("raw_path")
    path = (
        raw_path.partition(b"?")[0].decode(errors="replace") if raw_path else _quote(scope["path"])
    )
    query = scope.get("query_string", b"")
    # Django's test client gives text here.
    return _join(path, query if isinstance(query, str) else query.decode(errors="replace"))


def with_prefix(prefix: str, target: str) -> str:
    """Puts back the mount prefix that a proxy took off, if the framework was told of one."""
    prefix = _quote(prefix).rstrip("/")
    is_there = target == prefix or target.startswith((f"{prefix}/", f"{prefix}?"))
    return target if is_there or not target.startswith("/") else prefix + target


def plain_path(target: str, parameters: Iterable[tuple[object, object]]) -> str | None:
    """The path with each number and UUID in its usual spelling, or None if it has none.

    A router takes `/7` and `/007` to the same tenant, so they must not have a scope each. Each
    of `parameters` is a path parameter's text, if the framework keeps it, and its parsed value.
    """
    parsed = [(text, value) for text, value in parameters if isinstance(value, int | float | UUID)]
    if not parsed:
        return None

    def plain(segment: str) -> str:
        decoded = unquote(segment)
        for text, value in parsed:
            with contextlib.suppress(ValueError):
                if decoded == text if isinstance(text, str) else type(value)(decoded) == value:
                    return str(value)
        return segment

    return "/".join(map(plain, target.partition("?")[0].split("/")))


def _quote(path: str) -> str:
    return quote(path, safe="/:@!$&'()*+,;=")


def _join(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path
