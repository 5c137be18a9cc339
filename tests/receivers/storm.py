"""A provider at its worst: every event three times at once, retried until it gets a 2xx."""

import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from deliveries import post
from fleet import FRAMEWORKS

PATIENCE_SECONDS = 900

# Where an event's three copies go. Half stay with one server, lest the quickest win every claim.
ROUTINGS = [(name,) * 3 for name in FRAMEWORKS] + [FRAMEWORKS, FRAMEWORKS[::-1], FRAMEWORKS]


class Storm:
    """Sends three copies of each event, and retries each copy until it gets a 2xx."""

    def __init__(self, servers, events, journal, timeout=60):
        self.journal, self.timeout = journal, timeout
        self.answers = []
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        self.pool = ThreadPoolExecutor(24)
        self.deliveries = [
            self.pool.submit(self.deliver, name, servers[name], event)
            for event, names in zip(events, itertools.cycle(ROUTINGS))
            for name in names
        ]

    def deliver(self, name, server, event):
        pause = 0.02
        while True:
            status = post(server, event, timeout=self.timeout)
            self.answers.append((name, status))
            if status == 204:
                return self.journal.note("acknowledged", event)
            assert status in (409, 500, 503, None)
            assert time.monotonic() < self.deadline, f"{name} keeps answering {status}"
            time.sleep(pause)
            pause = min(pause * 2, 1)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            for delivery in [] if failure else self.deliveries:
                delivery.result()
        finally:
            self.deadline = 0
            self.pool.shutdown(cancel_futures=True)
            print(Counter(self.answers))
