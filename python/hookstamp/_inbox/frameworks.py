"""What Flask and Django give a view, for handlers that run outside any request."""

import os
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import Any

lazy from asgiref.sync import ThreadSensitiveContext, sync_to_async
lazy from django.db import connections

lazy from .flask_session import SessionWatch


class Frameworks:
    flask_app: Any = None

    def note_current_app(self) -> None:
        flask = sys.modules.get("flask")
        if flask is not None and flask.has_app_context():
            self.flask_app = flask.current_app._get_current_object()

    def app_context(self) -> AbstractContextManager[object]:
        return nullcontext() if self.flask_app is None else self.flask_app.app_context()

    def watch_session(self, db: object) -> SessionWatch | None:
        """Watches the app's Flask-SQLAlchemy session, unless it is `db`, which we commit."""
        if self.flask_app is None or "flask_sqlalchemy" not in sys.modules:
            return None
        extension = self.flask_app.extensions.get("sqlalchemy")
        if not isinstance(extension, sys.modules["flask_sqlalchemy"].SQLAlchemy):
            return None
        # A test suite may have put a plain session in place of the scoped one.
        session = extension.session() if callable(extension.session) else extension.session
        return None if session is db else SessionWatch(session)

    @contextmanager
    def around_handler(self) -> Iterator[None]:
        has_django = _has_django()
        if has_django:
            _close_old_connections()
        try:
            with self.app_context():
                yield
        finally:
            if has_django:
                _close_old_connections()

    @asynccontextmanager
    async def around_async_handler(self) -> AsyncIterator[None]:
        with self.app_context():
            if not _has_django():
                yield
                return
            # As for a request, the ORM gets a thread that ends with the handler.
            async with ThreadSensitiveContext():
                try:
                    yield
                finally:
                    await sync_to_async(connections.close_all)()


def is_django_alias(name: str) -> bool:
    return _has_django() and name in connections


def is_in_django_transaction() -> bool:
    """As in a TestCase, whose rows no other thread can see."""
    return _has_django() and any(it.in_atomic_block for it in connections.all(True))


def close_django_connections() -> None:
    if _has_django():
        connections.close_all()


def _has_django() -> bool:
    conf = sys.modules.get("django.conf")
    return conf is not None and (conf.settings.configured or "DJANGO_SETTINGS_MODULE" in os.environ)


def _close_old_connections() -> None:
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
