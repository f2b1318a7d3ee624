"""A fixture that runs the CLI in a subprocess."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

import pytest

MAX_PROCESS_SECONDS = 120
TERMINATE_TIMEOUT_SECONDS = 10


def restore_default_sigint():
    # A shell starts background jobs with SIGINT ignored, and their children inherit that.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def stop_process(process):
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(TERMINATE_TIMEOUT_SECONDS)
    process.kill()


@pytest.fixture
def spawn_command(project):
    """Return a function that starts the CLI in a subprocess, which is stopped when the test ends.

    The process is also killed after MAX_PROCESS_SECONDS, so a test that blocks on it fails instead of hanging.
    """
    default_options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": project.root}
    if os.name == "posix":
        default_options["preexec_fn"] = restore_default_sigint

    with ExitStack() as stack:

        def start_process(*arguments, **options):
            command = [sys.executable, "-m", "encyclopedia", *arguments]
            process = stack.enter_context(subprocess.Popen(command, **(default_options | options)))
            stack.callback(stop_process, process)
            watchdog = threading.Timer(MAX_PROCESS_SECONDS, process.kill)
            watchdog.start()
            stack.callback(watchdog.join)
            stack.callback(watchdog.cancel)
            return process

        yield start_process
