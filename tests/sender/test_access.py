"""Keys, scopes, the walls between tenants, and what the database does not hold."""

import base64
import json
import re
import stat

import pytest
from local_servers import wait_until
from sender_support import FAST, CheckedApi, path_of, run, sql

TABLES = ("settings", "api_keys", "endpoints", "events", "deliveries", "attempts", "answers")


def test_a_key_is_printed_alone_listed_by_id_and_revoked(api, database):
    created = run("keys", "create", "--db", database, "--tenant", "株式会社 A", "--mode", "live")
    assert re.fullmatch(r"hsk_live_[0-9a-f]{64}\n", created.stdout)
    other = CheckedApi(api.sender, created.stdout.strip())
    described = other.call("GET", "/v1/key")
    assert described["scopes"] == ["org:manage", "events:write"]
    listing = run("keys", "list", "--db", database).stdout
    assert f"{described['id']}\t株式会社 A\tlive\t" in listing
    assert other.key not in listing
    assert described in json.loads(run("keys", "list", "--db", database, "--json").stdout)

    assert run("keys", "revoke", "--db", database, described["id"]).returncode == 0
    wait_until(lambda: other.request("GET", "/v1/key").status == 401, "the revocation")
    assert api.request("GET", "/v1/key").status == 200
    assert run("keys", "revoke", "--db", database, api.key).returncode == 0
    wait_until(lambda: b"revoked" in api.request("GET", "/v1/key").body, "the revocation")
    assert "no such key" in run("keys", "revoke", "--db", database, "key_none").stderr


@pytest.mark.parametrize(("tenant", "mode"), [("acme", "live"), ("globex", "test")])
def test_tenants_and_modes_never_see_each_other(api, receiver, tenant, mode):
    other = CheckedApi(api.sender, api.sender.create_key(tenant, mode))
    receiver.respond = lambda request: 500 if request.path == "/ours" else 204
    ours = api.add_endpoint(f"{receiver.url}/ours", scheme="endorsed-sign")
    theirs = other.add_endpoint(f"{receiver.url}/theirs")
    same = ({"type": "a", "data": {}}, {"Idempotency-Key": "1"})
    our_event, their_event = (it.call("POST", "/v1/events", *same)["id"] for it in (api, other))
    (letter,) = api.dead_letters(1)
    other.attempts(theirs, 1)

    arrived = {(request.path, request.json["id"]) for request in receiver.requests}
    assert arrived == {("/ours", our_event), ("/theirs", their_event)}
    assert our_event != their_event
    assert [it["id"] for it in other.call("GET", "/v1/webhook-endpoints")["data"]] == [theirs["id"]]
    assert other.dead_letters() == []
    for method, path, body in [
        ("GET", path_of(ours), None),
        ("PATCH", path_of(ours), {"enabled": False}),
        ("DELETE", path_of(ours), None),
        ("POST", path_of(ours, "/test"), None),
        ("POST", path_of(ours, "/secret/rotate"), None),
        ("POST", path_of(ours, "/dead-letters/replay"), None),
        ("GET", path_of(ours, "/deliveries"), None),
        ("GET", path_of(ours, f"/deliveries/{letter['lastAttemptId']}"), None),
        ("GET", path_of(theirs, f"/deliveries/{letter['lastAttemptId']}"), None),
        ("GET", f"/v1/dead-letters?endpointId={ours['id']}", None),
        ("POST", f"/v1/dead-letters/{letter['id']}/replay", None),
        ("POST", f"/v1/dead-letters/{our_event}.{theirs['id']}/replay", None),
        ("POST", f"/v1/events/{our_event}/redeliver", None),
        ("POST", f"/v1/events/{their_event}/redeliver", {"endpointId": ours["id"]}),
    ]:
        assert other.request(method, path, body).status == 404, (method, path)


def test_neither_the_database_nor_the_log_holds_a_key_or_a_secret(api, receiver, tmp_path):
    endpoint = api.add_endpoint(receiver.url)
    rotated = api.call("POST", path_of(endpoint, "/secret/rotate"), None, {"Idempotency-Key": "1"})
    receiver.answer(500, 204)
    api.publish()
    api.attempts(endpoint, 2)

    (key_file,) = tmp_path.rglob("*.key")
    for private in (key_file, *tmp_path.glob("hooks.db*")):
        assert stat.S_IMODE(private.stat().st_mode) == 0o600
    rows = [sql(api.sender.database, f"SELECT * FROM hookstamp_{table}") for table in TABLES]
    ((sealed,),) = sql(api.sender.database, "SELECT sealed_secrets FROM hookstamp_endpoints")
    visible = repr([rows, base64.b64decode(sealed)]) + api.sender.log.read_text()
    assert endpoint["id"] in visible
    for secret in (api.key, endpoint["secret"], rotated["secret"], key_file.read_text()):
        assert secret.strip()[-30:] not in visible


def test_a_database_starts_only_with_its_own_master_key(serve, database, receiver, tmp_path):
    first = serve(*FAST)
    endpoint = first.add_endpoint(receiver.url)
    first.sender.stop()
    (key_file,) = tmp_path.rglob("*.key")
    key = key_file.read_text().strip()

    key_file.unlink()
    with pytest.raises(RuntimeError, match="master key is not at"):
        serve()
    assert not key_file.exists()
    with pytest.raises(RuntimeError, match="is not the one that encrypts"):
        serve(HOOKSTAMP_MASTER_KEY=base64.b64encode(bytes(32)).decode())
    with pytest.raises(RuntimeError, match="must hold 32 bytes in base64"):
        serve(HOOKSTAMP_MASTER_KEY="changeme")

    serve(HOOKSTAMP_MASTER_KEY=key).sender.stop()
    saved_by_notepad = tmp_path / "saved.txt"
    saved_by_notepad.write_bytes(f"{key}\r\n".encode("utf-8-sig"))
    api = serve(*FAST, "--master-key-file", str(saved_by_notepad))
    api.publish()
    assert api.attempts(endpoint, 1)[0]["statusCode"] == 204
