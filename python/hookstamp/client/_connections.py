"""Keep-alive connections to one server, which threads share."""

import http.client
import os
import ssl
import weakref
from typing import NamedTuple
from urllib.parse import urlsplit

from .._native import WebhookConfigError, __version__
from ._request import Request

MAX_IDLE = 32


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Connections:
    def __init__(self, url: str, key: str, timeout: float) -> None:
        # Neither is quoted, since they may have been swapped.
        try:
            parts = urlsplit(url.strip())
            is_plain = parts.username is None and not (parts.query or parts.fragment)
            if not (parts.scheme in ("http", "https") and parts.hostname and is_plain):
                raise ValueError
            self._address = parts.hostname, parts.port or {"http": 80, "https": 443}[parts.scheme]
        except AttributeError, TypeError, ValueError:
            raise WebhookConfigError(
                "url must be the sender's address, such as http://127.0.0.1:8710"
            ) from None
        key = key.strip() if isinstance(key, str) else ""
        if not (key and key.isascii() and key.isprintable()):
            raise WebhookConfigError("key must be an API key, from `hookstamp keys create`")
        self._prefix, self._timeout = parts.path.rstrip("/"), timeout
        self._tls = ssl.create_default_context() if parts.scheme == "https" else None
        self._headers = {
            "Authorization": f"Bearer {key}".encode(),
            "User-Agent": f"hookstamp-python/{__version__}".encode(),
        }
        # By process, since after a fork the parent has the same sockets.
        self._idle: dict[int, list[http.client.HTTPConnection]] = {}
        weakref.finalize(self, _close_all, self._idle)

    def exchange(self, request: Request) -> Answer:
        """Raises OSError or HTTPException if there is no whole answer."""
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            return self._exchange_on(idle.pop(), request, idle)
        except IndexError, ConnectionError, ssl.SSLEOFError:
            # There was none, or the server had closed it.
            pass
        return self._exchange_on(self._connect(), request, idle)

    def close(self) -> None:
        _close_all(self._idle)

    def _connect(self) -> http.client.HTTPConnection:
        if self._tls is None:
            return http.client.HTTPConnection(*self._address, timeout=self._timeout)
        return http.client.HTTPSConnection(*self._address, timeout=self._timeout, context=self._tls)

    def _exchange_on(
        self,
        connection: http.client.HTTPConnection,
        request: Request,
        idle: list[http.client.HTTPConnection],
    ) -> Answer:
        try:
            headers = self._headers | request.headers
            connection.request(request.method, self._prefix + request.target, request.body, headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        except BaseException:
            connection.close()
            raise
        if len(idle) < MAX_IDLE and not response.will_close:
            idle.append(connection)
        else:
            connection.close()
        return answer


def _close_all(idle: dict[int, list[http.client.HTTPConnection]]) -> None:
    while idle:
        for connection in idle.popitem()[1]:
            connection.close()
