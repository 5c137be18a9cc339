"""The exception classes, where programs written for standardwebhooks look for them."""

from ._native import (
    BodyNotRawError,
    EmptyWebhookSecretError,
    NoDatabaseError,
    WebhookConfigError,
    WebhookError,
    WebhookPayloadError,
    WebhookVerificationError,
)

__all__ = [
    "BodyNotRawError",
    "EmptyWebhookSecretError",
    "NoDatabaseError",
    "WebhookConfigError",
    "WebhookError",
    "WebhookPayloadError",
    "WebhookVerificationError",
]
