"""A thread that runs queries on one connection. Saves that wait together share a commit."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol

from .._native import Entries, Query, Rows
from .threads import spawn

type Errand = Query | list[Entries]

# A connection that is silent for this long is left for a new one. The time doubles while that does
# not help, so that a locked table does not collect connections.
FIRST_PATIENCE = 10.0
_MOST_PATIENCE = 300.0


class Desk(Protocol):
    """A connection, which only its clerk's thread uses."""

    def run(self, query: Query) -> Rows: ...

    def tidy(self) -> float | None:
        """Does what follows a query. Returns in how many seconds to call it again, if at all."""

    def close(self) -> None: ...


class Clerk:
    """Its thread and its connection exist only while there is work, and for `linger` seconds."""

    def __init__(self, open_desk: Callable[[], Desk], linger: float) -> None:
        self._open_desk, self._linger = open_desk, linger
        self._changed = threading.Condition(threading.Lock())
        self._errands = deque[tuple[Errand, Future[Rows]]]()
        self._shift: _Shift | None = None
        self._patience = FIRST_PATIENCE

    def submit(self, errand: Errand) -> Future[Rows]:
        """Cancel the result on giving up, so that an errand which has not begun is dropped."""
        result = Future[Rows]()
        with self._changed:
            while self._errands and self._errands[0][1].cancelled():
                self._errands.popleft()
            if self._shift is not None and self._shift.busy_for() >= self._patience:
                self._shift, self._patience = None, min(2 * self._patience, _MOST_PATIENCE)
            if self._shift is None:
                shift = _Shift()
                spawn("store", lambda: self._serve(shift))
                self._shift = shift
            self._shift.is_dismissed = False
            self._errands.append((errand, result))
            self._changed.notify()
        return result

    def run(self, errand: Errand, seconds: float) -> Rows:
        result = self.submit(errand)
        try:
            return result.result(seconds)
        except TimeoutError:
            raise TimeoutError(f"no reply within {seconds:g} s") from None
        finally:
            result.cancel()

    def dismiss(self) -> None:
        """Closes the connection once it is idle. The next errand opens another."""
        with self._changed:
            if (shift := self._shift) is None:
                return
            shift.is_dismissed = True
            self._changed.notify()
        shift.has_ended.wait(1)

    def _serve(self, shift: _Shift) -> None:
        desk, pause = self._open_desk(), None
        try:
            while (taken := self._take(shift, pause)) is not None:
                if taken:
                    self._do(desk, taken)
                pause = desk.tidy()
        finally:
            desk.close()
            shift.has_ended.set()

    def _take(self, shift: _Shift, pause: float | None) -> list[tuple[Errand, Future[Rows]]] | None:
        """The next errands, none once `pause` is over, or None at the end of the shift."""
        with self._changed:
            if self._shift is not shift:
                return None
            shift.busy_since = None
            if not self._errands and (pause is not None or not shift.is_dismissed):
                self._changed.wait(self._linger if pause is None else pause)
            if not self._errands and pause is None:
                self._shift = None
                return None
            shift.busy_since = time.monotonic()
            taken: list[tuple[Errand, Future[Rows]]] = []
            size = 0
            while self._errands and size < Entries.COMMIT_BYTES:
                errand, result = self._errands[0]
                if taken and isinstance(errand, Query):
                    break
                self._errands.popleft()
                if result.set_running_or_notify_cancel():
                    taken.append((errand, result))
                    if isinstance(errand, Query):
                        break
                    size += sum(entries.size for entries in errand)
            return taken

    def _do(self, desk: Desk, taken: list[tuple[Errand, Future[Rows]]]) -> None:
        try:
            if not isinstance(query := taken[0][0], Query):
                saves = (errand for errand, _ in taken if isinstance(errand, list))
                query = Query.save([entries for save in saves for entries in save])
            rows = desk.run(query)
        except Exception as error:
            for _, result in taken:
                result.set_exception(error)
        else:
            self._patience = FIRST_PATIENCE
            for _, result in taken:
                result.set_result(rows)


class _Shift:
    """One thread's time as the clerk."""

    def __init__(self) -> None:
        self.busy_since: float | None = None
        self.is_dismissed = False
        self.has_ended = threading.Event()

    def busy_for(self) -> float:
        return 0 if self.busy_since is None else time.monotonic() - self.busy_since
