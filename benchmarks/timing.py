"""Measure the wall time of a command, and the peak memory of its process tree."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from encyclopedia import api

Row = tuple[str, str, str]

EXECUTABLE = str(Path(sys.executable).with_name("encyclopedia"))


def time_command(command: Sequence[str], directory: Path, setup: Callable[[], object] = lambda: None) -> float:
    """Return the wall time of `command` in seconds, and exit if it fails. `setup` runs first and is not timed."""
    setup()
    start = time.perf_counter()
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if result.returncode:
        raise SystemExit(f"{' '.join(command)} failed in {directory}:\n{(result.stdout + result.stderr)[-2000:]}")
    return elapsed


def create_cli_timer(root: Path, command: str, setup: Callable[[], object] = lambda: None) -> Callable[[], float]:
    """Return a function that times one run of the `encyclopedia` subcommand `command` in `root`."""
    return partial(time_command, [EXECUTABLE, command], root, setup)


def create_api_timer(root: Path, setup: Callable[[], object]) -> Callable[[], float]:
    """Return a function that times one call of `api.build(root)`."""

    def time_build() -> float:
        setup()
        start = time.perf_counter()
        assert api.build(root).ok
        return time.perf_counter() - start

    return time_build


def delete_outputs(root: Path) -> None:
    """Delete our outputs and caches and Hugo's, so that the next build is cold."""
    for name in ("site", ".encyclopedia", "public", "resources", "hugo-cache"):
        shutil.rmtree(root / name, ignore_errors=True)
    if hasattr(os, "sync"):
        os.sync()


def measure_interleaved(run_count: int, *timers: Callable[[], float]) -> list[float]:
    """Return the median of each timer. The runs are interleaved, so that changes in load affect all equally."""
    rounds = [[timer() for timer in timers] for _ in range(run_count)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def measure_peak_megabytes(command: Sequence[str], directory: Path) -> float:
    """Return the peak total memory of `command` and its workers, counting shared pages once where possible."""
    process = psutil.Popen(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak_bytes = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            usages = (member.memory_full_info() for member in (process, *process.children(recursive=True)))
            peak_bytes = max(peak_bytes, sum(getattr(usage, "pss", usage.rss) for usage in usages))
        time.sleep(0.05)
    return peak_bytes / 1e6
