"""A FastAPI or Starlette endpoint that verifies webhooks, skips repeats and loses none."""

import inspect
from annotationlib import Format
from collections.abc import Awaitable, Callable
from inspect import Parameter
from typing import Any, Unpack, overload

from anyio import from_thread
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from . import _asgi_watch
from ._asgi_body import declared_length, read_body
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
    view_or_decorator,
)
from ._steps import async_steps
from ._url import asgi_target, with_prefix

__all__ = ["webhook"]

type Endpoint = Callable[..., Awaitable[Response]]


@overload
def webhook(source: Source, /, **options: Unpack[Options]) -> Callable[[Handler], Endpoint]: ...
@overload
def webhook(source: Source, handlers: Handlers, /, **options: Unpack[Options]) -> Endpoint: ...
def webhook(source: Source, handlers: Handlers | None = None, /, **options: Unpack[Options]) -> Any:
    """Decorates `handler(delivery, ...)`, or makes an endpoint of a dict of them by event type.

    An Inbox in place of the handlers saves each event for its own handlers.

    `source` is a Webhook, or a function from the request to one. After the delivery, a handler may
    name `request`, path parameters and FastAPI dependencies. It returns None for the scheme's
    success status, a Response, or data to send as JSON.
    """
    return view_or_decorator(
        lambda handlers: _make_endpoint(Route(source, handlers, async_steps, **options)), handlers
    )


def _make_endpoint(route: Route) -> Endpoint:
    # A blocking handler and its transaction stay on one thread, as sqlite3 and Django require.
    take_thread = [route.database is not None and not is_async(it) for it in route.handlers]
    handlers = [
        (_on_its_thread(it) if takes_thread else _awaitable(it), _parameters(it))
        for it, takes_thread in zip(route.handlers, take_thread, strict=True)
    ]
    source, receiver = route.source, route.receiver
    find_tenant = None if isinstance(source, Webhook) else _awaitable(source)
    if route.may_want_final_status:
        _asgi_watch.install()

    async def decide(request: Request) -> Job | Answer:
        wh = route.tenant(source if find_tenant is None else await find_tenant(request))
        if isinstance(wh, Answer):
            return wh
        scope = request.scope
        target, origin = asgi_target(scope), None
        if wh._needs_url:
            target = with_prefix(scope.get("root_path", ""), target)
            origin = f"{request.url.scheme}://{request.url.netloc}"
        head = (wh, scope["headers"], scope["method"], target, origin)
        length = declared_length(request)
        if (answer := receiver.admit(head, length)) is not None:
            return answer
        body = await read_body(request, length, wh, route.body_timeout)
        if isinstance(body, Refusal):
            return receiver.refuse(wh, body)
        return receiver.receive(head, body, request.headers)

    async def endpoint(request: Request, **injected: Any) -> Response:
        job = await decide(request)
        if isinstance(job, Answer):
            if job.verification_token is not None and route.on_verification_token:
                await _awaitable(route.on_verification_token)(job.verification_token)
            route.log(job.log)
            return _to_response(job)

        async def handle(delivery: Delivery) -> Response | None:
            handler, parameters = handlers[job.handler]
            arguments = _arguments(parameters, request, injected) if parameters else {}
            return _own_response(job, await handler(delivery, **arguments), injected)

        parameters = ((it, injected.get(name, it)) for name, it in request.path_params.items())
        life = route.begin(job, request, request.path_params, parameters)
        is_settled_later = not job.wants_final_status or _asgi_watch.watch(request.scope, life)
        if take_thread[job.handler]:
            outcome = await run_in_threadpool(lambda: run_blocking(life.run(handle)))
        else:
            outcome = await life.run(handle, on_loop=True)
        response = _to_response(outcome) if isinstance(outcome, Answer) else outcome
        if not is_settled_later:
            await life.sending(response.status_code)
        return response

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


def _on_its_thread(function: Handler) -> Callable[..., Awaitable[Any]]:
    async def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        return from_thread.run(_result_of, result) if inspect.isawaitable(result) else result

    return call


async def _result_of[T](awaitable: Awaitable[T]) -> T:
    return await awaitable


def _parameters(handler: Handler) -> list[Parameter]:
    """What the handler names after the delivery."""
    try:
        signature = inspect.signature(handler, eval_str=True)
    except NameError:
        # An annotation that only a type checker imports; FastAPI resolves those that it needs.
        signature = inspect.signature(handler, annotation_format=Format.FORWARDREF)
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


def _to_response(answer: Answer) -> Response:
    return Response(answer.body, answer.status, dict(answer.headers))


def _own_response(job: Job, result: object, injected: dict[str, Any]) -> Response | None:
    if isinstance(result, StreamingResponse):
        raise WebhookConfigError(f"a handler cannot stream its response: {UNFINISHED}")
    if isinstance(result, Response):
        return result
    response: Response | None = None if result is None else JSONResponse(_jsonable(result))
    # FastAPI lets a handler set the status and headers on a `response: Response` parameter.
    for value in injected.values():
        if isinstance(value, Response):
            response = response or _to_response(job.success)
            response.status_code = value.status_code or response.status_code
            response.raw_headers.extend(value.raw_headers)
    return response


def _jsonable(result: object) -> object:
    try:
        from fastapi.encoders import jsonable_encoder
    except ImportError:
        return result
    return jsonable_encoder(result)
