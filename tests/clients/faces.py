"""The async client and Node's, each behind the face of the blocking one."""

import asyncio
import json
import re
import subprocess
from datetime import datetime
from functools import partial
from pathlib import Path

from hookstamp import WebhookConfigError
from hookstamp.client import ApiError, AsyncClient


class Awaited:
    def __init__(self, *settings, **options):
        self.client = AsyncClient(*settings, **options)

    def __getattr__(self, name):
        return partial(self.call, getattr(self.client, name))

    def call(self, method, /, *ids, **options):
        return asyncio.run(method(*ids, **options))

    def each(self, route, *ids, **options):
        async def collect():
            return [item async for item in self.client.each(*route.args, *ids, **options)]

        return asyncio.run(collect())


def start_bridge():
    command = ["node", Path(__file__).with_name("bridge.mjs")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, encoding="utf-8", bufsize=1, **pipes)


def camel(name):
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


def spell_out(value):
    return {"$time": value.isoformat()} if isinstance(value, datetime) else {"$bytes": list(value)}


class InNode:
    def __init__(self, bridge, url, key, **options):
        self.bridge, self.settings = bridge, [url, key, options]

    def __getattr__(self, name):
        return partial(self.call, camel(name), False)

    def each(self, route, *ids, **options):
        return self.call(route.args[0], True, *ids, **options)

    def call(self, method, is_each, /, *ids, **options):
        options = {camel(name): value for name, value in options.items()}
        call = {"method": method, "ids": ids, "options": options, "isEach": is_each}
        line = json.dumps({"settings": self.settings, **call}, default=spell_out)
        print(line, file=self.bridge.stdin)
        outcome = json.loads(self.bridge.stdout.readline())
        if (thrown := outcome.get("error")) is None:
            return outcome["answer"]
        kinds = {"ApiError": ApiError, "WebhookConfigError": WebhookConfigError}
        error = kinds.get(thrown["name"], AssertionError)(thrown["message"])
        error.code, error.status = thrown.get("code"), thrown.get("status")
        error.idempotency_key = thrown.get("idempotencyKey")
        raise error
