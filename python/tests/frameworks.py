"""Each framework behind one face, so that one test can hold every adapter to a rule."""

import asyncio
import contextlib
import functools
import threading
import types
from unittest import mock

import django.http
import django.urls
import fastapi
import flask
import hookstamp.asgi
import hookstamp.django
import hookstamp.flask
import httpx
import starlette.applications
import starlette.responses
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.wsgi import WSGIHandler
from django.test import override_settings
from starlette.middleware.base import BaseHTTPMiddleware

METHODS = ["GET", "HEAD", "POST"]


def as_async(handlers):
    if isinstance(handlers, dict):
        return {pattern: as_async(handler) for pattern, handler in handlers.items()}

    @functools.wraps(handlers)
    async def handler(*args, **kwargs):
        return await asyncio.to_thread(handlers, *args, **kwargs)

    return handler


class Site:
    """`route` takes sync handlers, and makes them async where `is_async` says so.

    `after_views` adds middleware that calls a hook, and sends any response that it returns.
    """

    is_async = False
    number_parameter = "{int:tenant}"

    def __init__(self, cleanup: contextlib.ExitStack):
        self.cleanup = cleanup

    def route(self, path, source, handlers, **options):
        handlers = as_async(handlers) if self.is_async else handlers
        self.add(path, self.adapter.webhook(source, **options)(handlers))

    def post(self, url, body, headers=None):
        return self.request("POST", url, body, headers)

    def request(self, method, url, body=None, headers=None):
        transport = httpx.WSGITransport(self.app, raise_app_exceptions=False)
        with httpx.Client(transport=transport, base_url="http://inside") as client:
            return client.request(method, url, content=body, headers=headers)


class AsgiSite(Site):
    @functools.cached_property
    def loop(self):
        """One loop for all requests, as under a server."""
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        self.cleanup.callback(loop.close)
        self.cleanup.callback(thread.join)
        self.cleanup.callback(loop.call_soon_threadsafe, loop.stop)
        return loop

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(120)

    def request(self, method, url, body=None, headers=None):
        transport = httpx.ASGITransport(self.app, raise_app_exceptions=False)
        client = httpx.AsyncClient(transport=transport, base_url="http://inside")
        return self.run(client.request(method, url, content=body, headers=headers))


class Flask(Site):
    adapter = hookstamp.flask

    @functools.cached_property
    def app(self):
        return flask.Flask(__name__)

    def add(self, path, view):
        self.app.add_url_rule(path.replace("{", "<").replace("}", ">"), path, view, methods=METHODS)

    def response(self, status, text="mine"):
        return flask.Response(text, status)

    def after_views(self, hook):
        self.app.after_request(lambda response: hook() or response)

    def streamed(self, pieces):
        return flask.Response(pieces)

    def path_of(self, request):
        return request.path


class AsyncFlask(Flask):
    is_async = True


class Starlette(AsgiSite):
    adapter = hookstamp.asgi
    number_parameter = "{tenant:int}"

    @functools.cached_property
    def app(self):
        return starlette.applications.Starlette()

    def add(self, path, view):
        self.app.add_route(path, view, methods=METHODS)

    def response(self, status, text="mine"):
        return starlette.responses.Response(text, status)

    def after_views(self, hook):
        async def dispatch(request, call_next):
            response = await call_next(request)
            return hook() or response

        self.app.add_middleware(BaseHTTPMiddleware, dispatch=dispatch)

    def streamed(self, pieces):
        return starlette.responses.StreamingResponse(pieces)

    def path_of(self, request):
        return request.url.path


class FastApi(Starlette):
    is_async = True

    @functools.cached_property
    def app(self):
        return fastapi.FastAPI()

    def add(self, path, view):
        self.app.add_api_route(path, view, methods=METHODS)


class Django(Site):
    adapter = hookstamp.django
    handler_class = WSGIHandler

    def __init__(self, cleanup):
        super().__init__(cleanup)
        self.urls = types.ModuleType("urls")
        self.urls.urlpatterns = []
        cleanup.enter_context(override_settings(ROOT_URLCONF=self.urls))

    @functools.cached_property
    def app(self):
        return self.handler_class()

    def add(self, path, view):
        pattern = path[1:].replace("{", "<").replace("}", ">")
        self.urls.urlpatterns.append(django.urls.path(pattern, view))

    def response(self, status, text="mine"):
        return django.http.HttpResponse(text, status=status)

    def after_views(self, hook):
        def middleware(get_response):
            def respond(request):
                response = get_response(request)
                return hook() or response

            return respond

        self.cleanup.enter_context(mock.patch(f"{__name__}.middleware", middleware, create=True))
        self.cleanup.enter_context(override_settings(MIDDLEWARE=[f"{__name__}.middleware"]))

    def streamed(self, pieces):
        return django.http.StreamingHttpResponse(pieces)

    def path_of(self, request):
        return request.path


class AsyncDjango(Django, AsgiSite):
    is_async = True
    handler_class = ASGIHandler


ALL = [Flask, AsyncFlask, Starlette, FastApi, Django, AsyncDjango]
