import io

import flask
import flask.views
import pytest
from hookstamp import Webhook
from hookstamp.flask import webhook
from support import BODY, SECRET, signed
from twilio.request_validator import RequestValidator
from werkzeug.middleware.proxy_fix import ProxyFix

wh = Webhook(SECRET, scheme="bona-fide")
FORM, FORM_TYPE = b"text=a+b%21", "application/x-www-form-urlencoded"


@pytest.fixture
def app():
    return flask.Flask(__name__)


def post(app, body, content_type="application/json", path="/hooks"):
    return app.test_client().post(path, data=body, headers=signed(body), content_type=content_type)


def test_the_request_is_still_readable_in_the_handler(app):
    @app.post("/hooks")
    @webhook(wh)
    def read_again(delivery):
        request = flask.request
        assert request.stream.read() == request.get_data() == delivery.body
        return request.json if request.is_json else request.form.to_dict()

    assert post(app, FORM, FORM_TYPE).json == {"text": "a b!"}
    assert post(app, BODY).json["data"] == {"n": 1}


@pytest.mark.parametrize(
    ("earlier", "body", "content_type", "status"),
    [
        (lambda request: request.json, BODY, "application/json", 204),
        (lambda request: request.form, BODY, "application/json", 204),
        (lambda request: (request.get_data(), request.form), FORM, FORM_TYPE, 204),
        (lambda request: request.form, FORM, FORM_TYPE, 500),
        (lambda request: request.data, FORM, FORM_TYPE, 500),
        (lambda request: request.stream.read(3), BODY, "application/json", 500),
        (lambda request: request.get_json(cache=False), BODY, "application/json", 500),
    ],
)
def test_an_earlier_reader_is_harmless_or_named(app, caplog, earlier, body, content_type, status):
    @app.before_request
    def read_first():
        earlier(flask.request)

    app.post("/hooks")(webhook(wh, lambda delivery: None))
    assert post(app, body, content_type).status_code == status
    assert ("request.get_data()" in caplog.text) == (status == 500)


def test_a_wsgi_middleware_that_ate_the_body_is_named(app, caplog):
    app.post("/hooks")(webhook(wh, lambda delivery: None))
    inner = app.wsgi_app

    def greedy(environ, start_response):
        environ["wsgi.input"].read()
        return inner(environ, start_response)

    app.wsgi_app = greedy
    assert post(app, BODY).status_code == 500
    assert "wsgi.input" in caplog.text


def test_the_webhooks_limit_replaces_the_apps(app):
    app.config["MAX_CONTENT_LENGTH"] = 10
    app.post("/hooks")(webhook(wh, lambda delivery: None))
    assert post(app, BODY).status_code == 204


def test_reading_stops_at_the_limit(app):
    app.post("/hooks")(webhook(Webhook(SECRET, max_body_bytes=1000), lambda delivery: None))
    stream = io.BytesIO(bytes(1_000_000))
    chunked = {"wsgi.input": stream, "wsgi.input_terminated": True, "CONTENT_LENGTH": ""}
    answer = app.test_client().post("/hooks", headers=signed(), environ_overrides=chunked)
    assert answer.status_code == 413
    assert stream.tell() == 1001


def test_a_chunked_body_that_the_server_withholds_is_no_mismatch(app):
    app.post("/hooks")(webhook(wh, lambda delivery: None))
    headers = signed() | {"Transfer-Encoding": "chunked"}
    assert app.test_client().post("/hooks", data=BODY, headers=headers).text == "body_incomplete"


def test_views_keep_their_names_and_arguments(app):
    @app.post("/hooks/<tenant>")
    @webhook(wh)
    def named(delivery, tenant):
        return flask.url_for("named", tenant=tenant)

    class Hooks(flask.views.MethodView):
        @webhook(wh)
        def post(self, delivery):
            return delivery.id

    app.add_url_rule("/class", view_func=Hooks.as_view("class"))
    for path in ("/one", "/two"):
        app.post(path)(webhook(wh, {"*": lambda delivery: delivery.event_type}))
    answers = [post(app, BODY, path=path).text for path in ("/hooks/acme", "/class", "/two")]
    assert answers == ["/hooks/acme", "msg_1", "envelope.completed"]


@pytest.mark.parametrize("failure", [SystemExit(1), KeyboardInterrupt()])
def test_a_worker_that_is_told_to_stop_releases_its_claim(app, database, failure):
    failures = [failure]

    @app.post("/hooks")
    @webhook(wh, store=database)
    def interrupted(delivery):
        if failures:
            raise failures.pop()
        return "ran"

    with pytest.raises(type(failure)):
        post(app, BODY)
    assert post(app, BODY).text == "ran"


def test_forwarded_headers_count_once_the_app_trusts_them(app):
    app.wsgi_app = ProxyFix(app.wsgi_app, x_proto=1, x_host=1, x_prefix=1)
    app.post("/sms")(webhook(Webhook("token", scheme="twilio"), lambda delivery: "ran"))
    url = "https://hooks.example/api/sms?a=1"
    headers = {
        "X-Twilio-Signature": RequestValidator("token").compute_signature(url, {"text": "a b!"}),
        "X-Forwarded-Proto": "https",
        "X-Forwarded-Host": "hooks.example",
        "X-Forwarded-Prefix": "/api",
    }
    client = app.test_client()
    assert client.post("/sms?a=1", data=FORM, headers=headers, content_type=FORM_TYPE).text == "ran"


@pytest.mark.parametrize("failure", ["raises", "answers 503"])
def test_the_retry_runs_when_an_after_request_hook_fails(app, tmp_path, failure):
    runs = []
    app.post("/hooks")(webhook(wh, lambda delivery: runs.append(1), store=tmp_path / "hooks.db"))

    @app.after_request
    def commit(response):
        if len(runs) > 1:
            return response
        if failure == "raises":
            raise ConnectionError("the commit failed")
        return flask.Response(status=503)

    client, headers = app.test_client(), signed(BODY)
    statuses = [client.post("/hooks", data=BODY, headers=headers).status_code for _ in range(3)]
    assert statuses == [500 if failure == "raises" else 503, 204, 204]
    assert len(runs) == 2
