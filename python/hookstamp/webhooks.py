"""The classes of `standardwebhooks.webhooks`, under the same names."""

lazy import hmac
lazy from collections.abc import Buffer, Sequence
lazy from datetime import datetime, timedelta

from . import _native
from ._native import EmptyWebhookSecretError, Webhook, WebhookConfigError, WebhookVerificationError

__all__ = [
    "EmptyWebhookSecretError",
    "Webhook",
    "WebhookAsymmetric",
    "WebhookAsymmetricSigner",
    "WebhookVerificationError",
    "hmac_data",
]


def hmac_data(key: bytes, data: bytes) -> bytes:
    """Returns the HMAC-SHA256 of `data`. Test suites import it to build signatures."""
    return hmac.digest(key, data, "sha256")


def _require_prefix(key: object, prefix: str) -> None:
    if not (isinstance(key, str) and key.lstrip().startswith(prefix)):
        error = WebhookConfigError(f"the key must be text that starts with {prefix}")
        error.code = "invalid_secret"
        raise error


class WebhookAsymmetric(Webhook):
    """Verifies `v2a` (Ed25519) signatures made for one endpoint.

    `endpoint_id` comes from the sender along with the keys, never from a request.
    `public_keys` are `whpk_` keys, newest first.
    """

    __slots__ = ()

    def __init__(
        self,
        endpoint_id: str,
        public_keys: Sequence[str],
        *,
        tolerance: float | timedelta | None = None,
        max_body_bytes: int | None = None,
    ) -> None:
        if not isinstance(public_keys, list | tuple):
            raise WebhookConfigError("public_keys must be a list of whpk_ keys")
        for key in public_keys:
            _require_prefix(key, "whpk_")
        # With no endpoint id, a Webhook would accept v1a signatures made for any endpoint.
        if endpoint_id is None:
            raise WebhookConfigError("endpoint_id is required")
        super().__init__(
            public_keys, endpoint_id=endpoint_id, tolerance=tolerance, max_body_bytes=max_body_bytes
        )

    signed_content_hash = staticmethod(_native.signed_content_hash)
    format_signature = staticmethod(_native.format_signature)
    format_public_key = staticmethod(_native.format_public_key)


class WebhookAsymmetricSigner:
    """Makes `v2a` signatures with a `whsk_` key, for any number of endpoints."""

    __slots__ = ("_key",)

    def __init__(self, secret_key: str) -> None:
        _require_prefix(secret_key, "whsk_")
        self._key = _native.SecretKey(secret_key)

    def sign(
        self, endpoint_id: str, msg_id: str, timestamp: float | datetime, data: Buffer | str
    ) -> str:
        """Returns the value of the `webhook-signature` header."""
        return self._key.sign(endpoint_id, msg_id, timestamp, data)

    def public_key(self) -> str:
        """Returns the `whpk_` key to hand to receivers."""
        return self._key.public_key()
