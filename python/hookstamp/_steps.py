"""Takes a store's steps in time and in order, from a thread or from an event loop."""

import asyncio
import concurrent.futures
import contextlib
import functools
import os
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, cast

from ._native import STORE_TIMEOUT_SECONDS, SqliteStore, Ticket, WebhookConfigError
from ._stores import OpenStore, SharedStore, Step

# The loop holds its tasks only weakly.
_in_flight: set[asyncio.Task[Any]] = set()


class Steps(Protocol):
    """A step that has begun goes on even if its caller gives up, and the next waits for it."""

    def run(self, step: Step, ticket: Ticket) -> Awaitable[object]:
        """Gives the store's reply, or raises its error or TimeoutError."""

    def run_afterwards(self, step: Step, ticket: Ticket) -> None:
        """Takes a step whose outcome nobody is left to hear."""


# For a route with no store, whose machine never asks for a step.
NO_STEPS = cast(Steps, None)


def blocking_steps(store: OpenStore) -> Steps:
    """These never suspend."""
    if isinstance(store, SharedStore) and store.is_async:
        raise WebhookConfigError(
            "this store is async, and there is no event loop here for it to run on: "
            "use a sync one, such as redis.Redis"
        )
    if isinstance(store, SqliteStore) or store.is_users_own:
        return _Inline(store)
    # Left to its own timeouts and retries, redis-py holds a worker for a minute or for ever.
    return _OnThreads(store)


def async_steps(store: OpenStore) -> Steps:
    """These never make the event loop wait."""
    if isinstance(store, SqliteStore):
        return _BatchedSqlite(store)
    return _OnTasks(store) if store.is_async else _AwaitedOnThreads(store)


class _Inline:
    def __init__(self, store: OpenStore) -> None:
        self._store = store

    async def run(self, step: Step, ticket: Ticket) -> object:
        return self._store.run(step, ticket)

    def run_afterwards(self, step: Step, ticket: Ticket) -> None:
        with contextlib.suppress(Exception):
            self._store.run(step, ticket)


class _Latest[F: (Future[Any], asyncio.Task[Any])](dict[str, F]):
    """The unfinished step of each ticket."""

    def note(self, ticket: Ticket, step: F) -> F:
        token = ticket.token
        self[token] = step
        step.add_done_callback(lambda _: self.get(token) is step and self.pop(token, None))
        return step


class _OnThreads:
    def __init__(self, store: SharedStore) -> None:
        self._store = store
        self._threads = thread_pool()
        self._latest = _Latest[Future[Any]]()

    async def run(self, step: Step, ticket: Ticket) -> object:
        return self._start(step, ticket).result(STORE_TIMEOUT_SECONDS)

    def run_afterwards(self, step: Step, ticket: Ticket) -> None:
        self._start(step, ticket)

    def _start(self, step: Step, ticket: Ticket) -> Future[Any]:
        earlier = self._latest.get(ticket.token)

        def in_turn() -> object:
            if earlier is not None:
                concurrent.futures.wait([earlier])
            return self._store.run(step, ticket)

        return self._latest.note(ticket, self._threads().submit(in_turn))


class _AwaitedOnThreads(_OnThreads):
    async def run(self, step: Step, ticket: Ticket) -> object:
        reply = asyncio.wrap_future(self._start(step, ticket))
        reply.add_done_callback(_mark_as_heard)
        async with asyncio.timeout(STORE_TIMEOUT_SECONDS):
            return await asyncio.shield(reply)


class _OnTasks:
    def __init__(self, store: SharedStore) -> None:
        self._store = store
        self._latest = _Latest[asyncio.Task[Any]]()

    async def run(self, step: Step, ticket: Ticket) -> object:
        return await asyncio.shield(self._start(step, ticket))

    def run_afterwards(self, step: Step, ticket: Ticket) -> None:
        self._start(step, ticket)

    def _start(self, step: Step, ticket: Ticket) -> asyncio.Task[Any]:
        earlier = self._latest.get(ticket.token)

        async def in_turn() -> object:
            if earlier is not None:
                await asyncio.wait([earlier])
            async with asyncio.timeout(STORE_TIMEOUT_SECONDS):
                return await self._store.run(step, ticket)

        return self._latest.note(ticket, _keep(in_turn()))


class _BatchedSqlite:
    """All the steps that queue during one transaction go into the next, in order."""

    type _Queue = list[tuple[Step, Ticket, asyncio.Future[object]]]

    def __init__(self, store: SqliteStore) -> None:
        self._store = store
        self._queues: dict[asyncio.AbstractEventLoop, _BatchedSqlite._Queue] = {}
        self._threads = thread_pool()

    def run_afterwards(self, step: Step, ticket: Ticket) -> None:
        self.run(step, ticket).cancel()

    def run(self, step: Step, ticket: Ticket) -> asyncio.Future[object]:
        """Cancelling the reply does not cancel the step."""
        loop = asyncio.get_running_loop()
        if loop not in self._queues:
            self._queues[loop] = []
            _keep(self._write(loop))
        reply = loop.create_future()
        self._queues[loop].append((step, ticket, reply))
        return reply

    async def _write(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            while batch := self._queues[loop]:
                self._queues[loop] = []
                steps = [(step, ticket) for step, ticket, _ in batch]
                try:
                    states = await loop.run_in_executor(self._threads(), self._store.run_all, steps)
                except Exception as error:
                    for _, _, reply in batch:
                        if not reply.cancelled():
                            reply.set_exception(error)
                else:
                    for (_, _, reply), state in zip(batch, states, strict=True):
                        if not reply.cancelled():
                            reply.set_result(state)
        finally:
            del self._queues[loop]


def thread_pool() -> Callable[[], ThreadPoolExecutor]:
    """A store's own threads, so that a stalled one cannot take up anybody else's."""
    # Threads do not survive a fork, hence one pool for each process id.
    pool_of = functools.cache(lambda _: ThreadPoolExecutor(32, "hookstamp-store"))
    return lambda: pool_of(os.getpid())


def _keep[T](work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.create_task(work)
    _in_flight.add(task)
    task.add_done_callback(_in_flight.discard)
    task.add_done_callback(_mark_as_heard)
    return task


def _mark_as_heard(reply: asyncio.Future[Any]) -> None:
    """Whoever awaits a step reports its failure. This stops asyncio from logging it again."""
    if not reply.cancelled():
        reply.exception()
