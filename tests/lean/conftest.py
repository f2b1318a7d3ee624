"""The Lean toolchain, which is optional on a developer's machine and required in CI."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import require_dependency


@pytest.fixture(scope="session")
def toolchain_directory():
    """Return the installation directory of Lean."""
    require_dependency(shutil.which("lean"), "`lean` is not on PATH")
    return Path(subprocess.check_output(["lean", "--print-prefix"], encoding="utf-8").strip())
