"""The route that ROUTE names, in each framework. Each reads the body, parses it and counts it."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

import hookstamp.asgi
import hookstamp.django
import hookstamp.flask
import redis
import redis.asyncio
import standardwebhooks
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from flask import Flask, request
from hookstamp import Delivery, Webhook
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

SECRET, FOLDER, REDIS_URL, ROUTE = map(
    os.environ.__getitem__, ("SECRET", "FOLDER", "REDIS_URL", "ROUTE")
)
ours, theirs = Webhook(SECRET, scheme="bona-fide"), standardwebhooks.Webhook(SECRET)
handled = 0
urlpatterns: list[URLPattern] = []


def count(event: Any) -> None:
    global handled
    handled += event["type"] == "envelope.completed"


def handle(delivery: Delivery) -> None:
    count(delivery.json())


def handle_by_hand(body: bytes, headers: Callable[[], Any]) -> None:
    count(json.loads(body) if ROUTE == "bare" else theirs.verify(body, dict(headers())))


def adapter_options(redis_client: object) -> Mapping[str, Any] | None:
    """None on a route without an adapter."""
    options: dict[str, dict[str, Any]] = {
        "adapter": {},
        "sqlite": {"store": f"{FOLDER}/fresh.db"},
        "million": {"store": f"{FOLDER}/million.db"},
        "redis": {"store": redis_client, "scope": "bench"},
    }
    return options.get(ROUTE)


def flask_app() -> Flask:
    def by_hand() -> tuple[str, int]:
        handle_by_hand(request.get_data(), lambda: request.headers)
        return "", 204

    options = adapter_options(redis.Redis.from_url(REDIS_URL))
    view: Any = by_hand if options is None else hookstamp.flask.webhook(ours, handle, **options)
    app = Flask(__name__)
    app.post("/hooks")(view)
    app.get("/handled")(lambda: str(handled))
    return app


def django_app() -> object:
    def by_hand(request: HttpRequest) -> HttpResponse:
        handle_by_hand(request.body, lambda: request.headers)
        return HttpResponse(status=204)

    settings.configure(ALLOWED_HOSTS=["*"], ROOT_URLCONF=__name__)
    options = adapter_options(redis.Redis.from_url(REDIS_URL))
    view = by_hand if options is None else hookstamp.django.webhook(ours, handle, **options)
    urlpatterns.extend([path("hooks", view), path("handled", lambda _: HttpResponse(handled))])
    return get_wsgi_application()


def starlette_app() -> Starlette:
    async def by_hand(request: Request) -> Response:
        handle_by_hand(await request.body(), lambda: request.headers)
        return Response(status_code=204)

    async def handle_on_loop(delivery: Delivery) -> None:
        handle(delivery)

    options = adapter_options(redis.asyncio.Redis.from_url(REDIS_URL))
    view = by_hand if options is None else hookstamp.asgi.webhook(ours, handle_on_loop, **options)
    total = Route("/handled", lambda _: Response(str(handled)))
    return Starlette(routes=[Route("/hooks", view, methods=["POST"]), total])
