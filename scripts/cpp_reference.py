"""Prints the C++ reference: every declaration of the public headers, with its comments.

It relies on clang-format's layout, in which only a namespace's own declarations start in column 0.
"""

import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXPORT = "ASTERISM_API "
HEADERS = sorted(ROOT.glob("include/asterism/*.hpp"))
INTRODUCTION = """\
# C++ reference

This page is generated from the public headers by `scripts/reference`. All names are in the
namespace `asterism`. [The guide to the library](../guide/library.md) shows how to use them.

Where a command has a flag for an option, the flag stands beside the member. The pages of
[`asterism`](asterism.md) and [`reconstruct_fourier`](reconstruct_fourier.md) give its meaning, its
unit and its range."""

# Its comment, and then all up to the first line in column 0 that ends it.
DECLARATION = re.compile(
    r"^((?:///.*\n)*)((?:template .*\n)?[\w[](?:.*;$|.*\{\n(?s:.*?)^\};?$|(?s:.*?);$))",
    re.MULTILINE,
)
MEMBER = re.compile(r"^  ([^/(\n]+?) (\w+)(?: = .*|\{.*\})?;$", re.MULTILINE)
NAME = re.compile(
    r"^(?:struct|class|enum class|using) (\w+)|(?!sizeof)\b(\w+)(?:\(| = )", re.MULTILINE
)


def declarations_of(header: Path) -> Iterator[tuple[str, str, str]]:
    """The name, the comment and the code of each, without what is private."""
    text = header.read_text(encoding="utf-8").partition("namespace asterism {")[2]
    text = re.sub(r"(?ms)^namespace .*?^\}.*?$|\n+ private:.*?(?=\n\};)", "", text)
    text = re.sub(r"(?m)^ *// NOLINT.*\n", "", text)
    rest = re.sub(r"(?m)^}? *//.*", "", DECLARATION.sub("", text)).strip()
    assert not rest, f"the reference would leave this out of {header.name}: {rest}"
    for comment, marked in DECLARATION.findall(text):
        code = marked.replace(EXPORT, "")
        if marked.startswith(EXPORT):
            code = re.sub(rf"(?m)^ {{{len(EXPORT)}}}", "", code)
        name = NAME.search(code)
        assert name, f"{header.name} declares something without a name: {code}"
        yield name[1] or name[2], comment, code


def read_flags(structs: dict[str, str]) -> dict[tuple[str, str], str]:
    """The flag of each struct's member, from the pages of flags."""
    pages = (ROOT / "docs/reference" / name for name in ("asterism.md", "reconstruct_fourier.md"))
    flags: dict[tuple[str, str], str] = {}
    for section in re.split(r"(?m)^#+ ", "".join(page.read_text("utf-8") for page in pages)):
        word = re.split("[ _]", section.partition("\n")[0])[-1].capitalize()
        is_simulation = section.startswith("asterism simulate")
        options = f"{word.removesuffix('s')}Simulation" if is_simulation else f"{word}Options"
        for spellings, path in re.findall(r"(?m)^\| `(\S+)` \| `(\S+)` \|", section):
            *outer, member = path.split(".")
            struct = options
            for part in outer:
                types = {name: kind for kind, name in MEMBER.findall(structs.get(struct, ""))}
                struct = re.sub(r"std::optional<(\w+)>", r"\1", types.get(part, ""))
            flags.setdefault((struct, member), re.sub(r"^-\w,", "", spellings).split(",")[0])
    return flags


def with_flags(name: str, code: str, flags: dict[tuple[str, str], str]) -> str:
    def annotate(member: re.Match[str]) -> str:
        flag = flags.get((name, member[2]))
        return f"{member[0]:<52}  // {flag}" if flag else member[0]

    return MEMBER.sub(annotate, code)


def as_prose(comment: str) -> str:
    text = re.sub(r"(?m)^/// ?", "", comment)
    text = re.sub(r"(?:\[\w[\w ]*\]){2,}", r"`\g<0>`", text)
    return re.sub(r"docs/(\w+/([-\w]+\.md))", r"[\2](../\1)", text).strip()


def format_reference() -> str:
    headers = {header.name: list(declarations_of(header)) for header in HEADERS}
    flags = read_flags({name: code for own in headers.values() for name, _, code in own})
    index = ["| header | names |", "|---|---|"]
    sections = []
    for header, declarations in headers.items():
        if not declarations:
            continue
        names = ", ".join(dict.fromkeys(f"`{name}`" for name, _, _ in declarations))
        index.append(f"| [`{header}`](#{header.replace('.', '')}) | {names} |")
        sections.append(f"## {header}")
        for name, comment, code in declarations:
            if name != "options_of":
                sections.append(f"### `{name}`")
            sections += [as_prose(comment), f"```cpp skip\n{with_flags(name, code, flags)}\n```"]
    return "\n\n".join(part for part in (INTRODUCTION, "\n".join(index), *sections) if part)


if __name__ == "__main__":
    print(format_reference())
