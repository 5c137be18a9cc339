"""Runs the code of docs/receiving.md: each language's blocks, in order, as one program."""

import os
import re
import subprocess
import sys

from deliveries import SECRET
from fleet import ROOT

# The reader's own functions, which the page calls.
PYTHON_APP = """
done = []
mark_paid = request_review = deploy = reply = done.append
"""
JS_APP = """
import assert from "node:assert/strict";
const done = [];
const markPaid = async (invoice) => done.push(invoice);
"""

# For the functions and routes that the page defines but does not call.
PYTHON_CHECKS = """
assert done == ["in_7"]
assert (receive(event.body, event.headers), len(done)) == (204, 1)
receipts.forget(event.id)
assert (receive(event.body, event.headers), len(done)) == (204, 2)

bona_fide = Webhook(os.environ["WEBHOOK_SECRET"], scheme="bona-fide")
event = signed_event(bona_fide, "envelope.completed")
assert variables_of(bona_fide.verify(event.body, event.headers))

done.clear()
for source, topic, fields in [
    (github, "pull_request.opened", {"number": 7}),
    (github, "pull_request.closed", {"number": 8}),
    (github, "push", {"after": "c0ffee"}),
    (slack, "app_mention", {"event": {"channel": "C1"}}),
]:
    event = signed_event(source, topic, fields=fields)
    path = f"/hooks/{source.scheme}"
    assert app.test_client().post(path, data=event.body, headers=event.headers).status_code == 200
assert done == [7, "c0ffee", "C1"]
"""
JS_CHECKS = 'assert.deepEqual(done, ["in_7"]);'


def run(folder, language, command, app, checks):
    page = (ROOT / "docs/receiving.md").read_text()
    assert set(re.findall(r"^```(\w+)", page, re.MULTILINE)) == {"python", "js"}
    program = app + "\n".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)) + checks
    environment = {**os.environ, "WEBHOOK_SECRET": SECRET}
    subprocess.run([*command, program], cwd=folder, env=environment, check=True, timeout=120)


def test_the_python_snippets(folder_in_repository):
    run(folder_in_repository, "python", [sys.executable, "-c"], PYTHON_APP, PYTHON_CHECKS)


def test_the_javascript_snippets(folder_in_repository):
    run(folder_in_repository, "js", ["node", "--input-type=module", "-e"], JS_APP, JS_CHECKS)
