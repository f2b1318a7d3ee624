"""Lean subprocesses and their descendants are killed on a timeout or a keyboard interrupt."""

import socket
import subprocess
import sys
import time

import pytest

from encyclopedia.diagnostics import Refusal
from encyclopedia.read.lean.process import ProcessRunner
from encyclopedia.read.lean.verification import get_lean_version, run_lean_verification

PARENT_SCRIPT = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])"
CHILD_SCRIPT = "import socket, time; connection = socket.create_connection(('127.0.0.1', {})); time.sleep(120)"


@pytest.mark.parametrize(
    ("injected_error", "expected_error"),
    [(subprocess.TimeoutExpired("lean", 1), Refusal), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_timeout_or_interrupt_kills_all_descendants(tmp_path, monkeypatch, injected_error, expected_error):
    connections = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)

        def raise_after_grandchild_connects(process, timeout):
            monkeypatch.undo()
            connections.append(server.accept()[0])
            raise injected_error

        monkeypatch.setattr(subprocess.Popen, "wait", raise_after_grandchild_connects)
        with pytest.raises(expected_error):
            ProcessRunner(tmp_path, 60, time.monotonic()).run_program(
                sys.executable, "-c", PARENT_SCRIPT, CHILD_SCRIPT.format(server.getsockname()[1])
            )
    with connections[0] as connection:
        connection.settimeout(60)
        try:
            received = connection.recv(1)
        except ConnectionResetError:  # Windows raises this when the peer process has exited.
            received = b""
    assert received == b""


def test_timeout_is_shared_by_all_programs(tmp_path):
    expired_runner = ProcessRunner(tmp_path, 100, time.monotonic() - 100)
    with pytest.raises(Refusal, match="did not finish in 100 seconds"):
        expired_runner.run_program(sys.executable, "-c", "import time; time.sleep(50)")


def test_missing_lean_is_an_error_with_a_hint(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match="`lake` is not on PATH"):
        run_lean_verification(tmp_path, True, {"A.lean": ["t"]}, 60)
    with pytest.raises(Refusal, match="`lean` is not on PATH") as refusal:
        get_lean_version(tmp_path)
    assert "install" in refusal.value.hint
