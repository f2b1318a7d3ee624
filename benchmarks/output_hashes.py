"""Hash every output of some projects, to show that a refactoring changes none of them.

Run `python -m benchmarks.output_hashes PROJECT...` before and after the change, and compare the two outputs. Each
project is copied first, so a repository outside it needs an absolute path in `[repos]`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

# The keys whose wording may change. Each JSON output is hashed with them and without them.
_MESSAGE_KEYS = ("message", "hint", "remedy", "description")


def run_command(project: Path, *arguments: str) -> bytes:
    """Return the standard output of the `encyclopedia` command with `arguments`, run in `project`."""
    command = [sys.executable, "-P", "-m", "encyclopedia", *arguments]
    environment = os.environ | {"SOURCE_DATE_EPOCH": "1700000000"}
    result = subprocess.run(command, cwd=project, env=environment, capture_output=True, check=False)
    if result.returncode not in ((0,) if arguments[0] == "build" else (0, 1)) or b"Traceback" in result.stderr:
        sys.exit(f"{arguments[0]} failed in {project.name}:\n{result.stderr.decode()[-2000:]}")
    return result.stdout


def remove_messages(table: dict[str, object]) -> dict[str, object]:
    """Return `table` without its messages and descriptions."""
    return {key: value for key, value in table.items() if not (key in _MESSAGE_KEYS and isinstance(value, str))}


def collect_outputs(project: Path) -> Iterator[tuple[str, bytes]]:
    """Build `project`, and yield the name and content of each output."""
    run_command(project, "build")
    for path in sorted([*project.glob("site/**/*"), *project.glob("encyclopedia.lock")]):
        if path.is_file():
            yield path.relative_to(project).as_posix(), path.read_bytes()
    for arguments in (("check", "--format", "json"), ("status", "--format", "json"), ("schema",)):
        output = run_command(project, *arguments)
        yield f"{arguments[0]}.json", output
        structure = json.loads(output, object_hook=remove_messages)
        yield f"{arguments[0]}-without-prose.json", json.dumps(structure, indent=1).encode()


def main() -> None:
    """Print a hash and a name for each output of each project."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT")
    parser.add_argument("--save", type=Path, metavar="DIRECTORY", help="also write each output under DIRECTORY")
    options = parser.parse_args()
    for source in options.projects:
        with TemporaryDirectory() as temporary_directory:
            project = shutil.copytree(source, Path(temporary_directory, source.resolve().name), symlinks=True)
            for name, content in collect_outputs(project):
                print(sha256(content).hexdigest()[:16], f"{project.name}/{name}")
                if options.save:
                    copy = options.save / project.name / name
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(content)


if __name__ == "__main__":
    main()
