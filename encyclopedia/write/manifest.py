"""The record of what earlier builds wrote to an output directory, which lets a build skip unchanged files."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.cache.process_pool import run_in_background
from encyclopedia.cache.table import CachedTable
from encyclopedia.limits import get_limits
from encyclopedia.model.project import MANIFEST_FILE

_OUTPUT_DIRECTORIES_KEY = "output directories"

# The hash of a file's inputs, then its size, `st_mtime_ns` and `st_ctime_ns`.
_FileFingerprint = tuple[bytes, int, int, int]


class OutputManifest:
    """The fingerprints of the files in `output_directory`. `resolved_directory` is its path with symlinks resolved."""

    def __init__(
        self,
        output_directory: Path,
        resolved_directory: Path,
        table: CachedTable[_FileFingerprint],
        fingerprints: dict[str, _FileFingerprint],
        find_modified_paths: Callable[[], list[str]],
    ) -> None:
        self.output_directory, self.resolved_directory = output_directory, resolved_directory
        self._table, self._fingerprints, self._find_modified_paths = table, fingerprints, find_modified_paths

    @cached_property
    def _modified_paths(self) -> set[str]:
        return set(self._find_modified_paths())

    def is_up_to_date(self, path: str, input_hash: bytes) -> bool:
        """Return whether `path` was written from inputs with `input_hash`, and has not been modified since."""
        fingerprint = self._fingerprints.get(path)
        return fingerprint is not None and fingerprint[0] == input_hash and path not in self._modified_paths

    def record_build(self, input_hashes: Mapping[str, bytes], written_paths: Collection[str]) -> None:
        """Record the fingerprints of `written_paths`, and forget the files that are not in `input_hashes`."""
        prefix = os.path.join(self.resolved_directory, "")
        changes: dict[str, _FileFingerprint | None] = dict.fromkeys(self._fingerprints.keys() - input_hashes.keys())
        changes |= {path: _read_fingerprint(prefix + path, input_hashes[path]) for path in written_paths}
        self._table.update_rows(changes)


@contextmanager
def open_output_manifest(output_directory: Path, cache: PersistentCache) -> Iterator[OutputManifest]:
    """Yield the manifest of `output_directory`. The files of a large site are scanned in the background meanwhile."""
    directory = Path(os.path.realpath(output_directory))
    table = _open_table(cache, str(directory))
    fingerprints = table.read_rows()
    _retain_other_manifests(directory, cache)
    use_process = len(fingerprints) >= get_limits().min_files_for_background_scan and cache.worker_count > 1
    with run_in_background(lambda: _find_modified_paths(directory, fingerprints), use_process) as get_modified_paths:
        yield OutputManifest(output_directory, directory, table, fingerprints, get_modified_paths)


def _open_table(cache: PersistentCache, directory: str) -> CachedTable[_FileFingerprint]:
    return CachedTable(cache, directory, _FileFingerprint)


def _retain_other_manifests(directory: Path, cache: PersistentCache) -> None:
    """Protect the fingerprints of each other output directory from eviction for as long as it contains a site."""
    previous_paths = cache.get_value(_OUTPUT_DIRECTORIES_KEY, list[bytes]) or []
    existing_paths = (path for path in previous_paths if Path(os.fsdecode(path), MANIFEST_FILE).is_file())
    paths = sorted({os.fsencode(directory), *existing_paths})
    for path in paths:
        _open_table(cache, os.fsdecode(path)).retain_rows()
    if paths != previous_paths:
        cache.set_value(_OUTPUT_DIRECTORIES_KEY, paths)


def _read_fingerprint(absolute_path: str, input_hash: bytes) -> _FileFingerprint:
    stat = os.lstat(absolute_path)
    return input_hash, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _find_modified_paths(directory: Path, fingerprints: dict[str, _FileFingerprint]) -> list[str]:
    prefix, modified_paths = os.path.join(directory, ""), []
    for path, fingerprint in fingerprints.items():
        try:
            if _read_fingerprint(prefix + path, fingerprint[0]) != fingerprint:
                modified_paths.append(path)
        except OSError:
            modified_paths.append(path)
    return modified_paths
