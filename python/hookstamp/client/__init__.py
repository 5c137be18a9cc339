"""The client of `hookstamp serve`, and its outbox."""

from .._native import outbox_schema
from . import types
from ._client import AsyncClient, Client
from ._outbox import enqueue
from ._transport import ApiError

__all__ = ["ApiError", "AsyncClient", "Client", "enqueue", "outbox_schema", "types"]
