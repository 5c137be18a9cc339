"""Reads a request's body under WSGI, for Flask and Django."""

import contextlib
import os
import selectors
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any

from ._native import Allowance, Answer, Refusal, Webhook

type Environ = Mapping[str, Any]
CHUNK_BYTES = 64 * 1024

_FIX = "a WSGI middleware read wsgi.input first: skip this route there, or put the bytes back"


class _Deadlines:
    """Ends reads that take too long.

    A WSGI read blocks, and a socket timeout starts again with every byte of a slow drip. So one
    thread, alive only while bodies are arriving, shuts the read side of any overdue socket.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._due: dict[socket.socket, float] = {}
        self._watching = threading.Lock()

    def set(self, connection: socket.socket, seconds: float) -> None:
        self._due[connection] = time.monotonic() + seconds
        if self._watching.acquire(blocking=False):
            threading.Thread(target=self._watch, name="hookstamp-deadlines", daemon=True).start()

    def met(self, connection: socket.socket) -> bool:
        return self._due.pop(connection, None) is not None

    def _watch(self) -> None:
        while True:
            time.sleep(0.5)
            for connection, due in self._due.copy().items():
                if due < time.monotonic() and self._due.pop(connection, None) is not None:
                    with contextlib.suppress(OSError):
                        connection.shutdown(socket.SHUT_RD)
            # Let go first, so that a deadline set just now finds one thread or the other.
            self._watching.release()
            if not self._due or not self._watching.acquire(blocking=False):
                return


_deadlines = _Deadlines()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_deadlines.reset)


def declared_length(environ: Environ) -> int | None:
    """None if the body runs to the end of the stream."""
    if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        return None
    try:
        return min(max(int(environ["CONTENT_LENGTH"]), 0), sys.maxsize)
    except KeyError, ValueError:
        return None


def read_body(
    read: Callable[[int], bytes], environ: Environ, webhook: Webhook, timeout: float
) -> bytes | Refusal:
    """Reads up to the declared length, or until `read` runs dry, and never past the limit."""
    length = declared_length(environ)
    connection = environ.get("gunicorn.socket") or environ.get("werkzeug.socket")
    if connection is not None:
        _deadlines.set(connection, timeout)
    try:
        body = _read_up_to(read, webhook.max_body_bytes + 1 if length is None else length, webhook)
    except OSError, ValueError:
        body = Refusal.INCOMPLETE
    finally:
        in_time = connection is None or _deadlines.met(connection)
    if not in_time:
        return Refusal.TIMED_OUT
    if isinstance(body, bytes) and length is not None and len(body) < length:
        is_cut_short = _has_hung_up(connection) if connection else bool(body)
        return Refusal.INCOMPLETE if is_cut_short else Refusal.consumed(_FIX)
    return body


def _has_hung_up(connection: socket.socket) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        return bool(selector.select(0))


def _read_up_to(read: Callable[[int], bytes], wanted: int, webhook: Webhook) -> bytes | Refusal:
    # In pieces, so that memory follows what arrives and not what was announced.
    body, allowance, size = BytesIO(), Allowance(webhook), 0
    while size < wanted and (piece := read(min(wanted - size, CHUNK_BYTES))):
        size += body.write(piece)
        if (refusal := allowance.hold(size)) is not None:
            return refusal
    return body.getvalue()


def raw_reader(environ: Environ) -> Callable[[int], bytes]:
    """With no length and no promise that the stream ends, a read could block for ever."""
    if environ.get("wsgi.input_terminated") or declared_length(environ) is not None:
        read: Callable[[int], bytes] = environ["wsgi.input"].read
        return read
    return _unreadable if "HTTP_TRANSFER_ENCODING" in environ else lambda _: b""


def _unreadable(size: int) -> bytes:
    raise OSError("this server does not pass chunked bodies on")


def is_short(body: bytes, environ: Environ) -> bool:
    """Whether part of what the request announced is missing from `body`."""
    length = declared_length(environ)
    if length is None:
        return not body and "HTTP_TRANSFER_ENCODING" in environ
    return len(body) < length


def headers_of(answer: Answer) -> list[tuple[str, str]]:
    """WSGI leaves `Connection` to the server, and some servers fail on it."""
    return [(name, value) for name, value in answer.headers if name != "connection"]
