"""A Django view that verifies webhooks, skips repeats and loses none."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, Any, overload

from asgiref.sync import async_to_sync, sync_to_async
from django.db import connections, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt

from . import _wsgi
from ._native import Answer, Job, Webhook, WebhookConfigError
from ._route import (
    UNFINISHED,
    Handler,
    Handlers,
    Options,
    Route,
    Source,
    is_async,
    takes_view_arguments,
    tenant,
    view_or_decorator,
)
from ._url import asgi_target, with_prefix, wsgi_target

if TYPE_CHECKING:
    from typing import Unpack

__all__ = ["webhook"]

View = Callable[..., Any]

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

    `source` is a Webhook, or a function from the request to one. A handler returns None for the
    scheme's success status, or a response. The view is async if any handler is.
    """
    return view_or_decorator(_make_view, source, handlers, options)


def _make_view(route: Route) -> View:
    make = _async_view if any(map(is_async, route.handlers)) else _sync_view
    # The signature stands in for both the CSRF token and the login.
    view: Any = csrf_exempt(route.name(make(route)))
    view.login_required = False
    # ATOMIC_REQUESTS would commit after the event is recorded as done, and a failed commit would
    # lose it. `_in_transactions` wraps the handler alone.
    view._non_atomic_requests = set(connections)
    return view  # type: ignore[no-any-return]


def _sync_view(route: Route) -> View:
    route.require_blocking_store()
    handlers = [_in_transactions(handler) for handler in route.handlers]
    arguments = [takes_view_arguments(handler) for handler in route.handlers]

    def view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        job = _decide(route, request)
        if isinstance(job, Answer):
            return _respond(route, job)

        def handle() -> HttpResponseBase:
            handler = handlers[job.handler]
            if arguments[job.handler]:
                return _to_response(job, handler(job.delivery, request, *args, **kwargs))
            return _to_response(job, handler(job.delivery))

        outcome = route.run(job, request, handle)
        return _respond(route, outcome) if isinstance(outcome, Answer) else outcome

    return view


def _async_view(route: Route) -> View:
    handlers = [h if is_async(h) else sync_to_async(_in_transactions(h)) for h in route.handlers]
    arguments = [takes_view_arguments(handler) for handler in route.handlers]

    async def view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # Django's body is a blocking file, even under ASGI.
        job = await sync_to_async(_decide)(route, request)
        if isinstance(job, Answer):
            return _respond(route, job)

        async def handle() -> HttpResponseBase:
            handler = handlers[job.handler]
            if arguments[job.handler]:
                return _to_response(job, await handler(job.delivery, request, *args, **kwargs))
            return _to_response(job, await handler(job.delivery))

        outcome = await route.run_async(job, request, handle)
        return _respond(route, outcome) if isinstance(outcome, Answer) else outcome

    return view


def _decide(route: Route, request: HttpRequest) -> Job | Answer:
    source = route.source
    wh = tenant(source if isinstance(source, Webhook) else _call(source, request))
    if isinstance(wh, Answer):
        return wh
    body = _read_body(request, wh, route.body_timeout)
    if isinstance(body, Answer):
        return body
    if scope := getattr(request, "scope", None):
        headers, target = scope["headers"], asgi_target(scope)
    else:
        headers, target = request.META, wsgi_target(request.META, request.path)
    origin = None
    if wh._needs_url:
        target = with_prefix(request.META.get("SCRIPT_NAME", ""), target)
        origin = f"{request.scheme}://{request.get_host()}"
    outcome = route.receiver.receive(wh, body, headers, request.method or "", target, origin)
    if isinstance(outcome, Answer) and outcome.verification_token and route.on_verification_token:
        _call(route.on_verification_token, outcome.verification_token)
    return outcome


def _call(function: Handler, argument: object) -> object:
    return (async_to_sync(function) if is_async(function) else function)(argument)


def _read_body(request: Any, wh: Webhook, timeout: float) -> bytes | Answer:
    """Reads past DATA_UPLOAD_MAX_MEMORY_SIZE, and reads the chunked bodies that Django drops."""
    environ = request.META
    is_dropped = "wsgi.input" in environ and _wsgi.declared_length(environ) is None
    if hasattr(request, "_body") and (request._body or not is_dropped):
        kept: bytes = request._body
        return kept
    if request._read_started and not is_dropped:
        return Answer.body_consumed(_FIX)
    read = _wsgi.raw_reader(environ) if is_dropped else request.read
    body = _wsgi.read_body(read, environ, wh, timeout)
    if isinstance(body, bytes):
        # Where `request.body` keeps it, so that `request.POST` still works.
        request._body, request._stream = body, BytesIO(body)
    return body


def _in_transactions(handler: Handler) -> Handler:
    exempt = getattr(handler, "_non_atomic_requests", ())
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


def _to_response(job: Job, result: object) -> HttpResponseBase:
    if result is None:
        return HttpResponse(status=job.success_status)
    if not isinstance(result, HttpResponseBase):
        raise WebhookConfigError(
            f"a handler must return None or an HttpResponse, not {type(result).__name__}"
        )
    if result.streaming:
        raise WebhookConfigError(f"a handler cannot stream its response: {UNFINISHED}")
    return result


def _respond(route: Route, answer: Answer) -> HttpResponse:
    route.log(answer.log)
    return HttpResponse(answer.body, status=answer.status, headers=dict(_wsgi.headers_of(answer)))
