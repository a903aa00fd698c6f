"""Checks that the manual and the sources quote each other truly."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TROUBLESHOOTING = ROOT / "docs/guide/troubleshooting.md"
SOURCES = ("apps", "src", "python/asterism", "scripts/lib")


def git_grep(*arguments: str) -> list[str]:
    command = ["git", "grep", "--untracked", "-I", *arguments]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8").splitlines()


def stale_messages() -> Iterator[str]:
    """A quoted message has … for what varies, and a flag where the source names an option."""
    text = "\n".join(git_grep("-h", "", "--", *SOURCES))
    text = re.sub(r'"\s*\n\s*"', "", text)  # joins the literals of one message
    cells = re.findall(r"^\| (`.*?`) \|", TROUBLESHOOTING.read_text("utf-8"), re.MULTILINE)
    if not cells:
        yield f"{TROUBLESHOOTING.name} quotes no message"
    for message in re.findall(r"`(.*?)`", " ".join(cells)):
        parts = [re.escape(part) for part in re.split(r"…|--[a-z][-\w]*", message) if part]
        if not re.search(".*".join(parts), text):
            yield f"{TROUBLESHOOTING.name} quotes '{message}', which no source has"


def missing_pages() -> Iterator[str]:
    for line in git_grep("-oE", r"docs/[-_/a-z]+\.md", "--", ":!tests/released"):
        source, page = line.split(":")
        if not (ROOT / page).exists():
            yield f"{source} names {page}, which does not exist"


if __name__ == "__main__":
    sys.exit("\n".join([*stale_messages(), *missing_pages()]) or None)
