"""Under `gunicorn --preload`, the application is imported by a process that should run no handler.

Its workers would inherit the connections and locks that handlers held at the fork, and an event
that kills its worker would kill the whole server.
"""

import os
import sys
from collections.abc import Callable
from types import FrameType


def is_in_master() -> bool:
    return _arbiter_frame("setup") is not None and _arbiter_frame("spawn_worker") is None


def in_each_worker(start: Callable[[], None]) -> None:
    def after_fork() -> None:
        frame = _arbiter_frame("spawn_worker")
        # A worker's own children find it booted already.
        if frame is None or (worker := frame.f_locals["worker"]).booted:
            return

        serve = worker.run

        # By then it has dropped its privileges, run the user's `post_fork` and patched for gevent.
        def start_and_serve() -> None:
            start()
            serve()

        worker.run = start_and_serve

    os.register_at_fork(after_in_child=after_fork)


def _arbiter_frame(function: str) -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        is_arbiters = frame.f_globals.get("__name__") == "gunicorn.arbiter"
        if is_arbiters and frame.f_code.co_name == function:
            break
        frame = frame.f_back
    return frame
