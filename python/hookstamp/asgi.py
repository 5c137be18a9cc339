"""A FastAPI or Starlette endpoint that verifies webhooks, skips repeats and loses none."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from inspect import Parameter
from typing import TYPE_CHECKING, Any, overload

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from ._native import Answer, Job, Webhook, WebhookConfigError
from ._route import (
    UNFINISHED,
    Handler,
    Handlers,
    Options,
    Route,
    Source,
    is_async,
    tenant,
    view_or_decorator,
)
from ._url import asgi_target, with_prefix

if TYPE_CHECKING:
    from typing import Unpack

__all__ = ["webhook"]

Endpoint = Callable[..., Awaitable[Response]]

_FIX = (
    "a middleware, a dependency or a Form parameter read the request's stream first: "
    "skip this route there, or await request.body() before it"
)


@overload
def webhook(source: Source, /, **options: Unpack[Options]) -> Callable[[Handler], Endpoint]: ...
@overload
def webhook(source: Source, handlers: Handlers, /, **options: Unpack[Options]) -> Endpoint: ...
def webhook(source: Source, handlers: Handlers | None = None, /, **options: Unpack[Options]) -> Any:
    """Decorates `handler(delivery, ...)`, or makes an endpoint of a dict of them by event type.

    `source` is a Webhook, or a function from the request to one. After the delivery, a handler may
    name `request`, path parameters and FastAPI dependencies. It returns None for the scheme's
    success status, a Response, or data to send as JSON.
    """
    return view_or_decorator(_make_endpoint, source, handlers, options)


def _make_endpoint(route: Route) -> Endpoint:
    handlers = [(_awaitable(handler), _parameters(handler)) for handler in route.handlers]
    source = route.source
    find_tenant = None if isinstance(source, Webhook) else _awaitable(source)

    async def decide(request: Request) -> Job | Answer:
        wh = tenant(source if find_tenant is None else await find_tenant(request))
        if isinstance(wh, Answer):
            return wh
        body = await _read_body(request, wh, route.body_timeout)
        if isinstance(body, Answer):
            return body
        scope = request.scope
        target, origin = asgi_target(scope), None
        if wh._needs_url:
            target = with_prefix(scope.get("root_path", ""), target)
            origin = f"{request.url.scheme}://{request.url.netloc}"
        return route.receiver.receive(wh, body, scope["headers"], scope["method"], target, origin)

    async def endpoint(request: Request, **injected: Any) -> Response:
        job = await decide(request)
        if isinstance(job, Answer):
            return await respond(job)

        async def handle() -> Response:
            handler, parameters = handlers[job.handler]
            arguments = _arguments(parameters, request, injected) if parameters else {}
            return _to_response(job, await handler(job.delivery, **arguments), injected)

        outcome = await route.run_async(job, request, handle)
        return await respond(outcome) if isinstance(outcome, Answer) else outcome

    async def respond(answer: Answer) -> Response:
        if answer.verification_token is not None and route.on_verification_token:
            await _awaitable(route.on_verification_token)(answer.verification_token)
        route.log(answer.log)
        return Response(answer.body, answer.status, dict(answer.headers))

    named: Any = route.name(endpoint)
    named.__signature__ = _signature([p for _, parameters in handlers for p in parameters])
    return endpoint


def _awaitable(function: Handler) -> Callable[..., Awaitable[Any]]:
    if is_async(function):
        return function

    async def in_thread(*args: Any, **kwargs: Any) -> Any:
        result = await run_in_threadpool(function, *args, **kwargs)
        return await result if inspect.isawaitable(result) else result

    return in_thread


def _parameters(handler: Handler) -> list[Parameter]:
    """What the handler names after the delivery."""
    try:
        signature = inspect.signature(handler, eval_str=True)
    except NameError:
        # An annotation that only a type checker imports; FastAPI resolves those that it needs.
        signature = inspect.signature(handler)
    except ValueError:
        return []
    named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    return [p for p in list(signature.parameters.values())[1:] if p.kind in named]


def _is_request(parameter: Parameter) -> bool:
    return parameter.name == "request" or parameter.annotation is Request


def _signature(parameters: list[Parameter]) -> inspect.Signature:
    """What FastAPI is to supply: the request, and whatever any handler names."""
    wanted: dict[str, Parameter] = {}
    for parameter in parameters:
        if _is_request(parameter):
            continue
        parameter = parameter.replace(kind=Parameter.KEYWORD_ONLY)
        if repr(wanted.setdefault(parameter.name, parameter)) != repr(parameter):
            raise WebhookConfigError(
                f"two handlers declare `{parameter.name}` differently: rename one of them"
            )
    request = Parameter("request", Parameter.POSITIONAL_OR_KEYWORD, annotation=Request)
    return inspect.Signature([request, *wanted.values()], return_annotation=Response)


def _arguments(
    parameters: list[Parameter], request: Request, injected: dict[str, Any]
) -> dict[str, Any]:
    available = request.path_params | injected
    return {
        p.name: request if _is_request(p) else available[p.name]
        for p in parameters
        if _is_request(p) or p.name in available
    }


async def _read_body(request: Request, wh: Webhook, timeout: float) -> bytes | Answer:
    if hasattr(request, "_body"):
        return request._body
    limit = wh.max_body_bytes
    declared = request.headers.get("content-length", "")
    length = int(declared) if declared.isdecimal() and len(declared) < 20 else None
    if length is not None and length > limit:
        return Answer.too_large(wh)
    if request._stream_consumed:
        return Answer.body_consumed(_FIX)
    pieces, size, more = [], 0, True
    with anyio.move_on_after(timeout) as deadline:
        while more:
            message = await request.receive()
            if message["type"] != "http.request":
                return Answer.body_incomplete()
            piece, more = message.get("body", b""), message.get("more_body", False)
            size += len(piece)
            if size > limit:
                return Answer.too_large(wh)
            pieces.append(piece)
    if deadline.cancelled_caught:
        return Answer.body_timed_out()
    # A server reports a body cut short as a disconnect, so a middleware took what is missing.
    if length is not None and size < length:
        return Answer.body_consumed(_FIX)
    # Where `request.body()` keeps it, so that `request.json()` and `request.form()` still work.
    request._body = b"".join(pieces)
    return request._body


def _to_response(job: Job, result: object, injected: dict[str, Any]) -> Response:
    if isinstance(result, StreamingResponse):
        raise WebhookConfigError(f"a handler cannot stream its response: {UNFINISHED}")
    if isinstance(result, Response):
        return result
    if result is None:
        response = Response(status_code=job.success_status)
    else:
        response = JSONResponse(_jsonable(result))
    # FastAPI lets a handler set the status and headers on a `response: Response` parameter.
    for value in injected.values():
        if isinstance(value, Response):
            response.status_code = value.status_code or response.status_code
            response.raw_headers.extend(value.raw_headers)
    return response


def _jsonable(result: object) -> object:
    try:
        from fastapi.encoders import jsonable_encoder
    except ImportError:
        return result
    return jsonable_encoder(result)
