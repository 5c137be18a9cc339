"""An inbox's handlers and Flask-SQLAlchemy's session."""

import sqlite3
from types import SimpleNamespace

import flask
import flask_sqlalchemy
import pytest
from hookstamp import Inbox
from hookstamp.flask import webhook
from inboxes import STRIPE, counts, send


@pytest.fixture
def shop(request, tmp_path):
    """An app whose table holds the row "old". The parameter is its engine's options."""
    app = flask.Flask(__name__)
    app.config["SQLALCHEMY_DATABASE_URI"] = f"sqlite:///{tmp_path}/app.db"
    db = flask_sqlalchemy.SQLAlchemy(app, engine_options=getattr(request, "param", {}))

    class Row(db.Model):
        name = db.Column(db.String, primary_key=True)

    def handle(handler, **options):
        inbox = Inbox(tmp_path / "inbox.db", retry=[], **options)
        app.post("/")(webhook(STRIPE, inbox))
        inbox.on("stripe", "*")(handler)
        send(Inbox(tmp_path / "inbox.db"), None)
        inbox.drain()
        with app.app_context():
            return inbox.list()[0], sorted(row.name for row in Row.query)

    with app.app_context():
        db.create_all()
        db.session.add(Row(name="old"))
        db.session.commit()
        engine = db.engine
    yield SimpleNamespace(app=app, session=db.session, Row=Row, handle=handle)
    engine.dispose()


def add(shop):
    shop.session.add(shop.Row(name="new"))


def add_and_query(shop):
    add(shop)
    shop.Row.query.count()


def change(shop):
    shop.Row.query.one().name = "new"


def delete(shop):
    shop.session.delete(shop.Row.query.one())


def update_in_bulk(shop):
    shop.Row.query.update({"name": "new"})


@pytest.mark.parametrize("write", [add, add_and_query, change, delete, update_in_bulk])
def test_a_write_that_nothing_commits_is_a_failure(shop, write):
    entry, rows = shop.handle(lambda delivery: write(shop))
    assert (entry.status, rows) == ("dead", ["old"])
    assert "database=db.session" in entry.error


def test_so_it_is_in_an_async_handler_beside_another_database(shop, tmp_path):
    async def handler(delivery):
        add(shop)

    entry, _ = shop.handle(handler, database=lambda: sqlite3.connect(tmp_path / "other.db"))
    assert "database=db.session" in entry.error


@pytest.mark.parametrize("committer", ["handler", "teardown", "inbox"])
def test_a_write_that_is_committed_is_done(shop, committer):
    def handler(delivery):
        add_and_query(shop)
        if committer == "handler":
            shop.session.commit()
            shop.Row.query.all()

    if committer == "teardown":
        shop.app.teardown_appcontext(lambda error: shop.session.commit())
    entry, rows = shop.handle(handler, database=shop.session if committer == "inbox" else None)
    assert (entry.status, rows) == ("done", ["new", "old"])


@pytest.mark.parametrize("shop", [{"isolation_level": "AUTOCOMMIT"}], indirect=True)
def test_a_flush_that_needs_no_commit_is_done(shop):
    entry, rows = shop.handle(lambda delivery: add_and_query(shop))
    assert (entry.status, rows) == ("done", ["new", "old"])


@pytest.mark.parametrize("begin", ["begin", "begin_nested"])
def test_a_write_that_the_handler_undoes_is_no_failure(shop, begin):
    def handler(delivery):
        transaction = getattr(shop.session, begin)()
        add_and_query(shop)
        transaction.rollback()

    entry, rows = shop.handle(handler)
    assert (entry.status, rows) == ("done", ["old"])


def test_a_worker_with_no_app_is_told_how_to_give_it_one(shop, tmp_path):
    inbox = Inbox(tmp_path / "inbox.db", database=shop.session, retry=[])
    inbox.on("stripe", "*")(lambda delivery: add(shop))
    send(Inbox(tmp_path / "inbox.db"), None)
    inbox.drain()
    assert "with app.app_context():" in inbox.list()[0].error
    inbox.retry(source="stripe")
    with shop.app.app_context():
        inbox.drain()
        assert (counts(inbox), shop.Row.query.count()) == ({"done": 1}, 2)
