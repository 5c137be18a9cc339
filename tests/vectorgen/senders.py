"""How each provider signs a request. The signature's own header always comes first."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from .keys import Key, b64, ecdsa, ed25519, mac

NOW = 1_790_000_000
ID = "msg_2vX7nQ4kLp"
URL = "https://hooks.example/in?tenant=7"

Headers = list[tuple[str, str]]


@dataclass(frozen=True)
class Message:
    body: bytes
    id: str = ID
    timestamp: int = NOW
    url: str = URL
    method: str = "POST"
    timestamp_text: str | None = None
    """Replaces the provider's usual spelling of `timestamp`."""

    @property
    def seconds(self) -> str:
        return self.timestamp_text or str(self.timestamp)

    @property
    def milliseconds(self) -> str:
        return self.timestamp_text or str(self.timestamp * 1000)

    @property
    def rfc3339(self) -> str:
        instant = datetime.fromtimestamp(self.timestamp, UTC)
        return self.timestamp_text or instant.strftime("%Y-%m-%dT%H:%M:%SZ")

    def after(self, prefix: str) -> bytes:
        return prefix.encode() + self.body


@dataclass(frozen=True)
class Signed:
    signature: str
    headers: Headers
    url: str | None = None
    """Set when signing changes the URL."""


Sender = Callable[[Sequence[Key], Message], Signed]


def in_headers(*headers: tuple[str, str]) -> Signed:
    return Signed(headers[0][1], list(headers))


def standard_headers(signature: str, message: Message, family: str = "webhook") -> Signed:
    return in_headers(
        (f"{family}-signature", signature),
        (f"{family}-id", message.id),
        (f"{family}-timestamp", message.seconds),
    )


def standard_content(message: Message) -> bytes:
    return message.after(f"{message.id}.{message.seconds}.")


def v1(key: Key, message: Message) -> str:
    return f"v1,{b64(mac(key, standard_content(message)))}"


def v1a(key: Key, message: Message) -> str:
    return f"v1a,{b64(ed25519(key, standard_content(message)))}"


def v2a(key: Key, message: Message, endpoint_id: str) -> str:
    digest = hashlib.sha256(f"{endpoint_id}.".encode() + standard_content(message)).digest()
    return f"v2a,{b64(ed25519(key, digest))}"


def standard(family: str = "webhook") -> Sender:
    def sign(keys: Sequence[Key], message: Message) -> Signed:
        return standard_headers(" ".join(v1(key, message) for key in keys), message, family)

    return sign


def t_and_v1(header: str) -> Sender:
    def sign(keys: Sequence[Key], message: Message) -> Signed:
        content = message.after(f"{message.seconds}.")
        entries = "".join(f",v1={mac(key, content).hex()}" for key in keys)
        return in_headers((header, f"t={message.seconds}{entries}"))

    return sign


def v0(header: str, timestamp_header: str) -> Sender:
    def sign(keys: Sequence[Key], message: Message) -> Signed:
        digest = mac(keys[0], message.after(f"v0:{message.seconds}:"))
        return in_headers((header, f"v0={digest.hex()}"), (timestamp_header, message.seconds))

    return sign


def body_only(
    header: str,
    prefix: str = "",
    encode: Callable[[bytes], str] = bytes.hex,
    digest: str = "sha256",
) -> Sender:
    def sign(keys: Sequence[Key], message: Message) -> Signed:
        return in_headers((header, prefix + encode(mac(keys[0], message.body, digest))))

    return sign


def workos(keys: Sequence[Key], message: Message) -> Signed:
    digest = mac(keys[0], message.after(f"{message.milliseconds}."))
    return in_headers(("WorkOS-Signature", f"t={message.milliseconds}, v1={digest.hex()}"))


def boldsign(keys: Sequence[Key], message: Message) -> Signed:
    content = message.after(f"{message.seconds}.")
    entries = "".join(f", s{n}={mac(key, content).hex()}" for n, key in enumerate(keys))
    return in_headers(("X-BoldSign-Signature", f"t={message.seconds}{entries}"))


def docuseal(keys: Sequence[Key], message: Message) -> Signed:
    digest = mac(keys[0], message.after(f"{message.seconds}."))
    return in_headers(("X-Docuseal-Signature", f"{message.seconds}.{digest.hex()}"))


def paddle(keys: Sequence[Key], message: Message) -> Signed:
    content = message.after(f"{message.seconds}:")
    entries = "".join(f";h1={mac(key, content).hex()}" for key in keys)
    return in_headers(("Paddle-Signature", f"ts={message.seconds}{entries}"))


def twitch(keys: Sequence[Key], message: Message) -> Signed:
    digest = mac(keys[0], message.after(message.id + message.rfc3339))
    return in_headers(
        ("Twitch-Eventsub-Message-Signature", f"sha256={digest.hex()}"),
        ("Twitch-Eventsub-Message-Id", message.id),
        ("Twitch-Eventsub-Message-Timestamp", message.rfc3339),
    )


def zendesk(keys: Sequence[Key], message: Message) -> Signed:
    return in_headers(
        ("X-Zendesk-Webhook-Signature", b64(mac(keys[0], message.after(message.rfc3339)))),
        ("X-Zendesk-Webhook-Signature-Timestamp", message.rfc3339),
    )


def box(keys: Sequence[Key], message: Message) -> Signed:
    content = message.body + message.rfc3339.encode()
    names = ["Box-Signature-Primary", "Box-Signature-Secondary"]
    return in_headers(
        *((name, b64(mac(key, content))) for name, key in zip(names, keys, strict=False)),
        ("Box-Delivery-Timestamp", message.rfc3339),
        ("Box-Signature-Version", "1"),
        ("Box-Signature-Algorithm", "HmacSHA256"),
    )


def hubspot(keys: Sequence[Key], message: Message) -> Signed:
    content = message.after(message.method + message.url) + message.milliseconds.encode()
    return in_headers(
        ("X-HubSpot-Signature-v3", b64(mac(keys[0], content))),
        ("X-HubSpot-Request-Timestamp", message.milliseconds),
    )


def discord(keys: Sequence[Key], message: Message) -> Signed:
    return in_headers(
        ("X-Signature-Ed25519", ed25519(keys[0], message.after(message.seconds)).hex()),
        ("X-Signature-Timestamp", message.seconds),
    )


def telnyx(keys: Sequence[Key], message: Message) -> Signed:
    return in_headers(
        ("Telnyx-Signature-Ed25519", b64(ed25519(keys[0], message.after(f"{message.seconds}|")))),
        ("Telnyx-Timestamp", message.seconds),
    )


def sendgrid(keys: Sequence[Key], message: Message) -> Signed:
    signature = ecdsa(keys[0], message.after(message.seconds))
    return in_headers(
        ("X-Twilio-Email-Event-Webhook-Signature", b64(signature)),
        ("X-Twilio-Email-Event-Webhook-Timestamp", message.seconds),
    )


def pagerduty(keys: Sequence[Key], message: Message) -> Signed:
    entries = ",".join(f"v1={mac(key, message.body).hex()}" for key in keys)
    return in_headers(("X-PagerDuty-Signature", entries))


def docusign(keys: Sequence[Key], message: Message) -> Signed:
    signatures = (b64(mac(key, message.body)) for key in keys)
    return in_headers(*((f"X-Docusign-Signature-{n}", s) for n, s in enumerate(signatures, 1)))


def square(keys: Sequence[Key], message: Message) -> Signed:
    digest = mac(keys[0], message.after(message.url))
    return in_headers(("x-square-hmacsha256-signature", b64(digest)))


def with_parameter(url: str, name: str, value: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{name}={value}"


def pandadoc(keys: Sequence[Key], message: Message) -> Signed:
    signature = mac(keys[0], message.body).hex()
    return Signed(signature, [], with_parameter(message.url, "signature", signature))


def twilio_form(keys: Sequence[Key], message: Message, digest: str = "sha1") -> Signed:
    pairs = sorted(set(parse_qsl(message.body.decode(), keep_blank_values=True)))
    content = message.url + "".join(name + value for name, value in pairs)
    return in_headers(("X-Twilio-Signature", b64(mac(keys[0], content.encode(), digest))))


def twilio_json(keys: Sequence[Key], message: Message, digest: str = "sha1") -> Signed:
    url = with_parameter(message.url, "bodySHA256", hashlib.sha256(message.body).hexdigest())
    signature = b64(mac(keys[0], url.encode(), digest))
    return Signed(signature, [("X-Twilio-Signature", signature)], url)
