"""`Idempotency-Key` on the POSTs other than publishing."""

from concurrent.futures import ThreadPoolExecutor

from sender_support import FAST, OPENAPI, CheckedApi, path_of, sql

ENDPOINTS = "/v1/webhook-endpoints"


def test_every_post_acts_once(serve, receiver, database):
    # On PostgreSQL the repeats also race between two servers.
    apis = [serve(*FAST) for _ in range(2 if database.startswith("postgres") else 1)]
    api, tried = apis[0], {"/v1/events"}

    def repeat(template, path, body=None):
        def post(number):
            return apis[number % len(apis)].call("POST", path, body, {"Idempotency-Key": template})

        tried.add(template)
        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(post, range(4))
        assert [*others, post(0)] == [first] * 4
        return first

    def one(rest):
        return f"{ENDPOINTS}/{{id}}{rest}", path_of(endpoint, rest)

    receiver.answer(500)
    endpoint = repeat(ENDPOINTS, ENDPOINTS, {"url": receiver.url, "scheme": "endorsed-sign"})
    assert len(api.call("GET", ENDPOINTS)["data"]) == 1
    repeat(*one("/secret/rotate"))
    repeat("/v1/portal-links", "/v1/portal-links")
    repeat(*one("/recover"), {"since": "2020-01-01T00:00:00Z"})
    event_id = repeat(*one("/test"))["id"]
    (letter,) = api.dead_letters(1)
    assert receiver.requests[0].headers["x-endorsed-signature"].count("v1=") == 2
    assert sql(database, "SELECT id FROM hookstamp_events") == [(event_id,)]

    # Each of these starts one ladder, and a repeat after it has run out starts none.
    for ladders, (template, path, body) in enumerate(
        [
            ("/v1/dead-letters/{id}/replay", f"/v1/dead-letters/{letter['id']}/replay", None),
            ("/v1/dead-letters/replay", "/v1/dead-letters/replay", {"ids": [letter["id"]]}),
            (*one("/dead-letters/replay"), None),
            ("/v1/events/{id}/redeliver", f"/v1/events/{event_id}/redeliver", None),
        ],
        start=2,
    ):
        answer = repeat(template, path, body)
        api.attempts(endpoint, 6 * ladders)
        assert api.call("POST", path, body, {"Idempotency-Key": template}) == answer
        assert api.dead_letters()[0]["attempts"] == 6
    assert len(receiver.requests) == 6 * 5
    assert tried == {path for path, methods in OPENAPI["paths"].items() if "post" in methods}


def test_a_key_is_for_one_request_of_one_tenant_and_a_refusal_does_not_use_it(api, receiver):
    key, fields = {"Idempotency-Key": "1"}, {"url": receiver.url}
    assert api.request("POST", ENDPOINTS, {}, key).status == 400
    endpoint = api.call("POST", ENDPOINTS, fields, key)
    assert api.request("POST", ENDPOINTS, {"url": f"{receiver.url}/b"}, key).status == 409
    assert api.request("POST", path_of(endpoint, "/secret/rotate"), None, key).status == 409
    other = CheckedApi(api.sender, api.sender.create_key("globex"))
    assert other.call("POST", ENDPOINTS, fields, key)["id"] != endpoint["id"]
