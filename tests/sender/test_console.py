"""The console, in Chromium. Screenshots go to target/console/."""

import re

import pytest
from local_sender import ROOT
from local_servers import debian_program
from playwright.sync_api import expect, sync_playwright
from sender_support import path_of
from standardwebhooks import Webhook

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)

MARKUP = "<img/src=x><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        path = debian_program("chromium")
        yield playwright.chromium.launch(executable_path=path, args=[only_loopback])


@pytest.fixture
def page(browser, api):
    page = browser.new_page(viewport={"width": 1240, "height": 780}, locale="en-GB")
    page.set_default_timeout(60_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(api.sender.url)
    yield page
    page.close()
    assert errors == []


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    click(page, "Sign in")


def screenshot(page, name):
    page.screenshot(path=ROOT / "target" / "console" / f"{name}.png")


def test_the_console_needs_a_key_that_may_manage(page, api, receiver):
    api.add_endpoint(receiver.url)
    notice, content = page.get_by_role("status"), page.get_by_role("main")
    sign_in(page, "hsk_test_wrong")
    expect(notice).to_contain_text("unknown")
    sign_in(page, api.sender.create_key("acme", "test", "--scope", "events:write"))
    expect(notice).to_contain_text("org:manage")
    expect(content).not_to_contain_text(receiver.url)
    screenshot(page, "sign-in")

    sign_in(page, f" {api.key} ")
    expect(content).to_contain_text(receiver.url)
    click(page, "Sign out")
    page.reload()
    expect(page.get_by_label("API key")).to_be_visible()


def test_an_endpoint_is_added_tested_edited_paused_rotated_and_deleted(page, api, receiver):
    def shown_secret():
        return page.get_by_text(re.compile("^whsec_")).inner_text()

    sign_in(page, api.key)
    click(page, "Add endpoint")
    page.get_by_label("URL").fill("ftp://127.0.0.1/")
    click(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("must be https://")
    page.get_by_label("URL").fill(receiver.url)
    page.get_by_label("Event types").fill("a.b, c.d ")
    page.get_by_label("Scheme").select_option("standard")
    screenshot(page, "form")
    click(page, "Save")
    secret = shown_secret()
    screenshot(page, "secret")
    (endpoint,) = api.call("GET", "/v1/webhook-endpoints")["data"]
    assert (endpoint["events"], endpoint["scheme"]) == (["a.b", "c.d"], "standard")

    click(page, "Send test event")
    expect(page.get_by_role("status")).to_contain_text("Queued")
    expect(page.get_by_role("main")).not_to_contain_text(secret)
    (ping,) = receiver.wait_for(1)
    assert Webhook(secret).verify(ping.body, ping.headers)["type"] == "webhook.test"

    click(page, "Edit")
    page.get_by_label("Description").fill("本番")
    click(page, "Save")
    click(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    edited = api.call("GET", path_of(endpoint))
    assert edited == {**edited, "description": "本番", "enabled": False, "events": ["a.b", "c.d"]}

    click(page, "Rotate secret")
    assert shown_secret() != secret
    click(page, "Delete")
    expect(page.get_by_text("No endpoints yet.")).to_be_visible()


def test_attempts_and_dead_letters_are_shown_and_replayed(page, api, receiver):
    down = (503, {"content-type": "application/json"}, b'{"error":"database is restarting"}')
    receiver.answer(204, 204, down, down, 204)
    fields = {"description": "Billing", "events": ["envelope.completed", "envelope.sealed"]}
    billing = api.add_endpoint(f"{receiver.url}/hooks/bona-fide", **fields)
    for event_type, total in (("sealed", 1), ("sealed", 2), ("completed", 5)):
        api.publish(f"envelope.{event_type}", envelope={"id": "env_42", "status": "completed"})
        api.attempts(billing, total)
    receiver.answer(down)
    crm = api.add_endpoint(f"{receiver.url}/crm", description="CRM", scheme="endorsed-sign")
    api.publish("document.signed")
    api.dead_letters(1)
    receiver.answer(204)

    sign_in(page, api.key)
    expect(page.get_by_role("row", name="Billing")).to_contain_text("60%")
    screenshot(page, "endpoints")
    page.get_by_role("link", name=billing["url"]).click()
    page.get_by_role("button", name="Details").nth(1).click()
    failed = receiver.requests[3]
    for text in (failed.headers["webhook-signature"], failed.body.decode(), down[2].decode()):
        expect(page.get_by_role("table")).to_contain_text(text)
    screenshot(page, "attempts")
    click(page, "Replay")
    assert api.attempts(billing, 6)[5]["eventId"] == failed.json["id"]

    page.get_by_role("link", name="Dead letters").click()
    expect(page.get_by_role("row", name="document.signed")).to_contain_text("HTTP 503")
    screenshot(page, "dead-letters")
    click(page, "Replay")
    expect(page.get_by_text("No dead letters.")).to_be_visible()
    assert api.attempts(crm, 7)[6]["statusCode"] == 204


def test_older_attempts_load_on_request(page, api, receiver):
    endpoint = api.add_endpoint(receiver.url)
    for _ in range(55):
        api.publish()
    api.attempts(endpoint, 55)
    sign_in(page, api.key)
    page.get_by_role("link", name=receiver.url).click()
    expect(page.get_by_role("button", name="Details")).to_have_count(50)
    click(page, "Show older")
    expect(page.get_by_role("button", name="Details")).to_have_count(55)
    expect(page.get_by_role("button", name="Show older")).to_be_hidden()


def test_payloads_and_responses_are_text_and_never_markup(page, api, receiver):
    def expect_text(count):
        expect(page.get_by_text(MARKUP)).to_have_count(count)
        expect(page.locator("main img, main b")).to_have_count(0)

    receiver.answer((500, {"content-type": "text/html", "x-note": MARKUP}, MARKUP.encode()))
    api.add_endpoint(receiver.url, description=MARKUP, events=[MARKUP], scheme="endorsed-sign")
    api.call("POST", "/v1/events", {"type": MARKUP, "data": MARKUP}, {"X-Correlation-Id": MARKUP})
    api.dead_letters(1)

    sign_in(page, api.key)
    expect_text(2)
    page.get_by_role("link", name=receiver.url).click()
    expect_text(2 + 6)
    page.get_by_role("link", name="Dead letters").click()
    expect_text(1)
    click(page, "Details")
    expect_text(1 + 5)


def test_a_portal_link_opens_the_console_with_no_sign_in(page, api, receiver):
    api.add_endpoint(receiver.url)
    link = api.call("POST", "/v1/portal-links")
    page.goto(link["url"])
    expect(page.get_by_role("main")).to_contain_text(receiver.url)
    assert link["token"] not in page.url
    page.reload()
    expect(page.get_by_role("main")).to_contain_text(receiver.url)
    page.goto(link["url"] + "0")
    expect(page.get_by_role("status")).to_contain_text("this link has expired")
