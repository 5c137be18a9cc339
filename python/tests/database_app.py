"""A route with `database=`, whose handler each request brings with it."""

import uuid

from hookstamp import Webhook
from hookstamp._life import run_blocking
from support import BODY, SECRET, signed


class Work:
    """What a test's handler can do, spelt the same for every client."""

    def __init__(self, client, db, event):
        self.client, self.db, self.event = client, db, event

    async def execute(self, text):
        await self.client.execute(self.db, text)

    async def value(self, text):
        return await self.client.value(self.db, text)

    async def write(self, step):
        await self.execute(f"INSERT INTO work VALUES ('{self.event}', '{step}')")

    async def call(self, method):
        await self.client.call(self.db, method)


async def write_once(work):
    await work.write("a")


class App:
    def __init__(self, client, path="/hooks", **options):
        self.client, self.place, self.site, self.path = client, client.place, client.site, path
        self.event, self._handlers = uuid.uuid4().hex, {}

        async def handler(delivery):
            handle = self._handlers[delivery.headers["x-handler"]]
            return await handle(Work(client, delivery.db, delivery.id))

        options = {"database": client.source, "scope": "billing"} | options
        view = self.site.adapter.webhook(Webhook(SECRET), **options)
        blocking = lambda delivery: run_blocking(handler(delivery))  # noqa: E731
        self.site.add(path, view(handler if self.site.is_async else blocking))

    def send(self, handler=write_once, event=None):
        self._handlers[name := uuid.uuid4().hex] = handler
        return self.site.post(self.path, BODY, signed(id=event or self.event) | {"x-handler": name})

    def deliver(self, handler=write_once, event=None):
        return self.send(handler, event).status_code

    def steps(self):
        return self.place.steps(self.event)
