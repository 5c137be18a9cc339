"""What the clients have beyond the routes."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any

from ._routes import AsyncRoutes, Routes
from .types import AcceptedEvent, Page


class Client(Routes):
    """Calls the sender at `url` with an API key. Threads can share it."""

    def publish(
        self,
        type: str,
        data: object,
        *,
        tenant: str | None = None,
        id: str | None = None,
        idempotency_key: str | None = None,
        correlation_id: str | None = None,
    ) -> AcceptedEvent:
        """Returns once the event is on the sender's disk. Retries never make a second one."""
        return self.publish_event(
            type=type,
            data=data,
            tenant=tenant,
            id=id,
            idempotency_key=idempotency_key,
            correlation_id=correlation_id,
        )

    def each[**P, Item](
        self, route: Callable[P, Page[Item]], /, *ids: P.args, **options: P.kwargs
    ) -> Iterator[Item]:
        """Every item of a list, as in `client.each(client.list_endpoints, tenant="acme")`."""
        arguments: dict[str, Any] = dict(options)
        while True:
            page = route(*ids, **arguments)
            yield from page["data"]
            if not page["hasMore"]:
                return
            arguments["cursor"] = page["nextCursor"]


class AsyncClient(AsyncRoutes):
    """`Client`, for asyncio."""

    async def publish(
        self,
        type: str,
        data: object,
        *,
        tenant: str | None = None,
        id: str | None = None,
        idempotency_key: str | None = None,
        correlation_id: str | None = None,
    ) -> AcceptedEvent:
        """Returns once the event is on the sender's disk. Retries never make a second one."""
        return await self.publish_event(
            type=type,
            data=data,
            tenant=tenant,
            id=id,
            idempotency_key=idempotency_key,
            correlation_id=correlation_id,
        )

    async def each[**P, Item](
        self, route: Callable[P, Awaitable[Page[Item]]], /, *ids: P.args, **options: P.kwargs
    ) -> AsyncIterator[Item]:
        """Every item of a list, as in `client.each(client.list_endpoints, tenant="acme")`."""
        arguments: dict[str, Any] = dict(options)
        while True:
            page = await route(*ids, **arguments)
            for item in page["data"]:
                yield item
            if not page["hasMore"]:
                return
            arguments["cursor"] = page["nextCursor"]
