"""Writes the JSON bodies that every benchmark reads, as `<shape>-<bytes>.json`."""

import json
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import provider_payloads

SIZES = (100, 512, 8 * 1024, 1024 * 1024, 25 * 1000 * 1000)
EVENT_TYPE = "envelope.completed"

ItemMaker = Callable[[random.Random], object]


def recipient(rng: random.Random) -> object:
    return {
        "id": f"rcp_{rng.getrandbits(40):010x}",
        "role": rng.choice(["client", "witness", "approver"]),
        "email": f"user{rng.randrange(10**6)}@example.com",
        "signed": rng.random() < 0.5,
        "order": rng.randrange(100),
    }


def japanese(rng: random.Random) -> object:
    return {"氏名": "".join(rng.choices("契約署名完了山田太郎花子書類", k=12))}


def nested(rng: random.Random) -> object:
    item: object = rng.randrange(1000)
    for _ in range(30):
        item = {"a": [item]}
    return item


def number(rng: random.Random) -> object:
    return round(rng.uniform(-180, 180), 6)


SHAPES: dict[str, ItemMaker] = {
    "envelope": recipient,
    "type-last": recipient,
    "japanese": japanese,
    "nested": nested,
    "numbers": number,
}


def encode(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def payload(shape: str, size: int) -> bytes:
    """A body of exactly `size` bytes whose `type` is EVENT_TYPE."""
    rng = random.Random(size)
    items: list[object] = []
    members: dict[str, object] = {"type": EVENT_TYPE, "id": "evt_1", "note": "", "data": items}
    if shape == "type-last":
        members["type"] = members.pop("type")
    room = size - len(encode(members))
    while (cost := len(encode(item := SHAPES[shape](rng))) + bool(items)) <= room:
        items.append(item)
        room -= cost
    members["note"] = "x" * room
    return encode(members)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    def write(shape: str, sizes: tuple[int, ...], make: Callable[[int], bytes]) -> None:
        for size in sizes:
            path = folder / f"{shape}-{size}.json"
            if not path.exists():
                path.write_bytes(make(size))

    for shape in SHAPES:
        write(shape, SIZES, partial(payload, shape))
    for name, provider in provider_payloads.PROVIDERS.items():
        write(name, provider_payloads.SIZES, provider.payload)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
