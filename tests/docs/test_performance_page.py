"""The report puts each result where a reader will look for it."""

from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"
SIGNATURE = "verify, signature only"


@pytest.fixture
def report(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    import report

    return report


def section(report, name, *results):
    from rows import parse_row

    page = f"<!-- bench/report.py: {name} -->\nstale\n<!-- end -->"
    text = report.filled(page, [parse_row(fields) for fields in results])
    assert "stale" not in text
    return text


def row(interface, case, peer, ratio, **more):
    return {"interface": interface, "case": case, "peer": peer, "ours": 1, "theirs": ratio, **more}


def test_a_miss_or_a_faster_rival_is_listed_and_a_floor_is_not(report):
    text = section(
        report,
        "behind",
        row("Python", "missed", "peer", 4, bytes=512, target=5),
        row("Node", "slower", "peer", 0.8),
        row("Node", "met", "peer", 6, target=5),
        row("Rust", "floored", "SHA-256 alone", 0.5),
        {"interface": "Node", "case": "bundle", "value": 500, "unit": "kB", "limit": 400},
    )
    assert "| Python | missed | peer | 4 at 0.5 KB (target 5) |" in text
    assert "| Node | slower | peer | 0.8 |" in text
    assert "500 kB (target ≤ 400 kB)" in text
    assert "met" not in text
    assert "floored" not in text


def test_each_group_of_results_has_its_table(report):
    ours = row("Python", SIGNATURE, "hand-written hmac", 2.5, bytes=8192)
    assert "| hand-written hmac |  | 2.5 |  |" in section(report, "verifying", ours)
    route = row("Receivers", "Flask route, SQLite", "no verification", 0.75)
    assert "| Flask route | 75% |" in section(report, "routes", route)
    services = section(report, "services", row("Inbox", "a", "b", 2), row("Database", "c", "d", 1))
    assert "| Inbox | a |" in services
    assert "| Database | c |" in services


def test_the_page_has_a_place_for_every_table(report):
    assert [block[2] for block in report.BLOCK.finditer(report.PAGE.read_text())] == list(
        report.TABLES
    )
