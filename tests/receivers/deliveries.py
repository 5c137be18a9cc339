"""A sender that shares no code with Hookstamp."""

import base64
import hmac
import http.client
import json
import time
from dataclasses import dataclass

KEY = b"the key that the receivers trust"
SECRET = "whsec_" + base64.b64encode(KEY).decode()


@dataclass(frozen=True)
class Event:
    """The body tells the handler how to behave."""

    id: str
    seconds: float = 0
    failure_rate: float = 0
    # The first time that it runs, or every time.
    kills_worker: bool = False
    is_poison: bool = False
    padding: str = ""

    @property
    def body(self):
        return json.dumps(vars(self)).encode()

    def headers(self):
        timestamp = str(int(time.time()))
        mac = hmac.digest(KEY, f"{self.id}.{timestamp}.".encode() + self.body, "sha256")
        return {
            "content-type": "application/json",
            "webhook-id": self.id,
            "webhook-timestamp": timestamp,
            "webhook-signature": "v1," + base64.b64encode(mac).decode(),
        }


def post(server, event, path="/hooks", timeout=60):
    """The status, or None if no answer came."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=timeout)
    try:
        connection.request("POST", path, event.body, event.headers())
        return connection.getresponse().status
    except OSError, http.client.HTTPException:
        return None
    finally:
        connection.close()
