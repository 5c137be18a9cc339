"""Sign and verify webhooks.

Importing this package imports no framework, and as little of the standard library as it can.
"""

from . import exceptions, webhooks
from ._native import (
    BodyNotRawError,
    Delivery,
    Diagnosis,
    EmptyWebhookSecretError,
    Entry,
    KeyPair,
    NoDatabaseError,
    RetryDecision,
    RetryPolicy,
    SignedRequest,
    Webhook,
    WebhookConfigError,
    WebhookError,
    WebhookPayloadError,
    WebhookVerificationError,
    __version__,
    database_schema,
    describe_scheme,
    generate_challenge,
    generate_key_pair,
    generate_secret,
    schemes,
)
from .webhooks import WebhookAsymmetric, WebhookAsymmetricSigner

# These need asyncio, which is slow to import.
lazy from ._inbox.handling import GiveUp
lazy from ._inbox.inbox import Inbox
lazy from .receipts import AsyncReceipts, Claim, Receipts

__all__ = [
    "AsyncReceipts",
    "BodyNotRawError",
    "Claim",
    "Delivery",
    "Diagnosis",
    "EmptyWebhookSecretError",
    "Entry",
    "GiveUp",
    "Inbox",
    "KeyPair",
    "NoDatabaseError",
    "Receipts",
    "RetryDecision",
    "RetryPolicy",
    "SignedRequest",
    "Webhook",
    "WebhookAsymmetric",
    "WebhookAsymmetricSigner",
    "WebhookConfigError",
    "WebhookError",
    "WebhookPayloadError",
    "WebhookVerificationError",
    "__version__",
    "database_schema",
    "describe_scheme",
    "exceptions",
    "generate_challenge",
    "generate_key_pair",
    "generate_secret",
    "schemes",
    "webhooks",
]
