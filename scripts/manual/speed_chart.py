"""Prints an SVG chart of the rows in the README's table of speeds that have a peer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

README = Path(__file__).resolve().parents[2] / "README.md"
HEADER = "| job | machine | Asterism, s | peer | peer, s |"
WIDTH = 860
LEFT = 20
TOP = 34
ROW_HEIGHT = 40
# The logarithmic axis.
ONE_SECOND = 150
DECADE_WIDTH = 210
DECADES = range(4)
OURS = "#1f5fb0"
THEIRS = "#b3650a"


@dataclass(frozen=True)
class Row:
    job: str
    seconds: float
    peer: str
    peer_seconds: float


def read_rows() -> Iterator[Row]:
    table = README.read_text("utf-8").split(HEADER)[1].split("\n\n")[0]
    for line in table.splitlines()[2:]:
        job, machine, seconds, peer, peer_seconds = map(str.strip, line.split("|")[1:-1])
        if peer:
            yield Row(f"{job} ({machine})", float(seconds), peer, float(peer_seconds))


def x_of(seconds: float) -> int:
    return round(ONE_SECOND + DECADE_WIDTH * math.log10(seconds))


def text(x: int, y: int, words: str, anchor: str = "start", colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def draw_row(row: Row, top: int) -> Iterator[str]:
    ours, theirs, y = x_of(row.seconds), x_of(row.peer_seconds), top + 26
    yield text(LEFT, top + 13, row.job)
    yield f'<path d="M{ours} {y}H{theirs}" stroke="#888" stroke-width="2"/>'
    for x, colour in ((ours, OURS), (theirs, THEIRS)):
        yield f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>'
    yield text(ours - 10, y + 4, "Asterism", "end", OURS)
    ratio = float(f"{row.peer_seconds / row.seconds:.2g}")
    yield text(theirs + 10, y + 4, f"{row.peer}: {ratio:g} times as long", "start", THEIRS)


def draw(rows: list[Row]) -> Iterator[str]:
    height = TOP + ROW_HEIGHT * len(rows) + 10
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">'
    )
    yield "<title>The seconds that Asterism and its peers take, on a logarithmic axis</title>"
    yield '<rect width="100%" height="100%" fill="white"/>'
    for decade in DECADES:
        x = x_of(10.0**decade)
        yield f'<path d="M{x} {TOP - 8}V{height}" stroke="#e4e4e4"/>'
        yield text(x, TOP - 14, f"{10.0**decade:g} s", "middle")
    for number, row in enumerate(rows):
        yield from draw_row(row, TOP + ROW_HEIGHT * number)
    yield "</svg>"


if __name__ == "__main__":
    print("\n".join(draw(list(read_rows()))))
