"""Events that provider_events.json lacks, with invented values. They are model-labelled."""

import json
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from .senders import NOW


@dataclass(frozen=True)
class Request:
    body: str
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """An event, the same one sent again, and others that must not be taken for it."""

    scheme: str | dict[str, Any]
    name: str
    request: Request
    id: str | None = None
    event_type: str | None = None
    topic: str | None = None
    retries: tuple[Request, ...] = ()
    others: tuple[Request, ...] = ()


def case(
    scheme: str | dict[str, Any],
    name: str,
    body: Any,
    headers: dict[str, str] | None = None,
    *,
    retry: tuple[str, str] | None = None,
    others: tuple[tuple[str, str], ...] = (),
    **expected: str | None,
) -> Case:
    """`retry` and each of `others` replace some text in the body and the headers' values."""
    text = body if isinstance(body, str) else json.dumps(body, separators=(",", ":"))
    request = Request(text, headers or {})

    def edited(old: str, new: str) -> Request:
        values = {name: value.replace(old, new) for name, value in request.headers.items()}
        return Request(text.replace(old, new), values)

    expected.setdefault("topic", expected.get("event_type"))
    retries = (edited(*retry),) if retry else ()
    different = tuple(edited(*other) for other in others)
    return Case(scheme, name, request, retries=retries, others=different, **expected)


SAME = ("", "")
NEXT = (("ev-1", "ev-2"),)
ATTEMPT = ('":1}', '":2}')


def with_id(scheme: str, body: Any, event_type: str, retry: tuple[str, str] = SAME) -> Case:
    return case(
        scheme, "signed id", body, id="ev-1", event_type=event_type, retry=retry, others=NEXT
    )


def by_digest(scheme: str, name: str, body: Any, **expected: str | None) -> Case:
    return case(scheme, name, body, {}, retry=SAME, others=NEXT, **expected)


def whatsapp(*changes: dict[str, Any]) -> dict[str, Any]:
    return {"object": "whatsapp_business_account", "entry": [{"id": "31", "changes": changes}]}


def hubspot(object_id: int) -> dict[str, Any]:
    kind = "contact.creation"
    return {"eventId": 5, "objectId": object_id, "subscriptionType": kind, "attemptNumber": 1}


STATUS = {"field": "messages", "value": {"statuses": [{"id": "wamid.1", "status": "sent"}]}}
GITHUB = {"X-GitHub-Event": "issues", "X-GitHub-Delivery": "ev-1"}

PROVIDER_CASES = [
    with_id("box", {"type": "webhook_event", "id": "ev-1", "trigger": "FILE.MOVED"}, "FILE.MOVED"),
    with_id("workos", {"id": "ev-1", "event": "dsync.user.created"}, "dsync.user.created"),
    with_id("square", {"type": "payment.updated", "event_id": "ev-1"}, "payment.updated"),
    with_id(
        "notion", {"id": "ev-1", "type": "page.moved", "attempt_number": 1}, "page.moved", ATTEMPT
    ),
    with_id(
        "coinbase-commerce",
        {"id": "try-1", "event": {"id": "ev-1", "type": "charge:confirmed"}, "attempt_number": 1},
        "charge:confirmed",
        ATTEMPT,
    ),
    by_digest("adyen", "no id", {"data": {"id": "ev-1"}, "type": "a.b"}, event_type="a.b"),
    by_digest(
        "razorpay", "no id", {"event": "order.paid", "payload": "ev-1"}, event_type="order.paid"
    ),
    by_digest("pandadoc", "one event", [{"event": "made", "data": "ev-1"}], event_type="made"),
    by_digest("pandadoc", "two events", [{"event": "made"}, {"event": "made", "data": "ev-1"}]),
    by_digest(
        "discord",
        "webhook event",
        {"type": 1, "event": {"type": "ENTITLEMENT_CREATE", "data": {"id": "ev-1"}}},
        event_type="ENTITLEMENT_CREATE",
    ),
    by_digest("slack", "slash command", "command=%2Fship&text=payload%3D1&trigger_id=ev-1"),
    by_digest(
        "bitbucket",
        "Data Center",
        {"eventKey": "pr:opened", "date": "ev-1"},
        event_type="pr:opened",
    ),
    case(
        "docusign",
        "one recipient's event",
        {
            "event": "recipient-sent",
            "data": {"envelopeId": "e", "recipientId": "7"},
            "retryCount": 1,
        },
        event_type="recipient-sent",
        retry=ATTEMPT,
        others=(('"7"', '"8"'),),
    ),
    case(
        "docuseal",
        "fields that could run together",
        {"event_type": "form.viewed", "timestamp": "T1", "data": {"id": 23}},
        event_type="form.viewed",
        others=(('1","data":{"id":2', '12","data":{"id":'), ("viewed", "started"), ("23", "24")),
    ),
    by_digest(
        "docuseal", "no time", {"event_type": "a", "data": {"id": 1, "n": "ev-1"}}, event_type="a"
    ),
    case(
        "hubspot",
        "an eventId that is shared",
        [hubspot(77)],
        event_type="contact.creation",
        retry=ATTEMPT,
        others=(("77", "78"),),
    ),
    case(
        "hubspot", "two events", [hubspot(77), hubspot(88)], retry=ATTEMPT, others=(("88", "89"),)
    ),
    case(
        "linear",
        "an event that differs only in its data",
        {"type": "Issue", "webhookId": "w", "data": {"n": "ev-1"}, "webhookTimestamp": NOW * 1000},
        event_type="Issue",
        retry=(str(NOW), str(NOW + 9)),
        others=NEXT,
    ),
    case(
        "meta",
        "a WhatsApp status",
        whatsapp(STATUS),
        event_type="whatsapp_business_account",
        topic="messages",
        retry=SAME,
        others=(("sent", "read"),),
    ),
    case(
        "meta",
        "two changes",
        whatsapp(STATUS, STATUS),
        event_type="whatsapp_business_account",
        topic=None,
    ),
    case("meta", "Messenger", {"object": "page", "entry": [{"messaging": [1]}]}, event_type="page"),
    case(
        "sendgrid",
        "ids that could run together",
        '[{"sg_event_id":"a"},{"sg_event_id":"bc"}]\r\n',
        retry=('"a"},{"sg_event_id":"bc"', '"bc"},{"sg_event_id":"a"'),
        others=(('a"},{"sg_event_id":"b', 'ab"},{"sg_event_id":"'), (',{"sg_event_id":"bc"}', "")),
    ),
    by_digest("sendgrid", "an item with no id", [{"sg_event_id": "a"}, {"email": "ev-1"}]),
    case("zendesk", "a trigger", {"id": 918, "type": "task"}, event_type="task", others=(SAME,)),
    case("supabase", "no metadata", {"user_id": "u", "valid": False}, others=(SAME,)),
    case(
        "woocommerce",
        "two in one second",
        {"id": 7},
        {"X-WC-Webhook-Topic": "product.deleted", "X-WC-Webhook-Delivery-ID": "d"},
        topic="product.deleted",
        others=(SAME,),
    ),
    case(
        "shopify",
        "the newer headers",
        '{"id":9007199254740992}',
        {"Shopify-Topic": "orders/paid", "Shopify-Webhook-Id": "ev-1"},
        topic="orders/paid",
        retry=SAME,
        others=(*NEXT, ("992", "993")),
    ),
    case("shopify", "no delivery id", {"id": 7}, others=(SAME,)),
    case(
        "github",
        "a form",
        urlencode({"payload": '{"title":"a & b+c", "action":"opened"}'}),
        GITHUB,
        topic="issues.opened",
        retry=SAME,
        others=NEXT,
    ),
    case(
        "github", "a form inside JSON", {"a": "&payload=1", "action": "x"}, GITHUB, topic="issues.x"
    ),
    case("github", "no unsigned headers", {"action": "opened"}, others=(SAME,)),
    case(
        "github", "blank headers", {"action": "opened"}, dict.fromkeys(GITHUB, " "), others=(SAME,)
    ),
    case("sentry", "no resource", {"action": "created"}, event_type="created", topic=None),
    case(
        "slack",
        "an empty wrapper",
        {"type": "event_callback"},
        event_type="event_callback",
        topic=None,
    ),
    case("slack", "no wrapper", {"type": "app_rate_limited"}, event_type="app_rate_limited"),
]

LONG = json.dumps({"id": "inner", "type": "inner", "text": '\\"}]' * 50, "list": [[{}]] * 50})

AWKWARD_CASES = [
    *(
        case("stripe", f"the id {written}", f'{{"id": {written} ,"n":"ev-1"}}', id=id, others=NEXT)
        for written, id in [
            ("null", None),
            ('""', None),
            ("true", None),
            ("{}", None),
            ("1x", None),
            ('"null"', "null"),
        ]
    ),
    *(
        case("stripe", f"the id {written}", f'{{"id": {written} }}', id=id, retry=SAME)
        for written, id in [
            ("90071992547409931234567890", "90071992547409931234567890"),
            ("-1.50e3", "-1.50e3"),
            (r'"a\/\u00e9\ud83d\ude00"', "a/é😀"),
            (r'"\ud800"', None),
        ]
    ),
    case(
        "stripe",
        "members after a long object",
        f'{{"data":{LONG},"id":"a","type":"b"}}',
        id="a",
        event_type="b",
    ),
    case("stripe", "a byte order mark", '\ufeff {"\\u0069d":"a","id":"b"}', id="a"),
    case("stripe", "a body cut short", f'{{"id":"a","data":{LONG[:-1]}', id="a"),
    case("stripe", "an empty body", "", others=(SAME,)),
    case("pagerduty", "a path through a list", {"event": [{"id": "a", "event_type": "b"}]}),
    by_digest("line", "a batch cut short", '{"events":[{"webhookEventId":"a"},{"type":"ev-1"'),
    by_digest("sendgrid", "two lists", '[{"sg_event_id":"a"}]\n[{"sg_event_id":"ev-1"}]'),
]


def custom(**fields: Any) -> dict[str, Any]:
    return {"headers": {"signature": "X-Signature"}, "signed_content": "{body}", **fields}


CUSTOM_CASES = [
    case(
        custom(event_type_field="a.b", event_id_field=["a", "b"]),
        "a dot in a name is no path",
        {"a": {"b": 12}, "a.b": "paid", "n": 1},
        id="12",
        event_type="paid",
        retry=ATTEMPT,
        others=(("12", "13"),),
    ),
    case(
        custom(batch_field=["page", "items"], event_id_field="id", event_type_field="kind"),
        "a batch of one",
        {"id": "page", "page": {"items": [{"id": "ev-1", "kind": "paid"}]}},
        id="ev-1",
        event_type="paid",
        others=NEXT,
    ),
    case(
        custom(
            topic_headers=["X-Kind"],
            topic_field=["what", "verb"],
            identical_events=True,
            delivery_id_headers=["X-Delivery"],
        ),
        "unsigned headers",
        {"what": {"verb": "paid"}},
        {"x-kind": "order", "x-delivery": "ev-1"},
        topic="order.paid",
        retry=SAME,
        others=NEXT,
    ),
    case(
        custom(form_field="json", event_type_field="kind", key_fields=["kind", "at"]),
        "a form with key fields",
        urlencode({"try": "first", "json": '{"kind":"paid","at":55}'}),
        event_type="paid",
        retry=("first", "second"),
        others=(("55", "56"),),
    ),
    case(
        custom(attempt_field=["meta", "try"]),
        "a deep attempt",
        {"n": "ev-1", "meta": {"try": 1}},
        retry=ATTEMPT,
        others=NEXT,
    ),
]
