"""The rows that every benchmark writes to bench/results/."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIBRARIES = ("Python", "Node", "WebAssembly", "Rust", "Swift", "Kotlin")
SIZE_NAMES = {
    512: "0.5 KB",
    2048: "2 KB",
    8192: "8 KB",
    65536: "64 KB",
    1048576: "1 MB",
    25_000_000: "25 MB",
}


@dataclass(frozen=True)
class Comparison:
    """Our time and a peer's for one operation, in microseconds."""

    interface: str
    case: str
    peer: str
    ours: float
    theirs: float
    bytes: int | None = None
    target: float | None = None
    note: str | None = None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    @property
    def size(self) -> str:
        return "" if self.bytes is None else SIZE_NAMES.get(self.bytes, f"{self.bytes:,} B")

    @property
    def missed(self) -> bool:
        return self.target is not None and self.ratio < self.target

    @property
    def goal(self) -> str:
        return "" if self.target is None else figure(self.target)


@dataclass(frozen=True)
class Measurement:
    """A size or a time that stands alone."""

    interface: str
    case: str
    value: float
    unit: str
    limit: float | None = None
    note: str | None = None

    @property
    def amount(self) -> str:
        return f"{figure(self.value)} {self.unit}"

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    @property
    def goal(self) -> str:
        return "" if self.limit is None else f"≤ {figure(self.limit)} {self.unit}"


type Row = Comparison | Measurement


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def parse_row(fields: dict[str, Any]) -> Row:
    return Measurement(**fields) if "value" in fields else Comparison(**fields)


def load_rows(folder: Path) -> list[Row]:
    files = sorted(folder.glob("*.json"))
    rows = [parse_row(fields) for file in files for fields in json.loads(file.read_bytes())]
    order = {name: position for position, name in enumerate(LIBRARIES)}
    return sorted(rows, key=lambda row: order.get(row.interface, len(order)))
