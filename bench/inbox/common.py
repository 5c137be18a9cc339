"""What the Python apps share: their settings, and the work that every handler does."""

import os
import struct
import time
from typing import Any

import standardwebhooks
from hookstamp import Webhook

SECRET, STORAGE, TALLY = map(os.environ.__getitem__, ("SECRET", "STORAGE", "TALLY"))
IS_OURS = os.environ["SIDE"] == "ours"
ours, theirs = Webhook(SECRET, scheme="bona-fide"), standardwebhooks.Webhook(SECRET)
_tally = os.open(TALLY, os.O_WRONLY | os.O_APPEND)


def note(event: Any) -> None:
    """Adds the time to a file that the benchmark watches."""
    if event["type"] == "envelope.completed":
        os.write(_tally, struct.pack("d", time.time()))
