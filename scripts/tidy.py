"""Runs clang-tidy on the units that have changed since they last passed: TIDY BUILD CACHE [PART].

With PART, only the units whose paths have that part are checked.

A unit is known by its preprocessed text, its flags and the linter's settings. The paths of the
checkout are left out of these, so that clones share what has passed.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = ROOT / ".clang-tidy"


@dataclass
class Unit:
    """A C++ file that the build compiles, and its compiler and flags."""

    file: str
    compiler: str
    flags: list[str]


def list_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["file"].endswith(".cpp"):
            # Clang cannot read GCC's precompiled headers.
            command = re.sub(r"-include \S*cmake_pch.hxx| -o \S+ -c .*", "", entry["command"])
            compiler, *flags = shlex.split(command)
            units.append(Unit(entry["file"], compiler, flags))
    return units


def fingerprint(unit: Unit, build: Path, linter: bytes) -> str:
    # This keeps comments and the definitions of macros, both of which the linter reads.
    preprocess = [unit.compiler, *unit.flags, "-E", "-C", "-dD", "-w", unit.file]
    text = subprocess.run(preprocess, stdout=subprocess.PIPE, check=True).stdout
    text += shlex.join(unit.flags).encode()
    for folder in (build, ROOT):
        text = text.replace(bytes(folder), b"")
    return hashlib.sha256(linter + text).hexdigest()


def main() -> int:
    tidy, build, cache = sys.argv[1], Path(sys.argv[2]).absolute(), Path(sys.argv[3])
    cache.mkdir(parents=True, exist_ok=True)
    linter = subprocess.check_output([tidy, "--version"]) + SETTINGS.read_bytes()

    units = [unit for unit in list_units(build) if "".join(sys.argv[4:]) in unit.file]

    def check(unit: Unit) -> str:
        passed = cache / fingerprint(unit, build, linter)
        if passed.exists():
            return "unchanged"
        options = [f"--config-file={SETTINGS}", "--quiet"]
        # OpenMP's header belongs to the compiler.
        headers = subprocess.check_output([unit.compiler, "-print-file-name=include"], text=True)
        flags = [*unit.flags, "-idirafter", headers.strip(), "-w", "-fno-caret-diagnostics"]
        if subprocess.run([tidy, *options, unit.file, "--", *flags], check=False).returncode != 0:
            return "faulty"
        passed.touch()
        return "clean"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(check, units))
    counts = (f"{outcomes.count(kind)} {kind}" for kind in ("unchanged", "clean", "faulty"))
    print("==> clang-tidy's units:", ", ".join(counts), file=sys.stderr)
    return int(not outcomes or "faulty" in outcomes)


if __name__ == "__main__":
    sys.exit(main())
