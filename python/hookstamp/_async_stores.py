"""Runs a store's steps without ever making the event loop wait."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from ._native import STORE_TIMEOUT_SECONDS, SqliteStore, Ticket
from ._stores import ClaimState, OpenStore, SharedStore, Step, thread_pool

T = TypeVar("T")
Reply = asyncio.Future[ClaimState | None]

# The loop holds its tasks only weakly.
_in_flight: set[asyncio.Future[Any]] = set()


def async_store(store: OpenStore) -> AsyncStore:
    """A step that has begun runs to its end, even if the task that awaits it is cancelled.

    A claim whose reply is never seen is followed by a release: it may have gone through all the
    same, and nobody is left to handle the event.
    """
    return _BatchedSqlite(store) if isinstance(store, SqliteStore) else _TimedStore(store)


class _BatchedSqlite:
    """All the steps that queue during one transaction go into the next, in order."""

    def __init__(self, store: SqliteStore) -> None:
        self._store = store
        self._queues: dict[asyncio.AbstractEventLoop, list[tuple[Step, Ticket, Reply]]] = {}
        self._threads = thread_pool()

    async def run(self, step: Step, ticket: Ticket) -> ClaimState | None:
        try:
            return await self._enqueue(step, ticket)
        except asyncio.CancelledError:
            if step == "claim":
                self._enqueue("release", ticket).cancel()
            raise

    def _enqueue(self, step: Step, ticket: Ticket) -> Reply:
        """Cancelling the reply does not cancel the step."""
        loop = asyncio.get_running_loop()
        if loop not in self._queues:
            self._queues[loop] = []
            _keep(self._write(loop))
        reply: Reply = loop.create_future()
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


class _TimedStore:
    """Gives each step of a shared store a deadline."""

    def __init__(self, store: SharedStore) -> None:
        self._store = store
        self._threads = thread_pool()

    async def run(self, step: Step, ticket: Ticket) -> ClaimState | None:
        reply = self._start(step, ticket)
        try:
            return await asyncio.shield(reply)
        except BaseException:
            if step == "claim":
                reply.add_done_callback(lambda _: self._start("release", ticket))
            raise

    def _start(self, step: Step, ticket: Ticket) -> Reply:
        store, loop = self._store, asyncio.get_running_loop()
        if store.is_async:
            return _keep(asyncio.wait_for(store.run_async(step, ticket), STORE_TIMEOUT_SECONDS))
        in_thread = loop.run_in_executor(self._threads(), store.run, step, ticket)
        return _keep(asyncio.wait_for(in_thread, STORE_TIMEOUT_SECONDS))


AsyncStore = _BatchedSqlite | _TimedStore


def _keep[T](work: Awaitable[T]) -> asyncio.Future[T]:
    future = asyncio.ensure_future(work)
    _in_flight.add(future)
    future.add_done_callback(_let_go)
    return future


def _let_go(future: asyncio.Future[Any]) -> None:
    _in_flight.discard(future)
    # Whoever awaits it reports a failure; asking stops asyncio from logging it a second time.
    if not future.cancelled():
        future.exception()
