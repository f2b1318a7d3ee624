"""A project after the read and check stages, which every command starts from."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.diagnostics import Diagnostic, Problem, Refusal, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.locations import get_severity, locate_diagnostics, sort_diagnostics
from encyclopedia.model.address import fold_name
from encyclopedia.model.baseline import Diagnostics, WarningBaseline
from encyclopedia.model.project import FORMAT_VERSION
from encyclopedia.model.stage_results import CheckResult, ReadResult
from encyclopedia.model.words import WordCatalog
lazy from encyclopedia.model.baseline_comparison import BaselineComparison


class CheckedProject(Struct, frozen=True, dict=True):
    """The results of both stages, and their problems. `attachments` has the content or source file by site path.

    `baseline` is empty if the project has no baseline file, and None if that file is invalid.
    """

    read_result: ReadResult
    check_result: CheckResult
    attachments: dict[str, bytes | Path]
    templates: dict[str, str]
    static_files: dict[str, bytes]
    words: WordCatalog
    problems: list[Problem]
    cache: PersistentCache
    baseline: WarningBaseline | None

    @property
    def root(self) -> Path:
        """The project directory."""
        return self.read_result.root

    @property
    def sources_directory(self) -> Path:
        """The directory that the paths in [repos] are relative to."""
        return self.read_result.sources_directory

    def get_diagnostics(self, audit_problems: list[Problem] | None = None, *, use_baseline: bool = True) -> Diagnostics:
        """Return the project's problems with their severities and source lines, omitting baselined warnings.

        `audit_problems` are those of the arithmetic audit, or None if it did not run.
        """
        if not use_baseline or self.baseline in (None, WarningBaseline(FORMAT_VERSION)):
            return Diagnostics(self._locate_problems([*self.problems, *(audit_problems or ())]))
        comparison = self.compare_with_baseline(audit_problems)
        fixed_problem = comparison.find_fixed_problem()
        diagnostics = [*comparison.diagnostics, *self._locate_problems([fixed_problem] if fixed_problem else [])]
        return Diagnostics(sort_diagnostics(diagnostics), comparison.baselined_count)

    def compare_with_baseline(self, audit_problems: list[Problem] | None = None) -> BaselineComparison:
        """Compare the project's problems and `audit_problems` with the baseline, which must be valid."""
        assert self.baseline is not None
        locations = self._locate_problems([*self.problems, *(audit_problems or ())])
        return BaselineComparison(self.baseline, locations, self.read_result, is_audited=audit_problems is not None)

    def convert_problems(self, problems: Iterable[Problem]) -> Diagnostics:
        """Return the diagnostics of `problems`, to which neither [checks] nor the baseline applies."""
        sources = self.read_result
        return Diagnostics(locate_diagnostics(problems, {}, sources.get_source_text, sources.entry_offsets))

    def _locate_problems(self, problems: Iterable[Problem]) -> dict[Diagnostic, SourceLocation]:
        sources = self.read_result
        return locate_diagnostics(problems, sources.project.checks, sources.get_source_text, sources.entry_offsets)

    def get_errors(self) -> list[Problem]:
        """Return the problems that stop a build."""
        checks = self.read_result.project.checks
        return [problem for problem in self.problems if get_severity(problem, checks) == "error"]

    def count_pages(self) -> tuple[int, int]:
        """Return the number of entries and the number of articles."""
        return len(self.read_result.project.entry_sources), len(self.read_result.project.articles)

    def resolve_page_id(self, name: str) -> str:
        """Return the id of the page that the command argument `name` refers to, by id, address or note path."""
        folded_name = fold_name(name.replace("\\", "/").removeprefix("./"))
        for candidate in (folded_name, folded_name.removesuffix(".md"), f"{folded_name}.md"):
            if candidate in self._page_ids_by_name:
                return self._page_ids_by_name[candidate]
        raise Refusal(f'no entry or article is named "{name}"', suggest_closest_name(name, self.check_result.statuses))

    def list_input_directories(self) -> list[Path]:
        """Return the directories that contain inputs of the build."""
        project = self.read_result.project
        project_directories = (project.site.notes, "entries", "volumes", project.site.figures, "templates")
        return [
            self.root,
            *(self.root / name for name in project_directories),
            *(repo.resolve_directory(name, self.sources_directory) for name, (repo, _) in project.repos.items()),
        ]

    @cached_property
    def _page_ids_by_name(self) -> dict[str, str]:
        project = self.read_result.project
        return (
            {fold_name(page_id): page_id for page_id in self.check_result.statuses}
            | {fold_name(article.file): article.address for article in project.articles}
            | {fold_name(source.article.file): source.entry.id for source in project.entry_sources if source.article}
        )
