"""`database=` with the habits of Django's and SQLAlchemy's ORMs."""

import contextlib

import databases
import django.db
import pytest
import sqlalchemy.exc
from database_app import App
from django.core.signals import request_finished, request_started
from django.db import models, transaction
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class DjangoStep(models.Model):
    event = models.TextField()
    step = models.TextField(primary_key=True)

    class Meta:
        app_label, db_table = "tests", "work"


class Base(DeclarativeBase):
    pass


class Step(Base):
    __tablename__ = "work"
    event: Mapped[str]
    step: Mapped[str] = mapped_column(primary_key=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    address = tmp_path / "app.db" if is_sqlite else request.getfixturevalue("postgres_url")
    return databases.Place(address)


@pytest.fixture
def app(request, make_site, place):
    return App(request.param(make_site(request.param.framework), place))


def on(*kinds):
    return pytest.mark.parametrize("app", kinds, indirect=True)


@on(databases.DjangoAlias, databases.DjangoWithAtomicRequests)
def test_djangos_swallowed_error_fails_the_event_unless_it_has_a_savepoint(app):
    alias = app.client.source
    steps, committed = DjangoStep.objects.using(alias), []

    def swallowing_in(block):
        async def handler(work):
            steps.create(event=work.event, step="a")
            transaction.on_commit(lambda: committed.append(app.steps()), alias)
            with contextlib.suppress(django.db.IntegrityError), block:
                steps.create(event=None, step="b")

        return handler

    assert (app.deliver(swallowing_in(contextlib.nullcontext())), committed) == (500, [])
    assert (app.deliver(swallowing_in(transaction.atomic(alias))), committed) == (204, [["a"]])


@on(databases.DjangoAliasInAsyncView)
def test_djangos_async_methods_are_in_the_transaction(app):
    statuses = [200, 500]

    async def handler(work):
        await DjangoStep.objects.using(app.client.source).acreate(event=work.event, step="a")
        return app.site.response(statuses.pop())

    assert (app.deliver(handler), app.steps()) == (500, [])
    assert (app.deliver(handler), app.steps()) == (200, ["a"])


@on(databases.Sessionmaker, databases.FlaskSqlalchemy, databases.AsyncSessionmaker)
def test_a_sessions_pending_objects_commit_with_the_key_or_fail_it(app):
    async def adds_a_bad_one(work):
        work.db.add(Step(event=None, step="bad"))

    async def swallows(work):
        await adds_a_bad_one(work)
        with contextlib.suppress(sqlalchemy.exc.IntegrityError):
            await work.call("commit")

    async def adds(work):
        work.db.add(Step(event=work.event, step="a"))

    statuses = [app.deliver(handler) for handler in (adds_a_bad_one, swallows, adds, adds)]
    assert (statuses, app.steps()) == ([500, 500, 204, 204], ["a"])


@on(databases.Sessionmaker, databases.FlaskSqlalchemy)
def test_a_sessions_own_block_commits_nothing_early(app):
    statuses = [200, 500]

    async def handler(work):
        with work.db.begin():
            work.db.add(Step(event=work.event, step="a"))
        return app.site.response(statuses.pop())

    assert (app.deliver(handler), app.steps()) == (500, [])
    assert (app.deliver(handler), app.steps()) == (200, ["a"])


@on(databases.DjangoAlias)
def test_inside_a_django_test_case_the_key_goes_with_its_rollback(app):
    alias = app.client.source
    # As Django's test client does, so that the request leaves the connection open.
    for signal in (request_started, request_finished):
        signal.disconnect(django.db.close_old_connections)
        app.site.cleanup.callback(signal.connect, django.db.close_old_connections)

    for _ in range(2):
        with transaction.atomic(alias):
            assert (app.deliver(), app.deliver()) == (204, 204)
            assert DjangoStep.objects.using(alias).count() == 1
            transaction.set_rollback(True, alias)
    assert app.steps() == []
