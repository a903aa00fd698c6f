"""Runs the manual's examples as they are written. CONTRIBUTING.md has the rules for them."""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
PICTURES = ROOT / "docs/pictures"
LANGUAGES = ("sh", "python", "cpp")
FENCE = re.compile(r"^```(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


@dataclass
class Example:
    language: str
    code: str
    output: str = ""


def sessions_of(page: Path) -> list[list[Example]]:
    """The examples of a page, in groups that share a folder."""
    sessions: list[list[Example]] = [[]]
    for kind, text in FENCE.findall(page.read_text(encoding="utf-8")):
        if kind == "output":
            sessions[-1][-1].output += text
        elif kind in LANGUAGES:
            if text.startswith("asterism simulate"):
                sessions.append([])
            sessions[-1].append(Example(kind, text))
        elif kind != "text" and not kind.endswith(" skip"):
            sys.exit(f"{page} has a block marked '{kind}'; expected a kind from CONTRIBUTING.md")
    return sessions


def is_alike(expected: str, found: str) -> bool:
    """Whether two lines have the same words, and the same numbers but for rounding."""
    ours, theirs = NUMBER.split(expected), NUMBER.split(found)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=2e-3)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def run(command: list[str], folder: Path, output: str = "", may_log: bool = True) -> None:
    """Runs a command, which must succeed and print every line of `output`."""
    outcome = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    printed = outcome.stderr + outcome.stdout
    if outcome.returncode != 0 or (outcome.stderr and not may_log):
        sys.exit(f"{' '.join(command)}\nended with status {outcome.returncode}:\n{printed}")
    for expected in output.splitlines():
        if not any(is_alike(expected, line) for line in printed.splitlines()):
            sys.exit(f"{' '.join(command)}\ndid not print '{expected}', but:\n{printed}")


def compile_cpp(code: str, folder: Path) -> list[str]:
    """Makes a program whose main() is `code`, and returns the command that starts it."""
    includes = re.findall(r"^#include.*\n", code, re.MULTILINE)
    body = re.sub(r"(?m)^#include.*\n", "", code)
    (folder / "example.cpp").write_text(f"{''.join(includes)}int main() {{\n{body}}}\n", "utf-8")
    library = Path(os.environ["ASTERISM_BUILD"]) / "lib"
    flags = ["-std=c++20", f"-I{ROOT}/include", f"-L{library}", f"-Wl,-rpath,{library}"]
    run([os.environ.get("CXX", "c++"), *flags, "-oexample", "example.cpp", "-lasterism"], folder)
    return ["./example"]


def run_session(session: list[Example], language: str, folder: Path) -> None:
    """Runs the shell's examples one by one, and then those of `language` as one program."""
    for example in session:
        if example.language == "sh":
            run(["bash", "-euo", "pipefail", "-c", example.code], folder, example.output)
    parts = [
        example
        for example in session
        if example.language == language != "sh"
        and ("torch" not in example.code or find_spec("torch"))
    ]
    if parts:
        code = "\n".join(part.code for part in parts)
        command = compile_cpp(code, folder) if language == "cpp" else [sys.executable, "-c", code]
        run(command, folder, "".join(part.output for part in parts), may_log=False)


def pictures_of(page: Path) -> list[str]:
    return re.findall(r"!\[[^]]*]\([^)]*pictures/([^)]+)\)", page.read_text(encoding="utf-8"))


def renew_pictures(page: Path, work: Path) -> None:
    for name in pictures_of(page):
        made = list(work.glob(f"*/{name}"))
        if len(made) != 1:
            sys.exit(f"the examples of {page} write {name} {len(made)} times; expected once")
        shutil.copyfile(made[0], PICTURES / name)


def run_page(page: Path, language: str, keeps_pictures: bool = False) -> None:
    with tempfile.TemporaryDirectory() as work:
        for session in sessions_of(page):
            run_session(session, language, Path(tempfile.mkdtemp(dir=work)))
        if keeps_pictures:
            renew_pictures(page, Path(work))


def pages_in(language: str) -> list[Path]:
    return [
        page
        for page in PAGES
        if any(each.language == language for session in sessions_of(page) for each in session)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all")
    parser.add_argument("--python", action="store_true", help="run Python in place of C++")
    parser.add_argument("--pictures", action="store_true", help="also renew docs/pictures")
    flags = parser.parse_args()
    language = "python" if flags.python or flags.pictures else "cpp"
    for page in flags.pages or PAGES:
        if pictures_of(page) if flags.pictures else any(sessions_of(page)):
            print(f"==> the examples of {os.path.relpath(page, ROOT)}", file=sys.stderr)
            run_page(page, language, flags.pictures)


if __name__ == "__main__":
    main()
