"""Time each command and each function of the API once on a real book, in the order of an author's work."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import generators
from benchmarks.book_project import BookProject, copy_book_project
from benchmarks.timing import EXECUTABLE, Row, delete_outputs, time_command
from encyclopedia import api


def measure_book_commands(project: Path, sources: Path | None) -> Iterator[Row]:
    """Yield a row for each step of `_time_steps` on a copy of `project`."""
    with copy_book_project(project, sources) as book:
        for description, seconds in _time_steps(book):
            yield f"{project.resolve().name}: {description}", f"{seconds:.2f} s", ""


def _time_steps(book: BookProject) -> Iterator[tuple[str, float]]:
    def time_subcommand(*arguments: str) -> float:
        return time_command([EXECUTABLE, *arguments, *book.options], book.root)

    def edit_definition() -> None:
        chapter, offset = book.repository / book.definition.path, book.definition.offset
        text = chapter.read_text(encoding="utf-8")
        generators.write_file(chapter, f"{text[:offset]}also {text[offset:]}")

    delete_outputs(book.root)
    yield "cold `build`", time_subcommand("build")
    yield "`build`, unchanged", time_subcommand("build")
    for command in ("check", "status", "book", "baseline"):
        yield f"`{command}`", time_subcommand(command)
    yield "`status ID`", time_subcommand("status", book.definition.entry_id)
    yield "`baseline --arithmetic`, which checks the book's numbers", time_subcommand("baseline", "--arithmetic")
    yield "`check --arithmetic`, after that", time_subcommand("check", "--arithmetic")
    page_ids = [status.id for status in api.status(book.root, sources=book.sources)]
    yield "`review` of every entry", time_subcommand("review", *page_ids, "--by", "Benchmark")
    yield "`build`, after that", time_subcommand("build")
    generators.commit_all(book.root)
    time_subcommand("build")
    edit_definition()
    yield "`build`, after the first edit to a chapter", time_subcommand("build")
    edit_definition()
    yield "`build`, after the next edit", time_subcommand("build")
    yield "`status --since`", time_subcommand("status", "--since", "HEAD")
    for function in (api.build, api.check, api.status):
        edit_definition()
        start = time.perf_counter()
        function(book.root, sources=book.sources)
        yield f"`api.{function.__name__}`, after an edit", time.perf_counter() - start
    generators.commit_all(book.repository)
    yield "`build`, after a commit to the chapter", time_subcommand("build")
    yield "`pin`", time_subcommand("pin")
    yield "`new`", time_subcommand("new", "An entry of the benchmark", "--definition", "It is new.")
    generators.commit_all(book.root)
    yield "`publish --to`", time_subcommand("publish", "--to", "../published")
