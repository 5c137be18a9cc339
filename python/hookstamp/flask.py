"""A Flask view that verifies webhooks, skips repeats and loses none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from io import BytesIO
from typing import Any, Unpack, overload

from flask import Flask, Request, request_finished
from flask.ctx import RequestContext
from flask.globals import request_ctx
from werkzeug import Response

from . import _wsgi
from ._life import Life, run_blocking
from ._native import Answer, Delivery, Job, Refusal, Webhook
from ._route import (
    Handler,
    Handlers,
    Options,
    Route,
    Source,
    is_async,
    takes_view_arguments,
    view_or_decorator,
)
from ._steps import blocking_steps
from ._url import with_prefix, wsgi_target
lazy from ._inbox.frameworks import Frameworks

__all__ = ["webhook"]

type View = Callable[..., Response]

_WATCH = "hookstamp.watch"

# Going through a proxy for each attribute would cost more than verifying does.
_current_context: Callable[[], RequestContext] = request_ctx._get_current_object  # type: ignore[attr-defined]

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

    An Inbox in place of the handlers saves each event for its own handlers.

    `source` is a Webhook, or a function from the request to one. A handler returns None for the
    scheme's success status, or anything that a Flask view may return.
    """
    return view_or_decorator(
        lambda handlers: _make_view(Route(source, handlers, blocking_steps, **options)), handlers
    )


def _make_view(route: Route) -> View:
    source, receiver = route.source, route.receiver
    find_tenant = None if isinstance(source, Webhook) else _blocking(source)
    # Flask runs an async function on another thread, so its transaction has to go there with it.
    handlers = [
        (it if route.database else _blocking(it), takes_view_arguments(it)) for it in route.handlers
    ]
    are_awaited = [is_async(handler) for handler, _ in handlers]
    if route.may_want_final_status:
        request_finished.connect(_note_final_response)

    def decide(request: Request) -> Job | Answer:
        wh = route.tenant(source if find_tenant is None else find_tenant(request))
        if isinstance(wh, Answer):
            return wh
        environ = request.environ
        target, origin = wsgi_target(environ, request.root_path + request.path), None
        if wh._needs_url:
            target = with_prefix(request.root_path, target)
            origin = f"{request.scheme}://{request.host}"
        head = (wh, environ, request.method, target, origin)
        if (answer := receiver.admit(head, _wsgi.declared_length(environ))) is not None:
            return answer
        body = _read_body(request, wh, route.body_timeout)
        if isinstance(body, Refusal):
            return receiver.refuse(wh, body)
        return receiver.receive(head, body, request.headers)

    def view(*instance: object, **view_args: Any) -> Response:
        context = _current_context()
        app, request = context.app, context.request
        job = decide(request)
        if isinstance(job, Answer):
            if job.verification_token is not None and route.on_verification_token:
                _blocking(route.on_verification_token)(job.verification_token)
            route.log(job.log)
            return _to_response(app, job)

        async def handle(delivery: Delivery) -> Response | None:
            handler, takes_arguments = handlers[job.handler]
            # `instance` is the `self` of a class-based view.
            wanted = view_args if takes_arguments else {}
            result = handler(*instance, delivery, **wanted)
            if are_awaited[job.handler]:
                result = await result
            return None if result is None else _own_response(app, result)

        life = route.begin(job, request, view_args, ((None, value) for value in view_args.values()))
        watch = _Watch(life, context) if job.wants_final_status else None
        if are_awaited[job.handler]:
            outcome: Response | Answer = app.ensure_sync(life.run)(handle)
        else:
            outcome = run_blocking(life.run(handle))
        response = _to_response(app, outcome) if isinstance(outcome, Answer) else outcome
        if watch is not None:
            watch.until_torn_down(response.status_code, route.has_users_own_store)
        return response

    if route.saving is not None:
        vars(view)["required_methods"] = _Registration(route.saving.frameworks)
    return route.name(view)


class _Registration:
    """Tells an inbox which app its handlers belong to, also in a worker that serves no request.

    Flask has no hook for a new route, but `add_url_rule` iterates over a view's `required_methods`.
    """

    def __init__(self, frameworks: Frameworks) -> None:
        self._frameworks = frameworks

    def __iter__(self) -> Iterator[str]:
        if isinstance(app := sys._getframe(1).f_locals.get("self"), Flask):
            self._frameworks.flask_app = app
        return iter(())


class _Watch:
    """Reports the status once `after_request` and teardown functions can no longer fail."""

    def __init__(self, life: Life, context: RequestContext) -> None:
        self.life, self.status, self._context = life, 500, context
        context.request.environ[_WATCH] = self

    def until_torn_down(self, status: int, needs_app_context: bool) -> None:
        self.status, self._needs_app_context = status, needs_app_context
        # Flask signals nothing when a teardown function raises, so this request's `pop` is wrapped.
        vars(self._context)["pop"] = self._pop

    def _pop(self, error: BaseException | None = None) -> None:
        context = self._context
        del vars(context)["pop"], context.request.environ[_WATCH]
        try:
            context.pop(error)
        except BaseException as teardown_error:
            error = teardown_error
            raise
        finally:
            report = self.life.sending(self.status) if error is None else self.life.fail(error)
            with context.app.app_context() if self._needs_app_context else nullcontext():
                run_blocking(report)


def _note_final_response(_app: object, response: Response) -> None:
    watch: _Watch | None = _current_context().request.environ.get(_WATCH)
    if watch is not None:
        if (amended := watch.life.job.amend(response.status_code)) is not None:
            response.status_code, response.headers["retry-after"] = amended
        watch.status = response.status_code


def _to_response(app: Flask, answer: Answer) -> Response:
    response = app.response_class(answer.body, answer.status)
    # Werkzeug has given it one of its own.
    del response.headers["content-type"]
    for name, value in _wsgi.headers_of(answer):
        response.headers[name] = value
    return response


def _own_response(app: Flask, result: Any) -> Response:
    response = app.make_response(result)
    # A streamed body is work still to do, and it could yet fail.
    response.make_sequence()
    # Supabase, for one, takes a 204 with a content type for a failure.
    if response.status_code == 204:
        del response.headers["content-type"]
    return response


def _blocking(function: Handler) -> Handler:
    if not is_async(function):
        return function

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await function(*args, **kwargs)

    return lambda *args, **kwargs: _current_context().app.ensure_sync(awaited)(*args, **kwargs)


def _read_body(request: Request, wh: Webhook, timeout: float) -> bytes | Refusal:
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


def _read_after_others(request: Request, wh: Webhook, timeout: float) -> bytes | Refusal:
    """Something has been at the stream. It may have kept the bytes, or left them, or eaten them."""
    body: bytes | Refusal | None = vars(request).get("_cached_data")
    if body is None:
        to_the_end = {**request.environ, "CONTENT_LENGTH": ""}
        body = _wsgi.read_body(request.stream.read, to_the_end, wh, timeout)
    if isinstance(body, bytes) and _wsgi.is_short(body, request.environ):
        return Refusal.consumed(_FIX)
    return body
