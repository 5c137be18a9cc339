"""Duplicate handling step by step, for receivers that use no adapter."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ._life import run_blocking
from ._native import (
    Delivery,
    Receiver,
    Ticket,
    Webhook,
    WebhookConfigError,
    claim_state,
    default_scope,
)
from ._route import Duration, require_text
from ._steps import Steps, async_steps, blocking_steps
from ._stores import (
    ClaimState,
    OpenStore,
    SharedStore,
    Step,
    Store,
    StoreArgument,
    open_store,
    store_kind,
)

__all__ = ["AsyncReceipts", "Claim", "Receipts", "Store"]


@dataclass(frozen=True)
class Claim:
    """`state` is "new" (handle it), "done" (answer 2xx) or "busy" (ask for a retry)."""

    state: ClaimState
    _ticket: Ticket | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        # Otherwise `if receipts.claim(delivery):` would quietly handle every repeat.
        raise WebhookConfigError('a Claim is neither true nor false: test claim.state == "new"')


class _Receipts:
    _steps_for: Callable[[OpenStore], Steps]

    def __init__(
        self,
        webhook: Webhook,
        store: StoreArgument,
        *,
        scope: str | None = None,
        path: str | None = None,
        key: Callable[[Delivery], str] | None = None,
        lease: Duration | None = None,
        retention: Duration | None = None,
    ) -> None:
        if not isinstance(webhook, Webhook):
            raise WebhookConfigError("the first argument must be a Webhook")
        if (scope is None) == (path is None):
            raise WebhookConfigError(
                "give scope= (a name for this receiver) or path= (to share an adapter's records)"
            )
        if key is not None and not callable(key):
            raise WebhookConfigError("key must be a function of the delivery")
        self._receiver = Receiver(
            store=store_kind(store),
            has_scope=True,
            has_key=key is not None,
            lease=lease,
            retention=retention,
        )
        self._receiver.check(webhook)
        self._webhook = webhook
        self._scope = require_text("scope", scope) if path is None else default_scope(webhook, path)
        self._key = key
        opened = open_store(store)
        self._steps, self._is_shared = (
            type(self)._steps_for(opened),
            isinstance(opened, SharedStore),
        )

    async def _claim(self, delivery: Delivery) -> Claim:
        if (ticket := self._ticket(delivery)) is None:
            return Claim("new")
        try:
            state = claim_state(await self._steps.run("claim", ticket))
        except BaseException as error:
            # It may be granted all the same, and nobody would work on it.
            if self._is_shared or not isinstance(error, Exception):
                self._steps.run_afterwards("release", ticket)
            raise
        # Only the holder of a claim has anything to finish or release.
        return Claim(state, ticket if state == "new" else None)

    async def _take(self, step: Step, ticket: Ticket | None) -> None:
        if ticket is not None:
            await self._steps.run(step, ticket)

    def _ticket(self, event: Delivery | str) -> Ticket | None:
        if isinstance(event, str):
            key: str | None = event
        elif not isinstance(event, Delivery):
            raise WebhookConfigError("expected the Delivery that verify_delivery returns")
        else:
            key = require_text("key", self._key(event)) if self._key else event._key
        return None if key is None else self._receiver.ticket(self._webhook, self._scope, key)


class Receipts(_Receipts):
    """The adapters' duplicate rules. A store that is down raises its own error: answer 503."""

    _steps_for = staticmethod(blocking_steps)

    def claim(self, delivery: Delivery) -> Claim:
        """Takes the right to handle a delivery, if nobody has it."""
        return run_blocking(self._claim(delivery))

    def done(self, claim: Claim) -> None:
        """Records success. Call it after the work and before answering."""
        run_blocking(self._take("done", claim._ticket))

    def release(self, claim: Claim) -> None:
        """Gives the claim up after a failure, so that the retry runs."""
        run_blocking(self._take("release", claim._ticket))

    def forget(self, event: Delivery | str) -> None:
        """Lets a finished event, given as a delivery or as its key, run again."""
        run_blocking(self._take("forget", self._ticket(event)))


class AsyncReceipts(_Receipts):
    """`Receipts` for asyncio, with any store."""

    _steps_for = staticmethod(async_steps)

    async def claim(self, delivery: Delivery) -> Claim:
        """Takes the right to handle a delivery, if nobody has it."""
        return await self._claim(delivery)

    async def done(self, claim: Claim) -> None:
        """Records success. Call it after the work and before answering."""
        await self._take("done", claim._ticket)

    async def release(self, claim: Claim) -> None:
        """Gives the claim up after a failure, so that the retry runs."""
        await self._take("release", claim._ticket)

    async def forget(self, event: Delivery | str) -> None:
        """Lets a finished event, given as a delivery or as its key, run again."""
        await self._take("forget", self._ticket(event))
