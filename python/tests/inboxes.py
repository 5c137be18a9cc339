"""Inboxes, and events to put in them."""

import contextlib
import itertools
import json
import sqlite3
import uuid

import flask
import psycopg
from hookstamp import Inbox, Webhook
from hookstamp.flask import webhook
from local_servers import wait_until

STRIPE = Webhook("whsec_only_for_tests", scheme="stripe")

_numbers = itertools.count(1)


def event(id=None, topic="invoice.paid"):
    """A Stripe request's body and headers."""
    body = json.dumps({"id": id or f"evt_{next(_numbers)}", "type": topic}).encode()
    return body, STRIPE.sign_headers(body)


def send(inbox, *ids, topic="invoice.paid", source="stripe", status=200):
    app = flask.Flask(__name__)
    app.post("/")(webhook(STRIPE, inbox, source=source))
    for id in ids:
        body, headers = event(id, topic)
        assert (
            app.test_client().post("/", data=body, headers=headers).status_code // 100
            == status // 100
        )


def counts(inbox):
    return {status: count for status, count in inbox.counts().items() if count}


def until_counts(inbox, **expected):
    wait_until(lambda: counts(inbox) == expected, f"the counts to be {expected}", 60)


class Maker(contextlib.ExitStack):
    def __init__(self, folder, url):
        super().__init__()
        self.url, self.name = url, uuid.uuid4().hex
        self.where = folder / "inbox.db" if url is None else lambda: psycopg.connect(url)

    def __call__(self, **options):
        inbox = Inbox(self.where, **{"name": self.name} | options)
        self.callback(inbox.stop, 60)
        return inbox

    @contextlib.contextmanager
    def locked(self):
        if self.url is not None:
            with self.where() as rival:
                rival.execute("LOCK hookstamp_inbox")
                yield
            return
        with contextlib.closing(sqlite3.connect(self.where, timeout=60)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            yield
