"""Threads, event loops and forks."""

import asyncio
import functools
import os
import queue
import sys
import threading
from collections.abc import Callable

_IDLE_SECONDS = 60


def spawn(name: str, work: Callable[[], object]) -> None:
    """A daemon, so that a handler or a database that hangs cannot keep the process alive."""
    threading.Thread(target=work, name=f"hookstamp-{name}", daemon=True).start()


def has_greenlets() -> bool:
    """Whether gevent has turned threads into greenlets."""
    monkey = sys.modules.get("gevent.monkey")
    return monkey is not None and monkey.is_module_patched("threading")


def native[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Fits a function that waits in Rust, where it would stop all of gevent's greenlets."""
    if not has_greenlets():
        return function
    pool = sys.modules["gevent"].get_hub().threadpool
    return lambda *args, **kwargs: pool.apply(function, args, kwargs)


def running_loop() -> asyncio.AbstractEventLoop | None:
    return asyncio._get_running_loop()


def spare_loop() -> asyncio.AbstractEventLoop:
    """For async handlers that have no loop of the application's to run on."""
    return _spare_loop.get()


class PerProcess[T]:
    """Makes its value on first use, and again after a fork."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        # A parent's value is kept, since finalising it could close the parent's connections.
        self._values: dict[int, T] = {}
        self._locks: dict[int, threading.Lock] = {}

    def get(self) -> T:
        pid = os.getpid()
        if pid not in self._values:
            with self._locks.setdefault(pid, threading.Lock()):
                if pid not in self._values:
                    self._values[pid] = self._make()
        return self._values[pid]


class Crew:
    """As many threads as there is work. One that hangs is simply never counted as free again."""

    def __init__(self, on_thread_end: Callable[[], None]) -> None:
        self._on_thread_end = on_thread_end
        self._work = queue.SimpleQueue[Callable[[], object] | None]()
        self._lock = threading.Lock()
        self._free = 0
        self._is_dismissed = False

    def submit(self, work: Callable[[], object]) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                self._work.put(work)
                return
        spawn("handler", functools.partial(self._serve, work))

    def dismiss(self) -> None:
        with self._lock:
            self._is_dismissed = True
            for _ in range(self._free):
                self._work.put(None)
            self._free = 0

    def _serve(self, work: Callable[[], object] | None) -> None:
        while work is not None:
            work()
            work = self._next()
        self._on_thread_end()

    def _next(self) -> Callable[[], object] | None:
        with self._lock:
            if self._is_dismissed:
                return None
            self._free += 1
        try:
            return self._work.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            with self._lock:
                if self._free:
                    self._free -= 1
                    return None
            return self._work.get()


def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    is_running = threading.Event()
    loop.call_soon(is_running.set)
    spawn("loop", loop.run_forever)
    is_running.wait()
    return loop


_spare_loop = PerProcess(_start_loop)
