"""Flask on SQLite: our inbox, or standardwebhooks with huey. As a script, it is the worker."""

from common import IS_OURS, STORAGE, note, ours, theirs
from flask import Flask, request
from hookstamp import Inbox
from hookstamp.flask import webhook
from huey import SqliteHuey  # type: ignore[import-untyped]

app = Flask(__name__)

if IS_OURS:
    inbox = Inbox(STORAGE)
    app.post("/hooks")(webhook(ours, inbox))
    inbox.on("bona-fide", "envelope.completed")(lambda delivery: note(delivery.json()))
    work = inbox.run
else:
    huey = SqliteHuey(filename=STORAGE, fsync=True, results=False, timeout=30)
    enqueue = huey.task(name="note")(note)
    # More threads only contend for the file's lock.
    work = huey.create_consumer(workers=1, periodic=False, initial_delay=0.005, backoff=1).run

    @app.post("/hooks")
    def receive() -> tuple[str, int]:
        enqueue(theirs.verify(request.get_data(), dict(request.headers)))
        return "", 204


if __name__ == "__main__":
    work()
