"""Checked by mypy, never run: what must pass, and with `type: ignore`, what must not."""

from typing import assert_type

import psycopg
from hookstamp.client import AsyncClient, Client, enqueue, types
from sqlalchemy.ext.asyncio import AsyncSession


def blocking(hooks: Client, db: psycopg.Connection) -> None:
    assert_type(hooks.publish("a.b", {"n": 1}, tenant="acme", id="x")["id"], str)
    assert_type(next(hooks.each(hooks.list_attempts, "ep_1", tenant="acme")), types.Attempt)
    assert_type(enqueue(db, "a.b", 1, tenant="acme", mode="live"), None)
    enqueue(db, "a.b", 1, tenant="acme", mode="production")  # type: ignore[call-overload]
    hooks.create_endpoint(tenant="acme")  # type: ignore[call-arg]


async def on_a_loop(hooks: AsyncClient, db: psycopg.AsyncConnection, session: AsyncSession) -> None:
    async for endpoint in hooks.each(hooks.list_endpoints):
        assert_type(endpoint["failingSince"], str | None)
    await enqueue(db, "a.b", 1, tenant="acme", mode="live")
    enqueue(session, "a.b", 1, tenant="acme", mode="live")  # type: ignore[unused-coroutine]
