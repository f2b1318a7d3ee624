"""Find the new path of a cited file that no longer exists."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from encyclopedia.limits import get_limits
from encyclopedia.model.citation import Pin, parse_ranges
from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.citations.line_mapping import MIN_DISTINCTIVE_LENGTH
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import Repository


class RenameDetector:
    """Detects renames in one repository. The candidate files that it reads are not added to the provenance."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._renames_by_commit: dict[str, dict[str, str]] = {}
        self._files: dict[str, CitedFile] = {}
        self._new_paths_by_name: dict[tuple[str, str], list[str]] = {}
        self._candidate_paths: dict[tuple[str, str, str, bool], list[str]] = {}

    def find_new_path(self, path: str, pin: Pin, old_file: CitedFile | None) -> tuple[str, bool]:
        """Return the new path of `path`, or "", and whether it is certain. `old_file` is the pinned version.

        It is certain if git reports the rename, or if only one candidate has the pinned text and that text is
        distinctive.
        """
        repository = self.repository
        if old_file and repository.git and repository.head_commit:
            if pin.commit not in self._renames_by_commit:
                self._renames_by_commit[pin.commit] = repository.git.detect_renames(pin.commit, repository.head_commit)
            path = self._renames_by_commit[pin.commit].get(path, path)
            if repository.file_system.read_bytes(path) is not None:
                return path, True
        directory, name = posixpath.split(path)
        if (name, pin.commit) not in self._new_paths_by_name:
            self._new_paths_by_name[name, pin.commit] = self._select_new_paths(
                pin.commit, self._files_by_name.get(name, ())
            )
        matches = self._find_files_with_text(
            self._new_paths_by_name[name, pin.commit][: get_limits().max_rename_candidates], name, pin, old_file
        )
        # After a directory was renamed, the search by name finds each of its files, and no wider search is needed.
        if not any(is_certain for _, is_certain in matches):
            # A blobless clone lacks `old_file`, but its trees still show which files are new.
            has_commit = repository.open_revision(pin.commit) is not None
            candidates = self._list_candidate_paths(
                directory, posixpath.splitext(name)[1], pin.commit, search_all_directories=has_commit
            )
            matches += self._find_files_with_text(
                [candidate for candidate in candidates if not f"/{candidate}".endswith(f"/{name}")], name, pin, old_file
            )
        return matches[0] if len(matches) == 1 else ("", False)

    def _find_files_with_text(
        self, paths: list[str], name: str, pin: Pin, old_file: CitedFile | None
    ) -> list[tuple[str, bool]]:
        """Return (path, is_certain) for each of `paths` that has the text of `pin`. `name` is the old file name."""
        matches = []
        for path in paths:
            with suppress(SourceReadError):
                if path not in self._files:
                    self._files[path] = CitedFile(self.repository.file_system.read_bytes(path) or b"", path)
                file = self._files[path]
                if (text := _find_pinned_text(file, pin)) is not None:
                    is_certain = len(text) >= MIN_DISTINCTIVE_LENGTH or (
                        old_file is not None and old_file.hash_ranges(()) == file.hash_ranges(())
                    )
                    if is_certain or posixpath.basename(path) == name:
                        matches.append((path, is_certain))
        return matches

    @cached_property
    def _files_by_name(self) -> dict[str, list[tuple[str, str]]]:
        """The (directory, name) of each file, by name."""
        files = defaultdict(list)
        for directory, name in map(posixpath.split, self.repository.list_files()):
            files[name].append((directory, name))
        return files

    def _select_new_paths(self, commit: str, files: Iterable[tuple[str, str]]) -> list[str]:
        old_file_system = self.repository.open_revision(commit)
        new_files = (
            file for file in files if not (old_file_system and file[1] in old_file_system.list_directory(file[0]))
        )
        return sorted(posixpath.join(*file) for file in new_files)

    def _list_candidate_paths(
        self, directory: str, suffix: str, commit: str, *, search_all_directories: bool
    ) -> list[str]:
        """Return the files with `suffix` that were added after `commit`, those in `directory` first."""
        if (key := (directory, suffix, commit, search_all_directories)) not in self._candidate_paths:
            files_with_suffix = (
                file for name, files in self._files_by_name.items() if name.endswith(suffix) for file in files
            )
            new_paths = self._select_new_paths(
                commit, (file for file in files_with_suffix if search_all_directories or file[0] == directory)
            )
            self._candidate_paths[key] = sorted(new_paths, key=lambda path: posixpath.dirname(path) != directory)[
                : get_limits().max_rename_candidates
            ]
        return self._candidate_paths[key]


def _find_pinned_text(file: CitedFile, pin: Pin) -> str | None:
    if not pin.lines:
        return file.get_text(()) if file.hash_ranges(()) == pin.hash else None
    ranges = []
    for (first, last), text_hash in zip(parse_ranges(pin.lines), pin.hash.split(","), strict=True):
        starts = file.find_occurrences_by_hash(text_hash, last - first + 1)
        if not starts:
            return None
        ranges.append((starts[0], starts[0] + last - first))
    return file.get_text(tuple(ranges))
