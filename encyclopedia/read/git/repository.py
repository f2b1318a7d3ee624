"""The declared repositories. Each records the files that were read from it, to compute its provenance."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.access import require_access
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.model.address import normalize_nfc
from encyclopedia.model.history import Commit
from encyclopedia.model.project import MANIFEST_FILE, PROJECT_REPO
from encyclopedia.model.settings import Repo
from encyclopedia.read.file_system import DiskFileSystem, FileSystem, SourceReadError, decode_text, format_relative_path
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.git.committed_content import is_committed
from encyclopedia.read.git.lfs import reject_lfs_pointer
from encyclopedia.read.git.repository_history import RepositoryHistory


class RepositoryInputs(Struct, frozen=True):
    """What a build used from one repository. `data_by_path` has None for a file that does not exist.

    No page names the `supporting_files`. A path in `supporting_paths_by_path` is committed only if all its paths are.
    The history also covers `tracked_paths` and `tracked_patterns`, of which `shared_patterns` can affect any page.
    """

    data_by_path: dict[str, bytes | None] = {}
    cited_directories: set[str] = set()
    deleted_cited_paths: set[str] = set()
    supporting_files: dict[str, bytes] = {}
    supporting_paths_by_path: dict[str, Collection[str]] = {}
    tracked_paths: list[str] = []
    tracked_patterns: list[str] = []
    shared_patterns: list[str] = []


class Repository:
    """A declared directory, read from disk or, if `settings.rev` is set, from git at that revision.

    With `cache`, git trees are reused between runs.
    """

    def __init__(self, name: str, directory: Path, settings: Repo, cache: FunctionCache | None = None) -> None:
        if not directory.is_dir():
            require_access(directory)
            hint = "clone it there, correct the path, or pass --sources DIR"
            raise SourceReadError("missing-repo", f'the repository "{name}" is not at {settings.path or name}', hint)
        self.name, self.directory, self.settings, self._cache = name, directory, settings, cache
        self.git = GitClient.discover_repository(directory)
        self.head_commit = self.git.resolve_commit(settings.rev or "HEAD") if self.git else None
        self.file_system: FileSystem = DiskFileSystem(directory)
        if settings.rev:
            if self.git is None or self.head_commit is None:
                hint = self.git.suggest_fetch() if self.git else "remove `rev`, since the directory is not in git"
                self.close()
                raise SourceReadError("missing-repo", f'the repository "{name}" has no revision "{settings.rev}"', hint)
            self.file_system = CommitFileSystem(self.git, self.head_commit, cache)
        elif self.git and self.git.path_prefix and not os.listdir(directory):
            try:
                self.require_checked_out(".")
            except SourceReadError:
                self.close()
                raise
        self.inputs = RepositoryInputs()
        # Set by `compute_provenance`, if there is a commit.
        self.history: RepositoryHistory | None = None
        self._file_systems_by_commit: dict[str, CommitFileSystem] = {}
        self._comparisons_by_path: dict[str, tuple[bytes, bool]] = {}
        self._suggestions_by_directory: dict[str, SuggestionIndex] = {}

    def read_bytes(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if it does not exist, and add it to the provenance."""
        if path not in self.inputs.data_by_path:
            data = self.file_system.read_bytes(path)
            self.inputs.data_by_path[path] = (
                self._validate_content(data, path) if data is None or self._has_exact_case(path) else None
            )
        return self.inputs.data_by_path[path]

    def add_supporting_files(self, files: Mapping[str, bytes], dependent_path: str = "") -> None:
        """Include `files`, which no page names, in the choice of the provenance commit.

        `dependent_path` counts as committed only if all of `files` are.
        """
        self.inputs.supporting_files.update(files)
        self.inputs.supporting_paths_by_path[dependent_path] = files.keys()

    def read_bytes_at_revision(self, revision: str, path: str) -> bytes | None:
        """Return the content of `path` at `revision`, or None if this clone lacks either."""
        file_system = self.open_revision(revision)
        return self._validate_content(file_system.read_bytes(path), path) if file_system else None

    def _validate_content(self, data: bytes | None, path: str) -> bytes | None:
        reject_lfs_pointer(data or b"", f"{self.name}/{path}")
        return data

    def _has_exact_case(self, path: str) -> bool:
        """Return whether `path` has the case of the stored name.

        Windows and macOS open Log.md for log.md, whereas git, code hosts and Linux find no such file.
        """
        while path:
            path, _, name = path.rpartition("/")
            names = self.file_system.list_directory(path)
            if name.strip(".") and name not in names:
                return any(normalize_nfc(other) == normalize_nfc(name) for other in names)
        return True

    def has_directory(self, path: str, revision: str = "") -> bool:
        """Return whether `path` is a directory at `revision`. Without `revision`, also add it to the provenance."""
        file_system = self.open_revision(revision) if revision else self.file_system
        is_directory = file_system is not None and file_system.is_directory(path)
        if is_directory and not revision and path != ".":
            self.inputs.cited_directories.add(path)
        return is_directory

    def require_checked_out(self, path: str) -> None:
        """Raise `SourceReadError` if `path` is missing only because its submodule or sparse path is not checked out."""
        optional_paths = self.git.submodule_and_sparse_paths if self.git and not self.settings.rev else ()
        for part in (PurePosixPath(path), *PurePosixPath(path).parents):
            if str(part) in optional_paths and not any((self.directory / part).glob("*")):
                hint = "run `git submodule update --init`, or widen the sparse checkout"
                raise SourceReadError("missing-repo", f"{PurePosixPath(self.name, part)} is not checked out", hint)

    def read_text(self, path: str) -> str:
        """Return the text of `path`, or raise `SourceReadError` if it is missing or is not text."""
        data = self.read_bytes(path)
        if data is None:
            raise self.create_missing_file_error(path)
        text = decode_text(data, f"{self.name}/{path}")
        if "\r" in text and "\n" not in text:
            message = f"the lines of {self.name}/{path} end in carriage returns, which git counts as one line"
            raise SourceReadError("bad-encoding", message, "save it with LF or CRLF line ends")
        return text

    def create_missing_file_error(self, path: str) -> SourceReadError:
        """Return the error for the missing file `path`, with a similar name in its directory as the hint."""
        directory = path.rpartition("/")[0]
        if directory not in self._suggestions_by_directory:
            self._suggestions_by_directory[directory] = SuggestionIndex(
                [f"{directory}/{name}".lstrip("/") for name in sorted(self.file_system.list_directory(directory))]
            )
        return SourceReadError(
            "missing-file",
            f"{self.name}/{path} does not exist",
            self._suggestions_by_directory[directory].suggest_name(path),
        )

    def list_files(self) -> list[str]:
        """Return every file that is not hidden, ignored by git, or part of a built site."""
        if self.git and not self.settings.rev:
            output = self.git.run_command("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            paths = sorted(set(output.split("\0")[:-1]))
            site_directories = tuple(
                path.removesuffix(MANIFEST_FILE) for path in paths if path.endswith(f"/{MANIFEST_FILE}")
            )
            return [path for path in paths if not path.startswith(site_directories)]
        return self.file_system.list_files(skip=self.file_system.is_output_directory)

    def open_revision(self, revision: str) -> CommitFileSystem | None:
        """Return the directory as of `revision`, or None if this clone lacks that revision."""
        commit = self.git.resolve_commit(revision) if self.git and revision else None
        if self.git is None or commit is None:
            return None
        if commit not in self._file_systems_by_commit:
            self._file_systems_by_commit[commit] = CommitFileSystem(self.git, commit, self._cache)
        return self._file_systems_by_commit[commit]

    def open_head(self) -> CommitFileSystem | None:
        """Return the directory as of `head_commit`, or None if there is no commit."""
        return self.open_revision(self.head_commit or "")

    def is_committed(self, path: str, data: bytes) -> bool:
        """Return whether `data` is the content of `path` at `head_commit`. `path` must not traverse a symbolic link."""
        previous_data, is_match = self._comparisons_by_path.get(path, (None, False))
        if previous_data != data:
            is_match = (head := self.open_head()) is not None and is_committed(head, path, data)
            self._comparisons_by_path[path] = data, is_match
        return is_match

    def track_paths(self, paths: Iterable[str]) -> None:
        """Include `paths` in the history, without reading them."""
        self.inputs.tracked_paths.extend(paths)

    def track_patterns(self, patterns: Collection[str], *, is_shared: bool = False) -> None:
        """Include the matches of `patterns` in the history, so that a deletion counts too.

        If `is_shared`, a change to them can affect any page.
        """
        self.inputs.tracked_patterns.extend(patterns)
        self.inputs.shared_patterns.extend(patterns if is_shared else ())

    def list_committed_files(self, patterns: Iterable[str]) -> list[str]:
        """Return the files that match `patterns` at HEAD. An invalid pattern is reported elsewhere."""
        paths: list[str] = []
        if head := self.open_head():
            for pattern in patterns:
                with suppress(SourceReadError):
                    paths += head.find_files(pattern)
        return paths

    def read_modified_files_at_head(self, patterns: Iterable[str], read_paths: Collection[str]) -> dict[str, str]:
        """Return the text at HEAD of each file that matches `patterns` there and was not read with the same content.

        Raise `SourceReadError` if any of `read_paths` is in a submodule.
        """
        head = None if self.settings.rev else self.open_head()
        if head is None:
            return {}
        if any(head.is_in_submodule(self.file_system.resolve_symlinks(path)) for path in read_paths):
            raise SourceReadError("missing-repo", "a submodule's history cannot be read through its parent")
        modified_paths = [
            path
            for pattern in patterns
            for path in head.find_files(pattern)
            if (data := self.inputs.data_by_path.get(path)) is None
            or not self.is_committed(head.resolve_symlinks(path), data)
        ]
        return {
            path: decode_text(self.read_bytes_at_revision(head.commit_id, path) or b"", path) for path in modified_paths
        }

    def has_untracked_files(self, paths: Iterable[str]) -> bool:
        """Return whether HEAD lacks any of `paths` that was read from disk, as it lacks a new or an ignored file."""
        head = None if self.settings.rev else self.open_head()
        return head is not None and any(
            self.inputs.data_by_path.get(path) is not None and head.get_blob_id(head.resolve_symlinks(path)) is None
            for path in paths
        )

    def find_newest_commit(self, paths: Iterable[str] = (), patterns: Iterable[str] = ()) -> Commit | None:
        """Return the newest commit that changed any of `paths` and `patterns`, which `history` must cover."""
        return self.history.find_newest_commit(paths, patterns) if self.history else None

    def close(self) -> None:
        """Stop the git process."""
        if self.git:
            self.git.close()


class RepositoryRegistry:
    """The declared repositories by name. An unavailable one is reported once in `problems`, and maps to None.

    An external repository maps to None too, and is not reported.
    """

    def __init__(
        self,
        declarations: Mapping[str, tuple[Repo, SourceLocation]],
        root: Path,
        sources_directory: Path,
        problems: list[Problem],
        cache: FunctionCache | None = None,
    ) -> None:
        self.root = root
        self.by_name: dict[str, Repository | None] = {}
        for name, (settings, location) in declarations.items():
            if settings.external:
                self.by_name[name] = None
                continue
            directory = root if name == PROJECT_REPO else settings.resolve_directory(name, sources_directory)
            try:
                self.by_name[name] = Repository(name, directory, settings, cache)
            except SourceReadError as error:
                problems.append(error.problem.replace_location(location))
                self.by_name[name] = None

    def get_repository(self, name: str) -> Repository | None:
        """Return the repository `name`, or None if it is unavailable. Raise `SourceReadError` if it is undeclared."""
        if name not in self.by_name:
            hint = suggest_closest_name(name, self.by_name) or "declare it under [repos]"
            raise SourceReadError("unknown-repo", f'no repository is named "{name}"', hint)
        return self.by_name[name]

    def get_project_relative_path(self, name: str, path: str) -> str:
        """Return `path` in the available repository `name` relative to the project, as diagnostics show it."""
        repository = self.by_name[name]
        assert repository is not None
        return format_relative_path(repository.directory / path, self.root)

    def close(self) -> None:
        """Stop the git processes."""
        for repository in self.by_name.values():
            if repository:
                repository.close()
