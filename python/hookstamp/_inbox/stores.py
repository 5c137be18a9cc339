"""Where an inbox keeps its entries: a SQLite file, or PostgreSQL through the user's driver."""

import os
from typing import Any

from .._native import STORE_TIMEOUT_SECONDS, Entries, InboxFile, Query, Rows, WebhookConfigError
from .clerk import Clerk
from .frameworks import is_django_alias
from .threads import PerProcess, native

# For how many seconds an idle thread, and its connection, are kept.
LINGER = 60


def is_path(where: object) -> bool:
    if isinstance(where, str) and "://" in where:
        # It is not quoted, since it may hold a password.
        raise WebhookConfigError(
            "an inbox takes the path of a SQLite file or a PostgreSQL client, not a URL: "
            "pass a psycopg pool or a SQLAlchemy engine"
        )
    return isinstance(where, os.PathLike) or (isinstance(where, str) and not is_django_alias(where))


class Store:
    """A failure raises OSError."""

    file: InboxFile | None = None
    # Takes the saves of requests that cannot block.
    saver: PerProcess[Clerk]

    def save(self, entries: Entries) -> None:
        self.saver.get().run([entries], STORE_TIMEOUT_SECONDS)

    def run(self, query: Query) -> Rows:
        raise NotImplementedError

    def release(self) -> None:
        """Closes what is idle. It is opened again when it is needed."""
        self.saver.get().dismiss()


class FileStore(Store):
    file: InboxFile

    def __init__(self, path: Any) -> None:
        file = self.file = InboxFile(path)
        self.saver = PerProcess(lambda: Clerk(lambda: _FileDesk(file), LINGER))

    def save(self, entries: Entries) -> None:
        native(self.file.save)(entries)

    def run(self, query: Query) -> Rows:
        return native(self.file.run)(query)


class _FileDesk:
    def __init__(self, file: InboxFile) -> None:
        self.run = native(file.run)

    def tidy(self) -> None:
        pass

    def close(self) -> None:
        pass
