"""Drives the core's state machine for one request. It takes each action, and decides nothing.

The code is async and serves blocking frameworks too: their steps never suspend, so `run_blocking`
finishes a coroutine without an event loop.
"""

from asyncio import CancelledError
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Protocol

from ._native import Answer, Delivery, Job, Next, Ticket
from ._steps import Steps

type Log = Callable[[tuple[int, str] | None], None]


class HasStatus(Protocol):
    @property
    def status_code(self) -> int: ...


type Handle[R] = Callable[[Delivery], Awaitable[R | None]]


class Life:
    """One authentic request, from its claim to the record of the status that was sent."""

    __slots__ = ("_first", "_log", "_steps", "job")

    def __init__(self, job: Job, first: Next, steps: Steps, log: Log) -> None:
        self.job, self._first, self._steps, self._log = job, first, steps, log

    async def run[R: HasStatus](self, handle: Handle[R], on_loop: bool = False) -> R | Answer:
        """Claims the event and awaits `handle`, which gives the handler's response or None.

        `on_loop` says that other requests share this thread.
        """
        if (answer := await self._follow(self._first)) is not None:
            return answer
        try:
            response = await handle(self.job.delivery)
        except BaseException as error:
            await self.fail(error)
            raise
        status = None if response is None else response.status_code
        outcome = await self._follow(self.job.returned(status)) or response
        assert outcome is not None
        return outcome

    async def sending(self, status: int) -> None:
        """The status is final. Hold it back until this returns."""
        await self._follow(self.job.sending(status))

    async def fail(self, error: BaseException | None = None) -> None:
        """The handler, or anything after it, has failed."""
        is_cancelled = isinstance(error, CancelledError | GeneratorExit)
        await self._follow(self.job.cancelled() if is_cancelled else self.job.failed())

    async def _follow(self, next: Next) -> Answer | None:
        """Takes the store's steps until the machine wants something else."""
        while (step := self._heed(next).step) is not None:
            try:
                next = self.job.replied(await self._steps.run(step, self._ticket))
            except TimeoutError:
                next = self.job.step_timed_out()
            except Exception as error:
                next = self.job.step_failed(describe(error))
            except BaseException:
                self._heed(self.job.cancelled())
                raise
        return next.answer

    @property
    def _ticket(self) -> Ticket:
        ticket = self.job.ticket
        assert ticket is not None, "the machine asks for steps only with a ticket"
        return ticket

    def _heed(self, next: Next) -> Next:
        if next.log is not None:
            self._log(next.log)
        if next.afterwards is not None:
            self._steps.run_afterwards(next.afterwards, self._ticket)
        return next


def run_blocking[T](coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    raise AssertionError("a blocking route awaited something")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
