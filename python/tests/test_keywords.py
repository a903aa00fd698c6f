"""Keywords are named as the flags, and so are they in messages, docstrings and stubs."""

import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import asterism

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = runpy.run_path(str(ROOT / "scripts/manual/examples.py"))
# These concern the console, or the Runtime.
ONLY_FLAGS = {"help", "version", "reference", "quiet", "verbose", "profile", "verb", "j", "device"}
ONLY_FLAGS |= {"gpusPerNode", "fftOnGPU", "fourierThreads", "threadsPerGPU", "mpiDistribute"}


@pytest.mark.parametrize(
    "name", ["reconstruct_fourier", "backproject", "sart", "integrate", "regrid", "fsc"]
)
def test_every_flag_has_its_keyword(command, name):
    text = command(f"{name if '_' in name else 'asterism ' + name} --help")
    function = getattr(asterism, name)
    keywords = {word.removesuffix("_") for word in inspect.signature(function).parameters}
    flags = re.findall(r"^ +((?:-[-\w]+(?:, *)?)+)", text, re.MULTILINE)
    assert len(flags) > 5
    for aliases in flags:
        names = {word.strip(" -").replace("-", "_") for word in aliases.split(",")}
        assert names & (keywords | ONLY_FLAGS), aliases
    assert " --" not in function.__doc__


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"bin": 0}, ValueError, "`bin` is 0; expected 1 to 64"),
        ({"bin": 2**40}, ValueError, "`bin` cannot be 1099511627776"),
        ({"bin": 1.5}, TypeError, "`bin` is 1.5; expected a whole number"),
        ({"bin": True}, TypeError, "`bin` is True; expected a whole number"),
        ({"center": float("nan")}, ValueError, "`center` is nan"),
        ({"region": [0, 2, 4]}, TypeError, r"`region` is \[0, 2, 4\]; expected a tuple"),
        ({"views": []}, ValueError, "expected at least one view"),
        ({"centre": 3}, TypeError, "no keyword `centre`; did you mean `center`"),
        ({"filter": "none of them"}, ValueError, "expected one of 'ramp'"),
        ({"remove_rings": "yes"}, TypeError, "`remove_rings` is 'yes'"),
        ({"output": "a\0b.mrc"}, ValueError, "`output` is .*; expected a name"),
        ({"transmission": True, "line_integrals": True}, ValueError, "contradict each other"),
        ({"flats": "absent-\udcff.tif"}, ValueError, r"absent-\\xff.tif"),
        ({"flats": np.ones((3, 3))}, ValueError, "`flats`.* 3 x 3"),
        ({"output": "/dev/null/out.mrc"}, ValueError, "/dev/null"),
    ],
)
def test_errors_name_the_keyword(scan, keywords, error, message):
    with pytest.raises(error, match=message):
        asterism.backproject(scan.path, **keywords)


def test_a_failure_of_valid_work_is_a_runtime_error(scan, python):
    script = f"""
        import asterism, resource
        asterism.backproject("{scan.path}")
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        try:
            asterism.backproject("{scan.path}", output="out.mrc")
        except RuntimeError as error:
            print(type(error).__name__)
    """
    assert python(script) == "RunError\n"
    assert not list(Path().iterdir())


def test_the_generated_files_are_current():
    generate = runpy.run_path(str(ROOT / "scripts/python_reference.py"))
    assert generate["STUBS"].read_text(encoding="utf-8") == generate["format_stubs"]()
    assert generate["REFERENCE"].read_text(encoding="utf-8") == generate["format_reference"]()


def test_mypy_checks_a_callers_keywords():
    Path("caller.py").write_text(
        "import asterism\n"
        "asterism.backproject('a.h5', center='auto', remove_rings=True, bin=2).values\n"
        "asterism.backproject('a.h5', bin='2')\n"
        "asterism.integrate('a.h5', bins=10)\n"
        "asterism.Integrator('a.poni', npt=10)([[1, 2]]).errors\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "caller.py"]
    printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert re.findall(r"^caller.py:(\d): error", printed, re.MULTILINE) == ["3", "4", "5"]


@pytest.mark.parametrize("page", EXAMPLES["pages_in"]("python"), ids=lambda page: page.stem)
def test_the_manuals_examples_run(page):
    EXAMPLES["run_page"](page, "python")
