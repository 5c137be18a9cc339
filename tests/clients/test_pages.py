"""The code in docs/moving-in.md, docs/outbox.md and docs/clients.md runs as written."""

import os
import re
import subprocess
import sys

import pytest
import stripe
from faces import camel
from hookstamp.client import Client, outbox_schema
from local_sender import BINARY, ROOT
from local_servers import Server, free_port, wait_until
from sender_support import OPENAPI, run, sql

INVOICES = "CREATE TABLE invoices AS SELECT 'in_1' AS id, false AS paid"
SECRET = "whsec_the-customers-present-secret"


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_in_both_languages(text):
    commands = {"python": [sys.executable, "-c"], "js": ["node", "--input-type=module", "-e"]}
    return [
        subprocess.check_output([*command, snippet], cwd=ROOT, text=True, timeout=120)
        for language, command in commands.items()
        for snippet in blocks(text, language)
    ]


@pytest.fixture
def port(monkeypatch, tmp_path, outbox):
    """Of a sender that a page's own command starts."""
    port = free_port()
    sql(outbox, INVOICES)
    monkeypatch.chdir(tmp_path)
    for program in (BINARY.resolve(), sys.executable):
        monkeypatch.setenv("PATH", os.path.dirname(program), prepend=os.pathsep)
    settings = {"LISTEN": f"127.0.0.1:{port}", "DEV": "1", "RETRY_WAITS": "1s", "TIME_SCALE": "100"}
    for name, value in settings.items():
        monkeypatch.setenv(f"HOOKSTAMP_{name}", value)
    monkeypatch.setenv("DATABASE_URL", outbox)
    return port


def test_moving_in(port, outbox, receiver, tmp_path, monkeypatch, capsys):
    text = page("moving-in.md").replace(":8710", f":{port}")
    start, make_key = blocks(text, "sh")
    connect, imports, publish, find, portal, recover = blocks(text, "python")
    row = f"1 AS id, 'acme' AS customer, '{receiver.url}' AS url, '{SECRET}' AS secret"
    sql(outbox, f"CREATE TABLE webhooks AS SELECT {row}")

    with Server(["sh", "-c", start], port, tmp_path / "sender.log"):
        key = subprocess.check_output(["sh", "-ec", f"{make_key}echo $HOOKS_KEY"], text=True)
        monkeypatch.setenv("HOOKS_KEY", key)
        names = {}
        receiver.answer(503)
        for snippet in (connect, imports, imports, publish):
            exec(snippet, names)
        names["db"].close()
        hooks = names["hooks"]
        wait_until(lambda: hooks.list_dead_letters(tenant="acme")["data"], "the dead letter")
        exec(find, names)
        assert re.fullmatch(rf"{receiver.url}/? dead 2\n", capsys.readouterr().out)

        exec(portal, names)
        url = capsys.readouterr().out.split()[0]
        token = url.removeprefix("https://hooks.example.com/console#portal=")
        assert Client(f"http://127.0.0.1:{port}", token).describe_key()["tenant"] == "acme"

        receiver.answer(204)
        exec(recover, names)
        arrived = receiver.wait_for(3)[2]
    header = arrived.headers["stripe-signature"]
    assert stripe.WebhookSignature.verify_header(arrived.body.decode(), header, SECRET, 300)
    assert arrived.json == names["payload"]


def test_the_outbox_page(port, outbox, receiver, tmp_path):
    text = page("outbox.md")
    start, print_schema = blocks(text, "sh")
    insert, mend = blocks(text, "sql")
    printed = subprocess.check_output(["sh", "-ec", print_schema], cwd=ROOT, text=True)
    assert printed == f"{outbox_schema()}\n" * 2

    with Server(["sh", "-c", start], port, tmp_path / "sender.log"):
        key = run("keys", "create", "--tenant", "acme", "--mode", "live").stdout
        client = Client(f"http://127.0.0.1:{port}", key)
        client.create_endpoint(url=receiver.url)
        run_in_both_languages(text)
        sql(outbox, insert)
        sql(outbox, insert.replace("'live'", "'production'"))
        wait_until(lambda: sql(outbox, mend.splitlines()[0]), "the bad row")
        sql(outbox, mend)
        assert [it.json["data"] for it in receiver.wait_for(4)] == [{"id": "in_1"}] * 4
        metrics = set(re.findall(r"# TYPE hookstamp_(outbox_\w+)", client.get_metrics()))
    assert metrics == set(re.findall(r"^\| `(outbox_\w+)`", text, re.MULTILINE))

    table = text.partition("| Column |")[2].partition("\n\n")[0]
    described = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]+", table, re.MULTILINE)))
    columns = "SELECT column_name FROM information_schema.columns"
    found = sql(outbox, f"{columns} WHERE table_name = 'hookstamp_outbox'")
    assert set(described) == {name for (name,) in found}


def test_the_clients_page(serve, database, receiver, monkeypatch):
    text, sender = page("clients.md"), serve()
    key = run("keys", "create", "--db", database, "--operator", "--mode", "live").stdout
    Client(sender.url, key).create_endpoint(url=receiver.url, tenant="acme")
    monkeypatch.setenv("HOOKS_URL", sender.url)
    monkeypatch.setenv("HOOKS_KEY", key)
    for printed in run_in_both_languages(text):
        assert printed.splitlines()[-1].startswith(receiver.url)
    receiver.wait_for(2)

    listed = re.findall(r"`(\w+)`", text.partition("| Methods |")[2].partition("\n\n")[0])
    operations = {it["operationId"] for path in OPENAPI["paths"].values() for it in path.values()}
    assert set(map(camel, listed)) == operations
