"""Runs the code in docs/inbox.md."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import psycopg
from hookstamp import Webhook, generate_secret
from hookstamp.testing import signed_event

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/inbox.md").read_text(encoding="utf-8")
SECRET = generate_secret()

IN_PYTHON = """
import json
from local_servers import wait_until
from starlette.testclient import TestClient

events = json.loads(os.environ["EVENTS"])
with app.test_client() if hasattr(app, "test_client") else TestClient(app) as client:
    for body, headers in events:
        assert client.post("/hooks/stripe", data=body, headers=headers).status_code == 200
    wait_until(lambda: inbox.counts()["done"] == len(inbox.list()), "the handlers")
"""

IN_NODE = """
import { setTimeout as sleep } from "node:timers/promises";
import request from "supertest";

for (const [body, headers] of JSON.parse(process.env.EVENTS)) {
  await request(app).post("/hooks/stripe").set(headers).send(body).expect(200);
}
while ((await inbox.counts()).done < (await inbox.list()).length) await sleep(20);
await inbox.stop();
await pool.end();
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def paid(invoice):
    stripe = Webhook(SECRET, scheme="stripe")
    event = signed_event(stripe, "invoice.paid", data={"object": {"id": invoice}})
    return [event.body.decode(), event.headers]


def run(program, events, folder=ROOT, **settings):
    settings |= {"WEBHOOK_SECRET": SECRET, "EVENTS": json.dumps(events)}
    environment = os.environ | settings | {"PYTHONPATH": str(ROOT / "scripts")}
    return subprocess.check_output(program, cwd=folder, env=environment, text=True, timeout=180)


def test_the_first_example_and_the_commands(command, tmp_path):
    output = run([sys.executable, "-c", blocks("python")[0] + IN_PYTHON], [paid("a")] * 2, tmp_path)
    assert output == "paid a\n"
    printed = [command(*shlex.split(line)[1:]) for line in blocks("sh")[0].splitlines()]
    expected = ["done     1", "invoice.paid", "entry 1", "retried: 0"]
    assert all(words in text for words, text in zip(expected, printed, strict=True))


def test_node_and_fastapi_share_an_inbox_and_write_once(postgres):
    url, (a, b, c) = postgres.create_database(), map(paid, "abc")
    python = [sys.executable, "-c", blocks("python")[1] + IN_PYTHON]
    node = ["node", "--input-type=module", "-e", blocks("js")[0] + IN_NODE]
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE TABLE payments (invoice text)")
        for program, events in [(node, [a, a]), (python, [a, b]), (node, [b, c])]:
            run(program, events, DATABASE_URL=url)
        assert sorted(database.execute("SELECT invoice FROM payments")) == [("a",), ("b",), ("c",)]
