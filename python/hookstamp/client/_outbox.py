"""Publishing from the application's own transaction."""

from collections.abc import Coroutine
from typing import Any, Literal, Protocol, overload

from .._database import blocking
from .._database.within import is_async, wire_within
from .._native import Statement, outbox_insert, outbox_preparation, outbox_probe
from ._json import encode

type _Mode = Literal["test", "live"]


class _AsyncDatabase(Protocol):
    async def commit(self) -> None: ...


@overload
def enqueue(  # type: ignore[overload-overlap]
    db: _AsyncDatabase, type: str, data: object, *, tenant: str, mode: _Mode, id: str | None = None
) -> Coroutine[Any, Any, None]: ...
@overload
def enqueue(
    db: object, type: str, data: object, *, tenant: str, mode: _Mode, id: str | None = None
) -> None: ...
def enqueue(
    db: object, type: str, data: object, *, tenant: str, mode: _Mode, id: str | None = None
) -> Coroutine[Any, Any, None] | None:
    """Writes an event to the outbox. It is published if, and only if, `db`'s transaction commits.

    `db` is a psycopg connection, a SQLAlchemy session or connection, a Django alias or
    `delivery.db`. If it is async, await the result.
    """
    writing = _write(db, outbox_insert(tenant, mode, type, encode("data", data), id))
    return writing if is_async(db) else blocking(writing)


async def _write(db: object, insert: Statement) -> None:
    wire = await wire_within(db)
    if preparation := outbox_preparation(await wire.run(outbox_probe())):
        await wire.run(preparation)
    await wire.run(insert)
