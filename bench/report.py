"""Fills docs/performance.md, the README's chart and the whole table from bench/results/."""

import re
import sys
from pathlib import Path

import tables
from chart import Bar, draw_chart
from rows import LIBRARIES, Row, load_rows

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "bench" / "results"
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "performance.svg"
BLOCK = re.compile(r"(<!-- bench/report.py: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
TABLES = {
    "verifying": tables.verifying,
    "events": tables.events,
    "routes": tables.routes,
    "services": tables.services,
    "behind": tables.behind,
}


def filled(page: str, rows: list[Row]) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}\n{TABLES[block[2]](rows)}\n{block[3]}", page)


def chart_bars(rows: list[Row]) -> list[Bar]:
    return [
        Bar(row.interface, row.size, row.ratio, is_by_hand=row.peer.startswith("hand-written"))
        for row in tables.comparisons(rows, *LIBRARIES)
        if row.case == tables.SIGNATURE and row.size in tables.STANDARD_SIZES
        if tables.is_rival(row)
    ]


def main(interfaces: list[str]) -> None:
    """With names of interfaces, prints their rows and writes nothing."""
    rows = load_rows(RESULTS)
    if interfaces:
        print(tables.whole([row for row in rows if row.interface in interfaces]), end="")
        return
    introduction = (
        "`make bench` writes this. [Performance](../../docs/performance.md) has the method."
    )
    (RESULTS / "README.md").write_text(f"# Every result\n\n{introduction}\n\n{tables.whole(rows)}")
    PAGE.write_text(filled(PAGE.read_text(), rows))
    CHART.write_text(draw_chart(chart_bars(rows)))
    print(tables.behind(rows), end="")


if __name__ == "__main__":
    main(sys.argv[1:])
