"""Pin new citations, and track the text of pinned ones to its current location."""

from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.citation import (
    CitationKey,
    CitationResolution,
    CitationState,
    Pin,
    PinsByPage,
    Reference,
    format_ranges,
    hash_as_commented,
    parse_ranges,
)
from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.citations.line_mapping import (
    MappedRange,
    map_range_by_hash,
    map_range_by_text,
)
from encyclopedia.read.citations.renames import RenameDetector
from encyclopedia.read.citations.resolutions import (
    PendingDiff,
    attach_text,
    contains_pinned_text,
    resolve_mapped_ranges,
)
from encyclopedia.read.file_system import SourceReadError, is_utf8, require_utf8
from encyclopedia.read.git.line_diff import compute_diff_hunks
from encyclopedia.read.git.repository import Repository, RepositoryRegistry


class CitationTracker:
    """Resolves citations, reading each version of each cited file once."""

    def __init__(self, repositories: RepositoryRegistry, cache: FunctionCache) -> None:
        self.repositories, self._cache = repositories, cache
        # The cache key for each resolution that is being computed from a file's old version.
        self._pending_cache_keys: dict[tuple[Reference, Pin | None], object] = {}
        self._files: dict[tuple[str, str, str], CitedFile | None] = {}
        self._rename_detectors = {
            name: RenameDetector(repository) for name, repository in repositories.by_name.items() if repository
        }

    def resolve_citations(
        self, citation_keys: Iterable[CitationKey], pins: PinsByPage
    ) -> dict[CitationKey, CitationResolution]:
        """Return the resolution of each of `citation_keys`. A citation that has no pin in `pins` gets a new one."""
        results: dict[CitationKey, CitationResolution | PendingDiff] = {}
        for citation_key in citation_keys:
            if citation_key not in results:
                pin = pins[citation_key.page_id].get(citation_key.lock_key) if citation_key.page_id in pins else None
                results[citation_key] = self._resolve_without_diff(citation_key, pin)
        pending_diffs = {
            citation_key: result for citation_key, result in results.items() if isinstance(result, PendingDiff)
        }
        file_pairs = list(dict.fromkeys((pending.old_file, pending.new_file) for pending in pending_diffs.values()))
        line_pairs = [(old_file.lines, new_file.lines) for old_file, new_file in file_pairs]
        hunks = dict(zip(file_pairs, compute_diff_hunks(line_pairs), strict=True))
        results |= {
            citation_key: pending.resolve_with_hunks(hunks[pending.old_file, pending.new_file])
            for citation_key, pending in pending_diffs.items()
        }
        resolutions = cast(dict[CitationKey, CitationResolution], results)
        for resolution in resolutions.values() if self._pending_cache_keys else ():
            if cache_key := self._pending_cache_keys.pop((resolution.reference, resolution.pin), None):
                self._cache.set_value(cache_key, resolution)
        resolutions |= {
            citation_key: replace(resolution, fetch_hint=self._suggest_fetch(resolution))
            for citation_key, resolution in resolutions.items()
            if resolution.uncertainty_reason
        }
        resolutions |= {
            citation_key: self._check_comments(resolution)
            for citation_key, resolution in resolutions.items()
            if resolution.public_text != resolution.text and resolution.ranges and not resolution.reference.commit
        }
        for file in filter(None, self._files.values()):
            file.save_excerpts()
        return resolutions

    def _suggest_fetch(self, resolution: CitationResolution) -> str:
        """Return how to obtain the pinned version of `resolution`, or "" if it was read or was never committed."""
        repository = self.repositories.by_name[resolution.reference.repo]
        is_missing = resolution.pin and resolution.pin.commit and resolution.pinned_text is None
        return repository.git.suggest_fetch() if is_missing and repository and repository.git else ""

    def _check_comments(self, resolution: CitationResolution) -> CitationResolution:
        """Return `resolution` as `changed` if its raw text is the pinned text but a comment now encloses it."""
        repository, pin = self.repositories.by_name[resolution.reference.repo], resolution.pin
        if resolution.state not in ("ok", "moved") or repository is None or pin is None:
            return resolution
        new_file = self._read_cited_file(repository, resolution.path)
        if new_file is None or not (enclosed_ranges := new_file.find_enclosed_ranges(resolution.ranges)):
            return resolution
        old_file = self._read_pinned_file(repository, pin.path or resolution.reference.path, pin)
        ranges = parse_ranges(pin.lines)
        if old_file:
            is_changed = len(resolution.public_text) < len(old_file.get_public_text(ranges))
        else:
            is_changed = not pin.commented and not all(
                new_file.get_public_text((line_range,)) for line_range in enclosed_ranges
            )
        commented_hash = hash_as_commented(resolution.content_hash)
        if not is_changed:
            return replace(resolution, content_hash=commented_hash) if pin.commented else resolution
        pinned_text = old_file.get_text(ranges) if old_file else None
        changed = replace(resolution, state="changed", uncertainty_reason="", pinned_text=pinned_text)
        if old_file:
            # A correction often keeps the old text in a comment. The citation follows the text outside the comment.
            masked_file = new_file.mask_commented_lines()
            [hunks] = compute_diff_hunks([(old_file.lines, masked_file.lines)])
            remapped = PendingDiff(changed, ranges, old_file, masked_file).resolve_with_hunks(hunks)
            public_texts = (new_file.get_public_text((line_range,)) for line_range in remapped.ranges)
            if len(remapped.ranges) == len(ranges) and all(public_texts):
                remapped = replace(remapped, content_hash=new_file.hash_ranges(remapped.ranges))
                remapped = attach_text(remapped, new_file, remapped.ranges)
                if not new_file.find_enclosed_ranges(remapped.ranges):
                    return remapped
        return replace(changed, text=resolution.public_text, content_hash=commented_hash)

    def compute_new_pin_hash(self, citation_key: CitationKey) -> str:
        """Return the hash that a new pin of `citation_key` would have, or "" if it cannot be pinned."""
        reference = citation_key.reference
        with suppress(SourceReadError):
            if self.repositories.by_name.get(reference.repo):
                return self.create_pin(reference, reference.commit or citation_key.as_of_commit).hash
        return ""

    def create_pin(self, reference: Reference, revision: str) -> Pin:
        """Return a pin of the text of `reference` at `revision`, or of its current text if `revision` is empty."""
        repository = self.repositories.by_name[reference.repo]
        assert repository is not None
        file_system = repository.open_revision(revision)
        if revision and file_system is None:
            hint = "correct the commit" + (f", or {repository.git.suggest_fetch()}" if repository.git else "")
            raise SourceReadError(
                "unknown-commit", f'the repository "{reference.repo}" has no commit "{revision}"', hint
            )
        commit, revision_suffix = (file_system.commit_id, f" at {revision}") if file_system else ("", "")
        file = self._read_cited_file(repository, reference.path, commit)
        if file is None:
            error = repository.create_missing_file_error(reference.path)
            raise SourceReadError(error.problem.code, error.problem.message + revision_suffix, error.problem.hint)
        if any(first > last or first < 1 for first, last in reference.ranges):
            raise SourceReadError(
                "bad-range", f"{reference} is no range: lines count from 1, and the lower comes first"
            )
        if not file.contains_ranges(reference.ranges):
            message = f"{reference} is outside the file, which has {len(file.lines):,} lines{revision_suffix}"
            has_lone_returns = any("\r" in line for line in file.lines)
            hint = "a carriage return alone does not end a line in git: save the file with LF or CRLF line endings"
            raise SourceReadError("bad-range", message, hint if has_lone_returns else "")
        is_repeated = any(
            len(file.find_occurrences(file.lines[first - 1 : last])) > 1 for first, last in reference.ranges
        )
        is_commented = not reference.commit and bool(file.find_enclosed_ranges(reference.ranges))
        lines = format_ranges(reference.ranges)
        return Pin(file.hash_ranges(reference.ranges), lines, commit, repeated=is_repeated, commented=is_commented)

    def _read_cited_file(self, repository: Repository, path: str, commit: str = "") -> CitedFile | None:
        key = repository.name, path, commit
        if key not in self._files:
            data = repository.read_bytes_at_revision(commit, path) if commit else repository.read_bytes(path)
            self._files[key] = None if data is None else CitedFile(data, f"{repository.name}/{path}", self._cache)
        return self._files[key]

    def _resolve_without_diff(
        self, citation_key: CitationKey, stored_pin: Pin | None
    ) -> CitationResolution | PendingDiff:
        reference = citation_key.reference
        repository = self.repositories.by_name[reference.repo]
        if repository is None:
            return CitationResolution(reference, "unavailable", reference.path, reference.ranges, pin=stored_pin)
        pin = stored_pin
        try:
            revision = reference.commit or citation_key.as_of_commit
            if stored_pin is None and not reference.ranges and repository.has_directory(reference.path, revision):
                file_system = repository.open_revision(reference.commit)
                return CitationResolution(
                    reference, "ok", reference.path, commit=file_system.commit_id if file_system else ""
                )
            pin = stored_pin or self.create_pin(reference, revision)
            resolution = CitationResolution(reference, "ok", reference.path, reference.ranges, "", pin.hash, pin)
            return (
                self._resolve_at_commit(repository, resolution, pin)
                if reference.commit
                else self._track_pin(repository, resolution, pin)
            )
        except SourceReadError as error:
            state: CitationState = "unavailable" if error.problem.code == "missing-repo" else "broken"
            return CitationResolution(reference, state, reference.path, reference.ranges, pin=pin, error=error.problem)

    def _read_pinned_file(self, repository: Repository, path: str, pin: Pin) -> CitedFile | None:
        """Return `path` at the commit of `pin`, or None unless this clone has it and it contains the pinned text."""
        with suppress(SourceReadError):
            file = self._read_cited_file(repository, path, pin.commit) if pin.commit else None
            if file and contains_pinned_text(file, parse_ranges(pin.lines), pin):
                return file
        return None

    def _resolve_at_commit(
        self, repository: Repository, resolution: CitationResolution, pin: Pin
    ) -> CitationResolution:
        """Resolve a reference that has `@commit`, whose text cannot change."""
        file, file_system = (
            self._read_pinned_file(repository, resolution.path, pin),
            repository.open_revision(pin.commit),
        )
        if file is None or file_system is None:
            return replace(
                resolution,
                commit=pin.commit,
                uncertainty_reason=f"{_describe_missing_history(pin)}, so it was not read",
            )
        path = target if is_utf8(target := file_system.resolve_symlinks(resolution.path)) else resolution.path
        return attach_text(replace(resolution, commit=pin.commit, path=path), file, parse_ranges(pin.lines))

    def _track_pin(
        self, repository: Repository, resolution: CitationResolution, pin: Pin
    ) -> CitationResolution | PendingDiff:
        """Locate the text of `pin` in the current files, or return a `PendingDiff` if that requires a diff."""
        new_file, path = self._read_cited_file(repository, resolution.path), pin.path or resolution.path
        is_unmoved = new_file is not None and new_file.read_excerpt(resolution.ranges).hash == pin.hash
        # Another copy of repeated text may have moved into these lines, which only the pinned version can reveal.
        if new_file and is_unmoved and not (pin.repeated and path == resolution.path):
            return attach_text(resolution, new_file, resolution.ranges)
        cache_key = None
        if new_file and path == resolution.path and (file_system := repository.open_revision(pin.commit)):
            # A commit is immutable, so the resolution is valid for as long as the current file is unchanged.
            cache_key = "traced", file_system.git.path_prefix, resolution, new_file.content_hash
            if cached_resolution := self._cache.get_value(cache_key, CitationResolution):
                return cached_resolution
        old_file, ranges = self._read_pinned_file(repository, path, pin), parse_ranges(pin.lines)
        if old_file and cache_key:
            self._pending_cache_keys[resolution.reference, pin] = cache_key
        if new_file and is_unmoved and (old_file is None or old_file.data == new_file.data):
            return attach_text(resolution, new_file, resolution.ranges)
        unlocated = replace(
            resolution,
            state="gone",
            ranges=(),
            content_hash="",
            pinned_text=old_file.get_text(ranges) if old_file else None,
        )
        new_file = self._read_cited_file(repository, path)
        if new_file is None:
            repository.require_checked_out(path)
            path, is_certain = self._rename_detectors[repository.name].find_new_path(path, pin, old_file)
            require_utf8(path)
            new_file = self._read_cited_file(repository, path) if path else None
            if new_file and not is_certain:
                unlocated = replace(
                    unlocated,
                    uncertainty_reason="another file of that name holds the text, and may not be the same file",
                )
        if new_file is None:
            repository.inputs.deleted_cited_paths.add(resolution.path)
            uncertainty_reason = (
                "" if old_file else f"{_describe_missing_history(pin)}, so a renamed and edited file looks deleted"
            )
            return replace(unlocated, uncertainty_reason=uncertainty_reason)
        unlocated = replace(unlocated, path=path)
        if not ranges:
            state: CitationState = "moved" if new_file.hash_ranges(()) == pin.hash else "changed"
            return attach_text(replace(unlocated, state=state, content_hash=new_file.hash_ranges(())), new_file, ())
        if old_file is None:
            if contains_pinned_text(new_file, ranges, pin):
                return resolve_mapped_ranges(
                    unlocated, new_file, [MappedRange(True, *line_range) for line_range in ranges]
                )
            range_hashes = zip(ranges, pin.hash.split(","), strict=True)
            mapped_ranges = [
                map_range_by_hash(new_file, *line_range, text_hash, pin.repeated)
                for line_range, text_hash in range_hashes
            ]
            return resolve_mapped_ranges(unlocated, new_file, mapped_ranges, f"{_describe_missing_history(pin)}, so ")
        mapped_by_text = [
            mapped_range
            for line_range in ranges
            if (mapped_range := map_range_by_text(old_file, new_file, *line_range))
        ]
        return (
            resolve_mapped_ranges(unlocated, new_file, mapped_by_text)
            if len(mapped_by_text) == len(ranges)
            else PendingDiff(unlocated, ranges, old_file, new_file)
        )


def _describe_missing_history(pin: Pin) -> str:
    if pin.commit:
        return f"this clone lacks the text as pinned at {pin.commit[:7]}"
    return "the pinned text was never committed"
