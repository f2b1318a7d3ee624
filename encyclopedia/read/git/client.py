"""Query one git repository. Objects are read through one long-lived `git cat-file` process."""

import os
import posixpath
import re
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from encyclopedia.read.file_system import SourceReadError, enforce_file_size_limit
from encyclopedia.read.git.process import PLAIN_DIFF_OPTIONS, extract_git_remedy, run_git, start_git
from encyclopedia.read.git.worktree import find_worktree_root

# The mode and the object id of an entry in a tree.
TreeEntry = tuple[bytes, bytes]

_HEAD_OR_OBJECT_ID = re.compile(r"(?:[A-Z_]+_)?HEAD\b|[0-9a-f]{40}")
_FILTER_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


class GitClient:
    """The git repository that contains `directory`. Paths are relative to `directory`.

    `common_directory` is the git directory that all worktrees share. `head_commit` is the id of HEAD, if it is known.
    """

    def __init__(
        self, directory: Path, worktree_root: str, path_prefix: str, common_directory: str = "", head_commit: str = ""
    ) -> None:
        self.common_directory = directory / common_directory
        self.directory, self.worktree_root, self.path_prefix = directory, worktree_root, path_prefix
        self._cat_file_process: subprocess.Popen[bytes] | None = None
        self._commit_ids: dict[str, str | None] = {"HEAD": head_commit, head_commit: head_commit} if head_commit else {}

    @classmethod
    def discover_repository(cls, directory: Path) -> GitClient | None:
        """Return a client for the repository that contains `directory`, or None if there is none."""
        directory = directory.resolve()
        if find_worktree_root(directory) is None:
            return None
        options = ("--show-toplevel", "--show-prefix", "--git-common-dir", "--verify", "--quiet")
        result = run_git(directory, "rev-parse", *options, "HEAD^{commit}")
        if b"not a git repository" in result.stderr:
            return None
        # The exit status is 1 if there is no commit yet.
        if result.returncode not in (0, 1):
            message = os.fsdecode(result.stderr)
            raise SourceReadError(
                "missing-repo", "git says: " + message.partition("\n")[0], extract_git_remedy(message)
            )
        return cls(directory, *os.fsdecode(result.stdout).split("\n")[:4])

    def run_command(self, *arguments: str, stdin: bytes = b"") -> str:
        """Return the standard output of `git` with `arguments`, or "" if it fails."""
        result = run_git(self.directory, *arguments, stdin=stdin)
        return "" if result.returncode else os.fsdecode(result.stdout)

    def _read_object(self, object_name: str, path: str = "") -> tuple[str, str, bytes] | None:
        """Return the id, type and content of `object_name`, or None if it is missing. `path` names it in errors."""
        if "\n" in object_name or "\0" in object_name:
            return None
        if self._cat_file_process is None:
            self._cat_file_process = start_git(self.directory, "cat-file", "--batch")
        assert self._cat_file_process.stdin is not None and self._cat_file_process.stdout is not None
        self._cat_file_process.stdin.write(os.fsencode(object_name) + b"\n")
        self._cat_file_process.stdin.flush()
        header = self._cat_file_process.stdout.readline().split()
        if not header:
            self.close()  # Some revisions, such as @{upstream} where there is none, end the process.
        if len(header) != 3 or not header[2].isdigit():
            return None
        try:
            enforce_file_size_limit(int(header[2]), path or object_name)
        except SourceReadError:
            self.close()
            raise
        return header[0].decode(), header[1].decode(), self._cat_file_process.stdout.read(int(header[2]) + 1)[:-1]

    def resolve_commit(self, revision: str) -> str | None:
        """Return the full commit id of `revision`, or None if this clone lacks it.

        As in `git checkout`, `revision` may name a branch that only a remote has: `origin`, or else exactly one other.
        """
        if revision not in self._commit_ids:
            commit = self._read_commit_id(revision)
            if commit is None and not _HEAD_OR_OBJECT_ID.match(revision):
                commits = {
                    remote: remote_commit
                    for remote in self.run_command("remote").split()
                    if (remote_commit := self._read_commit_id(f"refs/remotes/{remote}/{revision}"))
                }
                commit = next(iter(commits.values())) if len(commits) == 1 else commits.get("origin")
            self._commit_ids[revision] = commit
        return self._commit_ids[revision]

    def _read_commit_id(self, revision: str) -> str | None:
        git_object = self._read_object(f"{revision}^{{commit}}")
        return git_object[0] if git_object and git_object[1] == "commit" else None

    def suggest_fetch(self) -> str:
        """Return a hint that says how this kind of clone obtains a commit or a file version that it lacks."""
        if self.shallow_commits:
            return "fetch the full history: git fetch --unshallow"
        if self.is_partial_clone:
            return "this partial clone downloads old files on demand: check that `git fetch` reaches its remote"
        return "fetch the branch or tag that contains it: git fetch --all --tags"

    @cached_property
    def is_partial_clone(self) -> bool:
        """Whether the clone was made with `--filter`, so that it may lack the objects of commits that it has."""
        return bool(self.run_command("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"))

    @cached_property
    def filtered_paths(self) -> frozenset[str]:
        """The tracked paths whose content git converts on checkout, other than for line endings or Git LFS."""
        stdin = os.fsencode(self.run_command("ls-files", "-z"))
        fields = self.run_command("check-attr", "-z", "--stdin", *_FILTER_ATTRIBUTES, stdin=stdin).split("\0")
        values_by_path = zip(fields[::3], fields[2::3], strict=False)
        return frozenset(path for path, value in values_by_path if value not in ("unspecified", "unset", "lfs"))

    def read_filtered_blob(self, blob_id: bytes, path: str) -> bytes | None:
        """Return the content that a checkout of `blob_id` writes to `path`, or None if the smudge filter fails."""
        result = run_git(self.directory, "cat-file", "--filters", f"--path={self.path_prefix}{path}", blob_id.hex())
        return None if result.returncode else result.stdout

    def read_blob(self, object_name: str, path: str) -> bytes | None:
        """Return the content of the blob `object_name`, or None. `path` names it in errors."""
        git_object = self._read_object(object_name, path)
        return git_object[2] if git_object and git_object[1] == "blob" else None

    def get_object_size(self, object_name: str) -> int:
        """Return the size of `object_name` in bytes without reading it, or 0 if this clone lacks it."""
        return int(self.run_command("cat-file", "-s", object_name) or 0)

    def read_tree(self, object_name: str) -> dict[str, TreeEntry]:
        """Return the entries of the tree `object_name` by file name. A missing tree has none."""
        git_object = self._read_object(object_name)
        if git_object is None or git_object[1] != "tree":
            return {}
        rows = re.findall(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(git_object[0]) // 2), git_object[2], re.DOTALL)
        # Some tools write a directory's mode with a leading zero.
        return {os.fsdecode(name): (mode.lstrip(b"0"), object_id) for mode, name, object_id in rows if name.strip(b".")}

    @cached_property
    def shallow_commits(self) -> set[str]:
        """The boundary commits of a shallow clone."""
        file = self.common_directory / "shallow"
        return set(file.read_text(encoding="ascii").split()) if file.is_file() else set()

    def detect_renames(self, old_commit: str, new_commit: str) -> dict[str, str]:
        """Map the old path to the new path of each file renamed between `old_commit` and `new_commit`."""
        options = ("-r", "-M", "-l0", "--diff-filter=R", "--name-status", "-z", "--relative")
        fields = self.run_command("diff-tree", *options, *PLAIN_DIFF_OPTIONS, old_commit, new_commit).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    @cached_property
    def submodule_and_sparse_paths(self) -> set[str]:
        """Tracked paths that may not be checked out: submodules, and files outside a sparse checkout."""
        rows = (row.partition("\t") for row in self.run_command("ls-files", "-z", "-t", "--stage").split("\0"))
        return {
            posixpath.normpath(path) for metadata, _, path in rows if metadata[:1] == "S" or metadata[2:8] == "160000"
        }

    def search_lines(self, commit: str, text: str, *paths: str) -> list[tuple[str, str]]:
        """Return the path and text of each line at `commit` that contains `text`, in `paths` or in any file."""
        options = ("-I", "-F", "-z", "--no-color", "--no-line-number", "--no-column", "--no-full-name")
        rows = (
            row.partition("\0")
            for row in self.run_command("grep", *options, "-e", text, commit, "--", *paths).split("\n")
        )
        return [(name.removeprefix(f"{commit}:"), line) for name, separator, line in rows if separator]

    def find_commits_changing(self, text: str, path: str, *revisions: str) -> list[str]:
        """Return the commits of `revisions` that add or remove `text` in `path`, newest first."""
        options = ("--full-history", "--topo-order", "--no-follow", "--format=%H", f"-S{text}")
        return self.run_command("log", *options, *PLAIN_DIFF_OPTIONS, *revisions, "--", path).split()

    def get_changed_lines(self, path: str, commit_limit: int, *revisions: str) -> list[tuple[str, str]]:
        """Return (commit, line) for each line that a recent commit added to or removed from `path`.

        The commit is one that contains the line: the parent, for a removed line.
        """
        options = ("--full-history", "--topo-order", "--no-follow", "--no-merges", "--root", "-p", "-U0", "--text")
        log = self.run_command(
            "log", *options, "--format=%x00%H %P", f"-{commit_limit}", *PLAIN_DIFF_OPTIONS, *revisions, "--", path
        )
        changed_lines = []
        for patch in log.split("\0")[1:]:
            header, *lines = patch.split("\n")
            commits = dict(zip("+-", header.split(), strict=False))
            changed_lines += [(commits[line[0]], line[1:]) for line in lines if line[:1] in commits]
        return changed_lines

    def is_unreachable(self, commit: str, head: str) -> bool:
        """Return whether `commit` is outside the history of `head`. A shallow clone cannot tell, and returns False."""
        if self.shallow_commits:
            return False
        return self.resolve_commit(commit) is None or self.run_command("merge-base", commit, head).strip() != commit

    @cached_property
    def origin_url(self) -> str:
        """The configured URL of the remote `origin`. Of several URLs, git fetches from the first."""
        urls = self.run_command("config", "--local", "--includes", "--get-all", "remote.origin.url")
        return urls.partition("\n")[0].strip()

    def read_standalone_config(self) -> bytes | None:
        """Return the content of the repository's configuration file, or None if it may include other files."""
        with suppress(OSError):
            config = (self.common_directory / "config").read_bytes()
            return None if b"[include" in config.lower() else config
        return None

    @cached_property
    def expanded_origin_url(self) -> str:
        """`origin_url` after the substitutions of `url.<base>.insteadOf`."""
        return self.run_command("remote", "get-url", "origin").strip() if self.origin_url else ""

    def close(self) -> None:
        """Stop the `git cat-file` process. The next read starts another."""
        if self._cat_file_process is not None:
            with self._cat_file_process:
                self._cat_file_process.kill()
            self._cat_file_process = None
