"""Render the settings tables of a new project's entries.toml."""

import os
from collections.abc import Sequence
from pathlib import Path

from encyclopedia.commands.init.book_selection import SelectedBook
from encyclopedia.model.sections import SectionId
from encyclopedia.model.settings import DEFAULT_GLOSSARY_PATH, Site
from encyclopedia.read.project.layout_detection import DetectedLayout
from encyclopedia.write.starter_files import format_toml_string, render_starter_file

_MAX_LINE_LENGTH = 100


def render_settings(project_root: Path, title: str, layout: DetectedLayout, book: SelectedBook | None) -> str:
    """Return the [site] table, and the [repos] and [book] tables if there is a book."""
    lines = [render_starter_file("settings.toml", title=format_toml_string(" ".join(title.split()))).rstrip()]
    if book and book.language != Site().language:
        lines += format_setting("language", book.language)
    lines += format_setting("figures", layout.figures_directory)
    lines += format_setting("notes", layout.articles_directory or layout.notes_directory)
    if layout.notes_directory:
        lines += [
            "# Drafts, and what this names, are never published.",
            *format_setting("ignore", layout.ignore_patterns),
        ]
        if layout.opt_in_reason:
            lines += [
                "# Only notes with publish: true are published. Remove this to publish the rest.",
                "opt_in = true",
            ]
    if book or layout.chapter_patterns or layout.glossary_path or layout.ledger_path:
        repository_path = Path(os.path.relpath(book.repository_root, project_root)).as_posix() if book else "."
        lines += [
            "# An entry shows these sections even if they are empty, and the others only if they have content.",
            *format_setting("sections", _choose_sections(layout, book)),
        ]
        lines += ["", "[repos]", *format_setting("book", repository_path), "", "[book]"]
        if book is None or book.candidate.chapter_paths:
            lines.append('# title = "The book\'s title"')
        lines.append('repo = "book"')
        lines += _render_book_keys(book) if book else format_setting("chapters", layout.chapter_patterns)
        lines += format_setting("glossary", layout.glossary_path * (layout.glossary_path != DEFAULT_GLOSSARY_PATH))
        lines += format_setting("ledger", layout.ledger_path and f"book/{layout.ledger_path}")
    return "\n".join(lines) + "\n"


def _choose_sections(layout: DetectedLayout, book: SelectedBook | None) -> list[str]:
    """Return the ids of the sections that the book's own records can fill."""
    sections: list[str] = [SectionId.LEDGER, SectionId.FAILURES] if layout.ledger_path else []
    if book and book.lean_paths:
        sections.append(SectionId.MACHINE_CHECKED)
    return [*sections, SectionId.USED_IN]


def _render_book_keys(book: SelectedBook) -> list[str]:
    chapter_paths = book.candidate.chapter_paths
    lines = format_setting("chapters", chapter_paths) or format_setting("source", book.candidate.path)
    lines += format_setting("lean", book.lean_paths[0] if len(book.lean_paths) == 1 else book.lean_paths)
    if book.term_commands:
        lines += ["# The markers with which the book seems to define a term. `encyclopedia book` lists the terms."]
    return lines + format_setting("term_commands", book.term_commands)


def format_setting(key: str, value: str | Sequence[str]) -> list[str]:
    """Return the lines that set `key` to `value`, or none if `value` is empty. A long array has one item per line."""
    if not value:
        return []
    if isinstance(value, str):
        return [f"{key} = {format_toml_string(value)}"]
    items = list(map(format_toml_string, value))
    line = f"{key} = [{', '.join(items)}]"
    return [line] if len(line) <= _MAX_LINE_LENGTH else [f"{key} = [", *(f"  {item}," for item in items), "]"]
