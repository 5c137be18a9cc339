"""Calls one handler for one entry, and says how it ended."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from .._life import describe
from .._native import Entry, InboxJob, WebhookConfigError
from .._route import UNFINISHED, Handler, is_async
from .frameworks import Frameworks
lazy from .._database import Database, Ending
lazy from .flask_session import SessionWatch

type Outcome = tuple[Literal["done", "failed", "gave_up", "unstarted"], str]
# Waits on a handler's thread for something that needs an event loop.
type Wait = Callable[[Awaitable[Any]], Any]

_DONE: Outcome = ("done", "")


class GiveUp(Exception):
    """Raise it in an inbox's handler to make the entry dead at once, with no more attempts."""

    __module__ = "hookstamp"


class Run:
    """A job that has started."""

    __slots__ = ("is_abandoned", "job", "session", "task", "was_called")

    def __init__(self, job: InboxJob) -> None:
        self.job = job
        self.task: asyncio.Task[Outcome] | None = None
        self.session: SessionWatch | None = None
        self.was_called = self.is_abandoned = False

    def returned(self, db: object) -> bool:
        """Says whether to commit."""
        if self.session is not None:
            self.session.handler_returned()
            # Once the entry's key is committed, no later attempt would run.
            if db is not None:
                self.session.check()
        return not self.is_abandoned

    def torn_down(self) -> None:
        if self.session is not None:
            self.session.check()


class _Registered(NamedTuple):
    function: Handler
    is_async: bool


class Handling:
    on_dead: Callable[[Entry], object] | None = None

    def __init__(
        self, database: Database | None, frameworks: Frameworks, logger: logging.Logger
    ) -> None:
        self.database, self.frameworks, self.logger = database, frameworks, logger
        self.handlers: list[_Registered] = []

    def checked(self, handler: Handler) -> _Registered:
        if not callable(handler):
            raise WebhookConfigError("a handler must be a function that takes the delivery")
        if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
            raise WebhookConfigError(f"a handler cannot be a generator: {UNFINISHED}")
        if self.database is not None and self.database.is_async and not is_async(handler):
            raise WebhookConfigError(
                "this database is async, so it needs an `async def` handler: "
                "make the handler async, or pass a blocking driver"
            )
        return _Registered(handler, is_async(handler))

    def call(self, run: Run, wait: Wait) -> Outcome:
        def handle(db: object) -> bool:
            if inspect.isawaitable(result := self._begin(run, db)):
                wait(result)
            return run.returned(db)

        try:
            with self.frameworks.around_handler():
                if self.database is not None:
                    return _outcome(run, self.database.transact(run.job.ticket(), handle))
                handle(None)
            run.torn_down()
        except BaseException as error:
            return self._raised(run, error)
        return _DONE

    async def call_async(self, run: Run) -> Outcome:
        async def handle(db: object) -> bool:
            await self._begin(run, db)
            return run.returned(db)

        try:
            async with self.frameworks.around_async_handler():
                if self.database is not None:
                    ending = await self.database.transact_async(run.job.ticket(), handle)
                    return _outcome(run, ending)
                await handle(None)
            run.torn_down()
        except GeneratorExit:
            raise
        except BaseException as error:
            return self._raised(run, error)
        return _DONE

    def report_dead(self, entry: Entry, wait: Wait) -> None:
        async def report_async(on_dead: Handler) -> None:
            async with self.frameworks.around_async_handler():
                await on_dead(entry)

        try:
            if is_async(self.on_dead):
                wait(report_async(self.on_dead))  # type: ignore[arg-type]
            elif self.on_dead is not None:
                with self.frameworks.around_handler():
                    if inspect.isawaitable(result := self.on_dead(entry)):
                        wait(result)
        except BaseException:
            self.logger.exception("on_dead raised for inbox entry %d", entry.number)

    def _begin(self, run: Run, db: object) -> Any:
        run.was_called = True
        run.session = self.frameworks.watch_session(db)
        delivery = run.job.delivery()
        handler = self.handlers[run.job.handler].function
        result = handler(delivery if db is None else delivery._with(db=db))
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise WebhookConfigError(f"a handler cannot be a generator: {UNFINISHED}")
        return result

    def _raised(self, run: Run, error: BaseException) -> Outcome:
        if isinstance(error, GiveUp):
            return "gave_up", describe(error)
        if not run.is_abandoned:
            self.logger.error("%s: its handler raised", run.job.subject, exc_info=error)
        return "failed", describe(error)


def _outcome(run: Run, ending: Ending) -> Outcome:
    match ending.kind:
        case "committed" | "done":
            return _DONE
        case "busy":
            return "failed", "an earlier attempt still holds its transaction"
        case "down" if not run.was_called:
            return "unstarted", f"the database failed: {ending.detail}"
        case "down":
            return "failed", f"the database failed: {ending.detail}"
        case "rolled_back":
            return "failed", f"it was rolled back: {ending.detail}"
