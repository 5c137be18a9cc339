"""FastAPI on PostgreSQL: our inbox, or standardwebhooks with procrastinate.

As a script, it is the worker.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

import procrastinate
from common import IS_OURS, STORAGE, note, ours, theirs
from fastapi import FastAPI, Request, Response
from hookstamp import Inbox
from hookstamp.asgi import webhook
from psycopg_pool import ConnectionPool

queue = procrastinate.App(connector=procrastinate.PsycopgConnector(conninfo=STORAGE, max_size=10))


@queue.task(name="note")
async def note_later(event: Any) -> None:
    note(event)


@contextlib.asynccontextmanager
async def open_queue(_: FastAPI) -> AsyncIterator[None]:
    async with queue.open_async():
        yield


async def receive(request: Request) -> Response:
    await note_later.defer_async(event=theirs.verify(await request.body(), dict(request.headers)))
    return Response(status_code=204)


async def work_on_queue() -> None:
    async with queue.open_async():
        await queue.schema_manager.apply_schema_async()
        await queue.run_worker_async(concurrency=30, delete_jobs="successful")


if IS_OURS:
    inbox = Inbox(ConnectionPool(STORAGE, max_size=10, open=True), name="bench")
    inbox.on("bona-fide", "envelope.completed")(lambda delivery: note(delivery.json()))
    app = FastAPI()
    app.post("/hooks")(webhook(ours, inbox))
else:
    app = FastAPI(lifespan=open_queue)
    app.post("/hooks")(receive)

if __name__ == "__main__":
    if IS_OURS:
        inbox.run()
    else:
        asyncio.run(work_on_queue())
