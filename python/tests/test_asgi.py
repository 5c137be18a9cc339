import asyncio
import sqlite3
from datetime import date
from typing import Annotated

import fastapi
import frameworks
import httpx
import pytest
from hookstamp import Webhook
from hookstamp.asgi import webhook
from support import BODY, SECRET, raises_code, signed

wh = Webhook(SECRET, scheme="bona-fide")
FORM, FORM_TYPE = b"text=a+b%21", {"content-type": "application/x-www-form-urlencoded"}


@pytest.fixture
def api(make_site):
    return make_site(frameworks.FastApi)


def client_of(site):
    return httpx.AsyncClient(transport=httpx.ASGITransport(site.app), base_url="http://inside")


def test_a_handler_gets_fastapi_parameters(api):
    @api.app.post("/hooks/{tenant}")
    @webhook(wh)
    def typed(
        delivery,
        tenant: int,
        incoming: fastapi.Request,
        day: "Annotated[date, fastapi.Depends(lambda: date(2026, 9, 1))]",  # noqa: UP037
    ):
        return [delivery.id, tenant, incoming.method, day]

    assert api.post("/hooks/7", BODY, signed()).json() == ["msg_1", 7, "POST", "2026-09-01"]
    operation = api.app.openapi()["paths"]["/hooks/{tenant}"]["post"]
    assert [parameter["name"] for parameter in operation["parameters"]] == ["tenant"]


def test_handlers_by_type_get_only_what_they_name(api):
    def plain(delivery):
        return "plain"

    def dependent(delivery, value: Annotated[str, fastapi.Depends(lambda: "injected")]):
        return value

    def clashing(delivery, value: Annotated[str, fastapi.Depends(lambda: "another")]):
        return value

    api.app.post("/hooks")(webhook(wh, {"*": plain, "envelope.*": dependent}))
    assert api.post("/hooks", BODY, signed()).json() == "injected"
    assert api.post("/hooks", b"{}", signed(b"{}")).json() == "plain"
    with raises_code("invalid_argument", match="value"):
        webhook(wh, {"*": clashing, "envelope.*": dependent})


def test_a_starlette_handler_gets_the_request_and_path_parameters(make_site):
    site = make_site(frameworks.Starlette)

    async def find_tenant(request):
        return wh

    @webhook(find_tenant)
    async def handler(delivery, request, tenant):
        return [tenant, (await request.form())["text"]]

    site.add("/hooks/{tenant}", handler)
    assert site.post("/hooks/acme", FORM, signed(FORM) | FORM_TYPE).json() == ["acme", "a b!"]


def test_a_status_set_on_the_injected_response_is_the_outcome(api, database):
    statuses = [202, 503]

    @api.app.post("/hooks")
    @webhook(wh, store=database)
    async def handler(delivery, response: fastapi.Response):
        response.status_code = statuses.pop()

    assert [api.post("/hooks", BODY, signed()).status_code for _ in range(3)] == [503, 202, 204]


@pytest.mark.parametrize(("method", "status"), [("body", 204), ("form", 500)])
def test_an_earlier_reader_is_harmless_or_named(api, caplog, method, status):
    async def read_first(request: fastapi.Request):
        await getattr(request, method)()

    api.app.post("/hooks", dependencies=[fastapi.Depends(read_first)])(webhook(wh, lambda _: None))
    assert api.post("/hooks", FORM, signed(FORM) | FORM_TYPE).status_code == status
    assert ("request.body()" in caplog.text) == (status == 500)


def test_a_middleware_that_ate_the_body_is_named(api, caplog):
    @api.app.middleware("http")
    async def read_first(request, call_next):
        await request.form()
        return await call_next(request)

    api.app.post("/hooks")(webhook(wh, lambda delivery: None))
    assert api.post("/hooks", FORM, signed(FORM) | FORM_TYPE).status_code == 500
    assert "request.body()" in caplog.text


async def post_until_not_busy(client):
    while (
        answer := await client.post("/hooks", content=BODY, headers=signed())
    ).status_code == 409:
        await asyncio.sleep(0.01)
    return answer


def test_a_cancelled_handler_releases_its_claim(api, database):
    started = asyncio.Event()

    @api.app.post("/hooks")
    @webhook(wh, store=database, lease=3600)
    async def handler(delivery):
        if not started.is_set():
            started.set()
            await asyncio.Future()
        return "ran"

    async def scenario():
        first = asyncio.create_task(post_until_not_busy(client_of(api)))
        await started.wait()
        # The second cancellation lands on the release itself, as anyio's repeated ones do.
        for _ in range(2):
            first.cancel()
            await asyncio.sleep(0)
        return await post_until_not_busy(client_of(api))

    assert api.run(scenario()).json() == "ran"


def test_the_loop_runs_while_the_store_waits(api, database):
    api.app.post("/hooks")(webhook(wh, lambda delivery: "ran", store=database))

    async def scenario():
        other_writer = sqlite3.connect(database, isolation_level=None)
        other_writer.execute("BEGIN IMMEDIATE")
        # Only the loop can end the wait: had the store blocked it, the answer would be 503.
        asyncio.get_running_loop().call_later(0.2, other_writer.close)
        return await post_until_not_busy(client_of(api))

    assert api.run(scenario()).json() == "ran"


def test_concurrent_repeats_run_once(api, database):
    handled = []

    @api.app.post("/hooks")
    @webhook(wh, store=database)
    async def handler(delivery):
        await asyncio.sleep(0)
        handled.append(delivery.id)

    async def scenario():
        client = client_of(api)
        ids = [f"m{n // 3}" for n in range(150)]
        posts = (client.post("/hooks", content=BODY, headers=signed(id=id)) for id in ids)
        return {answer.status_code for answer in await asyncio.gather(*posts)}

    assert api.run(scenario()) <= {204, 409}
    assert sorted(handled) == sorted(f"m{n}" for n in range(50))
