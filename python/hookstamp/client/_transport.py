"""Sends a request until it gets a lasting answer. `node/src/client/transport.ts` does the same."""

import asyncio
import http.client
import json
import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from .._native import WebhookConfigError, WebhookError
from ._connections import MAX_IDLE, Answer, Connections
from ._request import Request
from .types import ErrorCode

_PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 10


class ApiError(WebhookError):
    """The sender refused a request, or did not answer it."""

    code: ErrorCode  # type: ignore[assignment]
    # None if there was no answer.
    status: int | None = None
    # With it, a POST that may or may not have arrived is safe to send again.
    idempotency_key: str | None = None
    _retry_after = 0


class _Base:
    def __init__(self, url: str, key: str, *, timeout: float = 30, retries: int = 5) -> None:
        if not (isinstance(timeout, int | float) and 0 < timeout <= 86_400):
            raise WebhookConfigError("timeout must be seconds, above 0 and up to a day")
        if not (isinstance(retries, int) and retries >= 0):
            raise WebhookConfigError("retries must be a whole number, 0 or more")
        self._connections, self._retries = Connections(url, key, timeout), retries

    def _try(self, request: Request) -> Any:
        try:
            answer = self._connections.exchange(request)
        except (OSError, http.client.HTTPException) as cause:
            message = f"the sender did not answer: {type(cause).__name__}: {cause}"
            raise _error(request, None, "no_answer", message) from cause
        return _read(request, answer)

    def _waits(self) -> Iterator[float]:
        wait = _FIRST_WAIT_SECONDS
        for _ in range(self._retries):
            yield wait * random.uniform(0.5, 1)
            wait = min(2 * wait, _LONGEST_WAIT_SECONDS)


class Transport(_Base):
    def close(self) -> None:
        """Closes the idle connections."""
        self._connections.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, request: Request) -> Any:
        for wait in self._waits():
            try:
                return self._try(request)
            except ApiError as error:
                time.sleep(_wait_after(error, wait))
        return self._try(request)


class AsyncTransport(_Base):
    """The standard library's HTTP client blocks, so each try borrows a thread."""

    # Threads do not outlive a fork.
    _threads: tuple[int, ThreadPoolExecutor] | None = None

    async def close(self) -> None:
        """Closes the idle connections."""
        self._threads = None
        self._connections.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _call(self, request: Request) -> Any:
        for wait in self._waits():
            try:
                return await self._try_apart(request)
            except ApiError as error:
                await asyncio.sleep(_wait_after(error, wait))
        return await self._try_apart(request)

    def _try_apart(self, request: Request) -> asyncio.Future[Any]:
        if self._threads is None or self._threads[0] != os.getpid():
            self._threads = os.getpid(), ThreadPoolExecutor(MAX_IDLE, "hookstamp-client")
        return asyncio.get_running_loop().run_in_executor(self._threads[1], self._try, request)


def _wait_after(error: ApiError, wait: float) -> float:
    """Raises the error unless it may pass."""
    if error.status is not None and error.status not in _PASSING_STATUSES:
        raise error
    return min(max(wait, error._retry_after), _LONGEST_WAIT_SECONDS)


def _read(request: Request, answer: Answer) -> Any:
    status, is_success = answer.status, 200 <= answer.status < 300
    try:
        if is_success and request.target == "/metrics":
            return answer.body.decode()
        if status == 204 and request.method == "DELETE":
            return None
        content = json.loads(answer.body)
        if is_success:
            return content
        code, message = content["error"]["code"], content["error"]["message"]
    except LookupError, TypeError, ValueError:
        code = "unexpected_answer"
        message = f"the answer, a {status}, is not the sender's: check the url and any proxy"
    error = _error(request, status, code, message)
    if (retry_after := answer.headers.get("retry-after", "")).isdecimal():
        error._retry_after = int(retry_after)
    raise error


def _error(request: Request, status: int | None, code: ErrorCode, message: str) -> ApiError:
    error = ApiError(message)
    error.code, error.status, error.idempotency_key = code, status, request.idempotency_key
    return error
