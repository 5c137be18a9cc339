"""The tables of the performance page, and the whole one, in Markdown."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from rows import LIBRARIES, Comparison, Measurement, Row, figure

SIGNATURE = "verify, signature only"
NAMES = "verify, id and topic: "
STANDARD_SIZES = ("0.5 KB", "8 KB", "1 MB")
BARE_ROUTE = "no verification"
# A peer with one of these in its name is ours, or does only a part of our work, so it is no rival.
FLOORS = (" alone", "the Rust call", "plain call", "no check", "already parsed")
# Runs differ by about this much, so less is a tie.
TIE = 0.97


def markdown(head: Sequence[str], lines: Iterable[Sequence[str]], *, text_columns: int) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(head) - text_columns)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (head, rule, *lines))


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def comparisons(rows: Iterable[Row], *interfaces: str) -> list[Comparison]:
    return [row for row in rows if isinstance(row, Comparison) and row.interface in interfaces]


def is_rival(row: Comparison) -> bool:
    return not any(floor in row.peer for floor in FLOORS)


def by_size(rows: list[Comparison], title: str, label: dict[str, str], sizes: Sequence[str]) -> str:
    lines = []
    groups = grouped(rows, lambda row: (row.interface, row.case, row.peer))
    for (interface, case, peer), group in groups.items():
        ratios = {row.size: f"{row.ratio:.1f}" for row in group}
        lines.append([interface, label[case], peer, *(ratios.get(size, "") for size in sizes)])
    return markdown(["Language", title, "Against", *sizes], lines, text_columns=3)


def verifying(rows: list[Row]) -> str:
    label = {SIGNATURE: "signature", "verify, with JSON": "signature and JSON"}
    shown = [row for row in comparisons(rows, *LIBRARIES) if row.case in label and is_rival(row)]
    return by_size(shown, "Work", label, STANDARD_SIZES)


def events(rows: list[Row]) -> str:
    shown = [row for row in comparisons(rows, *LIBRARIES) if row.case.startswith(NAMES)]
    label = {row.case: row.case.removeprefix(NAMES) for row in shown}
    return by_size(shown, "Event", label, ("2 KB", "8 KB", "64 KB", "1 MB"))


def routes(rows: list[Row]) -> str:
    shares: dict[str, dict[str, str]] = {}
    for row in comparisons(rows, "Receivers"):
        if row.peer == BARE_ROUTE and "million" not in row.case:
            route, _, store = row.case.partition(", ")
            shares.setdefault(route, {})[store] = f"{row.ratio:.0%}"
    stores = list(dict.fromkeys(store for share in shares.values() for store in share))
    lines = ([route, *(share.get(it, "") for it in stores)] for route, share in shares.items())
    return markdown(["", *stores], lines, text_columns=1)


def result(row: Row) -> str:
    if isinstance(row, Measurement):
        return row.amount
    return f"{figure(1e6 / row.ours)} a second: {row.ratio:.2f} times the rate of {row.peer}"


def services(rows: list[Row]) -> str:
    parts = ("Database", "Inbox", "Sender")
    shown = [row for row in rows if row.interface in parts and "million" not in row.case]
    lines = ([row.interface, row.case, result(row)] for row in shown)
    return markdown(["Part", "Case", "Result"], lines, text_columns=3)


def is_behind(row: Row) -> bool:
    if row.missed or isinstance(row, Measurement):
        return row.missed
    return row.interface in (*LIBRARIES, "Command") and is_rival(row) and row.ratio < TIE


def shortfall(row: Row) -> str:
    amount = row.amount if isinstance(row, Measurement) else figure(row.ratio)
    size = f" at {row.size}" if isinstance(row, Comparison) and row.size else ""
    return amount + size + (f" (target {row.goal})" if row.missed else "")


def behind(rows: list[Row]) -> str:
    def names(row: Row) -> tuple[str, str, str]:
        return row.interface, row.case, row.peer if isinstance(row, Comparison) else ""

    groups = grouped(filter(is_behind, rows), names)
    lines = ([*key, ", ".join(map(shortfall, group))] for key, group in groups.items())
    return markdown(["Part", "Case", "Against", "Times as fast"], lines, text_columns=4)


def whole(rows: list[Row]) -> str:
    def cells(row: Row) -> list[str]:
        if isinstance(row, Measurement):
            middle = ["", "", row.amount, "", ""]
        else:
            middle = [row.peer, row.size, *map(figure, (row.ours, row.theirs, row.ratio))]
        case = f"{row.case} ({row.note})" if row.note else row.case
        return [row.interface, case, *middle, row.goal + (" **missed**" if row.missed else "")]

    head = ["Part", "Case", "Against", "Body", "Ours, µs", "Theirs, µs", "Times as fast", "Target"]
    summary = f"{sum(row.missed for row in rows)} of the {len(rows)} rows miss their target."
    return f"{summary}\n\n{markdown(head, map(cells, rows), text_columns=3)}"
