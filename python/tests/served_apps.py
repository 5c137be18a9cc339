"""The apps that test_servers.py runs under real servers."""

import contextlib

import frameworks
from conftest import pytest_configure
from hookstamp import Webhook
from support import SECRET

cleanup = contextlib.ExitStack()


def build(framework):
    site = framework(cleanup)
    wh = Webhook(SECRET, scheme="bona-fide", max_body_bytes=200_000)
    site.route("/hooks", wh, lambda delivery: None, body_timeout=100)
    site.route("/impatient", wh, lambda delivery: None, body_timeout=0.3)
    site.route("/large", Webhook(SECRET), lambda delivery: None, body_timeout=100)
    return site.app


def flask_app():
    return build(frameworks.Flask)


def fastapi_app():
    return build(frameworks.FastApi)


def django_app():
    pytest_configure()
    return build(frameworks.Django)
