"""Run Lean's programs under a shared timeout, and kill their processes if it expires."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec import Struct

from encyclopedia.diagnostics import Refusal

# These would let a proof import files that are no part of its project.
_REMOVED_VARIABLES = ("LEAN_PATH", "LEAN_SRC_PATH")
# `Judge.lean` reads compiled files from the build directory, so Lake must restore them from its shared cache.
_ADDED_VARIABLES = {"LAKE_RESTORE_ARTIFACTS": "true"}


class ProcessRunner(Struct, frozen=True):
    """Runs programs, which must all finish within `timeout` seconds of `start_time`, a `time.monotonic` value."""

    working_directory: Path
    timeout: float
    start_time: float

    def run_program(self, program: str, *arguments: str) -> tuple[bool, str]:
        """Return whether `program` succeeded, and its standard output and error. Raise `Refusal` on a timeout."""
        executable = shutil.which(program)
        if executable is None:
            raise Refusal(f"`{program}` is not on PATH", "install Lean 4: https://lean-lang.org/install")
        # Output goes to a file, because a pipe stays open for as long as any descendant process holds it.
        with tempfile.TemporaryFile() as output:
            try:
                process = subprocess.Popen(
                    [os.path.abspath(executable), *arguments],
                    cwd=self.working_directory,
                    env={name: value for name, value in os.environ.items() if name not in _REMOVED_VARIABLES}
                    | _ADDED_VARIABLES,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise Refusal(f"cannot run `{program}` in {self.working_directory}: {error.strerror}") from error
            try:
                process.wait(max(0.0, self.start_time + self.timeout - time.monotonic()))
            except subprocess.TimeoutExpired:
                hint = "allow more time, or run `lake build` first"
                raise Refusal(f"Lean did not finish in {self.timeout:g} seconds", hint) from None
            finally:
                if process.returncode is None:
                    _kill_process_tree(process.pid)
                    process.wait()
            output.seek(0)
            return process.returncode == 0, output.read().decode(errors="replace")


def _kill_process_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        # macOS raises PermissionError if only a zombie process is left.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
