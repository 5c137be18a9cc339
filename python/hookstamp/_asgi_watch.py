"""Sees the status that a Starlette or FastAPI app really sends, and any failure after it.

Dependencies, middleware and background tasks all run after an endpoint has returned, and an
endpoint is told nothing of them. So the app's own entry point is wrapped, as tracing libraries do.
"""

import functools

from starlette.applications import Starlette
from starlette.types import Message, Receive, Scope, Send

from ._life import Life

_LIVES = "hookstamp.lives"


def watch(scope: Scope, life: Life) -> bool:
    """Has the end of this request reported to `life`. False if no app is around the endpoint."""
    lives: list[Life] | None = scope.get(_LIVES)
    if lives is not None:
        lives.append(life)
    return lives is not None


@functools.cache
def install() -> None:
    call = Starlette.__call__

    @functools.wraps(call)
    async def watched(app: Starlette, scope: Scope, receive: Receive, send: Send) -> None:
        # A mounted app leaves it to the outermost.
        if scope["type"] != "http" or _LIVES in scope:
            return await call(app, scope, receive, send)
        lives: list[Life] = []
        scope[_LIVES], has_answered = lives, False

        async def send_once_recorded(message: Message) -> None:
            nonlocal has_answered
            if lives and message["type"] == "http.response.start":
                has_answered = True
                for life in lives:
                    message = _amended(life, message)
                    await life.sending(message["status"])
            await send(message)

        failure = None
        try:
            await call(app, scope, receive, send_once_recorded)
        except BaseException as error:
            failure = error
            raise
        finally:
            del scope[_LIVES]
            if failure is not None or not has_answered:
                for life in lives:
                    await life.fail(failure)

    Starlette.__call__ = watched  # type: ignore[method-assign, assignment]


def _amended(life: Life, start: Message) -> Message:
    if (amended := life.job.amend(start["status"])) is None:
        return start
    status, retry_after = amended
    headers = [*start.get("headers", ()), (b"retry-after", retry_after.encode())]
    return {**start, "status": status, "headers": headers}
