"""The routes and requests behind hooks.db and redis.json, the stores that version 0.1.0 wrote.

To write them again, run this under that version with the URL of an empty Redis.
"""

import json
import sys
from datetime import timedelta
from pathlib import Path

import redis
from flask import Flask
from hookstamp import Webhook
from hookstamp.flask import webhook

HERE = Path(__file__).parent
SECRET = "whsec_dGhlIGtleSB0aGF0IHRoZSByZWNlaXZlcnMgdHJ1c3Q="
BODY = '{"id":"evt_1","type":"order.paid","event":"document.signed"}'

# A scheme and its options, for each way in which a key or a scope is made.
ROUTES = {
    "/signed-id": ("standard", {}),
    "/Hooks/Bona-Fide/": ("bona-fide", {}),
    "/body": ("endorsed-sign", {}),
    "/digest": ("zoom", {}),
    "/named-scope": ("standard", {"scope": "billing"}),
    "/own-key": ("stripe", {"key": lambda delivery: delivery.json()["id"]}),
}


def send_all(store, body=BODY, event_id="msg_1"):
    """Sends one event to each route, and gives the paths whose handler ran."""
    ran = []
    for path, (scheme, options) in ROUTES.items():
        wh, app = Webhook(SECRET, scheme=scheme), Flask(__name__)
        if isinstance(store, redis.Redis):
            options = {"scope": path} | options
        handler = lambda _, path=path: ran.append(path)  # noqa: E731
        retention = timedelta(days=36_500)
        app.post(path)(webhook(wh, handler, store=store, retention=retention, **options))
        response = app.test_client().post(path, data=body, headers=wh.sign_headers(body, event_id))
        assert response.status_code in (200, 204)
    return ran


if __name__ == "__main__":
    client = redis.Redis.from_url(sys.argv[1], decode_responses=True)
    assert send_all(HERE / "hooks.db") == send_all(client) == list(ROUTES)
    records = {key: client.get(key) for key in sorted(client.keys())}
    (HERE / "redis.json").write_text(json.dumps(records, indent=2) + "\n")
