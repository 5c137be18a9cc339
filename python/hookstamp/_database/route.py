"""A route's `database`, and the life of a request that is handled in a transaction."""

from .._life import Handle, HasStatus, Life, Log
from .._native import Answer, Job, Next, Receiver, WebhookConfigError
from .._steps import NO_STEPS
from .function import NEEDS_LOOP
from .link import Dialect
from .recognise import open_database
from .transaction import Database


class RouteDatabase:
    def __init__(self, source: object, has_scope: bool) -> None:
        self._database = open_database(source)
        self.django_alias = source if isinstance(source, str) else None
        # A function does not show its kind until it is called, so `scope` is asked for then.
        self.kind: Dialect = self._database.dialect or "sqlite"
        if self._database.dialect is None and not has_scope:
            self._database.check_dialect = _check_without_scope

    def check(self, can_await: bool) -> None:
        if self._database.is_async and not can_await:
            raise WebhookConfigError(NEEDS_LOOP)

    def life(self, job: Job, first: Next, log: Log) -> Life:
        return _TransactedLife(job, first, log, self._database)


def _check_without_scope(dialect: Dialect) -> None:
    Receiver(store=dialect, has_scope=False, has_key=False, lease=None, retention=None)


class _TransactedLife(Life):
    __slots__ = ("_database",)

    def __init__(self, job: Job, first: Next, log: Log, database: Database) -> None:
        super().__init__(job, first, NO_STEPS, log)
        self._database = database

    async def run[R: HasStatus](self, handle: Handle[R], on_loop: bool = False) -> R | Answer:
        job, database = self.job, self._database
        response: R | None = None
        status: int | None = None

        async def handle_in(db: object) -> bool:
            nonlocal response, status
            response = await handle(job.delivery._with(db=db))
            status = None if response is None else response.status_code
            return status is None or 200 <= status < 300

        transact = database.transact_async if on_loop else database.transact_alone
        try:
            ending = await transact(job.ticket, handle_in)
        except BaseException as error:
            await self.fail(error)
            raise
        outcome = self._heed(job.transacted(*ending, status)).answer or response
        assert outcome is not None
        return outcome
