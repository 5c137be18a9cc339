"""Runs the code in docs/database.md, on PostgreSQL."""

import contextlib
import json
import os
import re
import shlex
import sqlite3
import subprocess
import sys
from pathlib import Path

import psycopg
from hookstamp import Webhook, generate_secret
from hookstamp.testing import signed_event
from local_servers import PostgresServer

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/database.md").read_text(encoding="utf-8")

DELIVER_IN_PYTHON = """
import json

for body, headers in json.loads(os.environ["EVENTS"]):
    print("status", app.test_client().post("/hooks/stripe", data=body, headers=headers).status_code)
pool.close()
"""

DELIVER_TO_THE_INBOX = """
from hookstamp.testing import signed_event

with app.app_context():
    db.create_all()
event = signed_event(stripe, "invoice.paid", data={"object": {"id": "a"}})
for _ in range(2):
    app.test_client().post("/hooks/stripe", data=event.body, headers=event.headers)
inbox.drain()
with app.app_context():
    print([payment.invoice for payment in Payment.query], inbox.counts()["done"])
"""

DELIVER_IN_NODE = """
import request from "supertest";

for (const [body, headers] of JSON.parse(process.env.EVENTS)) {
  const response = await request(app).post("/hooks/stripe").set(headers).send(body);
  console.log(`status ${response.status}`);
}
await pool.end();
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def run(command, folder=ROOT, **settings):
    environment = os.environ | settings
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=120)


def test_the_receivers_share_a_table_that_the_printed_sql_makes():
    secret = generate_secret()
    stripe = Webhook(secret, scheme="stripe")
    events = [signed_event(stripe, "invoice.paid", data={"object": {"id": it}}) for it in "ab"]
    a, b = ([event.body.decode(), event.headers] for event in events)
    python = [sys.executable, "-c", blocks("python")[0] + DELIVER_IN_PYTHON]
    node = ["node", "--input-type=module", "-e", blocks("js")[0] + DELIVER_IN_NODE]
    print_schema = [sys.executable, *shlex.split(blocks("sh")[0].splitlines()[0])[1:]]

    with PostgresServer() as postgres:
        url = postgres.create_database()
        with psycopg.connect(url, autocommit=True) as database:
            database.execute(run(print_schema) + "CREATE TABLE payments (invoice text)")
            for command, sent in [(python, [a, a]), (node, [a, b, b]), (python, [b])]:
                settings = {"WEBHOOK_SECRET": secret, "DATABASE_URL": url}
                output = run(command, EVENTS=json.dumps(sent), **settings)
                assert output.count("status 200") == len(sent)
            assert sorted(database.execute("SELECT invoice FROM payments")) == [("a",), ("b",)]


def test_an_inbox_commits_flask_sqlalchemys_session(tmp_path):
    python = [sys.executable, "-c", blocks("python")[1] + DELIVER_TO_THE_INBOX]
    settings = {"WEBHOOK_SECRET": generate_secret(), "DATABASE_URL": f"sqlite:///{tmp_path}/app.db"}
    assert run(python, tmp_path, **settings) == "['a'] 1\n"


def test_node_prints_the_sql_for_sqlite():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.executescript(run(shlex.split(blocks("sh")[0].splitlines()[1])))
        assert database.execute("SELECT * FROM hookstamp_handled_format").fetchall() == [(1,)]


def test_the_drizzle_recipe_is_the_one_that_the_node_tests_use():
    assert blocks("js")[1] == (ROOT / "node/examples/database/drizzle.mjs").read_text()
