"""Start git. Every module that runs git does so through `GitProgram`, with its own options and variables."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

# The mode and object id of each file, by path.
type GitTreeEntries = dict[str, tuple[str, str]]

# A git hook exports these for its own repository, and they would redirect every command to it.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for names in (
        ("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX", "NAMESPACE", "CONFIG"),
        ("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "QUARANTINE_PATH", "GRAFT_FILE", "SHALLOW_FILE"),
        ("DIFF_OPTS", "GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
    )
    for name in names
)
# Up to git 2.35, core.fsmonitor=false would name a program to run. An empty value turns it off in every version.
_COMMON_OPTIONS = ("-c", "core.fsmonitor=")


class GitProgram(Struct, frozen=True):
    """The git `executable`, with the `options` that precede each command and additional environment `variables`."""

    executable: str
    options: Sequence[str] = ()
    variables: Mapping[str, str] = {}

    def start_command(self, directory: str | Path, *arguments: str, stderr: int) -> subprocess.Popen[bytes]:
        """Start git in `directory`, with pipes for its standard input and output."""
        command, pipe = [self.executable, *_COMMON_OPTIONS, *self.options, *arguments], subprocess.PIPE
        environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
        environment.update(self.variables)
        return subprocess.Popen(command, cwd=directory, env=environment, stdin=pipe, stdout=pipe, stderr=stderr)

    def run_command(
        self, directory: str | Path, *arguments: str, stdin: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git in `directory`, and capture its output."""
        with self.start_command(directory, *arguments, stderr=subprocess.PIPE) as process:
            try:
                stdout, stderr = process.communicate(stdin)
                return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
            finally:
                # Git removes its lock files on SIGTERM, but not on SIGKILL.
                process.terminate()


def parse_tree_listing(output: str) -> GitTreeEntries:
    """Return the files in the `output` of `git ls-tree -r -z`."""
    rows = (row.partition("\t") for row in output.split("\0")[:-1])
    return {path: (metadata.split()[0], metadata.split()[2]) for metadata, _, path in rows}
