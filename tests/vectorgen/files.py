"""Where the vectors are, and which files this package writes."""

from collections.abc import Callable, Iterator
from pathlib import Path

from . import asymmetric, custom, diagnose, events, every_scheme, inputs, quirks, urls
from .vector import Vector

VECTORS = Path(__file__).parent.parent / "vectors"
SCHEMA = VECTORS / "schema.json"

GENERATED: dict[str, Callable[[], Iterator[Vector]]] = {
    "schemes.json": every_scheme.verifying_vectors,
    "signing.json": every_scheme.signing_vectors,
    "events.json": events.vectors,
    "quirks.json": quirks.vectors,
    "urls.json": urls.vectors,
    "asymmetric.json": asymmetric.vectors,
    "custom.json": custom.vectors,
    "inputs.json": inputs.vectors,
    "json.json": inputs.json_vectors,
    "diagnose.json": diagnose.vectors,
}


def vector_files() -> list[Path]:
    return sorted(path for path in VECTORS.glob("*.json") if path != SCHEMA)
