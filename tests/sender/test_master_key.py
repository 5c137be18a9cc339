"""Rotating the master key under running servers."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from local_servers import wait_until
from sender_support import FAST, run, sql
from standardwebhooks import Webhook

OLD, NEW = (base64.b64encode(bytes([number]) * 32).decode() for number in (1, 2))


def rotate(database, *keys):
    environment = {**os.environ, "HOOKSTAMP_MASTER_KEY": ",".join(keys)}
    return run("master-key", "rotate", "--db", database, env=environment)


def test_a_server_goes_on_through_a_rotation(serve, database, receiver, tmp_path):
    file = tmp_path / "keys.txt"
    file.write_text(f"{OLD}\n")
    api = serve(*FAST, "--master-key-file", str(file))
    endpoints = []

    def add(number):
        fields = {"url": f"{receiver.url}/{number}", "events": [str(number), "all"]}
        return api.call("POST", "/v1/webhook-endpoints", fields, {"Idempotency-Key": str(number)})

    def work():
        endpoints.append(add(len(endpoints)))
        api.publish(str(len(endpoints) - 1))

    work()
    assert "first add a new one" in rotate(database, OLD).stderr
    file.write_text(f"{OLD}\n{NEW}\n")
    with ThreadPoolExecutor(1) as pool:
        rotating = pool.submit(rotate, database, OLD, NEW)
        while not rotating.done():
            work()
    assert rotating.result().returncode == 0
    file.write_text(f"{NEW}\n")
    work()
    assert {api.attempts(endpoint, 1)[0]["error"] for endpoint in endpoints} == {None}
    assert api.request("GET", "/healthz").status == 200
    api.sender.stop()

    with pytest.raises(RuntimeError, match="is not the one that encrypts"):
        serve(HOOKSTAMP_MASTER_KEY=OLD)
    api.sender.start()
    assert add(0) == endpoints[0]
    api.publish("all")
    for request in receiver.wait_for(2 * len(endpoints)):
        Webhook(endpoints[int(request.path[1:])]["secret"]).verify(request.body, request.headers)


def test_a_server_left_without_the_new_key_says_so_and_uses_no_rung(serve, database, receiver):
    api = serve(*FAST, HOOKSTAMP_MASTER_KEY=OLD)
    endpoint = api.add_endpoint(receiver.url)
    assert rotate(database, OLD, NEW).returncode == 0
    wait_until(lambda: b"master_key_missing" in api.request("GET", "/healthz").body, "the alarm")
    api.publish()
    assert "no master key" in api.attempts(endpoint, 1)[0]["error"]
    assert sql(database, "SELECT attempts FROM hookstamp_deliveries") == [(0,)]


def test_a_rotation_cut_short_needs_both_keys_until_it_is_run_again(serve, database):
    first = serve(HOOKSTAMP_MASTER_KEY=OLD)
    first.add_endpoint("https://hooks.example/", enabled=False)
    first.sender.stop()
    sql(database, "ALTER TABLE hookstamp_endpoints RENAME TO away")
    assert rotate(database, OLD, NEW).returncode == 2
    sql(database, "ALTER TABLE away RENAME TO hookstamp_endpoints")
    for key in (OLD, NEW):
        with pytest.raises(RuntimeError, match="both keys"):
            serve(HOOKSTAMP_MASTER_KEY=key)
    assert "encrypted 1 values" in rotate(database, OLD, NEW).stdout
    assert serve(HOOKSTAMP_MASTER_KEY=NEW).request("GET", "/healthz").status == 200
