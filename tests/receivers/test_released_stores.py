"""What version 0.1.0 recorded is still skipped."""

import json
import shutil

import redis
from released.record import BODY, HERE, ROUTES, send_all


def assert_skips_only_what_it_holds(store):
    assert send_all(store) == []
    assert send_all(store, BODY.replace("evt_1", "evt_2"), "msg_2") == list(ROUTES)


def test_a_sqlite_store(tmp_path):
    assert_skips_only_what_it_holds(shutil.copy(HERE / "hooks.db", tmp_path))


def test_a_redis_store(redis_server):
    client = redis.Redis.from_url(redis_server.url)
    client.mset(json.loads((HERE / "redis.json").read_bytes()))
    assert_skips_only_what_it_holds(client)
