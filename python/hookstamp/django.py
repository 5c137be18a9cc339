"""A Django view that verifies webhooks, skips repeats and loses none."""

import contextlib
from collections.abc import Callable, Coroutine, Mapping
from io import BytesIO
from typing import Any, Unpack, overload

from asgiref.sync import async_to_sync, sync_to_async
from django.db import connections, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.functional import SimpleLazyObject
from django.views.decorators.csrf import csrf_exempt

from . import _django_watch, _wsgi
from ._life import run_blocking
from ._native import Answer, Delivery, Job, Refusal, Webhook, WebhookConfigError
from ._route import (
    UNFINISHED,
    Handler,
    Handlers,
    Options,
    Route,
    Source,
    is_async,
    takes_view_arguments,
    view_or_decorator,
)
from ._steps import async_steps, blocking_steps
from ._url import asgi_target, with_prefix, wsgi_target

__all__ = ["webhook"]

type View = Callable[..., Any]

_FIX = (
    "a middleware read request.POST or the request's stream first: "
    "skip this view there, or read request.body before it"
)


@overload
def webhook(source: Source, /, **options: Unpack[Options]) -> Callable[[Handler], View]: ...
@overload
def webhook(source: Source, handlers: Handlers, /, **options: Unpack[Options]) -> View: ...
def webhook(source: Source, handlers: Handlers | None = None, /, **options: Unpack[Options]) -> Any:
    """Decorates `handler(delivery, request, ...)`, or makes a view of a dict of them by event type.

    An Inbox in place of the handlers saves each event for its own handlers.

    `source` is a Webhook, or a function from the request to one. A handler returns None for the
    scheme's success status, or a response. The view is async if any handler is.
    """
    return view_or_decorator(lambda handlers: _make_view(source, handlers, options), handlers)


def _make_view(source: Source, handlers: Handlers, options: Options) -> View:
    is_on_loop = any(
        map(is_async, handlers.values() if isinstance(handlers, Mapping) else [handlers])
    )
    route = Route(source, handlers, async_steps if is_on_loop else blocking_steps, **options)
    if route.may_want_final_status:
        _django_watch.install()
    awaited = _awaited(route, is_on_loop)

    def blocking(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        return run_blocking(awaited(request, *args, **kwargs))

    # The signature stands in for both the CSRF token and the login.
    view: Any = csrf_exempt(route.name(awaited if is_on_loop else blocking))
    view.login_required = False
    # ATOMIC_REQUESTS would hold a transaction open for every forgery, and cannot wrap an async
    # view. `_in_transactions` wraps the handler alone.
    view._non_atomic_requests = set(connections)
    return view  # type: ignore[no-any-return]


def _awaited(
    route: Route, is_on_loop: bool
) -> Callable[..., Coroutine[Any, Any, HttpResponseBase]]:
    """The view as a coroutine function, which suspends only if `is_on_loop`."""
    # Django's body is a blocking file, even under ASGI.
    awaitable: Callable[[Handler], Handler] = sync_to_async if is_on_loop else _inline
    decide = awaitable(_decide)
    # A blocking handler and its transaction stay on one thread.
    take_thread = [
        is_on_loop and bool(route.database) and not is_async(it) for it in route.handlers
    ]
    adapt = _inline if route.database else awaitable
    own_alias = None if route.database is None else route.database.django_alias
    handlers = [
        (it if is_async(it) else adapt(_in_transactions(it, own_alias)), takes_view_arguments(it))
        for it in route.handlers
    ]

    async def view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        job = await decide(route, request)
        if isinstance(job, Answer):
            route.log(job.log)
            return _to_response(job)

        async def handle(delivery: Delivery) -> HttpResponseBase | None:
            handler, takes_arguments = handlers[job.handler]
            if takes_arguments:
                return _own_response(await handler(delivery, request, *args, **kwargs))
            return _own_response(await handler(delivery))

        params = kwargs or {str(position): value for position, value in enumerate(args)}
        life = route.begin(job, request, params, ((None, value) for value in kwargs.values()))
        watch = _django_watch.Watch(life, request, is_on_loop) if job.wants_final_status else None
        if take_thread[job.handler]:
            outcome = await sync_to_async(lambda: run_blocking(life.run(handle)))()
        else:
            outcome = await life.run(handle, is_on_loop)
        response = _to_response(outcome) if isinstance(outcome, Answer) else outcome
        if watch is not None:
            await watch.view_returns(response)
        return response

    return view


def _inline(function: Handler) -> Handler:
    async def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    return call


def _decide(route: Route, request: HttpRequest) -> Job | Answer:
    source, receiver = route.source, route.receiver
    wh = route.tenant(source if isinstance(source, Webhook) else _call(source, request))
    if isinstance(wh, Answer):
        return wh
    if scope := getattr(request, "scope", None):
        headers, target = scope["headers"], asgi_target(scope)
    else:
        headers, target = request.META, wsgi_target(request.META, request.path)
    origin = None
    if wh._needs_url:
        target = with_prefix(request.META.get("SCRIPT_NAME", ""), target)
        origin = f"{request.scheme}://{request.get_host()}"
    head = (wh, headers, request.method or "", target, origin)
    if (answer := receiver.admit(head, _wsgi.declared_length(request.META))) is not None:
        return answer
    body = _read_body(request, wh, route.body_timeout)
    if isinstance(body, Refusal):
        return receiver.refuse(wh, body)
    outcome = receiver.receive(head, body, SimpleLazyObject(lambda: request.headers))
    if isinstance(outcome, Answer) and outcome.verification_token and route.on_verification_token:
        _call(route.on_verification_token, outcome.verification_token)
    return outcome


def _call(function: Handler, argument: object) -> object:
    return (async_to_sync(function) if is_async(function) else function)(argument)


def _read_body(request: Any, wh: Webhook, timeout: float) -> bytes | Refusal:
    """Reads past DATA_UPLOAD_MAX_MEMORY_SIZE, and reads the chunked bodies that Django drops."""
    environ = request.META
    is_dropped = "wsgi.input" in environ and _wsgi.declared_length(environ) is None
    if hasattr(request, "_body") and (request._body or not is_dropped):
        kept: bytes = request._body
        return kept
    if request._read_started and not is_dropped:
        return Refusal.consumed(_FIX)
    read = _wsgi.raw_reader(environ) if is_dropped else request.read
    body = _wsgi.read_body(read, environ, wh, timeout)
    if isinstance(body, bytes):
        # Where `request.body` keeps it, so that `request.POST` still works.
        request._body, request._stream = body, BytesIO(body)
    return body


def _in_transactions(handler: Handler, own_alias: str | None) -> Handler:
    # Inside `database`'s block, another would undo the work in silence after a swallowed error.
    exempt = {own_alias, *getattr(handler, "_non_atomic_requests", ())}
    aliases = [
        alias
        for alias, settings in connections.settings.items()
        if settings["ATOMIC_REQUESTS"] and alias not in exempt
    ]

    def atomic(*args: Any, **kwargs: Any) -> Any:
        with contextlib.ExitStack() as stack:
            for alias in aliases:
                stack.enter_context(transaction.atomic(using=alias))
            return handler(*args, **kwargs)

    return atomic if aliases else handler


def _own_response(result: object) -> HttpResponseBase | None:
    if result is None:
        return None
    if not isinstance(result, HttpResponseBase):
        raise WebhookConfigError(
            f"a handler must return None or an HttpResponse, not {type(result).__name__}"
        )
    if result.streaming:
        raise WebhookConfigError(f"a handler cannot stream its response: {UNFINISHED}")
    # Supabase, for one, takes a 204 with a content type for a failure.
    if result.status_code == 204:
        del result["content-type"]
    return result


def _to_response(answer: Answer) -> HttpResponse:
    response = HttpResponse(answer.body, status=answer.status)
    # Django has given it one of its own.
    del response["content-type"]
    for name, value in _wsgi.headers_of(answer):
        response[name] = value
    return response
