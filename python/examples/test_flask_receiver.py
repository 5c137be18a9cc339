"""Tests of the example receiver, as its owner would write them."""

import importlib
import json
import sys
from contextlib import closing

import pytest
from hookstamp import Webhook, generate_secret
from hookstamp.testing import signed_event

NEW_SECRET, OLD_SECRET = generate_secret(), generate_secret()
sender = Webhook(NEW_SECRET, scheme="bona-fide")


@pytest.fixture
def receiver(tmp_path, monkeypatch):
    monkeypatch.setenv("DATA_DIR", str(tmp_path))
    monkeypatch.setenv("BONA_FIDE_SECRETS", f"{NEW_SECRET} {OLD_SECRET}")
    sys.modules.pop("flask_receiver", None)
    return importlib.import_module("flask_receiver")


def post(receiver, body, headers):
    return receiver.app.test_client().post("/hooks/bona-fide", data=body, headers=headers)


def rows(receiver, query):
    with closing(receiver.connect()) as database:
        return database.execute(query).fetchall()


def test_an_event_is_handled_once(receiver):
    client = receiver.app.test_client()
    event = signed_event(receiver.bona_fide, "envelope.completed")
    for _ in range(2):
        response = client.post("/hooks/bona-fide", data=event.body, headers=event.headers)
        assert response.status_code == 204
    receiver.inbox.drain()
    assert receiver.inbox.counts()["done"] == 1
    assert rows(receiver, "SELECT status FROM envelopes") == [("completed",)]


@pytest.mark.parametrize(
    ("secret", "status", "warned"),
    [(NEW_SECRET, 204, False), (OLD_SECRET, 204, True), (generate_secret(), 400, False)],
    ids=["new", "old", "unknown"],
)
def test_both_secrets_work_during_a_rotation(receiver, caplog, secret, status, warned):
    event = signed_event(Webhook(secret, scheme="bona-fide"), "envelope.completed")
    assert post(receiver, event.body, event.headers).status_code == status
    receiver.inbox.drain()
    assert ("old secret" in caplog.text) == warned


def test_a_late_event_does_not_undo_a_newer_one(receiver):
    for status, created_at in [("completed", "12:05:00"), ("ready", "12:00:00")]:
        sample = signed_event(sender, f"envelope.{status}")
        event = json.loads(sample.body) | {"createdAt": f"2026-09-01T{created_at}.000Z"}
        event["data"]["envelope"] |= {"id": "env_1", "status": status}
        body = json.dumps(event)
        assert post(receiver, body, sender.sign_headers(body)).status_code == 204
        receiver.inbox.drain()
    assert rows(receiver, "SELECT id, status FROM envelopes") == [("env_1", "completed")]


def test_a_failing_event_stays_and_holds_up_no_other(receiver):
    broken = signed_event(sender, "envelope.ready", {"envelope": None})
    for event in (broken, signed_event(sender, "envelope.completed")):
        post(receiver, event.body, event.headers)
    receiver.inbox.drain()
    assert [entry.id for entry in receiver.inbox.list(status="waiting")] == [broken.id]
    assert rows(receiver, "SELECT status FROM envelopes") == [("completed",)]
