"""Writes what comes from the installed package's tables of options.

That is the type stubs of the keywords, and their page of the reference. A test keeps both current.
"""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from asterism import _cryo_spellings, _spellings
from asterism._keywords import Keyword, Keywords

ROOT = Path(__file__).resolve().parents[1]
STUBS = ROOT / "python/asterism/_options.pyi"
REFERENCE = ROOT / "docs/reference/python.md"

# The name of each operation's function, and of its keywords' type.
OPERATIONS = {
    ("reconstruct_fourier", "Fourier"): _cryo_spellings.FOURIER,
    ("postprocess", "Postprocess"): _cryo_spellings.POSTPROCESS,
    ("mask", "Mask"): _cryo_spellings.MASK,
    ("project", "Project"): _cryo_spellings.PROJECT,
    ("MapProjector", "MapProjector"): _cryo_spellings.MAP_PROJECTOR,
    ("backproject", "Backproject"): _spellings.BACKPROJECT,
    ("sart", "Sart"): _spellings.SART,
    ("solve", "Solve"): _spellings.SOLVE,
    ("forward", "Forward"): _spellings.FORWARD,
    ("Projector", "Projector"): _spellings.PROJECTOR,
    ("integrate", "Integrate"): _spellings.INTEGRATE,
    ("regrid", "Regrid"): _spellings.REGRID,
    ("fsc", "Fsc"): _cryo_spellings.FSC,
}
POSITIONAL = ("input", "first", "second")
NOT_OF_INTEGRATOR = ("poni", "out", "output", "monitor", "frames", "progress")


def listed(keywords: Keywords) -> list[Keyword]:
    is_projection = "table" in keywords.phrases
    positional = (*POSITIONAL, "particles") if is_projection else POSITIONAL
    return [own for own in keywords.by_name.values() if own.name not in positional]


def stub_lines(name: str, keywords: Keywords, without: tuple[str, ...] = ()) -> Iterator[str]:
    yield f"\nclass {name}(TypedDict, total=False):"
    for own in listed(keywords):
        if own.name not in without:
            yield f"    {own.name}: {own.annotation} | None"
            yield textwrap.indent(textwrap.fill(f'"""{keywords.help_of(own)}"""', 96), "    ")


def format_stubs() -> str:
    lines = [
        "# scripts/python_reference.py writes this file from the tables of options.\n",
        "from collections.abc import Sequence",
        "from typing import Any, Literal, TypedDict\n",
        "from ._types import Array, Name, Names, Progress, Range, Source, Sources, Span, Values",
    ]
    for (_, name), keywords in OPERATIONS.items():
        lines += stub_lines(name, keywords)
    lines += stub_lines("Integrator", _spellings.INTEGRATE, NOT_OF_INTEGRATOR)
    return "\n".join(lines) + "\n"


def format_reference() -> str:
    lines = [
        "# Python's keywords\n",
        "This page is generated from the tables of options. [The manual](../guide/python.md) "
        "explains the",
        "types. A default stands in brackets, and `None` always means the default.",
    ]
    for (function, _), keywords in OPERATIONS.items():
        lines += [f"\n## `{function}`\n", "| keyword | type | meaning |", "|---|---|---|"]
        for own in listed(keywords):
            cells = (f"`{own.name}`", f"`{own.annotation}`", keywords.help_of(own))
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    STUBS.write_text(format_stubs(), encoding="utf-8")
    REFERENCE.write_text(format_reference(), encoding="utf-8")
