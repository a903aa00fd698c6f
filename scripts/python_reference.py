"""Writes what comes from the installed package's tables of options.

That is the type stubs of the keywords, and the reference, which also has every public name's
docstring. A test keeps both current.
"""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import asterism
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

INTRODUCTION = """\
# Python reference

This page is generated from the package's docstrings and the tables of options.
[The guide to Python](../guide/python.md) explains the types. A keyword's default stands in square
brackets, and `None` always means the default. The arrays of a result are `None` if `output` named a
file. `asterism.__version__` is the number of the release."""

# The members that mean the same in every class, and that no docstring explains.
PLAIN_MEMBERS = {
    "angle_step": "The angle that each frame covers, in degrees.",
    "box": "The side of the map or of the images, in voxels or pixels.",
    "frames": "The number of frames that were used.",
    "particles": "The number of particles that were used.",
    "pixel_size": "In Å; 0 if it is not known.",
    "result": "What `finish` returned, or None before that.",
    "unit": "The unit of `radial`.",
}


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


def table(heading: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    if not rows:
        return []
    cells = [heading, ("---",) * len(heading), *rows]
    return ["", *("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in cells)]


def split_docstring(docstring: str | None) -> tuple[str, list[tuple[str, str]]]:
    """The text of a docstring in NumPy's style, and the names and meanings that it lists."""
    text, *listed = re.split(r"(?m)^\w+\n-{4,}\n", inspect.cleandoc(docstring or ""))
    entries = re.findall(r"(?m)^(\S.*?)(?: : .*)?\n((?: +.*\n?)+)", "".join(listed))
    return text.strip(), [(names, " ".join(meaning.split())) for names, meaning in entries]


def call_of(name: str, function: Any, keywords: Keywords | None = None) -> str:
    """Its signature without types, and with `**keywords` for those of an operation's table."""
    words = []
    for own in inspect.signature(function).parameters.values():
        is_listed = own.kind == own.KEYWORD_ONLY and keywords and own.name in keywords.by_name
        if is_listed or own.kind == own.VAR_KEYWORD:
            words.append("**keywords")
        elif own.name != "self":
            words += ["*"] * (own.kind == own.KEYWORD_ONLY)
            words.append(own.name if own.default is own.empty else f"{own.name}={own.default!r}")
    return f"{name}({', '.join(dict.fromkeys(words))})"


def members_of(kind: type) -> Iterator[tuple[str, ...]]:
    """A row for each field, attribute, property and method."""
    heading = inspect.cleandoc(kind.__doc__ or "").partition("Attributes\n")
    entries = split_docstring("".join(heading[1:]))[1]
    yield from ((code(names), meaning) for names, meaning in entries)
    described = {name for names, _ in entries for name in names.split(", ")}
    for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
        if field.name not in described:
            yield code(field.name), PLAIN_MEMBERS[field.name]
    if hasattr(kind, "finish") and kind is not asterism.Integrator:
        yield code("result"), PLAIN_MEMBERS["result"]
    for name, member in inspect.getmembers(kind):
        if name.startswith("_") and name not in ("__call__", "__getitem__"):
            continue
        if inspect.isfunction(member) or isinstance(member, property):
            shown = name if isinstance(member, property) else call_of(name, member)
            yield f"`{shown}`", " ".join((inspect.getdoc(member) or "").split())


def code(names: str) -> str:
    return ", ".join(f"`{name}`" for name in names.split(", "))


def link_to(name: str) -> str:
    return f"[`{name}`](#{'class-' * name[0].isupper()}{name.lower()})"


def section_of(name: str) -> list[str]:
    target = getattr(asterism, name)
    keywords = next((own for (each, _), own in OPERATIONS.items() if each == name), None)
    is_class = isinstance(target, type)
    text, parameters = split_docstring(target.__doc__)
    lines = [f"\n### {'class ' * is_class}`{name}`\n"]
    if not is_class:
        result = target.__annotations__["return"]
        lines += [f"`{call_of(name, target, keywords)}` returns {link_to(result)}.\n"]
    elif issubclass(target, Exception):
        lines += [f"It derives from `{target.__bases__[0].__name__}`.\n"]
    elif not dataclasses.is_dataclass(target):
        lines += [f"`{call_of(name, target.__init__, keywords)}`\n"]
    if is_class and "Parameters" not in target.__doc__:
        more, parameters = split_docstring(target.__init__.__doc__ if keywords else "")
        text = f"{text} {more}".strip()
    rows = listed(keywords) if keywords else []
    shown = {own.name for own in rows}
    lines += [text]
    lines += table(
        ("parameter", "meaning"),
        [(code(names), meaning) for names, meaning in parameters if names not in shown],
    )
    lines += table(("member", "meaning"), list(members_of(target)) if is_class else [])
    if keywords:
        lines += table(
            ("keyword", "type", "meaning"),
            [(f"`{own.name}`", f"`{own.annotation}`", keywords.help_of(own)) for own in rows],
        )
    return lines


def group_of(name: str) -> str:
    target = getattr(asterism, name)
    if not isinstance(target, type):
        return "Functions"
    if dataclasses.is_dataclass(target):
        return "Results"
    return "Errors" if issubclass(target, Exception) else "Classes"


def format_reference() -> str:
    names = [name for name in asterism.__all__ if name != "__version__"]
    groups = {
        group: [name for name in names if group_of(name) == group]
        for group in ("Functions", "Classes", "Results", "Errors")
    }
    links = [(group.lower(), ", ".join(map(link_to, own))) for group, own in groups.items()]
    lines = [INTRODUCTION, *table(("kind", "names"), links)]
    for group, own in groups.items():
        lines += [f"\n## {group}", *(line for name in own for line in section_of(name))]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    STUBS.write_text(format_stubs(), encoding="utf-8")
    REFERENCE.write_text(format_reference(), encoding="utf-8")
