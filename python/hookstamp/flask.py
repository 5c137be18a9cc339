"""A Flask view that verifies webhooks, skips repeats and loses none."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any, overload

from flask import Flask, Request, current_app, got_request_exception, request_finished
from flask import request as request_proxy
from werkzeug import Response

from . import _wsgi
from ._native import Answer, Job, Webhook, is_success
from ._route import (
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
from ._url import with_prefix, wsgi_target

if TYPE_CHECKING:
    from typing import Unpack

__all__ = ["webhook"]

View = Callable[..., Response]

_UNDO = "hookstamp.undo"

_FIX = (
    "a before_request hook or an extension read request.form or request.stream first: "
    "skip this route there, or call request.get_data() before it"
)


@overload
def webhook(source: Source, /, **options: Unpack[Options]) -> Callable[[Handler], View]: ...
@overload
def webhook(source: Source, handlers: Handlers, /, **options: Unpack[Options]) -> View: ...
def webhook(source: Source, handlers: Handlers | None = None, /, **options: Unpack[Options]) -> Any:
    """Decorates `handler(delivery, **view_args)`, or makes a view of a dict of them by event type.

    `source` is a Webhook, or a function from the request to one. A handler returns None for the
    scheme's success status, or anything that a Flask view may return.
    """
    return view_or_decorator(_make_view, source, handlers, options)


def _make_view(route: Route) -> View:
    route.require_blocking_store()
    if route.has_store:
        got_request_exception.connect(_undo_if_failed)
        request_finished.connect(_undo_if_failed)
    source, receive = route.source, route.receiver.receive
    find_tenant = None if isinstance(source, Webhook) else _blocking(source)
    handlers = [(_blocking(handler), takes_view_arguments(handler)) for handler in route.handlers]
    # Going through the proxy for each attribute would cost more than verifying does.
    current_request: Callable[[], Request] = request_proxy._get_current_object  # type: ignore[attr-defined]
    app_of_request: Callable[[], Flask] = current_app._get_current_object  # type: ignore[attr-defined]

    def decide(request: Request) -> Job | Answer:
        wh = tenant(source if find_tenant is None else find_tenant(request))
        if isinstance(wh, Answer):
            return wh
        body = _read_body(request, wh, route.body_timeout)
        if isinstance(body, Answer):
            return body
        environ = request.environ
        target, origin = wsgi_target(environ, request.root_path + request.path), None
        if wh._needs_url:
            target = with_prefix(request.root_path, target)
            origin = f"{request.scheme}://{request.host}"
        return receive(wh, body, environ, request.method, target, origin)

    def view(*instance: object, **view_args: Any) -> Response:
        request = current_request()
        job = decide(request)
        if isinstance(job, Answer):
            return respond(job)

        def handle() -> Response:
            handler, takes_arguments = handlers[job.handler]
            # `instance` is the `self` of a class-based view.
            wanted = view_args if takes_arguments else {}
            result = handler(*instance, job.delivery, **wanted)
            app = app_of_request()
            if result is None:
                return app.response_class(b"", job.success_status)
            response = app.make_response(result)
            # A streamed body is work still to do, and it could yet fail.
            response.make_sequence()
            return response

        outcome = route.run(job, request, handle, partial(request.environ.__setitem__, _UNDO))
        return respond(outcome) if isinstance(outcome, Answer) else outcome

    def respond(answer: Answer) -> Response:
        if answer.verification_token is not None and route.on_verification_token:
            _blocking(route.on_verification_token)(answer.verification_token)
        route.log(answer.log)
        return current_app.response_class(answer.body, answer.status, _wsgi.headers_of(answer))

    return route.name(view)


def _undo_if_failed(_app: object, response: Response | None = None, **_: object) -> None:
    """An `after_request` hook, such as a commit, can still fail. The retry must then run."""
    if response is None or not is_success(response.status_code):
        undo = request_proxy.environ.pop(_UNDO, None)
        if undo is not None:
            undo()


def _blocking(function: Handler) -> Handler:
    if not is_async(function):
        return function

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await function(*args, **kwargs)

    return lambda *args, **kwargs: current_app.ensure_sync(awaited)(*args, **kwargs)


def _read_body(request: Request, wh: Webhook, timeout: float) -> bytes | Answer:
    state, environ = vars(request), request.environ
    if "stream" not in state and "_cached_data" not in state:
        body = _wsgi.read_body(_wsgi.raw_reader(environ), environ, wh, timeout)
    else:
        body = _read_after_others(request, wh, timeout)
    if isinstance(body, bytes):
        # Where `get_data` keeps it, so that `request.form` and `request.json` still work.
        state["_cached_data"] = body
        state["stream"] = BytesIO(body)
    return body


def _read_after_others(request: Request, wh: Webhook, timeout: float) -> bytes | Answer:
    """Something has been at the stream. It may have kept the bytes, or left them, or eaten them."""
    body: bytes | Answer | None = vars(request).get("_cached_data")
    if body is None:
        length = _wsgi.declared_length(request.environ)
        if length is not None and length > wh.max_body_bytes:
            return Answer.too_large(wh)
        to_the_end = {**request.environ, "CONTENT_LENGTH": ""}
        body = _wsgi.read_body(request.stream.read, to_the_end, wh, timeout)
    if isinstance(body, bytes) and _wsgi.is_short(body, request.environ):
        return Answer.body_consumed(_FIX)
    return body
