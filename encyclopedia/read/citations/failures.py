"""Mark each citation whose lines contain a failed ledger row or an incomplete theorem."""

import functools
from collections.abc import Mapping

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import SourceLocation
from encyclopedia.model.citation import CitationKey, CitationResolution, CitedFailure, Reference
from encyclopedia.model.records import FAILED_LEDGER_STATES
from encyclopedia.read.file_system import SourceReadError, decode_text, split_lines
from encyclopedia.read.git.repository import RepositoryRegistry
from encyclopedia.read.records.lean_sources import LeanFile, read_declarations
from encyclopedia.read.records.ledger import BRACKETED_FAILURE, read_ledger
from encyclopedia.read.records.source_index import SourceIndex
lazy from encyclopedia.read.records.theorem_records import create_theorem_record


def mark_failures(
    resolutions: Mapping[CitationKey, CitationResolution],
    source_index: SourceIndex,
    repositories: RepositoryRegistry,
    cache: FunctionCache,
) -> dict[CitationKey, CitationResolution]:
    """Return `resolutions`, with `failures` set on those that cite a ledger or a Lean file."""
    ledger_files = source_index.ledgers.list_ledger_files()

    @functools.cache
    def find_failures(repo: str, path: str, commit: str) -> list[CitedFailure]:
        repository = repositories.by_name[repo]
        assert repository is not None
        try:
            text = (
                decode_text(repository.read_bytes_at_revision(commit, path) or b"", path)
                if commit
                else repository.read_text(path)
            )
        except SourceReadError:
            return []
        if not path.endswith(".lean"):
            return cache.call(find_failed_rows, text, path)
        lean_file = (
            LeanFile(read_declarations(text), None, False, False)
            if commit
            else source_index.lean_sources.read_lean_file(repo, path)
        )
        return _find_incomplete_theorems(text, lean_file) if isinstance(lean_file, LeanFile) else []

    marked = dict(resolutions)
    for citation_key, resolution in resolutions.items():
        repo, path = resolution.reference.repo, resolution.path
        # Any Markdown table counts as a ledger if the cited lines have a failure class in brackets.
        has_failed_row = resolution.ranges and path.endswith(".md") and BRACKETED_FAILURE.search(resolution.public_text)
        may_have_failures = path.endswith(".lean") or (repo, path) in ledger_files or has_failed_row
        if may_have_failures and resolution.state in ("ok", "moved") and resolution.pin:
            failures = tuple(
                failure
                for failure in find_failures(repo, path, resolution.commit)
                if not resolution.ranges
                or any(first <= failure.last_line and failure.first_line <= last for first, last in resolution.ranges)
            )
            marked[citation_key] = replace(resolution, failures=failures) if failures else resolution
    return marked


def find_failed_rows(text: str, path: str) -> list[CitedFailure]:
    """Return the failed rows of the ledger `text`, which is the content of `path`."""
    rows = (row for row in read_ledger(text, path) if row.state in FAILED_LEDGER_STATES)
    return [CitedFailure(f"{row.state} ledger row", row.key, row.line, row.line) for row in rows]


def _find_incomplete_theorems(text: str, lean_file: LeanFile) -> list[CitedFailure]:
    """Return the incomplete theorems. Each extends over the indented and blank lines after its first line."""
    lines = split_lines(text)
    failures = []
    for theorem in lean_file.theorems:
        if create_theorem_record(theorem, Reference("", ""), lean_file, SourceLocation(), []).state == "incomplete":
            following_indexes = range(theorem.line, len(lines))
            last_line = next(
                (index for index in following_indexes if lines[index][:1] not in ("", " ", "\t", "|")), len(lines)
            )
            failures.append(CitedFailure("incomplete theorem", theorem.name, theorem.line, last_line))
    return failures
