import os
from collections.abc import Buffer, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, ClassVar, Literal, Protocol, Self, disjoint_base, final, type_check_only

type _Body = Buffer | str
type _Secret = str | bytes
type _Instant = float | datetime
type _Duration = float | timedelta
type _Scheme = str | dict[str, Any]
type _ErrorCode = Literal[
    "missing_header",
    "malformed_header",
    "signature_mismatch",
    "timestamp_too_old",
    "timestamp_too_new",
    "body_too_large",
    "invalid_payload",
    "invalid_secret",
    "unknown_scheme",
    "invalid_argument",
    "body_not_raw",
]

@type_check_only
class _HasItems(Protocol):
    def items(self) -> Iterable[tuple[Any, Any]]: ...

type _Headers = _HasItems | Iterable[Sequence[Any]]

__version__: str

class WebhookError(Exception):
    code: _ErrorCode
    skew: int | None

class WebhookVerificationError(WebhookError): ...
class WebhookPayloadError(WebhookError, ValueError): ...
class WebhookConfigError(WebhookError, RuntimeError): ...
class BodyNotRawError(WebhookConfigError, TypeError): ...
class EmptyWebhookSecretError(WebhookConfigError): ...

@disjoint_base
class Webhook:
    """Verifies and signs webhooks with one scheme and one or more secrets, newest first."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self: ...
    def __init__(
        self,
        whsecret: _Secret | Sequence[_Secret],
        *,
        scheme: _Scheme | None = None,
        tolerance: _Duration | None = None,
        max_body_bytes: int | None = None,
        endpoint_id: str | None = None,
    ) -> None: ...
    @property
    def scheme(self) -> str: ...
    @property
    def max_body_bytes(self) -> int: ...
    @property
    def _needs_url(self) -> bool: ...
    def verify(
        self,
        data: _Body,
        headers: _Headers,
        *,
        json_parse: bool = True,
        now: _Instant | None = None,
        url: str | None = None,
        method: str | None = None,
    ) -> Any:
        """Checks a request and returns its parsed JSON, or raises WebhookVerificationError."""

    def verify_delivery(
        self,
        body: _Body,
        headers: _Headers,
        *,
        now: _Instant | None = None,
        url: str | None = None,
        method: str | None = None,
    ) -> Delivery:
        """Checks a request without parsing it, or raises WebhookVerificationError."""

    def diagnose(
        self,
        body: _Body,
        headers: _Headers,
        *,
        now: _Instant | None = None,
        url: str | None = None,
        method: str | None = None,
    ) -> Diagnosis:
        """Finds out why a request fails. It is slow and accepts nothing."""

    def sign(
        self,
        msg_id: str | None,
        timestamp: _Instant,
        data: _Body,
        *,
        url: str | None = None,
        method: str | None = None,
    ) -> str:
        """Returns the value of the signature header, with one entry for each secret."""

    def sign_headers(
        self,
        body: _Body,
        id: str | None = None,
        timestamp: _Instant | None = None,
        *,
        url: str | None = None,
        method: str | None = None,
    ) -> dict[str, str]:
        """Returns every header to send. The id is fresh and the time is now, unless given."""

    def sign_request(
        self,
        body: _Body,
        id: str | None = None,
        timestamp: _Instant | None = None,
        *,
        url: str | None = None,
        method: str | None = None,
    ) -> SignedRequest:
        """Returns the headers and the URL to send to, for the schemes that change the URL."""

    def endpoint_verification_response(self, challenge: str) -> str: ...
    def verify_endpoint_verification_response(self, challenge: str, header: str | None) -> None: ...

@final
class Delivery:
    """An authentic, fresh request. Its body is parsed only when asked for."""

    @property
    def id(self) -> str | None: ...
    @property
    def timestamp(self) -> int | None: ...
    @property
    def secret_index(self) -> int: ...
    @property
    def body(self) -> bytes: ...
    @property
    def scheme(self) -> str: ...
    @property
    def event_type(self) -> str | None: ...
    @property
    def topic(self) -> str | None: ...
    @property
    def headers(self) -> Any: ...
    @property
    def db(self) -> Any: ...
    @property
    def attempt(self) -> int | None: ...
    @property
    def received_at(self) -> Any: ...
    @property
    def scope(self) -> str | None: ...
    @property
    def _key(self) -> str | None: ...
    @property
    def _scheme_source(self) -> str: ...
    def json(self) -> Any: ...
    def _with(
        self,
        *,
        headers: object = None,
        db: object = None,
        attempt: int | None = None,
        received_at: object = None,
        scope: str | None = None,
    ) -> Delivery: ...
    @staticmethod
    def _stored(
        scheme: str,
        body: bytes,
        *,
        id: str | None,
        topic: str | None,
        event_type: str | None = None,
        timestamp: int | None = None,
        secret_index: int = 0,
    ) -> Delivery: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Diagnosis:
    @property
    def cause(self) -> str: ...
    @property
    def code(self) -> _ErrorCode | None: ...
    @property
    def message(self) -> str: ...
    @property
    def skew(self) -> int | None: ...

@final
class SignedRequest:
    @property
    def headers(self) -> dict[str, str]: ...
    @property
    def url(self) -> str | None: ...

@final
class KeyPair:
    @property
    def secret_key(self) -> str: ...
    @property
    def public_key(self) -> str: ...

@final
class RetryPolicy:
    """A scheme's retry ladder. It keeps no state, so one serves every delivery."""

    def __new__(cls, scheme: str | None = None) -> Self: ...
    @property
    def scheme(self) -> str: ...
    @property
    def waits(self) -> tuple[int, ...]: ...
    def decide(
        self,
        attempts: int,
        status: int | None,
        started_at: _Instant,
        *,
        retry_after: str | int | None = None,
        now: _Instant | None = None,
    ) -> RetryDecision: ...

@final
class RetryDecision:
    @property
    def decision(self) -> Literal["delivered", "retry", "give_up"]: ...
    @property
    def retry_at(self) -> int | None: ...
    @property
    def delay(self) -> int | None: ...

def schemes() -> list[str]: ...
def describe_scheme(name: _Scheme) -> dict[str, Any]: ...
def generate_secret() -> str: ...
def generate_challenge() -> str: ...
def generate_key_pair() -> KeyPair: ...
def signed_content_hash(
    endpoint_id: str, msg_id: str, timestamp: _Instant, data: _Body
) -> bytes: ...
def format_signature(signature: Buffer) -> str: ...
def format_public_key(public_key: Buffer) -> str: ...

@final
class SecretKey:
    def __new__(cls, secret_key: str) -> Self: ...
    def public_key(self) -> str: ...
    def sign(self, endpoint_id: str, msg_id: str, timestamp: _Instant, data: _Body) -> str: ...

# The rest serves the adapters.

type _Step = Literal["claim", "done", "release", "forget"]
type _ClaimState = Literal["new", "done", "busy"]

BODY_TIMEOUT_SECONDS: int
STORE_TIMEOUT_SECONDS: int

type _Head = tuple[Webhook, _Headers, str, str, str | None]

@final
class Receiver:
    def __new__(
        cls,
        *,
        store: Literal["embedded", "shared", "sqlite", "postgresql"] | None,
        has_scope: bool,
        has_key: bool,
        lease: _Duration | None,
        retention: _Duration | None,
        has_tenants: bool = False,
        events: Sequence[str] | None = None,
        trust_headers: bool | None = None,
        public_url: str | None = None,
        verify_token: str | None = None,
    ) -> Self: ...
    def check(self, webhook: Webhook) -> None: ...
    def may_want_final_status(self, webhook: Webhook | None) -> bool: ...
    def admit(self, head: _Head, length: int | None) -> Answer | None: ...
    def refuse(self, webhook: Webhook | None, refusal: Refusal) -> Answer: ...
    def receive(self, head: _Head, body: _Body, shown: object) -> Job | Answer: ...
    def ticket(self, webhook: Webhook, scope: str, key: str) -> Ticket: ...

@final
class Job:
    @property
    def delivery(self) -> Delivery: ...
    @property
    def handler(self) -> int: ...
    @property
    def webhook(self) -> Webhook: ...
    @property
    def target(self) -> str: ...
    @property
    def ticket(self) -> Ticket | None: ...
    @property
    def success(self) -> Answer: ...
    @property
    def wants_final_status(self) -> bool: ...
    def amend(self, status: int) -> tuple[int, str] | None: ...
    def start(self, scope: str | None, key: str | None) -> Next: ...
    def replied(self, reply: object) -> Next: ...
    def step_failed(self, detail: str) -> Next: ...
    def step_timed_out(self) -> Next: ...
    def returned(self, status: int | None) -> Next: ...
    def transacted(self, ending: str, note: str | None, status: int | None) -> Next: ...
    def failed(self) -> Next: ...
    def cancelled(self) -> Next: ...
    def sending(self, status: int) -> Next: ...

@final
class Next:
    @property
    def action(self) -> Literal["step", "handle", "transact", "save", "send", "continue"]: ...
    @property
    def step(self) -> _Step | None: ...
    @property
    def answer(self) -> Answer | None: ...
    @property
    def log(self) -> tuple[int, str] | None: ...
    @property
    def afterwards(self) -> _Step | None: ...

@final
class Refusal:
    UNKNOWN_TENANT: ClassVar[Refusal]
    INCOMPLETE: ClassVar[Refusal]
    TIMED_OUT: ClassVar[Refusal]
    @staticmethod
    def consumed(fix: str) -> Refusal: ...

@final
class Allowance:
    def __new__(cls, webhook: Webhook) -> Self: ...
    def hold(self, length: int) -> Refusal | None: ...

@final
class Answer:
    @property
    def status(self) -> int: ...
    @property
    def headers(self) -> list[tuple[str, str]]: ...
    @property
    def body(self) -> bytes: ...
    @property
    def log(self) -> tuple[int, str] | None: ...
    @property
    def verification_token(self) -> str | None: ...

@final
class Ticket:
    @property
    def key(self) -> str: ...
    @property
    def token(self) -> str: ...
    @property
    def lease_ms(self) -> int: ...
    @property
    def retention_ms(self) -> int: ...
    def redis(self, step: _Step) -> tuple[str, str, list[str]]: ...

@final
class Statement:
    def render(self, paramstyle: str) -> tuple[str, list[Any]]: ...
    def inline(self) -> str | None: ...

@final
class Upkeep:
    def __new__(cls) -> Self: ...
    def start(self, ticket: Ticket | None) -> tuple[Transaction, tuple[str, Any]]: ...

@final
class Transaction:
    def connected(self, dialect: str) -> tuple[str, Any]: ...
    def replied(self, rows: Iterable[Iterable[object]]) -> tuple[str, Any]: ...
    def handled(self, succeeded: bool) -> tuple[str, Any]: ...
    def failed(self, code: str | None, message: str) -> tuple[str, Any]: ...

def database_schema(dialect: Literal["postgresql", "sqlite"]) -> str: ...

@final
class SqliteStore:
    def __new__(cls, path: str | os.PathLike[str]) -> Self: ...
    def run(self, step: _Step, ticket: Ticket) -> _ClaimState | None: ...
    def run_all(self, steps: Sequence[tuple[_Step, Ticket]]) -> list[_ClaimState | None]: ...

def claim_state(reply: object) -> _ClaimState: ...
def default_scope(webhook: Webhook, path: str) -> str: ...
def is_success(status: int) -> bool: ...
def sample_event(
    webhook: Webhook,
    event_type: str,
    data: str | None,
    fields: str | None,
    id: str | None,
    timestamp: float | datetime | None,
    url: str | None,
) -> tuple[str, str, list[tuple[str, str]], str | None]: ...
def sample_event_types(scheme: str) -> list[str]: ...
