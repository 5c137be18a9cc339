"""Sees the status that Django really sends.

Middleware runs after a view has returned, and may fail or answer otherwise. No signal carries the
final response, so the two methods that return it are wrapped, as tracing libraries do.
"""

import functools

from asgiref.sync import async_to_sync, sync_to_async
from django.core.handlers.base import BaseHandler
from django.http import HttpRequest, HttpResponseBase

from ._life import Life, run_blocking

_WATCHES = "_hookstamp_watches"


class Watch:
    """Has the end of one request reported to its `Life`."""

    def __init__(self, life: Life, request: HttpRequest, is_on_loop: bool) -> None:
        self._life, self._request, self._is_on_loop = life, request, is_on_loop
        self._watches: list[Watch] | None = getattr(request, _WATCHES, None)
        if self._watches is not None:
            self._watches.append(self)

    async def view_returns(self, response: HttpResponseBase) -> None:
        """Stands in where the wrapper is not around the view: in a test that calls it directly,
        and in a process's first request, during which Django imports the URLs."""
        if self._watches is not None:
            return
        await self._report(response)
        close = self._request.close
        sent: list[int] = []

        def close_and_check() -> None:
            close()
            if not any(200 <= status < 300 for status in sent):
                self.end_blocking(None)

        # Django closes the response that it has sent, and then the request.
        response._resource_closers.append(lambda: sent.append(response.status_code))  # type: ignore[attr-defined]
        vars(self._request)["close"] = close_and_check

    def end_blocking(self, outcome: HttpResponseBase | BaseException | None) -> None:
        if self._is_on_loop:
            async_to_sync(self._report)(outcome)
        else:
            run_blocking(self._report(outcome))

    async def end(self, outcome: HttpResponseBase | BaseException) -> None:
        if self._is_on_loop:
            await self._report(outcome)
        else:
            await sync_to_async(self.end_blocking)(outcome)

    async def _report(self, outcome: HttpResponseBase | BaseException | None) -> None:
        if not isinstance(outcome, HttpResponseBase):
            return await self._life.fail(outcome)
        if (amended := self._life.job.amend(outcome.status_code)) is not None:
            outcome.status_code, outcome["retry-after"] = amended
        await self._life.sending(outcome.status_code)


@functools.cache
def install() -> None:
    get_response, get_response_async = BaseHandler.get_response, BaseHandler.get_response_async

    @functools.wraps(get_response)
    def watched(handler: BaseHandler, request: HttpRequest) -> HttpResponseBase:
        watches: list[Watch] = vars(request).setdefault(_WATCHES, [])
        outcome: HttpResponseBase | BaseException
        try:
            outcome = get_response(handler, request)
            return outcome
        except BaseException as error:
            outcome = error
            raise
        finally:
            while watches:
                watches.pop().end_blocking(outcome)

    @functools.wraps(get_response_async)
    async def watched_async(handler: BaseHandler, request: HttpRequest) -> HttpResponseBase:
        watches: list[Watch] = vars(request).setdefault(_WATCHES, [])
        outcome: HttpResponseBase | BaseException
        try:
            outcome = await get_response_async(handler, request)
            return outcome
        except BaseException as error:
            outcome = error
            raise
        finally:
            while watches:
                await watches.pop().end(outcome)

    BaseHandler.get_response = watched  # type: ignore[method-assign, assignment]
    BaseHandler.get_response_async = watched_async  # type: ignore[method-assign, assignment]
