"""Recompute the written arithmetic of a project's articles and books, for `check --arithmetic`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from encyclopedia.check.arithmetic.findings import recompute_statements
from encyclopedia.check.numbers.locales import uses_decimal_comma
from encyclopedia.diagnostics import Problem
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.read.books.book_contents import BookLoader
from encyclopedia.read.books.prose import PROSE_SUFFIXES, extract_prose, find_code_environments
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.stage import reopen_repositories


class ArithmeticAudit(NamedTuple):
    """The number of files read, the number of statements confirmed or refuted, and a problem for each refuted one."""

    file_count: int
    statement_count: int
    problems: list[Problem]


def audit_arithmetic(checked_project: CheckedProject) -> ArithmeticAudit:
    """Audit each published article and each text file of the books. The caller holds the project's lock."""
    has_decimal_comma = uses_decimal_comma(checked_project.read_result.project.site.language)
    texts = dict(_read_source_texts(checked_project))
    code_environments = find_code_environments(texts.values())
    jobs = [
        (text, file, code_environments, has_decimal_comma)
        for file, text in texts.items()
        if file.lower().endswith(PROSE_SUFFIXES)
    ]
    results = checked_project.cache.map(_audit_file, jobs, progress_label="Checking arithmetic")
    problems = [problem for _, file_problems in results for problem in file_problems]
    return ArithmeticAudit(len(jobs), sum(statement_count for statement_count, _ in results), problems)


def _read_source_texts(checked_project: CheckedProject) -> Iterator[tuple[str, str]]:
    """Yield the path relative to the project, and the text, of each article and each file of a book."""
    sources = checked_project.read_result
    project = sources.project
    for article in project.list_all_articles():
        yield article.file, sources.get_source_text(article.file)
    with reopen_repositories(sources) as repos:
        for settings, location in project.books:
            # The read stage has reported each repository and file that cannot be read.
            if not (repository := repos.by_name.get(settings.repo)):
                continue
            loader = BookLoader(settings, location, project.declared_macros, repository, checked_project.cache, [])
            for path in (*loader.load_contents().paths, settings.glossary):
                with suppress(SourceReadError):
                    yield repos.get_project_relative_path(settings.repo, path), repository.read_text(path)


def _audit_file(
    text: str, file: str, code_environments: tuple[str, ...], has_decimal_comma: bool
) -> tuple[int, list[Problem]]:
    findings = recompute_statements(extract_prose(text, file, code_environments), has_decimal_comma=has_decimal_comma)
    problems = [finding.problem for finding in findings if finding.problem]
    return len(findings), [problem.replace_location(replace(problem.location, file=file)) for problem in problems]
