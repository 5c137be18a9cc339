"""docs/sending.md runs as written, and its tables match the server."""

import os
import re
import subprocess

from local_sender import BINARY, ROOT
from local_servers import Server, debian_program, free_port
from sender_support import OPENAPI
from standardwebhooks import Webhook

PAGE = (ROOT / "docs" / "sending.md").read_text()


def test_the_first_delivery_arrives(receiver, tmp_path, monkeypatch):
    debian_program("curl")
    port = free_port()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BINARY.resolve().parent), prepend=os.pathsep)
    monkeypatch.setenv("HOOKSTAMP_LISTEN", f"127.0.0.1:{port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    page = PAGE.replace(":8710", f":{port}").replace("http://127.0.0.1:5000", receiver.url)
    start, publish = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)

    with Server(["sh", "-c", start], port, tmp_path / "sender.log"):
        printed = subprocess.check_output(["sh", "-ec", publish], text=True)
        (request,) = receiver.wait_for(1)
    (secret,) = re.findall(r'"secret":"(.*?)"', printed)
    event = Webhook(secret).verify(request.body, request.headers)
    assert event["data"] == {"envelope": {"id": "env_42"}}
    assert (tmp_path / "hookstamp.db.key").exists()


def test_the_page_lists_every_operation():
    paths = OPENAPI["paths"]
    described = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `([A-Z]+ /\S+)`", PAGE, re.MULTILINE)) == described
