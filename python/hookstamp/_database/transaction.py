"""Does what the core's transaction says."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from .._life import run_blocking
from .._native import STORE_TIMEOUT_SECONDS, Ticket, Upkeep, WebhookConfigError
from .line import Line, open_line
from .link import DatabaseFailure, Dialect, Driver, Link, Rows, do_nothing, take_turn

# The database's own timeout comes first, and tells a busy key from a dead server.
_SILENCE_SECONDS = STORE_TIMEOUT_SECONDS + 1

_cleanups: set[asyncio.Task[None]] = set()


class Ending(NamedTuple):
    kind: Literal["committed", "done", "busy", "rolled_back", "down"]
    # What went wrong, unless the handler chose to fail. After a commit, a warning.
    detail: str | None


class Database:
    """What the user passed as `database`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._upkeep = Upkeep()
        # Raises if the database, once a connection shows its kind, does not suit the caller.
        self.check_dialect: Callable[[Dialect], object] | None = None

    @property
    def dialect(self) -> Dialect | None:
        return self._driver.dialect

    @property
    def is_async(self) -> bool | None:
        return self._driver.is_async

    @property
    def pool_size(self) -> int | None:
        return self._driver.pool_size

    async def open_line(self) -> Line:
        """A PostgreSQL connection outside the user's pool."""
        return await open_line(self._driver)

    def transact(self, ticket: Ticket | None, handle: Callable[[Any], bool]) -> Ending:
        """Runs `handle(db)` unless the ticket's event is done, and commits if it returns True.

        What `handle` raises is raised again after the rollback.
        """

        async def handle_now(db: Any) -> bool:
            return handle(db)

        return run_blocking(self.transact_alone(ticket, handle_now))

    async def transact_alone(
        self, ticket: Ticket | None, handle: Callable[[Any], Awaitable[bool]]
    ) -> Ending:
        """`transact`, for a thread that serves nobody else. Only `handle` can suspend."""
        return await self._run(ticket, handle, None)

    async def transact_async(
        self, ticket: Ticket | None, handle: Callable[[Any], Awaitable[bool]]
    ) -> Ending:
        """`transact`, for an event loop."""
        if (off_loop := self._driver.off_loop) is not None:
            ending: Ending = await off_loop(partial(self.transact, ticket), handle)
            return ending
        try:
            async with asyncio.timeout(_SILENCE_SECONDS) as silence:
                return await self._run(ticket, handle, silence)
        except TimeoutError:
            if not silence.expired():
                raise
            return Ending("down", "it did not answer in time")

    async def _run(
        self,
        ticket: Ticket | None,
        handle: Callable[[Any], Awaitable[bool]],
        silence: asyncio.Timeout | None,
    ) -> Ending:
        transaction, (action, argument) = self._upkeep.start(ticket)
        hold = _Hold(self._driver, on_loop=silence is not None)
        try:
            while action != "end":
                if action == "handle":
                    if silence is not None:
                        silence.reschedule(None)
                    action, argument = transaction.handled(await hold.lend(handle))
                    continue
                try:
                    reply = await getattr(hold, action)(argument)
                except WebhookConfigError:
                    raise
                except Exception as error:
                    failure = DatabaseFailure(error)
                    action, argument = transaction.failed(failure.code, str(failure))
                    continue
                if action == "connect":
                    if self.check_dialect is not None:
                        self.check_dialect(reply)
                    action, argument = transaction.connected(reply)
                else:
                    action, argument = transaction.replied(reply)
        except BaseException:
            await hold.abandon(wait=silence is None or not silence.expired())
            raise
        return Ending(*argument)


class _Hold:
    """A transaction's connection, if it has one, with a method for each of the actions."""

    _link: Link
    _is_held = False

    def __init__(self, driver: Driver, on_loop: bool) -> None:
        self._driver, self._on_loop = driver, on_loop
        self._end_turn: Callable[[], None] = do_nothing

    async def connect(self, times: tuple[float, float]) -> Dialect:
        pause, self._seconds = times
        if pause and self._on_loop:
            await asyncio.sleep(pause)
        elif pause:
            time.sleep(pause)
        if self._on_loop and not self._driver.is_async:
            # A blocking call that waited for another task's lock would stop that task too.
            self._end_turn = await take_turn(asyncio.get_running_loop(), self._seconds, True)
        self._link = await self._driver.connect(self._seconds, self._on_loop)
        self._is_held = True
        if self._link.is_async:
            self._pass_turn()
        return self._link.wire.dialect

    def begin(self, first: Any) -> Awaitable[Rows]:
        return self._link.wire.begin(self._link, first, self._seconds)

    def run(self, statement: Any) -> Awaitable[Rows]:
        return self._link.wire.run(statement)

    async def lend(self, handle: Callable[[Any], Awaitable[bool]]) -> bool:
        owner, stand_ins = self._link.stand_ins()
        attributes = vars(owner)
        shadowed = {name: attributes[name] for name in stand_ins if name in attributes}
        attributes.update(stand_ins)
        try:
            succeeded = await handle(self._link.db)
        finally:
            for name in stand_ins:
                del attributes[name]
            attributes.update(shadowed)
        if succeeded:
            await self._link.after_handler()
        return succeeded

    async def commit(self, last: Any) -> Rows:
        await self._link.wire.commit(self._link, last)
        await self._release()
        return ()

    async def rollback(self, _: None = None) -> Rows:
        if self._is_held:
            # A connection too broken to roll back has lost its transaction anyway.
            with contextlib.suppress(Exception):
                await self._link.rollback()
        await self._release()
        return ()

    async def abandon(self, wait: bool) -> None:
        """Rolls back, even in a task that is being cancelled again and again."""
        if not (self._is_held and self._link.is_async):
            await self.rollback()
            return
        cleanup: asyncio.Task[Any] = asyncio.create_task(self.rollback())
        _cleanups.add(cleanup)
        cleanup.add_done_callback(_cleanups.discard)
        if wait:
            await asyncio.wait([cleanup], timeout=STORE_TIMEOUT_SECONDS)

    async def _release(self) -> None:
        try:
            if self._is_held:
                self._is_held = False
                with contextlib.suppress(Exception):
                    await self._link.release()
        finally:
            self._pass_turn()

    def _pass_turn(self) -> None:
        end_turn, self._end_turn = self._end_turn, do_nothing
        end_turn()
