"""The only access that a book reader has to files."""

import os
import posixpath
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from encyclopedia.cache.function_cache import HASH_BYTES, FunctionCache, compute_hash
from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.limits import get_limits
from encyclopedia.model.book import ParsedBook
from encyclopedia.model.settings import Repo
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import Repository

MISSING_FILE_HINT = "check its name; if the book's build generates it, generate it and commit the result"

# The name of a method of `BookFiles`, its argument, and the hash of its result.
FileRequest = tuple[str, str, bytes]
# Takes the files, the path of the root file and the options.
type BookParser[Options] = Callable[[BookFiles, str, Options], ParsedBook]


class BookFiles:
    """The files of a book's repository. `requested_paths` are all that a reader asked for, including missing ones."""

    def __init__(self, repository: Repository, cache: FunctionCache) -> None:
        self._repository, self.cache = repository, cache
        self.requested_paths: dict[str, None] = {}
        self.requested_patterns: dict[str, None] = {}
        # The method name and argument of each call, in order.
        self.request_log: list[tuple[str, str]] = []
        self._result_hashes: dict[tuple[str, str], bytes] = {}

    def read_text(self, path: str) -> str | None:
        """Return the text of `path`, or None if it does not exist.

        Raise `SourceReadError` if it is not UTF-8 text, or is outside the repository.
        """
        return None if self.read_bytes(path) is None else self._repository.read_text(posixpath.normpath(path))

    def read_bytes(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if it does not exist. May raise `SourceReadError`."""
        self.request_log.append(("read_bytes", path))
        path = posixpath.normpath(path)
        data = self._repository.read_bytes(path)
        self.requested_paths[path] = None
        return data

    def find_files(self, pattern: str) -> list[str]:
        """Return the files that match the glob `pattern`, in natural order. May raise `SourceReadError`."""
        self.request_log.append(("find_files", pattern))
        paths = self._repository.file_system.find_files(posixpath.normpath(pattern))
        self.requested_patterns[posixpath.normpath(pattern)] = None
        return paths

    def call_cached[Options](self, parse: BookParser[Options], root_path: str, options: Options) -> ParsedBook:
        """Return `parse(self, root_path, options)`, from the cache if every file that it read last time is unchanged.

        This is for a format whose files cannot be parsed one at a time.
        """
        if book := self._get_cached_book(root_path, options):
            return book
        log_offset = len(self.request_log)
        book = parse(self, root_path, options)
        self.cache.set_value(self.get_cache_key("book", root_path, options), (self.hash_requests(log_offset), book))
        return book

    def prefetch_cached[Options](self, parse: BookParser[Options], root_paths: list[str], options: Options) -> None:
        """Compute in worker processes the results that `call_cached` lacks for `root_paths`, if they are large.

        `parse` must be a module-level function that does not use the cache. A worker reads the files itself, and
        `call_cached` later compares them with those of this process, as it does for any cached result.
        """
        repository = self._repository
        sizes = {path: len(repository.read_bytes(path) or b"") for path in root_paths}
        # The largest are first, so that the workers finish together.
        stale_paths = [path for path in root_paths if not self._get_cached_book(path, options)]
        stale_paths.sort(key=sizes.__getitem__, reverse=True)
        total_size = sum(map(sizes.__getitem__, stale_paths))
        if len(stale_paths) < 2 or total_size < get_limits().min_bytes_to_spawn:
            return
        jobs = [
            (repository.name, repository.directory, repository.settings, parse, path, options) for path in stale_paths
        ]
        # The results depend on files that no key could list in advance, so the keys never recur.
        keys = [os.urandom(HASH_BYTES) for _ in jobs]
        job_size = total_size // len(jobs)
        results = self.cache.map(_parse_in_worker, jobs, keys, job_size=job_size, progress_label="Reading chapters")
        for path, result in zip(stale_paths, results, strict=True):
            self.cache.set_value(self.get_cache_key("book", path, options), result)

    def _get_cached_book(self, root_path: str, options: object) -> ParsedBook | None:
        key = self.get_cache_key("book", root_path, options)
        cached = self.cache.get_value(key, tuple[list[FileRequest], ParsedBook])
        return cached[1] if cached and self.are_results_unchanged(cached[0]) else None

    def get_cache_key(self, *parts: object) -> object:
        """Return a cache key that consists of `parts` and is specific to the repository."""
        return self._repository.name, parts

    def hash_requests(self, log_offset: int) -> list[FileRequest]:
        """Return the distinct requests in `request_log` from `log_offset` on, each with the hash of its result."""
        return [(*request, self._hash_result(*request)) for request in dict.fromkeys(self.request_log[log_offset:])]

    def are_results_unchanged(self, requests: list[FileRequest]) -> bool:
        """Repeat `requests` until one has another result, and return whether none has."""
        return all(self._hash_result(method, argument) == result_hash for method, argument, result_hash in requests)

    def _hash_result(self, method: str, argument: str) -> bytes:
        request = method, argument
        if request in self._result_hashes:
            self.request_log.append(request)
        else:
            try:
                self._result_hashes[request] = compute_hash(getattr(self, method)(argument))
            except SourceReadError as error:
                self._result_hashes[request] = compute_hash(error.problem)
        return self._result_hashes[request]


def _parse_in_worker(
    name: str, directory: Path, settings: Repo, parse: BookParser[Any], root_path: str, options: object
) -> tuple[list[FileRequest], ParsedBook]:
    with closing(Repository(name, directory, settings)) as repository:
        # `parse` does not use this cache, and nothing saves it.
        files = BookFiles(repository, PersistentCache(directory))
        book = parse(files, root_path, options)
        return files.hash_requests(0), book
