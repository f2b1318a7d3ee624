"""Match the diagnostics of a project against its baseline."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from encyclopedia.diagnostics import Diagnostic, Problem, SourceLocation
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.baseline import (
    BASELINE_FILE,
    WarningBaseline,
    WarningKey,
    compute_fingerprint,
    is_baseline_eligible,
    normalize_message,
    select_new_occurrences,
)
from encyclopedia.model.stage_results import ReadResult


class BaselineComparison:
    """Compares `baseline` with the diagnostics in `locations`, which maps each to the location of its problem.

    `is_audited` says whether they include those of the arithmetic audit. `occurrences` has the eligible warnings by
    key. `diagnostics` are those to report, and `baselined_count` counts the others.
    """

    def __init__(
        self,
        baseline: WarningBaseline,
        locations: Mapping[Diagnostic, SourceLocation],
        read_result: ReadResult,
        *,
        is_audited: bool,
    ) -> None:
        self.stored = baseline.get_fingerprints_by_key()
        self.occurrences = _group_warnings(locations, read_result)
        new_warnings: dict[Diagnostic, Diagnostic] = {}
        for key, occurrences in self.occurrences.items():
            new_warnings |= select_new_occurrences(occurrences, self.stored.get(key, []))
        self.diagnostics = [
            new_warnings.get(diagnostic, diagnostic)
            for diagnostic in locations
            if diagnostic in new_warnings or not is_baseline_eligible(diagnostic)
        ]
        self.new_count, self.baselined_count = len(new_warnings), len(locations) - len(self.diagnostics)
        self._is_audited = is_audited
        self._absent_repo_prefixes = [
            f"{name}/" for name, provenance in read_result.provenance.items() if provenance.git_state == "not available"
        ]
        # An error or a newly absent repository suppresses other diagnostics, which are then not known to be fixed.
        self.is_conclusive = read_result.is_complete and not any(
            diagnostic.severity == "error" or diagnostic.code == "missing-repo" for diagnostic in self.diagnostics
        )

    def count_fixed_occurrences(self, key: WarningKey) -> int:
        """Return how many stored occurrences of `key` were checked in this run and no longer occur."""
        needs_audit = key.code == "wrong-arithmetic" and key.scope_kind != "entry"
        is_unread = any(prefix in key.scope or prefix in key.message for prefix in self._absent_repo_prefixes)
        if not self.is_conclusive or is_unread or (needs_audit and not self._is_audited):
            return 0
        return max(len(self.stored.get(key, ())) - len(self.occurrences.get(key, ())), 0)

    def find_fixed_problem(self) -> Problem | None:
        """Return the problem that reports the fixed warnings, or None if there are none."""
        counts = {key: count for key in self.stored if (count := self.count_fixed_occurrences(key))}
        if not counts:
            return None
        total, example = sum(counts.values()), min(counts)
        message = (
            f"{format_count(total, 'warning')} in the baseline no longer {'occurs' if total == 1 else 'occur'}, "
            f"such as {example.code} in {example.scope}"
        )
        hint = (
            f"run `encyclopedia baseline --prune{' --arithmetic' * self._is_audited}`, so that a recurrence is reported"
        )
        return Problem("fixed-warning", message, SourceLocation(BASELINE_FILE), hint)

    def compute_updated_rows(self, *, add_new: bool) -> dict[WarningKey, list[str]]:
        """Return the stored rows without the fixed occurrences and, if `add_new`, with the new ones."""
        rows = {}
        for key in self.stored.keys() | self.occurrences.keys():
            stored, current = self.stored.get(key, []), list(map(compute_fingerprint, self.occurrences.get(key, ())))
            is_grown = add_new and len(current) > len(stored)
            # A row with the same count is kept, so that editing a source line causes no change to merge.
            if fingerprints := current if is_grown or self.count_fixed_occurrences(key) else stored:
                rows[key] = sorted(fingerprints)
        return rows


def _group_warnings(
    locations: Mapping[Diagnostic, SourceLocation], read_result: ReadResult
) -> dict[WarningKey, list[Diagnostic]]:
    """Group the eligible warnings in `locations` by a key that is the same on every machine."""
    project, root = read_result.project, read_result.root
    entry_ids = {(source.location.file, *source.location.key_path): source.entry.id for source in project.entry_sources}
    repo_directories = {
        name: os.path.normpath(repo.resolve_directory(name, read_result.sources_directory))
        for name, (repo, _) in project.repos.items()
    }
    # If a repository contains the project, a file of the project is identified by its path in the project.
    names_by_directory: dict[str, str | None] = {directory: name for name, directory in repo_directories.items()}
    names_by_directory[str(root)] = None
    notes_directory = os.path.normpath(root / project.site.notes)

    @cache
    def identify_file(file: str) -> tuple[bool, str]:
        """Return whether `file` is in a repository, and its portable name."""
        path = Path(os.path.normpath(root / file))
        for parent in path.parents:
            if str(parent) in names_by_directory:
                name, relative_path = names_by_directory[str(parent)], path.relative_to(parent).as_posix()
                return (False, relative_path) if name is None else (True, f"{name}/{relative_path}")
            if str(parent) == notes_directory and not parent.is_relative_to(root):
                return False, f"<notes>/{path.relative_to(parent).as_posix()}"
        return False, file

    # A message may name a directory by its absolute path, or by a relative one that depends on --sources.
    replacements = {f"{root}{os.sep}": ""}
    for name, directory in repo_directories.items():
        if directory != str(root):
            replacements[f"{directory}{os.sep}"] = f"{name}/"
            if Path(directory).drive == root.drive and not root.is_relative_to(directory):
                replacements[f"{Path(os.path.relpath(directory, root)).as_posix()}/"] = f"{name}/"
    directory_pattern = re.compile(
        rf"(?<![\w./-])(?:{'|'.join(map(re.escape, sorted(replacements, key=len, reverse=True)))})"
    )
    occurrences = defaultdict(list)
    for diagnostic, location in locations.items():
        if is_baseline_eligible(diagnostic):
            message = directory_pattern.sub(lambda match: replacements[match[0]], diagnostic.message)
            message = normalize_message(message.encode(errors="replace").decode())
            if entry_id := entry_ids.get((location.file, *location.key_path[:2])):
                key = WarningKey("entry", entry_id, diagnostic.code, message)
            else:
                is_in_repo, name = identify_file(location.file)
                key = WarningKey("repo" if is_in_repo else "file", name, diagnostic.code, message)
            occurrences[key].append(diagnostic)
    return dict(occurrences)
