"""Drives the core's worker: runs its queries and its jobs, and decides nothing."""

import asyncio
import contextlib
import contextvars
import queue
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from .._life import describe
from .._native import Entry, InboxJob, InboxRules, Query
from .clerk import FIRST_PATIENCE
from .frameworks import close_django_connections
from .handling import Handling, Outcome, Run
from .stores import LINGER, Store
from .threads import Crew, native, running_loop, spare_loop, spawn
lazy from .postgres import PostgresStore

type Loop = asyncio.AbstractEventLoop

# How often a thread that waits for the end looks whether it can come.
# Waits are cut into pieces, since Python can sleep through a signal in one that has no limit.
_GLANCE_SECONDS = 0.05

# Set inside a handler, which must not wait for its own worker to stop.
_current = contextvars.ContextVar["Worker | None"]("hookstamp_worker", default=None)


class Worker:
    """`home` gives the application's event loop, if async handlers have one to run on."""

    def __init__(
        self,
        rules: InboxRules,
        store: Store,
        handling: Handling,
        home: Callable[[], Loop | None],
        drains: bool,
    ) -> None:
        self.machine = rules.worker(drains, store.file)
        self.is_over = threading.Event()
        self._ended = Future[None]()
        # Why it ended, if the store failed.
        self.failure: str | None = None
        self._store, self._handling, self._home, self._drains = store, handling, home, drains
        self._crew = Crew(close_django_connections)
        self._submit: Callable[[Callable[[], object]], None] = self._crew.submit
        self._runs: dict[int, Run] = {}
        # The jobs that cannot end unless their loop turns.
        self._on_loop: dict[int, Loop] = {}
        # The calls of `on_dead` that have not returned.
        self._reports: set[threading.Event] = set()

    def start(self, on_end: Callable[[Worker], None]) -> None:
        def work() -> None:
            try:
                self._schedule()
            except BaseException as error:
                self.failure = describe(error)
                raise
            finally:
                self._crew.dismiss()
                on_end(self)
                self.is_over.set()
                self._ended.set_result(None)

        spawn("inbox", work)

    def lend_this_thread(self) -> Callable[[], None]:
        """Call it before `start`. The result runs the blocking handlers, until the worker ends."""
        work = queue.SimpleQueue[Callable[[], object]]()
        self._submit = work.put

        def serve() -> None:
            while not self.is_over.is_set():
                with contextlib.suppress(queue.Empty):
                    work.get(timeout=_GLANCE_SECONDS / 10)()

        return serve

    def wait(self, seconds: float | None = None) -> bool:
        """Says whether it has ended. It gives up at once where waiting would prevent the end."""
        deadline = float("inf") if seconds is None else time.monotonic() + seconds
        while _current.get() is not self and not self.is_over.wait(_GLANCE_SECONDS):
            for id, loop in list(self._on_loop.items()):
                if loop is running_loop():
                    return False
                if not loop.is_running() and (run := self._runs.get(id)) is not None:
                    self._start_all(self._finish(run, ("unstarted", "its event loop has ended")))
            if time.monotonic() >= deadline:
                break
        return self.is_over.is_set()

    async def wait_async(self) -> None:
        if _current.get() is not self:
            ended = asyncio.shield(asyncio.wrap_future(self._ended))
            while not ended.done():
                await asyncio.wait([ended], timeout=_GLANCE_SECONDS)
            await ended

    def _schedule(self) -> None:
        machine, store, clerk = self.machine, self._store, None
        is_scheduled = threading.Event()
        if store.file is None:
            assert isinstance(store, PostgresStore)
            clerk = store.clerk(LINGER)
            if not self._drains:
                spawn("listener", partial(store.listen, machine, is_scheduled))
        next_need = native(machine.next)
        try:
            while True:
                match next_need():
                    case "start", jobs:
                        self._start_all(jobs)
                    case "run", Query() as query if clerk is not None:
                        try:
                            machine.replied(clerk.run(query, FIRST_PATIENCE))
                        except Exception as error:
                            machine.query_failed(str(error))
                    case "log", (level, message):
                        self._handling.logger.log(level, "%s", message)
                    case "dead", entry:
                        self._report(entry)
                    case "abandon", id:
                        self._abandon(id)
                    case "stopped", failure:
                        self.failure = failure
                        break
        finally:
            is_scheduled.set()
            if clerk is not None:
                clerk.dismiss()
        for report in list(self._reports):
            report.wait(FIRST_PATIENCE)

    def _start_all(self, jobs: list[InboxJob]) -> None:
        for job in jobs:
            run = self._runs[job.id] = Run(job)
            try:
                self._start(run)
            except RuntimeError as error:
                # There are no more threads, or the loop has just closed.
                self._start_all(self._finish(run, ("unstarted", describe(error))))

    def _start(self, run: Run) -> None:
        if not self._handling.handlers[run.job.handler].is_async:
            self._submit(partial(self._work, run))
            return
        loop = self._on_loop[run.job.id] = self._loop()
        if loop is running_loop():
            self._start_task(run)
        else:
            loop.call_soon_threadsafe(self._start_task, run)

    def _work(self, run: Run) -> None:
        """Goes on to the next job itself, which saves waking another thread."""
        while True:
            outcome = self._context().run(self._handling.call, run, partial(self._wait_for, run))
            jobs = self._finish(run, outcome)
            if not jobs or self._handling.handlers[jobs[0].handler].is_async:
                self._start_all(jobs)
                return
            run = self._runs[jobs[0].id] = Run(jobs[0])
            self._start_all(jobs[1:])

    def _start_task(self, run: Run) -> None:
        def ended(task: asyncio.Task[Outcome]) -> None:
            outcome: Outcome = ("unstarted", "its task was cancelled")
            self._start_all(self._finish(run, outcome if task.cancelled() else task.result()))

        if run.is_abandoned:
            return
        run.task = asyncio.create_task(self._handling.call_async(run), context=self._context())
        run.task.add_done_callback(ended)

    def _finish(self, run: Run, outcome: Outcome) -> list[InboxJob]:
        self._runs.pop(run.job.id, None)
        self._on_loop.pop(run.job.id, None)
        return self.machine.finish(run.job.id, *outcome)

    def _abandon(self, id: int) -> None:
        """A thread cannot be stopped, but its transaction will not commit."""
        run, loop = self._runs.pop(id, None), self._on_loop.pop(id, None)
        if run is not None:
            run.is_abandoned = True
            if loop is not None:
                with contextlib.suppress(RuntimeError):
                    loop.call_soon_threadsafe(lambda: run.task and run.task.cancel())

    def _report(self, entry: Entry) -> None:
        def report() -> None:
            self._context().run(self._handling.report_dead, entry, partial(self._wait_for, None))
            self._reports.discard(has_returned)
            has_returned.set()

        if self._handling.on_dead is not None:
            self._reports.add(has_returned := threading.Event())
            self._submit(report)

    def _wait_for(self, run: Run | None, awaitable: Awaitable[Any]) -> Any:
        async def result() -> Any:
            return await awaitable

        loop = self._loop()
        if run is not None:
            self._on_loop[run.job.id] = loop
        return asyncio.run_coroutine_threadsafe(result(), loop).result()

    def _loop(self) -> Loop:
        home = self._home()
        return home if home is not None and home.is_running() else spare_loop()

    def _context(self) -> contextvars.Context:
        """A new one, so that nothing passes from a request or from one handler to the next."""
        context = contextvars.Context()
        context.run(_current.set, self)
        return context
