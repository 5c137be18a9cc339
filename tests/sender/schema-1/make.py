"""Makes this folder's databases with a build of commit 22ba11d, the release that had schema 1.

HOOKSTAMP_BINARY=that/hookstamp PYTHONPATH=scripts:tests/sender python tests/sender/schema-1/make.py
"""

import json
import signal
import subprocess
import tempfile
from pathlib import Path

from local_sender import Api, Sender
from local_servers import PostgresServer, wait_until
from sender_support import FAST, Receiver, path_of, run, sql

HERE = Path(__file__).parent
MASTER_KEY = ("--master-key-file", str(HERE / "master-key.txt"))
ANSWERS = {"/healthy": 204, "/dead": 500, "/gone": 410, "/later": (429, {"retry-after": 9999}, b"")}


def fill(database, folder, receiver):
    """Returns the keys and secrets, and what the release answered to each GET."""
    with Sender(database, folder, *FAST, *MASTER_KEY) as sender:
        api = Api(sender, sender.create_key("株式会社 A", "live"))
        keys = {"live": api.key, "revoked": sender.create_key()}
        keys["publisher"] = sender.create_key("acme", "test", "--scope", "events:write")
        run("keys", "revoke", "--db", database, keys["revoked"], check=True)
        endpoints = {
            name: api.add_endpoint(f"{receiver.url}/{name}", **fields)
            for name, fields in {
                "healthy": {"description": "本番"},
                "dead": {"events": ["dead", "dead"], "scheme": "endorsed-sign"},
                "gone": {"events": ["gone"]},
                "later": {"events": ["later"], "scheme": "standard"},
                "paused": {"events": ["waits", "署名"], "enabled": False},
                "deleted": {"enabled": False},
            }.items()
        }
        endpoints["healthy"] |= api.call("POST", path_of(endpoints["healthy"], "/secret/rotate"))
        events = {}
        for number, name in enumerate(("dead", "gone", "waits", "署名")):
            event, key = {"type": name, "data": {"n": number}}, {"Idempotency-Key": str(number)}
            events[name] = api.call("POST", "/v1/events", event, key)["id"]
        api.call("DELETE", path_of(endpoints.pop("deleted")))
        api.attempts(endpoints["healthy"], 4)
        api.attempts(endpoints["gone"], 1)
        wait_until(lambda: api.call("GET", "/v1/dead-letters")["data"], "a dead letter")

    with Sender(database, folder, "--dev", *MASTER_KEY) as api.sender:
        events["later"] = api.publish("later")
        api.attempts(endpoints["later"], 1)
        api.attempts(endpoints["healthy"], 5)
        paths = ["/v1/key", "/v1/webhook-endpoints", "/v1/dead-letters"]
        paths += [path_of(endpoint, "/deliveries") for endpoint in endpoints.values()]
        answers = {path: api.call("GET", path) for path in paths}
        api.sender.process.send_signal(signal.SIGTERM)
        api.sender.process.wait()
    secrets = {name: {"id": it["id"], "secret": it["secret"]} for name, it in endpoints.items()}
    known = {"keys": keys, "endpoints": secrets, "events": events, "answers": answers}
    return json.dumps({"receiver": receiver.url, **known}, ensure_ascii=False, indent=2) + "\n"


with tempfile.TemporaryDirectory() as name, Receiver() as receiver, PostgresServer() as postgres:
    receiver.respond = lambda request: ANSWERS[request.path]
    file, copy = f"sqlite://{name}/hooks.db", HERE / "sqlite.sqlite3"
    (HERE / "sqlite.json").write_text(fill(file, Path(name), receiver))
    sql(file, "PRAGMA wal_checkpoint(TRUNCATE)")
    copy.write_bytes(Path(name, "hooks.db").read_bytes())

    url = postgres.create_database()
    (HERE / "postgres.json").write_text(fill(url, Path(name), receiver))
    dump = [postgres.programs / "pg_dump", "--no-owner", "--inserts", url]
    lines = subprocess.check_output(dump, text=True).splitlines(keepends=True)
    statements = (line for line in lines if line.strip() and not line.startswith(("--", "\\")))
    (HERE / "postgres.sql").write_text("".join(statements))
