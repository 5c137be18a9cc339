import asyncio
import contextlib
from collections.abc import AsyncIterator

from hookstamp import Delivery
from hookstamp.asgi import webhook
from ledger import (
    DATABASE,
    INSERT,
    USES_INBOX,
    USES_POSTGRES,
    WEBHOOK,
    WORKS_BESIDE,
    connect,
    die,
    misbehave,
    open_inbox,
    work,
)
from psycopg_pool import AsyncConnectionPool
from starlette.applications import Starlette
from starlette.routing import Route

pool = AsyncConnectionPool(DATABASE, open=False) if USES_POSTGRES else None


@contextlib.asynccontextmanager
async def lifespan(_: Starlette) -> AsyncIterator[None]:
    async with pool or contextlib.nullcontext():
        if USES_INBOX and WORKS_BESIDE:
            inbox.start()
        yield


async def work_on_loop(delivery: Delivery) -> None:
    await delivery.db.execute(INSERT, (delivery.id,))
    orders = delivery.json()
    await asyncio.sleep(orders["seconds"])
    misbehave(delivery, orders)


database, handler = (pool, work_on_loop) if pool else (connect, work)
if USES_INBOX:
    inbox = open_inbox(database, handler)
    endpoint = webhook(WEBHOOK, inbox)
else:
    endpoint = webhook(WEBHOOK, handler, database=database, scope="ledger")
routes = [Route("/hooks", endpoint, methods=["POST"]), Route("/die", die, methods=["POST"])]
app = Starlette(routes=routes, lifespan=lifespan)
