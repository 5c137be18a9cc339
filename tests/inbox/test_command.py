"""`hookstamp inbox`, on what a Python application has saved."""

import json

import flask
import psycopg
import pytest
from hookstamp import GiveUp, Inbox, Webhook
from hookstamp.flask import webhook

STRIPE = Webhook("whsec_only_for_tests", scheme="stripe")


def open_inbox(db, name="billing"):
    return Inbox((lambda: psycopg.connect(db)) if "://" in db else db, name=name)


def save(inbox, *bodies):
    app = flask.Flask(__name__)
    app.post("/<tenant>")(webhook(STRIPE, inbox, source="stripe"))
    for body in bodies:
        headers = STRIPE.sign_headers(body) | {"X-Trace": "t1"}
        assert app.test_client().post("/acme?a=1", data=body, headers=headers).status_code == 200
    inbox.stop()


def event(id, topic):
    return json.dumps({"id": id, "type": topic}).encode()


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """Entry 1 is done, 2 is dead and 3 is ignored."""
    is_file = request.param == "sqlite"
    db = (
        str(tmp_path / "in.db")
        if is_file
        else request.getfixturevalue("postgres").create_database()
    )
    inbox = open_inbox(db)
    inbox.on("stripe", "good")(lambda delivery: None)

    @inbox.on("stripe", "bad")
    def gives_up(delivery):
        raise GiveUp("no such\ncustomer")

    save(inbox, event("evt_a", "good"), event("evt_b", "bad"), event("1", "\x1b[2Jother"))
    inbox.drain()
    return db


def test_counting_listing_and_showing(command, db):
    def ask(*arguments):
        return json.loads(command("inbox", *arguments, "--json", HOOKSTAMP_INBOX=db))

    assert ask("counts") == {"waiting": 0, "running": 0, "done": 1, "dead": 1, "ignored": 1}
    assert command("inbox", "counts", "--db", db).split()[4:8] == ["done", "1", "dead", "1"]
    assert [it["id"] for it in ask("list")] == ["1", "evt_b", "evt_a"]
    assert [it["id"] for it in ask("list", "--cursor", "3", "--limit", "1")] == ["evt_b"]
    assert ask("list", "--status", "dead") == [ask("show", "2")] == [ask("show", "evt_b")]
    assert (ask("show", "1")["id"], ask("show", "--id", "1")["number"]) == ("evt_a", 3)
    assert ask("show", "2")["body"].encode() == event("evt_b", "bad")

    table = command("inbox", "list", "--db", db)
    assert len(table.splitlines()) == 4
    assert "\x1b" not in table
    page = command("inbox", "show", "2", "--db", db)
    for text in (r"no such\ncustomer", '{"tenant":"acme"}', "x-trace: t1", '| {"id": "evt_b"'):
        assert text in page


def test_retrying_and_deleting(command, db):
    assert command("inbox", "retry", "--db", db, "--status", "dead") == "retried: 1\n"
    assert command("inbox", "delete", "--db", db, "evt_a", "--json") == '{"deleted":1}\n'
    assert "every entry" in command("inbox", "delete", "--db", db, status=2)
    assert "several entries" in command("inbox", "show", "--db", db, status=2)
    assert "no entry" in command("inbox", "show", "1", "--db", db, status=2)
    left = [(entry.id, entry.status) for entry in open_inbox(db).list()]
    assert left == [("1", "ignored"), ("evt_b", "waiting")]


def test_a_done_entry_is_retried_only_when_it_is_asked_for(command, db):
    assert command("inbox", "retry", "--db", db, "--source", "stripe") == "retried: 2\n"
    assert open_inbox(db).counts()["done"] == 1
    assert command("inbox", "retry", "--db", db, "1") == "retried: 1\n"


@pytest.mark.parametrize("action", ["retry", "delete"])
def test_an_entry_that_does_not_exist_is_an_error(command, db, action):
    for entry in ("99", "evt_absent"):
        assert "no entry" in command("inbox", action, "--db", db, entry, status=2)
    assert command("inbox", action, "--db", db, "--source", "absent").endswith(": 0\n")


def test_a_store_with_several_inboxes_needs_a_name(command, db):
    save(open_inbox(db, "shop"), b"\xff")
    for name in ([], ["--name", "shpo"]):
        assert "billing, shop" in command("inbox", "list", "--db", db, *name, status=2)
    (entry,) = json.loads(command("inbox", "list", "--db", db, "--name", "shop", "--json"))
    assert entry["body_base64"] == "/w=="


def test_a_wrong_place_makes_nothing_and_shows_no_password(command, postgres, tmp_path):
    assert "no inbox there" in command("inbox", "counts", "--db", "typo.db", status=2)
    assert list(tmp_path.iterdir()) == []
    assert "no inbox in" in command("inbox", "counts", "--db", postgres.create_database(), status=2)
    absent = f"{postgres.url}/absent".replace("@", ":hidden@")
    assert "hidden" not in command("inbox", "counts", "--db", absent, status=3)


def test_a_role_that_may_not_make_tables_uses_the_printed_ones(command, postgres):
    url = postgres.create_database()
    with psycopg.connect(url) as owner:
        owner.execute(command("inbox", "schema"))
        owner.execute("""
            CREATE ROLE app LOGIN;
            GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app;
            GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO app
        """)
    inbox = open_inbox(url.replace("hookstamp@", "app@"))
    inbox.on("stripe", "*")(lambda delivery: None)
    save(inbox, event("evt_a", "good"))
    assert inbox.drain() == 1
