"""A handler that writes one row, with `database=` or, if ROUTE is "theirs", with its own key."""

import contextlib
import os
import sqlite3
from collections.abc import AsyncIterator
from typing import Any

import hookstamp.asgi
import hookstamp.flask
from flask import Flask
from hookstamp import Delivery, Webhook
from psycopg_pool import AsyncConnectionPool, ConnectionPool
from starlette.applications import Starlette
from starlette.routing import Route

DATABASE, IS_OURS = os.environ["DATABASE"], os.environ["ROUTE"] == "ours"
IS_SQLITE = "://" not in DATABASE
MARK = "?" if IS_SQLITE else "%s"
KEY = f"INSERT INTO seen VALUES ({MARK}) ON CONFLICT DO NOTHING"
WORK = f"INSERT INTO payments VALUES ({MARK}, {MARK})"

wh = Webhook(os.environ["SECRET"], scheme="bona-fide")


def pay(db: Any, delivery: Delivery) -> Any:
    return db.execute(WORK, (delivery.id, delivery.json()["type"]))


def flask_app() -> Flask:
    database: Any
    transaction: Any
    if IS_SQLITE:
        connection = sqlite3.connect(DATABASE)
        connection.execute("PRAGMA synchronous = FULL")
        database = transaction = lambda: connection
    else:
        database = ConnectionPool(DATABASE, min_size=1, open=True)
        transaction = database.connection

    @hookstamp.flask.webhook(wh, database=database, scope="bench")
    def ours(delivery: Delivery) -> None:
        pay(delivery.db, delivery)

    @hookstamp.flask.webhook(wh)
    def theirs(delivery: Delivery) -> None:
        with transaction() as db:
            if db.execute(KEY, (delivery.id,)).rowcount:
                pay(db, delivery)

    app = Flask(__name__)
    app.post("/hooks")(ours if IS_OURS else theirs)
    return app


def starlette_app() -> Starlette:
    pool: Any = AsyncConnectionPool(DATABASE, min_size=10, open=False)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with pool:
            yield

    @hookstamp.asgi.webhook(wh, database=pool, scope="bench")
    async def ours(delivery: Delivery) -> None:
        await pay(delivery.db, delivery)

    @hookstamp.asgi.webhook(wh)
    async def theirs(delivery: Delivery) -> None:
        async with pool.connection() as db:
            if (await db.execute(KEY, (delivery.id,))).rowcount:
                await pay(db, delivery)

    hooks = Route("/hooks", ours if IS_OURS else theirs, methods=["POST"])
    return Starlette(routes=[hooks], lifespan=lifespan)
