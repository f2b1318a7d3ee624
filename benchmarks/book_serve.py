"""Measure the latency from saving a chapter or an entry of a real book until a browser shows the new text."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.book_project import copy_book_project
from benchmarks.serve import time_saves
from benchmarks.timing import Row


def measure_book_saves(project: Path, sources: Path | None) -> Iterator[Row]:
    """Yield a row for saving a chapter of `project`, and one for saving an entry."""
    with copy_book_project(project, sources) as book:
        definition = book.definition

        def insert_line(text: str, marker: str) -> str:
            # Each save has another number of lines, so the text after it always moves.
            lines = "word\n" * (1 + int(re.search(r"\d+", marker)[0]) % 2) if is_multiline else ""
            return f"{text[: definition.offset]}{marker} {lines}{text[definition.offset :]}"

        def rename_entry(text: str, marker: str) -> str:
            pattern = rf"(?m)^(title *= *[\"']{re.escape(definition.title)})(?=[\"'])"
            return re.sub(pattern, rf"\1 {marker}", text)

        chapter = book.repository / definition.path
        # A notebook stores each line as a JSON string, which cannot contain a line break.
        is_multiline = chapter.suffix != ".ipynb"
        for description, file, edit in (
            (f"a definition in a chapter of {definition.chapter_size // 1000} kB", chapter, insert_line),
            ("an entry's new title", book.root / definition.toml_path, rename_entry),
        ):
            latencies, rebuild_times = time_saves(book.root, f"{definition.entry_id}.html", file, edit, book.options)
            result = (
                f"{median(latencies):.0f} ms; the first save {latencies[0]:.0f} ms; "
                f"the whole rebuild {median(rebuild_times):.0f} ms"
            )
            yield f"{project.resolve().name}: save of {description}", result, "under 300 ms"
