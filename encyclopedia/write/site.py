"""The write stage. Only files in the manifest file are replaced or deleted, and only after all files are staged."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.access import require_access
from encyclopedia.model.address import fold_name
from encyclopedia.model.project import MANIFEST_FILE
from encyclopedia.write.atomic import move_files, replace_file
from encyclopedia.write.manifest import OutputManifest
from encyclopedia.write.staging import StagingDirectory, create_path_conflict_error, create_staging_directory

_MAX_NAME_BYTES = 255
_MANIFEST_HEADER = "# The files that encyclopedia wrote here. It replaces or deletes only these."


def parse_manifest(content: bytes) -> list[str]:
    """Return the paths in a manifest file, ignoring any that could lead outside the directory or to a hidden file."""
    lines = content.decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    return [
        line
        for line in lines
        if line and line != _MANIFEST_HEADER and line[0] not in "./" and "/." not in line and "\\" not in line
        if "\0" not in line and not (":" in line and os.path.splitdrive(line)[0])
    ]


class OutputDirectory:
    """The directory of `manifest`, which must neither be nor contain one of `input_directories`."""

    def __init__(self, manifest: OutputManifest, input_directories: Sequence[Path]) -> None:
        requested_path, self.directory = manifest.output_directory, manifest.resolved_directory
        self._manifest = manifest
        self._prefix = os.path.join(self.directory, "")
        self._input_hashes: dict[str, bytes] = {}
        self._stale_paths: list[str] = []
        for input_directory in input_directories:
            if Path(os.path.realpath(input_directory)).is_relative_to(self.directory):
                raise Refusal(
                    f"{requested_path} contains sources, so it cannot be the output directory",
                    "choose another directory",
                )
        require_access(self.directory)
        if ".git" in map(fold_name, self.directory.parts) or (self.directory.exists() and not self.directory.is_dir()):
            raise Refusal(f"{requested_path} cannot be the output directory", "choose another directory")
        manifest_file = self.directory / MANIFEST_FILE
        require_access(manifest_file)
        if manifest_file.is_file() and not manifest_file.is_symlink():
            self.manifest_paths = set(parse_manifest(manifest_file.read_bytes()))
        elif self.directory.exists() and any(not name.startswith(".") for name in os.listdir(self.directory)):
            hint = "choose an empty directory, or move its files away"
            raise Refusal(f"{requested_path} contains files that encyclopedia did not write", hint)
        else:
            self.manifest_paths = set()

    def open_staging_directory(self) -> AbstractContextManager[StagingDirectory]:
        """Return a context manager for the temporary directory in which the new files are staged."""
        return create_staging_directory(self.directory)

    def register_file(self, path: str, input_hash: bytes) -> bool:
        """Add `path` to the site, and return whether it must be staged because the file on disk is out of date."""
        if path in self._input_hashes:
            raise Refusal(f"two files of the site would be at {path}", "rename the attachment or the page")
        self._input_hashes[path] = input_hash
        if path in self.manifest_paths and self._manifest.is_up_to_date(path, input_hash):
            return False
        if len(path.rpartition("/")[2].encode()) > _MAX_NAME_BYTES:
            raise Refusal(f"the name of {path} is too long for a file", "shorten the name of its note")
        self._stale_paths.append(path)
        return True

    def write_site(self, staging: StagingDirectory) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Move the staged files into the directory and delete unregistered ones. Return the paths of both."""
        obsolete_paths = sorted(self.manifest_paths.difference(self._input_hashes))
        if staging.is_new_site:
            staging.stage_file(MANIFEST_FILE, [_format_manifest(self._input_hashes)])
            os.rename(staging.directory, self.directory)
        else:
            self._update_in_place(staging, obsolete_paths)
        self._manifest.record_build(self._input_hashes, self._stale_paths)
        return tuple(self._stale_paths), tuple(obsolete_paths)

    def _update_in_place(self, staging: StagingDirectory, obsolete_paths: list[str]) -> None:
        manifest_file = self.directory / MANIFEST_FILE
        new_paths = [path for path in self._stale_paths if path not in self.manifest_paths]
        self._reject_symlinks(sorted({path.rpartition("/")[0] for path in (*self._stale_paths, *obsolete_paths)}))
        self._reject_conflicts(new_paths)
        # New paths are added to the manifest first, so that a killed build leaves no file that is missing from it.
        if new_paths:
            replace_file(manifest_file, _format_manifest(self.manifest_paths.union(new_paths)), staging.directory)
        for path in obsolete_paths:
            self._delete_file(path)
        for subdirectory in sorted({path.rpartition("/")[0] for path in self._stale_paths}):
            os.makedirs(self._prefix + subdirectory, exist_ok=True)
        move_files([(staging.get_staged_path(path), self._prefix + path) for path in self._stale_paths])
        if obsolete_paths:
            replace_file(manifest_file, _format_manifest(self._input_hashes), staging.directory)

    def _reject_symlinks(self, subdirectories: list[str]) -> None:
        for subdirectory in subdirectories:
            path = self.directory / subdirectory
            if fold_name(os.path.realpath(path)) != fold_name(str(path)):
                raise Refusal(f"{path} is reached through a link, so nothing is written there", "remove the link")

    def _reject_conflicts(self, new_paths: list[str]) -> None:
        """Raise `Refusal` if writing would replace a foreign file, or need one path as both file and directory."""
        occupied_paths = [path for path in new_paths if os.path.lexists(self._prefix + path)]
        parent_paths = {parent for path in new_paths if "/" in path for parent in _iterate_parents(path)}
        occupied_paths += [path for path in sorted(parent_paths) if os.path.isfile(self._prefix + path)]
        # On a case-insensitive file system, a file in the manifest may exist under a different case.
        owned_paths = {fold_name(path) for path in self.manifest_paths} if occupied_paths else set()
        conflicts = [
            *(path for path in occupied_paths if fold_name(path) not in owned_paths),
            *(path for path in self._stale_paths if path in self.manifest_paths and os.path.isdir(self._prefix + path)),
        ]
        if conflicts:
            message = f"{self.directory / conflicts[0]} is in the way, and encyclopedia did not write it"
            raise Refusal(message, "move it away, or rename the page")
        if ambiguous_paths := parent_paths.intersection(self._input_hashes):
            raise create_path_conflict_error(min(ambiguous_paths))

    def _delete_file(self, path: str) -> None:
        """Delete the file at `path`, and each parent directory that becomes empty."""
        if not os.path.isdir(self._prefix + path):
            with suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(self._prefix + path)
        with suppress(OSError):
            for parent in _iterate_parents(path):
                os.rmdir(self._prefix + parent)


def _format_manifest(paths: Iterable[str]) -> bytes:
    return "\n".join([_MANIFEST_HEADER, *sorted(paths), ""]).encode()


def _iterate_parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
