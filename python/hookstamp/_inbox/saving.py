"""A route that saves into an inbox, and the life of its requests."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from .._life import Handle, HasStatus, Life, Log, describe
from .._native import STORE_TIMEOUT_SECONDS, Answer, Entries, InboxRoute, Job, Next, Rows
from .._steps import NO_STEPS
from .frameworks import Frameworks
from .stores import Store

type Loop = asyncio.AbstractEventLoop


class Saver:
    """Takes the saves of all of an inbox's routes."""

    # The loop of the latest request that came on one.
    loop: Loop | None = None

    def __init__(self, store: Store, on_request: Callable[[], None]) -> None:
        self._store, self._on_request = store, on_request
        self._batches: dict[Loop, _Batch] = {}

    def save(self, entries: Entries) -> None:
        self._on_request()
        self._store.save(entries)

    def save_on_loop(self, entries: Entries) -> asyncio.Future[Exception | None]:
        """The requests of one turn of the loop cross to the store's thread together."""
        loop = self.loop = asyncio.get_running_loop()
        batch = self._batches.get(loop)
        if batch is None or batch.size >= Entries.COMMIT_BYTES:
            self._on_request()
            batch = self._batches[loop] = _Batch(loop)
            loop.call_soon(self._hand_over, batch)
        return batch.add(entries)

    def _hand_over(self, batch: _Batch) -> None:
        self._batches.pop(batch.loop, None)
        try:
            batch.watch(self._store.saver.get().submit(batch.requests))
        except RuntimeError as error:
            batch.settle(error)


class _Batch:
    def __init__(self, loop: Loop) -> None:
        self.loop, self.size = loop, 0
        self.requests: list[Entries] = []
        self._waiters: list[asyncio.Future[Exception | None]] = []

    def add(self, entries: Entries) -> asyncio.Future[Exception | None]:
        self.size += entries.size
        self.requests.append(entries)
        self._waiters.append(waiter := self.loop.create_future())
        return waiter

    def watch(self, saved: Future[Rows]) -> None:
        def give_up() -> None:
            saved.cancel()
            self.settle(TimeoutError(f"no reply within {STORE_TIMEOUT_SECONDS} s"))

        def heard(error: Any) -> None:
            timer.cancel()
            self.settle(error)

        def ended(_: object) -> None:
            if not saved.cancelled():
                # The loop may have closed, and then nobody is waiting.
                with contextlib.suppress(RuntimeError):
                    self.loop.call_soon_threadsafe(heard, saved.exception())

        timer = self.loop.call_later(STORE_TIMEOUT_SECONDS, give_up)
        saved.add_done_callback(ended)

    def settle(self, error: Exception | None) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(error)


class SavingRoute:
    def __init__(self, route: InboxRoute, saver: Saver, frameworks: Frameworks) -> None:
        self._route, self._saver, self.frameworks = route, saver, frameworks

    def life(
        self,
        job: Job,
        request: Any,
        params: Mapping[str, object],
        names: tuple[str | None, str | None],
        log: Log,
    ) -> Life:
        """`names` are the user's scope and key."""
        entries = self._route.entries(job, request.headers, dict(params), *names)
        return _SavedLife(job, job.start(*names), log, self._saver, entries)


class _SavedLife(Life):
    __slots__ = ("_entries", "_saver")

    def __init__(self, job: Job, first: Next, log: Log, saver: Saver, entries: Entries) -> None:
        super().__init__(job, first, NO_STEPS, log)
        self._saver, self._entries = saver, entries

    async def run[R: HasStatus](self, handle: Handle[R], on_loop: bool = False) -> R | Answer:
        failure = None
        try:
            if on_loop:
                failure = await self._saver.save_on_loop(self._entries)
            else:
                self._saver.save(self._entries)
        except Exception as error:
            failure = error
        job = self.job
        next = job.replied("") if failure is None else job.step_failed(describe(failure))
        answer = self._heed(next).answer
        assert answer is not None
        return answer
