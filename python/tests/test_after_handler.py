"""A store's record follows what each framework does once the handler has returned."""

from typing import Annotated

import fastapi
import flask
import frameworks
import hookstamp.asgi
import hookstamp.flask
import pytest
from hookstamp import Webhook
from support import BODY, SECRET, run_python, signed

wh = Webhook(SECRET, scheme="bona-fide")


class Ledger:
    """Its first commit fails."""

    def __init__(self):
        self.runs, self.commits = 0, 0

    def handle(self, delivery):
        self.runs += 1

    def commit(self, *_):
        self.commits += 1
        if self.commits == 1:
            raise OSError("the commit failed")


@pytest.fixture
def ledger():
    return Ledger()


def three_tries(site, path="/hooks"):
    return [site.post(path, BODY, signed()).status_code for _ in range(3)]


@pytest.mark.parametrize("hook", ["teardown_request", "teardown_appcontext"])
def test_a_flask_teardown_function_that_fails(ledger, database, hook):
    app = flask.Flask(__name__)
    getattr(app, hook)(ledger.commit)
    app.post("/hooks")(hookstamp.flask.webhook(wh, ledger.handle, store=database))

    def post():
        return app.test_client().post("/hooks", data=BODY, headers=signed()).status_code

    with pytest.raises(OSError, match="the commit failed"):
        post()
    assert (post(), post(), ledger.runs) == (204, 204, 2)


@pytest.mark.parametrize(("scope", "first_status"), [("function", 500), ("request", 204)])
def test_a_fastapi_dependency_that_fails(make_site, ledger, database, scope, first_status):
    api = make_site(frameworks.FastApi)

    def transaction():
        yield
        ledger.commit()

    @api.app.post("/hooks")
    @hookstamp.asgi.webhook(wh, store=database)
    def receive(delivery, _: Annotated[None, fastapi.Depends(transaction, scope=scope)]):
        ledger.handle(delivery)

    assert (three_tries(api), ledger.runs) == ([first_status, 204, 204], 2)


def test_a_routers_dependency_that_fails_in_a_mounted_app(make_site, ledger, database):
    def transaction():
        yield
        ledger.commit()

    inner = fastapi.FastAPI(dependencies=[fastapi.Depends(transaction, scope="function")])
    inner.post("/hooks")(hookstamp.asgi.webhook(wh, ledger.handle, store=database))
    site = make_site(frameworks.Starlette)
    site.app.mount("/api", inner)
    assert (three_tries(site, "/api/hooks"), ledger.runs) == ([500, 204, 204], 2)


def test_a_background_task_that_fails_lets_a_redelivery_run(make_site, ledger, database, caplog):
    api = make_site(frameworks.FastApi)

    @api.app.post("/hooks")
    @hookstamp.asgi.webhook(wh, store=database)
    def receive(delivery, tasks: fastapi.BackgroundTasks):
        ledger.handle(delivery)
        tasks.add_task(ledger.commit)

    assert (three_tries(api), ledger.runs) == ([204, 204, 204], 2)
    assert "failed after its 2xx was sent" in caplog.text


def test_django_middleware_that_fails_in_a_processs_first_request(tmp_path):
    """Django imports the URLs, and so makes the route, during that request."""
    (tmp_path / "shop.py").write_text(
        f"""
from django.urls import path
from hookstamp import Webhook
from hookstamp.django import webhook

runs = []
view = webhook(Webhook({SECRET!r}), runs.append, store={str(tmp_path / "hooks.db")!r})
urlpatterns = [path("hooks", view)]
"""
    )
    program = """
        import sys

        import django.conf
        from support import BODY, signed

        faults = [OSError("the commit failed")]

        def commit(get_response):
            def respond(request):
                response = get_response(request)
                if faults:
                    raise faults.pop()
                return response

            return respond

        sys.path.append(sys.argv[1])
        django.conf.settings.configure(
            ALLOWED_HOSTS=["*"], MIDDLEWARE=["__main__.commit"], ROOT_URLCONF="shop"
        )
        import httpx
        from django.core.wsgi import get_wsgi_application

        client = httpx.Client(transport=httpx.WSGITransport(get_wsgi_application()))
        for _ in range(3):
            print(client.post("http://inside/hooks", content=BODY, headers=signed()).status_code)
        print(len(sys.modules["shop"].runs))
    """
    assert run_python(program, str(tmp_path)).split() == ["500", "204", "204", "2"]
