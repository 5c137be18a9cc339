"""Notices writes that a handler leaves in Flask-SQLAlchemy's session, where they would be lost."""

import contextlib
from typing import Any

from sqlalchemy import Connection, event
from sqlalchemy.orm import ORMExecuteState, Session, SessionTransaction

from .._native import WebhookConfigError


class SessionWatch:
    """Watches the session of one handler's app context."""

    def __init__(self, session: Session) -> None:
        self._session, self._is_unsaved = session, False
        self._connections: list[Connection] = []
        # The savepoint, if any, of each write that was sent. Any query flushes what is pending.
        self._writes: set[SessionTransaction | None] = set()
        event.listen(session, "after_begin", self._began)
        event.listen(session, "after_flush", self._wrote)
        event.listen(session, "do_orm_execute", self._executing)
        event.listen(session, "after_soft_rollback", self._rolled_back)
        event.listen(session, "after_commit", self._committed)
        event.listen(session, "after_transaction_end", self._ended)

    def handler_returned(self) -> None:
        session = self._session
        is_pending = session.new or session.deleted or any(map(session.is_modified, session.dirty))
        is_sent = self._writes and any(map(_needs_commit, self._connections))
        self._is_unsaved = bool(is_pending or is_sent)

    def check(self) -> None:
        """Raises unless what the handler left has been committed since, as by a teardown."""
        if self._is_unsaved:
            raise WebhookConfigError(
                "the handler left changes in db.session that nothing commits: pass "
                "database=db.session to the Inbox, or call db.session.commit() in the handler"
            )

    def _began(self, _session: Session, _transaction: object, connection: Connection) -> None:
        self._connections.append(connection)

    def _wrote(self, *_: object) -> None:
        self._writes.add(self._session.get_nested_transaction())

    def _executing(self, state: ORMExecuteState) -> None:
        if state.is_insert or state.is_update or state.is_delete:
            self._wrote()

    def _rolled_back(self, _session: Session, undone: SessionTransaction) -> None:
        self._writes = {it for it in self._writes if not _is_within(it, undone)}

    def _committed(self, session: Session) -> None:
        if not session.in_nested_transaction():
            self._is_unsaved = False

    def _ended(self, _session: Session, transaction: SessionTransaction) -> None:
        if transaction.parent is None:
            self._writes.clear()
            self._connections.clear()


def _is_within(inner: SessionTransaction | None, outer: SessionTransaction) -> bool:
    return inner is not None and (inner is outer or _is_within(inner.parent, outer))


def _needs_commit(connection: Connection) -> bool:
    raw: Any = connection.connection.dbapi_connection
    if connection.dialect.name == "sqlite":
        return bool(raw.in_transaction)
    # Not every dialect can tell, nor any before SQLAlchemy 2.0.43.
    with contextlib.suppress(NotImplementedError, AttributeError):
        return not connection.dialect.detect_autocommit_setting(raw)
    return True
