"""The package leaves its host's threads, signals, libraries and terminal as they should be."""

import logging
import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest

import asterism

LINES = "import asterism, numpy as np; lines = np.random.default_rng(1).random((64, 2, 64))"
KEYWORDS = "line_integrals=True, center=32, overall_angle=180"
SHORT = f"asterism.backproject(lines, {KEYWORDS})"
# It takes minutes, unless it is stopped.
LONG = f"asterism.sart(lines, {KEYWORDS}, sweeps=10**6)"


def test_importing_starts_no_thread_and_loads_no_driver(python):
    script = """
        import os, numpy
        before = len(os.listdir("/proc/self/task"))
        import asterism
        maps = open("/proc/self/maps").read()
        print(len(os.listdir("/proc/self/task")) - before, "libcuda." in maps, "cufft" in maps)
    """
    assert python(script) == "0 False False\n"


def test_the_cores_alone_never_load_cufft(python):
    script = f"{LINES}; asterism.Runtime(gpus=[]); {SHORT}; print(open('/proc/self/maps').read())"
    assert "cufft" not in python(script)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("module", "use"),
    [
        ("h5py", "h5py.File('a.h5', 'w').create_dataset('a', data=lines, compression='gzip')"),
        ("torch", "torch.ones((300, 300)).matmul(torch.ones((300, 300))).sum()"),
        ("mpi4py.MPI", "assert mpi4py.MPI.COMM_WORLD.allreduce(2) == 2"),
    ],
)
def test_other_packages_before_and_after(python, scan, module, use, is_first):
    if find_spec(module.partition(".")[0]) is None:
        pytest.skip(f"{module} is not installed")
    call = f"print(asterism.backproject('{scan.path}', center=33.5, output='out.h5').shape)"
    steps = (
        [f"import {module}", LINES, use, call] if is_first else [LINES, call, f"import {module}"]
    )
    assert python("\n".join([*steps, use.replace("a.h5", "b.h5"), call])) == "(8, 64, 64)\n" * 2


def test_ctrl_c_ends_a_call_and_the_next_works(python):
    script = f"""
        {LINES}
        import os, signal, threading, time
        expected = {SHORT}.values
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {LONG[:-1]}, output="out.mrc")
        except KeyboardInterrupt:
            print(np.allclose({SHORT}.values, expected, atol=1e-6), os.listdir())
    """
    assert python(script) == "True []\n"


def test_ctrl_c_saves_a_checkpoint(scan):
    def interrupt(done, total, unit):
        if done > 0:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        asterism.sart(
            scan.path, sweeps=10**5, output="a.mrc", checkpoint="a.save", progress=interrupt
        )
    assert os.listdir() == ["a.save"]


def test_a_call_releases_the_gil(python):
    script = f"""
        {LINES}
        import sys, threading, time
        # Python itself then never takes the GIL from a thread.
        sys.setswitchinterval(1000)
        ticks, seen = [], set()
        def tick():
            while True:
                ticks.append(time.sleep(0.001))
        threading.Thread(target=tick, daemon=True).start()
        asterism.sart(lines, {KEYWORDS}, sweeps=500, progress=lambda *_: seen.add(len(ticks)))
        print(len(seen) > 1)
    """
    assert python(script) == "True\n"


def test_threads_may_call_at_once(scan, assert_close):
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(asterism.backproject, scan.views, **scan.keywords) for _ in range(8)]
    for call in calls:
        assert_close(call.result().values, scan.slices)


def test_a_forked_child_is_told_what_to_do(python):
    script = f"""
        {LINES}
        import os, sys, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        {SHORT}
        if os.fork() == 0:
            try:
                {SHORT}
            except RuntimeError as error:
                sys.exit(0 if "spawn" in str(error) else 1)
        print(os.wait()[1], {SHORT}.shape)
    """
    assert python(script) == "0 (2, 64, 64)\n"


@pytest.mark.parametrize(
    "last",
    [
        f"kept = {SHORT}",
        f"kept = asterism.BackprojectStream(64, {KEYWORDS}, output='a.mrc'); kept.add(lines[:9])",
        f"import threading, time; threading.Thread(target=lambda: {LONG}, daemon=True).start()\n"
        "time.sleep(1)",
    ],
)
def test_the_exit_is_silent(python, last):
    assert python(f"{LINES}\n{last}") == ""
    assert not list(Path().iterdir())


def test_messages_go_to_logging_in_keywords(particles, caplog, capfd):
    with caplog.at_level(logging.INFO, "asterism"):
        asterism.reconstruct_fourier(particles.path, invert=True)
    warnings = [record.message for record in caplog.records if record.levelno == logging.WARNING]
    assert len(warnings) == 1
    assert "`invert`" in warnings[0]
    assert len(caplog.records) > 1
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ValueError, match="`invert`"):
        asterism.reconstruct_fourier(particles.path, invert=True, strict=True)


def test_progress_reaches_its_total(scan):
    seen = []
    asterism.backproject(scan.path, progress=lambda *state: seen.append(state))
    assert seen[-1] == (8, 8, "slices")


def test_long_work_shows_a_bar_in_a_terminal():
    ours, theirs = pty.openpty()
    variables = {**os.environ, "COLUMNS": "80", "LINES": "24"}
    subprocess.run(["stty", "cols", "80", "rows", "24"], stdin=theirs, check=True)
    script = [sys.executable, "-c", f"{LINES}; {LONG}"]
    with subprocess.Popen(script, stderr=theirs, env=variables) as process:
        os.close(theirs)
        shown = os.read(ours, 1000)
        process.kill()
    os.close(ours)
    assert b"%|" in shown


def test_long_work_shows_a_bar_in_a_notebook():
    from jupyter_client.manager import start_new_kernel

    kernel, client = start_new_kernel()
    try:
        client.execute(f"{LINES}; {LONG}")
        while (message := client.get_iopub_msg(timeout=60))["msg_type"] not in ("stream", "error"):
            pass
        assert "%|" in message["content"]["text"]
        kernel.interrupt_kernel()
        while (message := client.get_iopub_msg(timeout=60))["msg_type"] != "error":
            pass
        assert message["content"]["ename"] == "KeyboardInterrupt"
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def test_a_kept_traceback_does_not_keep_the_workers(python):
    script = f"""
        {LINES}
        {SHORT}
        try:
            asterism.backproject("missing.h5")
        except ValueError as error:
            kept = error
        with asterism.Runtime(cpu_workers=1):
            print({SHORT}.shape)
    """
    assert python(script) == "(2, 64, 64)\n"


def test_a_runtime_chooses_the_workers(python):
    script = f"""
        {LINES}
        import json
        for workers in (1, 2):
            with asterism.Runtime(cpu_workers=workers, gpus=[]):
                {SHORT[:-1]}, report="report.json")
            print(json.load(open("report.json"))["cpu_workers"])
    """
    assert python(script) == "1\n2\n"
    with pytest.raises(ValueError, match="`scheduler` is 'none'"):
        asterism.Runtime(scheduler="none")
