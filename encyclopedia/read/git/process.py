"""Run git to read a repository, with the options and environment that make its output predictable."""

import os
import re
import subprocess
from pathlib import Path

from encyclopedia.git_program import GitProgram
from encyclopedia.read.executables import find_executable
from encyclopedia.read.file_system import SourceReadError

PLAIN_DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--no-color")

_GLOBAL_OPTIONS = ("--literal-pathspecs", "-c", "log.showSignature=false")
# A code host shows commits as they are stored, so local `git replace` substitutions are ignored.
_BASE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_NO_CONFIG_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
    "GIT_DIR": os.devnull,
}


def find_git_executable() -> str:
    """Return the path of git, or raise `SourceReadError` if it is not installed."""
    if executable := find_executable("git"):
        return executable
    raise SourceReadError("missing-repo", "git is not installed", "install git to read commits")


def extract_git_remedy(stderr: str) -> str:
    """Return a hint with the `git config` command that git's `stderr` proposes, as for `safe.directory`, or ""."""
    command = re.search(r"^\s+(git config .+)", stderr, re.MULTILINE)
    return f"if you trust this repository, run: {command[1]}" if command else ""


def run_git(
    directory: str | Path, *arguments: str, stdin: bytes = b"", use_config: bool = True
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `directory`, and capture its output. Without `use_config`, it reads no configuration or repository."""
    variables = _BASE_ENVIRONMENT | ({} if use_config else _NO_CONFIG_ENVIRONMENT)
    return GitProgram(find_git_executable(), _GLOBAL_OPTIONS, variables).run_command(directory, *arguments, stdin=stdin)


def start_git(directory: Path, *arguments: str) -> subprocess.Popen[bytes]:
    """Start git in `directory`, with pipes for its standard input and output."""
    git = GitProgram(find_git_executable(), _GLOBAL_OPTIONS, _BASE_ENVIRONMENT)
    return git.start_command(directory, *arguments, stderr=subprocess.DEVNULL)
