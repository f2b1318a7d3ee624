"""Publishing of a directory as a commit on a remote branch. The working tree, index and local refs are unchanged."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from encyclopedia.diagnostics import Refusal
from encyclopedia.git_program import GitProgram, GitTreeEntries, parse_tree_listing

# With these settings, the temporary index stores paths exactly as given, and git writes no other file beside it.
_DISABLED_SETTINGS = ("core.splitIndex", "core.ignoreCase", "core.sparseCheckout", "maintenance.auto")
_CONFIG_ARGUMENTS = [
    part for name in (*(f"{key}=false" for key in _DISABLED_SETTINGS), "gc.auto=0") for part in ("-c", name)
]
_URL_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=\w)\?[^\s'\"]*=[^\s'\"]*")
_MAX_ERROR_LINES = 12


class RemoteBranch:
    """The branch `name` of `remote` of the repository in `directory`. Git may prompt for credentials."""

    def __init__(self, directory: Path, remote: str, name: str, git_executable: str) -> None:
        self.directory, self.remote, self.name, self.ref = directory, remote, name, f"refs/heads/{name}"
        self._git_executable = git_executable
        remotes = self._require_git_output("remote").decode(errors="replace").splitlines()
        if remote not in remotes:
            # `remote` may be a URL that contains a password.
            remote_label = f' "{remote}"' if re.fullmatch(r"[\w.-]+", remote) else " of that name"
            hint = f"pass --remote {' or '.join(remotes)}" if remotes else "add one with `git remote add`"
            raise Refusal(f"this repository has no remote{remote_label}", f"{hint}, or pass --to DIR")
        if (
            name.startswith(("-", "refs/"))
            or name in ("HEAD", "@")
            or self._run_git("check-ref-format", self.ref).returncode
        ):
            raise Refusal(f'"{name}" cannot name a branch')

    def query_remote_tip(self) -> tuple[str, bool]:
        """Return the commit id of the branch on the remote, or "", and whether it is the default branch."""
        output = self._require_git_output(
            "ls-remote", "--symref", "--", self.remote, "HEAD", self.ref, task=f"reach {self.remote}"
        )
        rows = {
            name: value for value, _, name in (row.partition("\t") for row in os.fsdecode(output).splitlines()[::-1])
        }
        return rows.get(self.ref, ""), rows.get("HEAD") == f"ref: {self.ref}"

    def fetch_tree(self, tip: str) -> GitTreeEntries:
        """Fetch the branch and return the files of `tip`. No ref is written, so a killed process leaves none locked."""
        options = (
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--refmap=",
        )
        self._require_git_output("fetch", *options, "--", self.remote, self.ref, task=f"fetch {self.name}")
        return self._list_tree(tip)

    def _list_tree(self, tree: str) -> GitTreeEntries:
        output = self._require_git_output("ls-tree", "-r", "-z", "--full-tree", tree)
        return parse_tree_listing(output.decode(errors="surrogateescape"))

    def read_blob(self, blob: str) -> bytes:
        """Return the content of the object with the id `blob`."""
        return self._require_git_output("cat-file", "blob", blob)

    def hash_files(self, site_directory: Path, paths: Sequence[str], *, write_objects: bool = False) -> GitTreeEntries:
        """Return tree entries for `paths`. No git attribute, line-ending conversion or ignore rule applies."""
        stdin = b"".join(os.fsencode(site_directory / path) + b"\n" for path in paths)
        object_ids = self._require_git_output(
            "hash-object", *["-w"] * write_objects, "--no-filters", "--stdin-paths", stdin=stdin
        ).split()
        return {path: ("100644", object_id.decode()) for path, object_id in zip(paths, object_ids, strict=True)}

    def create_commit(self, files: GitTreeEntries, parent: str, message: str, index_file: Path) -> str:
        """Commit exactly `files`, using a new index at `index_file`, and return the commit id."""
        rows = "".join(f"{mode} {object_id}\t{path}\0" for path, (mode, object_id) in files.items())
        self._require_git_output(
            "update-index", "-z", "--index-info", stdin=rows.encode(errors="surrogateescape"), index_file=index_file
        )
        tree = self._require_git_output("write-tree", index_file=index_file).decode().strip()
        # Git skips a path that it considers unsafe, and still exits with status 0.
        if missing_paths := sorted(files.keys() - self._list_tree(tree).keys()):
            raise Refusal(f"git will not store a file at {missing_paths[0]}", "rename it")
        should_sign = self._run_git("config", "--type=bool", "commit.gpgSign").stdout.strip() == b"true"
        command = (
            "-c",
            "i18n.commitEncoding=UTF-8",
            "commit-tree",
            *["-S"] * should_sign,
            *["-p", parent] * bool(parent),
        )
        return (
            self._require_git_output(*command, tree, stdin=message.encode(errors="replace"), task="commit")
            .decode()
            .strip()
        )

    def push_commit(self, commit: str, parent: str) -> None:
        """Fast-forward the branch from `parent` to `commit`. The push is never forced."""
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        # The first commit has no earlier versions of its files, so a full delta search is slow and saves little.
        push = ("push",) if parent else ("-c", "pack.window=2", "push")
        try:
            self._require_git_output(
                *push, *options, "--", self.remote, f"{commit}:{self.ref}", task=f"push to {self.remote}"
            )
        except Refusal:
            tip, _ = self.query_remote_tip()
            if tip == parent:
                raise
            if tip != commit:
                message = f"someone else pushed to {self.name} meanwhile, so nothing was published"
                raise Refusal(message, "run `encyclopedia publish` again, to go on top of their commit") from None

    def _run_git(
        self, *arguments: str, stdin: bytes = b"", index_file: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        variables = {"GIT_INDEX_FILE": str(index_file)} if index_file else {}
        git = GitProgram(self._git_executable, _CONFIG_ARGUMENTS, variables)
        return git.run_command(self.directory, *arguments, stdin=stdin)

    def _require_git_output(
        self, *arguments: str, stdin: bytes = b"", index_file: Path | None = None, task: str = ""
    ) -> bytes:
        process = self._run_git(*arguments, stdin=stdin, index_file=index_file)
        if process.returncode:
            stderr_lines = redact_credentials(process.stderr.decode(errors="replace")).splitlines()
            lines = [line for line in stderr_lines if line.strip() and not line.startswith("hint:")][-_MAX_ERROR_LINES:]
            raise Refusal("\n    ".join([f"git could not {task or 'run ' + arguments[0]}:", *lines]))
        return process.stdout


def redact_credentials(text: str) -> str:
    """Return `text` with the user, password and query removed from each URL."""
    return _URL_CREDENTIALS.sub("", text)
