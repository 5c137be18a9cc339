"""docs/running.md runs as written, and its tables match the server."""

import os
import re
import subprocess

from local_sender import ROOT, Sender
from local_servers import debian_program
from sender_support import FAST, CheckedApi, path_of, run, sql
from standardwebhooks import Webhook

PAGE = (ROOT / "docs" / "running.md").read_text()


def test_the_page_lists_every_option_with_its_default():
    usage = run("serve", "-h").stdout
    listed = dict(re.findall(r"^\| `(--[a-z-]+)` \| `?(.*?)`? \|", PAGE, re.MULTILINE))
    assert set(listed) == set(re.findall(r"^ +(--[a-z-]+)", usage, re.MULTILINE)) - {"--json"}
    defaults = re.findall(r"\[default: (\S+)\]", usage)
    assert defaults
    assert set(defaults) <= set(listed.values())


def test_the_metrics_that_the_page_names_exist(tmp_path):
    alerts = PAGE.partition("| Metric |")[2].partition("##")[0]
    with Sender(f"sqlite://{tmp_path}/hooks.db", tmp_path) as sender:
        shown = CheckedApi(sender, None).request("GET", "/metrics").body.decode()
    named = set(re.findall(r"`(\w+)`", alerts))
    assert named
    assert named <= set(re.findall(r"# TYPE hookstamp_(\w+)", shown))


def test_a_backup_of_a_running_server_is_restored(database, postgres, receiver, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.partition("## Backup")[2], re.DOTALL)
    if database.startswith("sqlite"):
        debian_program("sqlite3")
        database = restored = f"sqlite://{tmp_path}/hookstamp.db"
        back_up, restore = blocks[::2]
    else:
        restored = postgres.create_database()
        back_up, restore = blocks[1::2]

    def shell(script, url):
        path = f"{postgres.programs}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "HOOKSTAMP_DB": url, "PATH": path}
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=True)

    with Sender(database, tmp_path, *FAST) as sender:
        api = CheckedApi(sender, sender.create_key())
        endpoint = api.add_endpoint(receiver.url, enabled=False)
        event_id = api.publish()
        shell(back_up, database)
        api.call("DELETE", path_of(endpoint))
    shell(restore, restored)
    assert len(sql(restored, "SELECT * FROM hookstamp_deliveries")) == 1

    with Sender(restored, tmp_path, *FAST) as api.sender:
        api.call("PATCH", path_of(endpoint), {"enabled": True})
        (request,) = receiver.wait_for(1)
    assert Webhook(endpoint["secret"]).verify(request.body, request.headers)["id"] == event_id
