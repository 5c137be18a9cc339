"""Reads the body of a Starlette request, within the limits of size and time."""

import asyncio
import time
from io import BytesIO
from typing import Any
from weakref import WeakKeyDictionary

from starlette.requests import Request

from ._native import Allowance, Refusal, Webhook

type _Readers = dict[asyncio.Task[Any], float]

_FIX = (
    "a middleware, a dependency or a Form parameter read the request's stream first: "
    "skip this route there, or await request.body() before it"
)
_CHECK_SECONDS = 0.25

# The tasks that are reading a body, and when each is due. They share their loop's one timer,
# because a timer for each costs more than verifying does.
_readers_of = WeakKeyDictionary[asyncio.AbstractEventLoop, _Readers]()


def declared_length(request: Request) -> int | None:
    for name, value in request.scope["headers"]:
        if name == b"content-length":
            return int(value) if value.isdigit() and len(value) < 20 else None
    return None


async def read_body(
    request: Request, length: int | None, wh: Webhook, timeout: float
) -> bytes | Refusal:
    if hasattr(request, "_body"):
        return request._body
    if request._stream_consumed:
        return Refusal.consumed(_FIX)
    task = asyncio.current_task()
    assert task is not None
    readers = _readers_of.get(loop := task.get_loop())
    if readers is None:
        readers = _readers_of[loop] = {}
        loop.call_later(_CHECK_SECONDS, _cancel_the_late, readers)
    readers[task] = time.monotonic() + timeout
    try:
        body = await _read_to_the_end(request, length, wh)
    except asyncio.CancelledError:
        if task in readers or task.uncancel() > 0:
            raise
        return Refusal.TIMED_OUT
    finally:
        readers.pop(task, None)
    if isinstance(body, bytes):
        # Where `request.body()` keeps it, so that `request.json()` and `request.form()` still work.
        request._body = body
    return body


def _cancel_the_late(readers: _Readers) -> None:
    loop, now = asyncio.get_running_loop(), time.monotonic()
    for task in [task for task, due in readers.items() if due <= now]:
        del readers[task]
        task.cancel()
    if readers:
        loop.call_later(_CHECK_SECONDS, _cancel_the_late, readers)
    else:
        del _readers_of[loop]


async def _read_to_the_end(request: Request, length: int | None, wh: Webhook) -> bytes | Refusal:
    message = await request.receive()
    piece: bytes = message.get("body", b"")
    if len(piece) == length and message["type"] == "http.request" and not message.get("more_body"):
        return bytes(piece)
    body, allowance = BytesIO(), Allowance(wh)
    while message["type"] == "http.request":
        body.write(message.get("body", b""))
        if (refusal := allowance.hold(body.tell())) is not None:
            return refusal
        if not message.get("more_body"):
            # A server reports a body cut short as a disconnect, so a middleware took the rest.
            return Refusal.consumed(_FIX) if body.tell() < (length or 0) else body.getvalue()
        message = await request.receive()
    return Refusal.INCOMPLETE
