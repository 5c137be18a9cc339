"""A quiet tenant's events all arrive, once, before another's trouble has ended.

The timeout is longer than a test, so an attempt that hangs keeps its slot throughout.
"""

import http.client
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from local_sender import Api, Sender
from local_servers import wait_until
from sender_support import sql
from sender_troubles import EXPIRED_EVENTS, TROUBLES, NodeReceiver, Troubles

pytestmark = pytest.mark.slow
QUIET_EVENTS = 100


class Scene:
    def __init__(self, sender, receiver):
        self.sender, self.receiver = sender, receiver

    def count(self, table, condition):
        select = f"SELECT COUNT(*) FROM hookstamp_{table} WHERE {condition}"
        return sql(self.sender.database, select)[0][0]

    def attempts(self, tenants, condition="TRUE"):
        theirs = f"SELECT id FROM hookstamp_endpoints WHERE space LIKE 'test:{tenants}'"
        return self.count("attempts", f"endpoint_id IN ({theirs}) AND {condition}")

    def hundreds_hang(self):
        """Where both kinds of tenant hang, they share the slots."""
        tenants = "hanging%"
        select = "SELECT COUNT(DISTINCT endpoint_id) FROM hookstamp_deliveries WHERE claim >= 0"
        in_flight = sql(self.sender.database, f"{select} AND space LIKE 'test:{tenants}'")[0][0]
        return in_flight >= 400 and self.attempts(tenants) == 0

    def untried(self, tenants):
        return self.count("deliveries", f"space LIKE 'test:{tenants}' AND attempts = 0")

    def pruning_ends_after_a_quiet_event(self):
        lines = self.sender.log.read_text().splitlines()
        ends = [datetime.fromisoformat(it.split()[0]) for it in lines if "pruned old" in it]
        first = self.receiver.report()["quiet"][0]["at"] / 1000
        has_begun = self.count("events", "space = 'test:expired'") < EXPIRED_EVENTS
        return has_begun and all(end.timestamp() > first for end in ends)


# What must come to hold, with the quiet tenant served: the trouble is real, and is not over.
GOES_ON = {
    "hanging_in_one_tenant": Scene.hundreds_hang,
    "hanging_in_many_tenants": Scene.hundreds_hang,
    "endless_continue": lambda it: it.attempts("continue", "report LIKE '%no final status%'") >= 64,
    "wide_fan_outs": lambda it: it.attempts("wide") and it.count("fan_outs", "TRUE") > 128,
    "listing_dead_letters": lambda it: it.count("deliveries", "due_at IS NULL") == 20_000,
    "pruning": Scene.pruning_ends_after_a_quiet_event,
    "many_failing": lambda it: 100_000 < it.untried("failing %") < 200_000,
    "idle_connections": lambda it: Api(it.sender, None).request("GET", "/healthz").status == 200,
    "slow_answers": lambda it: it.untried("slow") and it.receiver.report()["slow"],
    "large_events": lambda it: it.untried("large %") == 2048 and it.attempts("large %") == 0,
}


@pytest.mark.parametrize("names", [*([name] for name in TROUBLES), TROUBLES], ids="+".join)
def test_a_quiet_tenant_is_served_first(database, tmp_path, names):
    sender = Sender(database, tmp_path, "--dev", "--timeout", "300")
    with sender:
        troubles = Troubles(sender, (receiver := NodeReceiver(tmp_path)).url, slow_ms=3000)
    quiet = Api(sender, troubles.prepare(names))

    with receiver, sender, troubles, ThreadPoolExecutor(8) as pool:
        steps = troubles.begin()
        # Some are published just after the start, and the rest once the trouble is in full.
        published = list(pool.map(lambda _: quiet.publish(), range(QUIET_EVENTS // 2)))
        for step in steps:
            step.result()
        published += pool.map(lambda _: quiet.publish(), range(QUIET_EVENTS // 2))
        wait_until(lambda: len(receiver.report()["quiet"]) >= QUIET_EVENTS, "the quiet events")
        scene = Scene(sender, receiver)
        for name in names:
            wait_until(lambda name=name: GOES_ON[name](scene), f"{name} to be going on")
        troubles.end()
        assert sorted(event["id"] for event in receiver.report()["quiet"]) == sorted(published)
        assert sender.peak_megabytes() < 300
    assert " ERROR " not in sender.log.read_text()


def test_a_slow_endpoint_earns_hundreds_of_attempts_at_once(database, tmp_path):
    sender = Sender(database, tmp_path, "--dev")
    with sender:
        troubles = Troubles(sender, (receiver := NodeReceiver(tmp_path)).url, slow_ms=1000)
    troubles.prepare(["slow_answers"])
    with receiver, sender:
        wait_until(lambda: receiver.report()["mostSlow"] >= 400, "400 attempts at once")


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_keyless_connections_do_not_close_one_that_showed_a_key(api):
    kept = http.client.HTTPConnection("127.0.0.1", api.sender.port)

    def status():
        kept.request("GET", "/v1/key", headers={"Authorization": f"Bearer {api.key}"})
        with kept.getresponse() as answer:
            answer.read()
            return answer.status

    assert status() == 200
    with Troubles(api.sender, "") as troubles:
        troubles.idle_connections()
        (idle,) = (step.result() for step in troubles.begin())
        assert idle[0].recv(1) == b""
        assert status() == 200
    kept.close()
