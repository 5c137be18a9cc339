"""Puts SQLite, Redis and the user's own stores behind one call: `run(step, ticket)`."""

import inspect
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ._native import SqliteStore, Ticket, WebhookConfigError

type Step = Literal["claim", "done", "release", "forget"]
type ClaimState = Literal["new", "done", "busy"]
STEPS: tuple[Step, ...] = ("claim", "done", "release", "forget")


class Store(Protocol):
    """A duplicate store of your own. Each method is atomic; they may all be `async def`."""

    def claim(self, key: str, token: str, lease_ms: int, /) -> str | Awaitable[str]:
        """Returns "done" or "busy" if `key` is so; else holds it for `token` and returns "new"."""

    def done(self, key: str, retention_ms: int, /) -> object:
        """Records `key` as done, whoever holds it."""

    def release(self, key: str, token: str, /) -> object:
        """Drops the claim on `key`, only if `token` still holds it."""

    def forget(self, key: str, /) -> object:
        """Drops the record that `key` is done."""


class RedisClient(Protocol):
    """A client of redis-py, sync or async."""

    eval: Any
    execute_command: Any


type StoreArgument = str | os.PathLike[str] | RedisClient | Store


@dataclass(frozen=True)
class SharedStore:
    """A store outside this process, reached through the user's object."""

    run: Callable[[Step, Ticket], Any]
    is_async: bool
    # It may depend on the request's thread, as a Django connection or Flask's `g` does.
    is_users_own: bool


type OpenStore = SqliteStore | SharedStore


def store_kind(store: StoreArgument | None) -> Literal["embedded", "shared"] | None:
    if store is None:
        return None
    return "embedded" if isinstance(store, str | os.PathLike) else "shared"


def open_store(store: Any) -> OpenStore:
    if isinstance(store, str) and "://" in store:
        raise WebhookConfigError(
            "store is a URL: pass a file's path for SQLite, or redis.Redis.from_url(url) for Redis"
        )
    if store_kind(store) == "embedded":
        return SqliteStore(store)
    if hasattr(store, "eval") and hasattr(store, "execute_command"):
        return _redis_store(store)
    if all(callable(getattr(store, step, None)) for step in STEPS):
        return _custom_store(store)
    raise WebhookConfigError(
        "store must be a path, a Redis client, or an object with claim, done, release and forget, "
        f"not {type(store).__name__}"
    )


def _redis_store(client: RedisClient) -> SharedStore:
    def run(step: Step, ticket: Ticket) -> Any:
        script, key, arguments = ticket.redis(step)
        return client.eval(script, 1, key, *arguments)

    return SharedStore(run, inspect.iscoroutinefunction(client.execute_command), is_users_own=False)


def _custom_store(store: Store) -> SharedStore:
    def run(step: Step, ticket: Ticket) -> Any:
        match step:
            case "claim":
                return store.claim(ticket.key, ticket.token, ticket.lease_ms)
            case "done":
                return store.done(ticket.key, ticket.retention_ms)
            case "release":
                return store.release(ticket.key, ticket.token)
            case "forget":
                return store.forget(ticket.key)

    are_async = {inspect.iscoroutinefunction(getattr(store, step)) for step in STEPS}
    if len(are_async) > 1:
        raise WebhookConfigError("a store's four methods must be all `def` or all `async def`")
    return SharedStore(run, are_async.pop(), is_users_own=True)
