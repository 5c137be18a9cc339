"""One route's settings, and what every adapter does with them. The decisions are the core's."""

import functools
import inspect
import itertools
import logging
from annotationlib import Format
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from types import FunctionType
from typing import Any, TypedDict

from ._life import Life
from ._native import (
    BODY_TIMEOUT_SECONDS,
    Answer,
    Delivery,
    Job,
    Receiver,
    Refusal,
    Webhook,
    WebhookConfigError,
    default_scope,
)
from ._steps import NO_STEPS, Steps, blocking_steps
from ._stores import OpenStore, SharedStore, StoreArgument, open_store, store_kind
from ._url import plain_path
lazy from ._database.route import RouteDatabase
lazy from ._inbox.inbox import Inbox

type Handler = Callable[..., Any]
type Handlers = Handler | Mapping[str, Handler] | Inbox
type Source = Webhook | Callable[[Any], Webhook | Awaitable[Webhook | None] | None]
type Duration = float | timedelta


class Options(TypedDict, total=False):
    """The keyword arguments of every adapter's `webhook`."""

    store: StoreArgument | None
    database: Any
    source: str | None
    scope: str | Callable[[Any], str] | None
    key: Callable[[Delivery], str] | None
    events: Sequence[str] | None
    trust_headers: bool | None
    lease: Duration | None
    retention: Duration | None
    public_url: str | None
    verify_token: str | None
    on_verification_token: Callable[[str], object] | None
    body_timeout: float
    logger: logging.Logger | None


UNFINISHED = "its event would be recorded as done before the work had run"

_unnamed_routes = itertools.count(1)


class Route:
    """One route's settings, checked when the app starts."""

    def __init__(
        self,
        webhook: Source,
        handlers: Handlers,
        steps_for: Callable[[OpenStore], Steps],
        /,
        *,
        store: StoreArgument | None = None,
        database: object = None,
        source: str | None = None,
        scope: str | Callable[[Any], str] | None = None,
        key: Callable[[Delivery], str] | None = None,
        events: Sequence[str] | None = None,
        trust_headers: bool | None = None,
        lease: Duration | None = None,
        retention: Duration | None = None,
        public_url: str | None = None,
        verify_token: str | None = None,
        on_verification_token: Callable[[str], object] | None = None,
        body_timeout: float = BODY_TIMEOUT_SECONDS,
        logger: logging.Logger | None = None,
    ) -> None:
        if not isinstance(webhook, Webhook) and not callable(webhook):
            raise WebhookConfigError(
                "the first argument must be a Webhook, or a function from the request to one"
            )
        if isinstance(handlers, Mapping) and events is not None:
            raise WebhookConfigError("events= is for a single handler: a dict's keys are the types")
        if scope is not None and not callable(scope):
            require_text("scope", scope)
        for name, function in {"key": key, "on_verification_token": on_verification_token}.items():
            if function is not None and not callable(function):
                raise WebhookConfigError(f"{name} must be a function")
        if not (isinstance(body_timeout, int | float) and body_timeout > 0):
            raise WebhookConfigError("body_timeout must be a positive number of seconds")

        if database is not None and store is not None:
            raise WebhookConfigError("database takes the place of store: pass one of them")

        inbox = None
        if isinstance(handlers, Inbox):
            inbox, handlers = handlers, _never_called
            _refuse_beside_inbox(store=store, database=database, lease=lease, retention=retention)
        elif source is not None:
            raise WebhookConfigError(
                "source= names a route's events in an inbox, and there is none"
            )

        self.database = None if database is None else RouteDatabase(database, scope is not None)
        kind = store_kind(store) if self.database is None else self.database.kind
        self.receiver = Receiver(
            store="inbox" if inbox else kind,
            has_scope=scope is not None,
            has_key=key is not None,
            has_tenants=not isinstance(webhook, Webhook),
            events=list(handlers) if isinstance(handlers, Mapping) else events,
            trust_headers=trust_headers,
            lease=lease,
            retention=retention,
            public_url=public_url,
            verify_token=verify_token,
        )
        only_webhook = webhook if isinstance(webhook, Webhook) else None
        if only_webhook is not None:
            self.receiver.check(only_webhook)
        self.may_want_final_status = self.receiver.may_want_final_status(only_webhook)
        # A job names its handler by the position of the pattern that matched.
        if isinstance(handlers, Mapping):
            self.handlers = list(handlers.values())
        else:
            self.handlers = [handlers] * len(events or "*")
        if not all(map(callable, self.handlers)):
            raise WebhookConfigError("a handler must be a function that takes the delivery")
        for handler in self.handlers:
            if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
                raise WebhookConfigError(f"a handler cannot be a generator: {UNFINISHED}")
        if self.database is not None:
            has_loop = steps_for is not blocking_steps
            self.database.check(can_await=has_loop and all(map(is_async, self.handlers)))

        # Last, since a route that fails to start must not take up its source.
        self.saving = None
        if inbox is not None:
            self.saving = inbox._route(only_webhook, source, scope is not None, trust_headers)
        self.source = webhook
        self.body_timeout = body_timeout
        self.on_verification_token = on_verification_token
        self._only_handler = None if inbox or isinstance(handlers, Mapping) else handlers
        self._scope, self._key = scope, key
        self._logger = logger or logging.getLogger("hookstamp")
        opened = None if store is None else open_store(store)
        self._steps = NO_STEPS if opened is None else steps_for(opened)
        self._has_default_scope = scope is None and (opened is not None or database is not None)
        self.has_users_own_store = isinstance(opened, SharedStore) and opened.is_users_own

    def name(self, view: Handler) -> Handler:
        """Frameworks tell routes apart by the name of the view."""
        view.__name__ = view.__qualname__ = f"hookstamp_{next(_unnamed_routes)}"
        if inspect.isfunction(self._only_handler) or inspect.ismethod(self._only_handler):
            functools.update_wrapper(view, self._only_handler)
        return view

    def log(self, record: tuple[int, str] | None) -> None:
        if record is not None:
            self._logger.log(record[0], "%s", record[1])

    def tenant(self, found: object) -> Webhook | Answer:
        """Takes what a tenant function returned."""
        if found is None:
            return self.receiver.refuse(None, Refusal.UNKNOWN_TENANT)
        if not isinstance(found, Webhook):
            raise WebhookConfigError(
                f"the tenant function must return a Webhook or None, not {type(found).__name__}"
            )
        return found

    def begin(
        self,
        job: Job,
        request: object,
        params: Mapping[str, object],
        spellings: Iterable[tuple[object, object]],
    ) -> Life:
        """Calls the user's `scope` and `key`. `spellings` is `params`, for `plain_path`."""
        scope = self._scope
        if callable(scope):
            scope = require_text("scope", scope(request))
        elif self._has_default_scope and (path := plain_path(job.target, spellings)) is not None:
            scope = default_scope(job.webhook, path)
        key = None if self._key is None else require_text("key", self._key(job.delivery))
        if self.saving is not None:
            return self.saving.life(job, request, params, (scope, key), self.log)
        first = job.start(scope, key)
        if self.database is not None:
            return self.database.life(job, first, self.log)
        return Life(job, first, self._steps, self.log)


def _never_called(delivery: Delivery) -> None:
    raise AssertionError("a route that saves into an inbox calls no handler")


def _refuse_beside_inbox(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            fix = "it skips repeats itself" if name == "store" else f"pass {name}= to the Inbox"
            raise WebhookConfigError(f"a route that saves into an inbox takes no {name}: {fix}")


def view_or_decorator(make_view: Callable[[Handlers], Handler], handlers: Handlers | None) -> Any:
    if handlers is None:
        return make_view
    view = make_view(handlers)
    return _refusing_handlers(view) if isinstance(handlers, Inbox) else view


def _refusing_handlers(view: Handler) -> Handler:
    """Used as a decorator, the view is called with a function in place of a request."""

    @functools.wraps(view)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], FunctionType):
            raise WebhookConfigError(
                "a route that saves into an inbox takes no handler, so webhook(wh, inbox) is no "
                'decorator: write app.post("/hooks")(webhook(wh, inbox)), and put '
                '@inbox.on(source, "*") on the handler'
            )
        return view(*args, **kwargs)

    return inspect.markcoroutinefunction(guarded) if is_async(view) else guarded


def require_text(name: str, value: object) -> str:
    # Were None let through, the default would apply, and one tenant's event could hide another's.
    if not isinstance(value, str):
        raise WebhookConfigError(f"{name} must be a str, not {type(value).__name__}")
    return value


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        type(function).__call__
    )


def takes_view_arguments(handler: Handler) -> bool:
    """Whether it takes more than the delivery."""
    try:
        parameters = inspect.signature(
            handler, annotation_format=Format.FORWARDREF
        ).parameters.values()
    except ValueError:
        return False
    return len(parameters) > 1 or any(p.kind is p.VAR_POSITIONAL for p in parameters)
